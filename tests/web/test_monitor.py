import io
import json

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

CHARTS = "classical-over-time", "robust-over-time", "moved-ranking", "moved-bands"


def sensors(n, seed=0, names=("a", "b", "c")):
    """Independent readings. The second column is too high in the last tenth of the rows."""
    frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(n, 3)), columns=list(names))
    frame.iloc[n - n // 10 :, 1] += 12
    return frame.assign(time=pd.date_range("2026-01-01", periods=n, freq="min"))


def as_table(dashboard, frame):
    content = frame.to_csv(index=False).encode()
    token = dashboard.post(content, query_string="page=/monitor").json["id"]
    return f"?dataset=upload&upload={token}&alpha=0.0001&interval=1000000"


def as_reference(dashboard, content, name="reference.csv"):
    return dashboard.post(content, name, query_string="page=/monitor&role=reference")


def shown(dashboard, query):
    frame = dashboard.frame(query, "/monitor")
    assert frame["problems"]["children"] == []
    return frame


@pytest.mark.parametrize("n", [100, 30_000])
@pytest.mark.parametrize("time", ["dates", "numbers", "none"])
def test_any_length_and_any_kind_of_time(dashboard, odd_names, n, time):
    table = sensors(n, names=odd_names)
    table["time"] = table.time if time == "dates" else np.arange(n) / 2
    query = as_table(dashboard, table[odd_names] if time == "none" else table[::-1])
    query += "&time=time" * (time == "numbers")
    frame = shown(dashboard, query)
    assert frame["headline"]["children"].startswith("1 alarm in")
    assert f"{odd_names[1]} rose" in frame["moved-ranking"]["chart"]["title"]
    for name in CHARTS:
        figure = frame[name]["chart"]["figure"]
        go.Figure(figure)  # validates it
        assert "<b>a</b>" not in json.dumps(figure)
        assert max(len(trace["x"]) for trace in figure["data"]) <= 3000
    with dashboard.http.get(f"/download/monitor/alarms.csv{query}") as response:
        (alarm,) = pd.read_csv(io.BytesIO(response.data)).itertuples()
    first = n - n // 10
    assert alarm.start == {"none": first + 1, "numbers": first / 2}.get(
        time, str(table.time[first])
    )
    assert alarm.rows == n // 10


def test_the_reference_raises_no_alarm_and_none_reaches_across_it(dashboard):
    table = sensors(300)
    table.loc[[98, 99, 150, 151, 152, 200], "a"] = 30
    frame = shown(dashboard, as_table(dashboard, table) + "&reference_from=101&reference_to=200")
    assert frame["headline"]["children"].startswith("1 alarm in 200 rows")


@pytest.mark.parametrize("rows", [1, 4])
def test_a_batch_may_be_too_small_to_fit(dashboard, rows):
    reference = as_reference(dashboard, sensors(200)[:180].to_csv(index=False).encode()).json["id"]
    query = as_table(dashboard, sensors(100, 1)[-rows:]) + f"&reference={reference}&run=1"
    assert shown(dashboard, query)["headline"]["children"].startswith(f"1 alarm in {rows} row")


@pytest.mark.parametrize(
    "keys",
    [
        "rule=share&alpha=0.05",
        "rule=chi2",
        "rule=distance&cutoff=5",
        "model=adaptive",
        "log=A+feed",
    ],
)
def test_settings_from_other_pages_apply(dashboard, keys):
    assert "alarm" in shown(dashboard, f"?dataset=plant&{keys}")["headline"]["children"]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("reference_from=5&reference_to=8", "The reference cannot be fitted"),
        ("reference=" + "d" * 32, "has expired"),
        ("alarm=9", "at most 2"),
    ],
)
def test_a_refusal_leaves_the_controls_to_mend_it(dashboard, keys, cause):
    frame = dashboard.frame(f"?{keys}", "/monitor")
    assert cause in str(frame["problems"])
    assert frame["stretch-controls"]["fields"] or "Use a stretch" in str(frame["reference-about"])


