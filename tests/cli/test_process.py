"""What only a real process shows."""

import json
import os
import subprocess
import sys
import threading

import pandas as pd
import pytest

import mahaviz

COMMAND = [sys.executable, "-m", "mahaviz"]


@pytest.mark.parametrize(
    ("flags", "shown"),
    [("--version", mahaviz.__version__), ("--help", "report"), ("analyze --help", "--seed")],
)
def test_help_loads_nothing_heavy(flags, shown):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], *flags.split()]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert shown in done.stdout
    assert "mahaviz.cli" in done.stderr
    assert "numpy" not in done.stderr


@pytest.mark.parametrize("kind", ["text", "csv"])
def test_a_closed_pipe_is_no_error(hbk_path, kind):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*COMMAND, "analyze", hbk_path, "--format", kind]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.returncode == 0
    assert b"Error" not in done.stderr


def test_hangul_under_an_ascii_locale(hbk_path, tmp_path):
    path = tmp_path / "표.csv"
    pd.read_csv(hbk_path).to_csv(path, index=False, header=["키", "몸무게", "급여"])
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [*COMMAND, "analyze", path, "--columns", "키,급여", "--format", "json"]
    out = subprocess.check_output(command, env=os.environ | locale)
    assert json.loads(out)["columns"] == ["키", "급여"]


@pytest.mark.parametrize("kind", ["text", "csv"])
def test_score_answers_a_row_while_its_pipe_is_open(hbk_path, tmp_path, kind):
    mahaviz.fit(hbk_path).save(model := tmp_path / "model.json")
    header, far, *_, near = hbk_path.read_text().splitlines(keepends=True)
    command, pipe = [*COMMAND, "score", model, "--format", kind], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, bufsize=1) as process:
        watchdog = threading.Timer(120, process.kill)
        watchdog.start()
        process.stdin.write(header + far)
        _, first = process.stdout.readline(), process.stdout.readline()
        process.stdin.write(near)
        second = process.stdout.readline()
        process.communicate()
        watchdog.cancel()
    assert ("regular" in first, "regular" in second, process.returncode) == (False, True, 0)
