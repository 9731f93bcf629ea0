"""Real processes: drift, totals, cycles, states, small shifts, failing sensors and machines."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import mahaviz
from benchmarks.monitor import process
from mahaviz.errors import DataError
from mahaviz.findings.adaptive import adaptations

FITTED = 1000


def readings(rows, kind="independent", seed=0, columns=3):
    return process(np.random.default_rng(seed), FITTED + rows, kind, columns)


def alarms_of(table, fitted=FITTED, **options):
    """Each alarm's first and last row in the table, its column and its kind."""
    model = mahaviz.fit(table[:fitted], time="time", **options)
    return spans(model.score(table[fitted:]).alarms(), table)


def spans(alarms, table):
    first, last = (pd.to_datetime(table.time).searchsorted(alarms[end]) for end in ("start", "end"))
    return list(zip(first, last, alarms.column, alarms.kind, strict=True))


def topics(result):
    return {each.topic for each in adaptations(result.scored_table)} - {"tail", "skew"}


@pytest.mark.parametrize("kind", ["independent", "heavy tails", "AR 0.9", "random walks"])
def test_a_sound_process_raises_few_alarms(kind):
    assert sum(len(alarms_of(readings(25_000, kind, seed))) for seed in range(2)) <= 10


def test_the_interval_is_about_what_it_says():
    table = readings(40_000)
    result = mahaviz.fit(table[:FITTED], time="time").score(table[FITTED:])
    assert 40 <= len(result.alarms(interval=200)) <= 200


def test_a_small_lasting_shift_is_found_soon_and_named():
    table = readings(6000, columns=5)
    model, found = mahaviz.fit(table[:FITTED], time="time"), []
    for start in range(FITTED, len(table), 100):
        batch = table[start : start + 100].copy()
        batch.loc[start + 60 :, "x3"] += 1
        found += model.score(batch).alarms().column.tolist()[-1:]
        assert start > FITTED or model.score(batch).alarms(run=3).empty
    assert len(found) >= 54
    assert found.count("x3") >= 0.9 * len(found)


def test_a_wandering_column_is_followed_and_a_steady_one_is_not():
    table = readings(1500)
    table["x0"] += np.arange(len(table)) / 100
    assert alarms_of(table, interval=10**5) == []
    assert alarms_of(table, untransformed=["x0"], interval=10**5)
    table.loc[1500:, "x1"] += np.arange(1000) / 300
    first, last, column, _ = alarms_of(table, interval=10**5)[-1]
    assert (1500 < first < 2000, last, column) == (True, 2499, "x1")


def test_a_fault_in_a_followed_column_leaves_no_echo():
    table = readings(600, "random walks")
    table.loc[1100, "x0"] = 9999
    table.loc[1300:1319, "x0"] += 40
    assert alarms_of(table) == [(1300, 1319, "x0", "shift")]


def test_a_followed_column_may_move_in_a_pause_but_not_anywhere():
    table = readings(6000, "random walks")
    model = mahaviz.fit(table[:FITTED], time="time")
    assert model.score(table[-300:]).alarms().empty
    assert model.score(table[FITTED : FITTED + 1].assign(x0=500.0)).robust.flagged.all()


def test_a_long_fault_in_the_table_is_neither_drift_nor_a_state():
    table = readings(0)
    table.loc[500:749, "x1"] += 9
    result = mahaviz.analyze(table, time="time")
    assert topics(result) == set()
    assert spans(result.alarms(), table) == [(500, 749, "x1", "shift")]


def test_a_running_total_is_watched_by_its_increments(root):
    table = pd.read_csv(root / "tests/tables/exports/running_total.csv")
    model = mahaviz.fit(table[:138], time="time", alpha=0.001)
    result = model.score(table.drop(range(320, 330))[138:])  # a pause adds more, and is sound
    assert (np.flatnonzero(result.robust.flagged) + 139).tolist() == [205, 289, 292]
    assert result.alarms().empty


@pytest.mark.parametrize("days", [1, 7])
def test_a_value_that_suits_another_time_of_the_cycle_raises_an_alarm(days):
    table = readings(5000, seed=days)
    phase = np.arange(len(table)) % (144 * days) / (144 * days)
    table["x0"] += 12 * np.sin(2 * np.pi * phase)
    start = 144 * 35 + 108 * days - 10  # the trough
    table.loc[start : start + 19, "x0"] += 12
    assert alarms_of(table, 144 * 28, interval=10**5) == [(start, start + 19, "x0", "shift")]