def test_a_damaged_model_costs_only_its_own_link(start):
    dashboard = start()
    with dashboard.http.get("/download/monitor/model.json") as response:
        model = response.data
    refusal = as_reference(dashboard, model[:-100], "plant.json")
    assert (refusal.status_code, "damaged" in refusal.text) == (422, True)
    damaged, sound = (as_reference(dashboard, model, "plant.json").json["id"] for _ in range(2))
    (dashboard.config.upload_dir / damaged / "data").write_bytes(model.replace(b"0.", b"1."))
    restarted = start()
    assert "damaged" in str(restarted.frame(f"?reference={damaged}", "/monitor")["problems"])
    assert "3 alarms" in shown(restarted, f"?reference={sound}")["headline"]["children"]


@pytest.mark.parametrize("column", ["b", "valves"])
def test_groups_gaps_and_checked_columns(dashboard, column):
    table, rng = sensors(900)[:810], np.random.default_rng(0)
    table["line"], table["valves"] = (
        np.resize(["east"] * 30 + ["west"] * 30, 810),
        rng.integers(1, 4, 810),
    )
    table.loc[table.line == "west", "a"] += 50
    table.loc[::17, "c"] = np.nan
    table.loc[690:719, column] += 40
    keys = "&model=adaptive&group=line&checked_only=valves" + "&columns=".join(
        ["", *"abc", "valves"]
    )
    frame = shown(dashboard, as_table(dashboard, table) + keys)
    assert frame["moved-ranking"]["chart"]["title"].startswith(f"Alarm 1: {column} on west rose")
    assert "in all the alarm’s 30 rows" in frame["moved-bands"]["chart"]["title"]
    assert max(frame["moved-ranking"]["chart"]["figure"]["data"][0]["x"][1:]) < 2


def alarms_csv(dashboard, query):
    with dashboard.http.get(f"/download/monitor/alarms.csv{query}") as response:
        return pd.read_csv(io.BytesIO(response.data))


def test_the_page_finds_the_machines_and_draws_one_at_a_time(dashboard):
    sound = sensors(1000, 1)[:600].assign(pump="P2")
    table = pd.concat([sensors(600).assign(pump="P1"), sound]).assign(site="north")
    query = as_table(dashboard, table)
    alarms = alarms_csv(dashboard, query)
    assert alarms[["rows", "column", "group"]].to_numpy().tolist() == [[60, "b", "P1"]]
    for machine, hidden in ("P1", False), ("P2", True):
        frame = shown(dashboard, f"{query}&machine={machine}")
        assert len(frame["evidence-over-time"]["chart"]["figure"]["data"][0]["x"]) == 600
        assert frame["alarms"]["hidden"] is hidden
    assert "group" not in alarms_csv(dashboard, f"{query}&no_group=1")


def test_the_reference_may_be_given_as_dates(dashboard):
    query = as_table(dashboard, sensors(3000))
    frame = shown(dashboard, f"{query}&reference_start=2026-01-01T10:00&reference_end=2026-01-01")
    values = [field["value"] for field in frame["stretch-controls"]["fields"]]
    assert values == ["2026-01-01T10:00", "2026-01-01T23:59"]
    assert "reference_end" in str(dashboard.frame(f"{query}&reference_end=soon", "/monitor"))


def test_a_failed_sensor_is_drawn_without_a_ranking(dashboard):
    table = sensors(400)[:350].assign(leak=0.0)
    table.loc[200:229, "a"], table.loc[300:309, "leak"] = np.nan, 40
    query = as_table(dashboard, table) + "&columns=".join(["", *"abc", "leak"])
    assert alarms_csv(dashboard, query).kind.tolist() == ["blank", "changed"]
    for number in 1, 2:
        frame = shown(dashboard, f"{query}&alarm={number}")
        assert frame["ranking"]["hidden"]
        go.Figure(frame["moved-bands"]["chart"]["figure"])


def test_a_saved_model_keeps_the_run_whichever_button_takes_it(dashboard):
    with dashboard.http.get("/download/monitor/model.json?run=100") as response:
        reply = dashboard.post(response.data, "model.txt").json
    assert reply["model"]
    assert alarms_csv(dashboard, f"?reference={reply['id']}").rows.min() >= 100
