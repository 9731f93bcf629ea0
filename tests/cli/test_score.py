"""`mahaviz fit` and `mahaviz score`."""

import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import mahaviz
from mahaviz.cli import main


def readings(n, seed):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(n, 3)), columns=list("abc"))


@pytest.fixture
def model(run, tmp_path):
    readings(300, 0).to_csv(tmp_path / "reference.csv", index=False)
    flags = "--alpha", 0.001, "--gaps", "skip"
    run("fit", tmp_path / "reference.csv", "-o", tmp_path / "model.json", *flags)
    return tmp_path / "model.json"


@pytest.fixture
def batch(tmp_path):
    frame = readings(100, 1)
    frame.loc[40:49, "b"] += 12
    frame.loc[70, "a"] = np.nan
    frame[["c", "a", "b"]].to_csv(tmp_path / "batch.csv", index=False)
    return tmp_path / "batch.csv"


def test_json_is_what_the_library_gives(run, model, batch):
    record = json.loads(run("score", model, batch, "--format", "json"))
    result = mahaviz.load(model).score(batch)
    assert record["robust"]["flagged"] == list(np.flatnonzero(result.robust.flagged) + 1)
    assert record["robust"]["cutoff"] == result.robust.cutoff
    assert record["table_p_value"] == result.table_p_value
    assert (record["rows"], record["not_scored"]) == (100, [71])
    assert record["alarms"] == [
        {"start": 41, "end": 50, "rows": 10, "column": "b", "kind": "shift"}
    ]


def test_text_gives_the_alarm_and_the_gap(run, model, batch):
    text = run("score", model, batch)
    assert "rows 41 to 50, 10 rows; b moved most" in text
    assert "not scored, for a missing value" in text


def test_an_alarm_has_an_exit_status_only_on_request(model, batch):
    command = ["score", str(model), str(batch)]
    assert main(command) == 0
    assert main([*command, "--fail-on-alarm"]) == 3
    assert main([*command, "--fail-on-alarm", "--run", "11"]) == 0


def test_the_threshold_can_be_set_anew(run, refusal, model, batch):
    record = json.loads(run("score", model, batch, "--format", "json", "--cutoff", 2))
    assert record["robust"]["cutoff"] == 2
    assert "does not hold" in refusal("score", model, batch, "--rule", "share")


def test_refusals(refusal, model, batch, hbk_path):
    assert "not a saved model" in refusal("score", batch, batch)
    assert 'needs "a", "b" and "c"' in refusal("score", model, hbk_path)
    assert "overwrite" in refusal("fit", batch, "-o", batch)


@pytest.mark.slow
def test_standard_input(model, batch):
    command = [sys.executable, "-m", "mahaviz", "score", model, "-", "--format", "csv"]
    done = subprocess.run(command, input=batch.read_bytes(), capture_output=True, check=True)
    assert pd.read_csv(io.BytesIO(done.stdout)).verdict[45] == "flagged by both"


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_a_file_of_many_batches_scores_as_one_table(run, model, tmp_path, ending):
    frame, path = readings(400_000, 2), tmp_path / f"long.{ending}"
    frame.loc[20_000:390_000, "c"] += 9
    frame.loc[395_000, "a"] = np.nan
    getattr(frame, f"to_{ending}")(path, index=False)
    record = json.loads(run("score", model, path, "--format", "json"))
    result = mahaviz.load(model).score(frame)
    assert record["robust"]["flagged"] == (np.flatnonzero(result.robust.flagged) + 1).tolist()
    assert [alarm["rows"] for alarm in record["alarms"]] == list(result.alarms()["rows"])
    (notice,) = record["notices"]
    assert notice["message"].startswith("In rows ")
    assert "row 395001" in notice["message"]
