from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mahaviz
from mahaviz.errors import DataError
from mahaviz.spec import Alarming


@pytest.fixture(scope="module")
def plant(root):
    return lambda name: pd.read_csv(root / f"tests/tables/plant/{name}.csv")


@pytest.fixture(scope="module", params=["gaussian", "adaptive"])
def model(request, plant, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "plant.json"
    mahaviz.fit(plant("reference"), time="time", alpha=0.01, model=request.param).save(path)
    return mahaviz.load(path)


@pytest.fixture(scope="module")
def sensors(root):
    return pd.read_csv(root / "tests/tables/awkward/drifting_sensors.csv")


def serial_notices(result):
    return [notice for notice in result.notices if notice.code == "serial_dependence"]


def test_the_plant_keeps_its_rate_on_a_normal_run(model, plant):
    assert model.score(plant("normal")).robust.flagged.mean() <= 0.025


@pytest.mark.parametrize("fault", ["fault_1", "fault_4"])
def test_a_fault_is_one_prompt_alarm(model, plant, fault):
    table = plant(fault)
    result = model.score(table)
    assert result.robust.flagged[160:].mean() >= 0.98
    alarm = result.alarms().iloc[-1]
    assert table.time[160] <= str(alarm.start) <= table.time[169]
    assert str(alarm.end) == table.time[959]
    assert fault != "fault_4" or alarm.column == "XMV10"


def test_alarms_do_not_depend_on_the_order_of_the_rows_or_on_batches(model, plant):
    table = plant("fault_4")[:400]
    whole = model.score(table).alarms(run=1)
    assert model.score(table.sample(frac=1, random_state=0)).alarms(run=1).equals(whole)
    monitor = replace(model, alarming=Alarming(run=1)).monitor()
    for k in range(0, 400, 57):
        monitor.score(table[k : k + 57])
    assert monitor.alarms().equals(whole)


def test_without_a_time_alarms_give_positions_and_pass_over_gaps():
    rng = np.random.default_rng(0)
    model = mahaviz.fit(pd.DataFrame(rng.normal(size=(300, 2)), columns=["a", "b"]), alpha=1e-4)
    batch = pd.DataFrame(rng.normal(size=(50, 2)), columns=["a", "b"])
    assert model.score(batch).alarms().columns.tolist() == [
        "start",
        "end",
        "rows",
        "column",
        "kind",
    ]
    batch.loc[20:23, "b"] -= 20
    batch.loc[22] = np.nan
    assert model.score(batch).alarms().to_numpy().tolist() == [[20, 23, 3, "b", "shift"]]
    assert model.score(batch).alarms(run=4).empty
    with pytest.raises(DataError, match="run must be"):
        model.score(batch).alarms(run=0)


@pytest.mark.parametrize("shuffled", [False, True])
def test_wandering_rows_get_a_notice_whose_remedy_works(sensors, shuffled):
    table = sensors.sample(frac=1, random_state=0) if shuffled else sensors
    before = mahaviz.analyze(table)
    (notice,) = serial_notices(before)
    after = mahaviz.analyze(table, **notice.remedies[0].settings)
    assert serial_notices(after) == []
    assert after.robust.flagged.mean() <= 0.025
    assert after.robust.cutoff > before.robust.cutoff


def test_wandering_rows_without_a_time_get_the_notice_too(sensors):
    (notice,) = serial_notices(mahaviz.analyze(sensors.drop(columns="time")))
    assert "name a time column" in notice.message


def test_a_time_column_changes_nothing_for_independent_rows():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 3)), columns=list("abc"))
    table["when"] = pd.date_range("2026-01-01", periods=400, freq="h")
    table.loc[100:160, "a"] += 9
    plain, timed = mahaviz.analyze(table), mahaviz.analyze(table, time="when")
    assert serial_notices(plain) == serial_notices(timed) == []
    assert timed.robust.cutoff == plain.robust.cutoff


@pytest.mark.parametrize("keys", [[], ["body_mass_g"], ["species", "bill_length_mm"], ["sex"]])
def test_a_sorted_table_gets_no_notice(root, keys):
    penguins = pd.read_csv(root / "datasets/penguins.csv").sort_values(keys)
    penguins["row"] = range(len(penguins))
    assert serial_notices(mahaviz.analyze(penguins)) == []