def test_a_cycle_needs_dates_in_the_batch():
    table = readings(10, "daily cycle")
    with pytest.raises(DataError, match="needs dates"):
        mahaviz.fit(table[:FITTED], time="time").score(table[FITTED:].drop(columns="time"))


def test_a_calm_night_is_judged_by_its_own_scatter():
    table = readings(1500, columns=1)
    day = np.sin(2 * np.pi * np.arange(len(table)) / 144)
    table["x0"] = 100 + 50 * day + table.x0 * (3.3 + 3 * day)
    table.loc[2260:2275, "x0"] += 8
    assert alarms_of(table, 2000, interval=10**5) == [(2260, 2275, "x0", "shift")]


def test_day_and_night_are_two_states_with_a_timetable(root):
    table = pd.read_csv(root / "tests/tables/exports/day_and_night.csv")
    result = mahaviz.analyze(table, time="time")
    assert topics(result) == {"states"}
    assert result.robust.flagged.mean() < 0.04
    assert alarms_of(table, 200) == []
    table.iloc[290:298, 1:] = table.iloc[264:272, 1:].to_numpy()  # at work in the night
    assert [each[:2] for each in alarms_of(table, 200)] == [(290, 297)]


def test_states_at_no_fixed_time_are_each_judged_by_their_own_spread():
    table, rng = readings(600), np.random.default_rng(1)
    working = np.repeat(np.arange(80) % 2, rng.integers(10, 70, 80))[: len(table), None]
    table.iloc[:, :3] = table.iloc[:, :3] * (0.1 + 4 * working) + 100 * working
    idle = FITTED + np.flatnonzero(np.convolve(working[FITTED:, 0], np.ones(8), "valid") == 0)[0]
    table.loc[idle : idle + 7, "x1"] += 2
    assert alarms_of(table, interval=10**5) == [(idle, idle + 7, "x1", "shift")]


def test_a_sensor_that_flickers_between_two_steps_is_sound_until_its_average_moves():
    table = readings(600)
    level = np.where(np.arange(len(table)) < 1400, 32.4, 31.5)
    table["x0"] = (level + 0.3 * table.x0).round() + np.random.default_rng(1).normal(0, 0.01, 1600)
    assert mahaviz.analyze(table[:FITTED], time="time").robust.flagged.mean() < 0.05
    ((first, _, column, _),) = alarms_of(table)
    assert (1400 <= first < 1420, column) == (True, "x0")


def test_the_sensor_that_departs_from_the_others_is_named():
    table = readings(300, columns=4)
    table[["x0", "x1", "x2"]] = 0.05 * table[["x0", "x1", "x2"]] + table[["x3"]].to_numpy()
    table["x3"] = np.random.default_rng(1).normal(size=len(table))
    table.loc[1100:1139, "x1"] += 0.6
    table.loc[1100:1139, "x3"] *= 1.6
    assert alarms_of(table) == [(1100, 1139, "x1", "shift")]


@pytest.mark.parametrize("fitted", [138, None])
def test_a_stuck_sensor_is_called_stuck(root, fitted):
    table = pd.read_csv(root / "tests/tables/exports/stuck_sensor.csv")
    alarms = mahaviz.fit(table[:fitted], time="time").score(table).alarms()
    assert alarms[["rows", "column", "kind"]].to_numpy().tolist() == [[43, "belt_speed", "stuck"]]


@pytest.mark.parametrize(
    ("column", "value", "kind"),
    [
        ("x0", 2.5, "stuck"),
        ("x0", None, "blank"),
        ("x0", "Bad", "unreadable"),
        ("leak", 40, "changed"),
    ],
)
def test_a_failing_sensor_raises_one_alarm_that_says_so(tmp_path, column, value, kind):
    table = readings(200).assign(leak=0.0)
    table.loc[[1020, 1021], "x1"] = np.nan  # too short to be a failure
    batch = table[FITTED:].astype({column: object})
    batch.loc[1100:1129, column] = value
    batch.to_csv(tmp_path / "batch.csv", index=False)
    alarms = mahaviz.fit(table[:FITTED], time="time").score(tmp_path / "batch.csv").alarms()
    assert spans(alarms, table) == [(1100, 1129, column, kind)]


