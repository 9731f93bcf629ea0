import io
import json
import shlex

import numpy as np
import pandas as pd
import pytest

import mahaviz


@pytest.fixture
def awkward(root):
    return root / "tests/tables/awkward"


def strict(text):
    return json.loads(text, parse_constant=pytest.fail)


def test_json_of_hbk(run, hbk_path):
    record = strict(run("analyze", hbk_path, "--rule", "chi2", "--format", "json"))
    assert (record["rows"], record["columns"]) == (75, ["X1", "X2", "X3"])
    assert record["robust"]["flagged"] == list(range(1, 15))
    assert record["classical"]["flagged"] == [12, 14]
    values = pd.read_csv(hbk_path).to_numpy()
    np.testing.assert_allclose(record["classical"]["location"], values.mean(axis=0))
    np.testing.assert_allclose(record["classical"]["covariance"], np.cov(values.T, ddof=0))


@pytest.mark.parametrize(
    ("flags", "settings"),
    [
        ("", {}),
        ("--columns x3,x1 --alpha 0.2", {"columns": ["x3", "x1"], "alpha": 0.2}),
        ("--support-fraction 0.9 --seed 4", {"support_fraction": 0.9, "seed": 4}),
        ("--method deterministic", {"method": "deterministic"}),
        ("--assume-centered", {"assume_centered": True}),
        ("--rule share --alpha 0.1", {"rule": "share", "alpha": 0.1}),
        ("--cutoff 2", {"rule": "distance", "cutoff": 2}),
    ],
)
def test_flags_do_what_the_library_does(run, awkward, flags, settings):
    path = awkward / "missing_cells.csv"
    record = strict(run("analyze", path, "--format", "json", *flags.split()))
    result = mahaviz.analyze(path, **settings)
    assert record["robust"]["flagged"] == (np.flatnonzero(result.robust.flagged) + 1).tolist()
    assert record["robust"]["cutoff"] == result.robust.cutoff
    assert record["not_scored"] == (np.flatnonzero(np.isnan(result.robust.distances)) + 1).tolist()
    assert record["notices"] == [{"code": n.code, "message": n.message} for n in result.notices]


@pytest.mark.parametrize("name", ["total_with_typos", "zero_filled_column", "constant_column"])
def test_json_stays_strict_on_degenerate_tables(run, awkward, name):
    record = strict(run("analyze", awkward / f"{name}.csv", "--format", "json"))
    assert np.isfinite(record["robust"]["covariance"]).all()
    assert record["notices"] or record["adaptations"]


def test_text_lists_the_worst_row_first(run, hbk_path):
    text = run("analyze", hbk_path)
    assert "flag 14 rows" in text
    assert "Row 14" in text.split("worst first\n")[1].splitlines()[0]


def test_csv_has_every_row(run, awkward):
    path = awkward / "missing_cells.csv"
    frame = pd.read_csv(io.StringIO(run("analyze", path, "--format", "csv")))
    pd.testing.assert_frame_equal(frame.iloc[:, :3], pd.read_csv(path))
    np.testing.assert_allclose(frame["robust_distance"], mahaviz.analyze(path).robust.distances)


def test_the_flags_that_a_notice_suggests_work(run, awkward):
    path = awkward / "three_cultivars.csv"
    text = run("analyze", path, "--model", "gaussian")
    remedies = [line for line in text.splitlines() if ": --" in line]
    assert any("--level" in line for line in remedies)
    for line in remedies:
        assert "Cut-offs" in run("analyze", path, *shlex.split(line[line.index(": --") + 2 :]))


def test_reading_flags_and_a_name_with_a_comma(run, hbk_path, tmp_path):
    path, names = tmp_path / "t.csv", ["体重, kg", "b", "c"]
    text = pd.read_csv(hbk_path).to_csv(sep=";", decimal=",", index=False, header=names)
    path.write_bytes(f"1;2;3\n{text}".encode("shift_jis"))
    flags = "--encoding shift_jis --separator semicolon --decimal comma --header-row 2"
    out = run("analyze", path, *flags.split(), "--columns", '"体重, kg", b', "--format", "json")
    assert (strict(out)["rows"], strict(out)["columns"]) == (75, names[:2])


@pytest.mark.parametrize("kind", ["text", "json"])
def test_a_label_cannot_drive_the_terminal(run, hbk_path, tmp_path, kind):
    frame = pd.read_csv(hbk_path).rename(columns={"X1": "\x1b[2J\x9b"})
    frame.to_csv(tmp_path / "t.csv", index=False)
    assert r"\u001b[2J\u009b" in run("analyze", tmp_path / "t.csv", "--format", kind)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--alpha 2", "--alpha: must be a number from"),
        ("--alpha nan", "--alpha"),
        ("--seed -1", "--seed"),
        ("--rule best", "'calibrated'"),
        ("--rule distance", "--cutoff"),
        ("--columns ,", "--columns"),
        ("--columns X9", "X9"),
        ("--col X1", "unrecognized"),
        ("--max-rows 10", "limit of 10"),
        ("--max-columns 2 --model gaussian", "limit"),
    ],
)
def test_refusals(refusal, hbk_path, flags, cause):
    assert cause in refusal("analyze", hbk_path, *flags.split())


def test_tables_that_cannot_be_analysed(refusal, awkward):
    assert "absent.csv" in refusal("analyze", awkward / "absent.csv")
    assert "columns" in refusal("analyze", awkward / "p_over_n.csv", "--model", "gaussian")
