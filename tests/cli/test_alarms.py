"""The same alarms through every door."""

import html
import json
import re
import shlex
from functools import partial

import numpy as np
import pytest

import mahaviz
from benchmarks.monitor import process
from mahaviz.cli import main, score
from mahaviz.data.read.batches import read_batches


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("process")
    table = process(np.random.default_rng(0), 1500, "random walks", 3)
    table.loc[700:705, "x0"] += 30
    table.loc[1000:1019, "x1"] += 30
    for name, rows in ("reference", table[:500]), ("new", table[500:]), ("back", table[:500:-1]):
        rows.to_csv(folder / f"{name}.csv", index=False)
    mahaviz.fit(folder / "reference.csv", time="time").save(folder / "model.json")
    return folder


def lengths(run, *words):
    return [each["rows"] for each in json.loads(run(*words, "--format", "json"))["alarms"]]


def test_a_model_keeps_its_alarm_settings(run, files, tmp_path):
    model, new = tmp_path / "model.json", files / "new.csv"
    run("fit", files / "reference.csv", "--time", "time", "--run", 10, "-o", model)
    (long,) = lengths(run, "score", model, new)
    assert mahaviz.load(model).score(new).alarms().rows.tolist() == [long]
    assert lengths(run, "score", model, new, "--interval", 5000) == [6, 20]


def test_the_report_opens_with_the_alarms_and_its_command_repeats_them(run, files, tmp_path):
    run("report", files / "new.csv", "--time", "time", "--run", 10, "-o", tmp_path / "out.html")
    page = (tmp_path / "out.html").read_text("utf-8")
    assert re.search(r'<section(?: id="(\w+)")?>', page)[1] == "monitoring"
    words = shlex.split(html.unescape(re.search(r'id="command">(.*?)</code>', page)[1]))
    assert words[words.index("--run") + 1] == "10"


def test_a_file_in_many_batches_is_as_in_one_or_is_refused(run, refusal, files, monkeypatch):
    command = "score", files / "model.json"
    assert lengths(run, *command, files / "back.csv") == [6, 20]
    monkeypatch.setattr(score, "read_batches", partial(read_batches, batch_bytes=4000))
    assert lengths(run, *command, files / "new.csv") == [6, 20]
    assert "oldest row first" in refusal(*command, files / "back.csv")


@pytest.mark.parametrize("model", ["gaussian", "adaptive"])
@pytest.mark.parametrize(("batch", "status"), [("dead_batch", 3), ("err_batch", 0)])
def test_a_dead_sensor_fails_and_two_gaps_do_not(root, tmp_path, model, batch, status):
    folder, saved = root / "tests/tables/batches", tmp_path / "model.json"
    mahaviz.fit(folder / "ends_ref.csv", model=model).save(saved)
    assert main(["score", str(saved), str(folder / f"{batch}.csv"), "--fail-on-alarm"]) == status


def test_rows_that_cannot_be_judged_fail_under_a_model_of_format_1(root, tmp_path):
    saved, batch = root / "tests/released/format-1/models/log.json", tmp_path / "batch.csv"
    batch.write_text("body_kg,brain_g\n5,\n6,\n")
    assert main(["score", str(saved), str(batch), "--fail-on-alarm"]) == 3