def test_a_sensor_that_is_read_seldom_or_rests_has_not_failed():
    table, rows = readings(1000), np.arange(2000)
    table["held"] = table.x0.to_numpy()[::-1][rows // 12 * 12]
    table["rain"] = np.where(rows % 100 < 30, 0, np.random.default_rng(1).exponential(size=2000))
    table.loc[rows % 10 > 0, "x1"] = np.nan
    table.loc[1300:1500, "rain"] = 0
    assert {kind for *_, kind in alarms_of(table)} <= {"shift"}


@pytest.fixture(scope="module")
def pumps():
    """Two machines with every step, and faults of every kind."""
    tables = [readings(500, "daily cycle", seed).assign(pump=f"P{seed}") for seed in (1, 2)]
    for k, table in enumerate(tables):
        rng = np.random.default_rng(k)
        table["level"] = 50 * k + np.cumsum(rng.normal(size=len(table)))
        table["meter"] = np.cumsum(rng.normal(10, 1, len(table)))
    tables[0].loc[1100:1129, "x0"] += 9
    tables[0].loc[1300:1399, "x1"] += 1.5
    tables[1].loc[1200:1219, "x2"] = tables[1].x2[1200]
    tables[1].loc[1400:1409, "level"] = np.nan
    table = pd.concat(tables).sort_values("time", kind="stable", ignore_index=True)
    return mahaviz.fit(table[:2000], time="time", group="pump"), table[2000:]


def test_each_machine_has_its_own_alarms(pumps):
    model, batch = pumps
    result = model.score(batch)
    assert topics(result) >= {"cycle", "drift", "total"}
    alarms = result.alarms()
    assert alarms[["group", "column", "kind"]].to_numpy().tolist() == [
        ["P1", "x0", "shift"],
        ["P2", "x2", "stuck"],
        ["P1", "x1", "shift"],
        ["P2", "level", "blank"],
    ]
    assert alarms.rows[0] == 30
    assert result.alarms(run=10).group[0] == "P1"  # the other pump's rows break no run
    assert model.score(batch[::-1]).alarms().equals(alarms)


@pytest.mark.parametrize("seed", range(2))
def test_a_saved_model_gives_the_same_results_however_a_stream_is_cut(pumps, tmp_path, seed):
    model, batch = pumps
    model.save(tmp_path / "model.json")
    whole, monitor = model.score(batch), mahaviz.load(tmp_path / "model.json").monitor()
    cuts = np.random.default_rng(seed).integers(1, 1000, 20)
    cuts = sorted({0, *cuts, *range(200, 206), *range(400, 420, 3), 1000})
    parts = [monitor.score(batch[a:b]) for a, b in pairwise(cuts)]
    distances = np.concatenate([part.robust.distances for part in parts])
    assert distances == pytest.approx(whole.robust.distances)
    assert monitor.alarms().equals(whole.alarms())


def test_a_stream_that_goes_back_in_time_is_refused_and_loses_nothing(pumps):
    model, batch = pumps
    monitor = model.monitor()
    monitor.score(batch[:500])
    with pytest.raises(DataError, match="oldest row first"):
        monitor.score(batch[:100])
    monitor.score(batch[500:])
    assert monitor.alarms().equals(model.score(batch).alarms())


def test_a_stream_goes_on_through_the_repeated_hour(root):
    table = pd.read_csv(root / "tests/tables/exports/repeated_hour.csv")
    monitor = mahaviz.fit(table[:80], time="time").monitor()
    for start in range(96, 120):
        monitor.score(table[start : start + 1])
    assert monitor.alarms().rows.tolist() == [7]


@pytest.mark.parametrize(
    ("name", "time", "rows"), [("split_date_time", "Date", 9), ("repeated_hour", "time", 7)]
)
def test_an_alarm_ends_with_its_fault(root, name, time, rows):
    result = mahaviz.analyze(root / f"tests/tables/exports/{name}.csv", time=time)
    assert result.alarms().rows.tolist() == [rows]


def test_a_model_of_format_1_alarms_as_it_did(root):
    model = mahaviz.load(root / "tests/released/format-1/models/time.json")
    alarms = model.score(root / "datasets/plant.csv").alarms()
    assert alarms.columns.tolist() == ["start", "end", "rows", "column"]
    assert alarms[["rows", "column"]].to_numpy().tolist() == [
        [40, "Cooling water flow"],
        [140, "Cooling water flow"],
        [54, "A feed"],
    ]
