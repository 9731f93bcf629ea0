"""Any rows of a table score as they do in the whole, in batches of any size and by any door."""

import io
import os
import sys
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mahaviz
from mahaviz.analysis import judge, score_table
from mahaviz.data.read import read_table
from mahaviz.data.read.batches import read_batches
from mahaviz.data.table import table_from

BATCHES = Path(__file__).parents[1] / "tables" / "batches"
AGREEMENT = ["Strongly disagree", "Disagree", "Somewhat disagree", "Somewhat agree", "Agree"]
QUALITY = ["Poor", "Average", "Good", "Excellent"]
N = 90


def sometimes(rng, cells, *others):
    """The cells, with each of the others in about one row of fifteen."""
    return [others[k] if (k := rng.integers(15)) < len(others) else cell for cell in cells]


def awkward_table(seed):
    """Columns that a few rows on their own would read otherwise, as texts with decimal points."""
    rng = np.random.default_rng(seed)
    size = rng.normal(size=N)

    def near(centre, spread):
        return centre + spread * (0.6 * size + 0.8 * rng.normal(size=N))

    columns = {
        "sales": [f"{v:,.0f}" for v in near(5000, 600)],
        "mass": sometimes(rng, [f"{v:.1f} kg" for v in near(70, 9)], "69500 g", "70 m", "71"),
        "agree": sometimes(rng, rng.choice(AGREEMENT, N), "Don't know"),
        "quality": list(rng.choice(QUALITY, N)),
        "level": sometimes(rng, [f"{v:.2f}" for v in near(40, 5)], "-99", "ERR", ""),
        "lead": sometimes(rng, [f"{v:.3f}" for v in np.exp(near(0, 0.4))], "<0.4"),
        "views": sometimes(rng, [f"{v:.2f}m" for v in near(9, 1)], "8700K"),
        "hours": [f"{v // 60:.0f}:{v % 60:02.0f}" for v in near(480, 40).round()],
        "index": sometimes(rng, [f"{v:.1f}" for v in near(100, 7)], "99.5 p", ":"),
    }
    chosen = ["sales", *rng.choice(list(columns)[1:], 4, replace=False)]
    return pd.DataFrame(
        {
            "name": sometimes(rng, [f"{k:04}" for k in range(950, 950 + N)], "94E8", "NA"),
            "ward": rng.choice(["1.1", "1.10", "3b", "NA"], N),
            **{str(name): columns[name] for name in chosen},
            "height": [f"{v:.1f}" for v in near(170, 8)],
        }
    )


@pytest.fixture(params=range(6))
def case(request, tmp_path):
    """A table's texts, its file's lines, the model as it loads, and the scores of the whole."""
    frame, separator = awkward_table(request.param), ",;\t"[request.param % 3]
    if separator == ";":
        swapped = frame.iloc[:, 2:].map(lambda cell: cell.translate(str.maketrans(",.", ".,")))
        frame[swapped.columns] = swapped
    (path := tmp_path / "whole").write_text(frame.to_csv(index=False, sep=separator))
    mahaviz.fit(path, group="ward", label="name", model="adaptive").save(tmp_path / "model")
    model = mahaviz.load(tmp_path / "model")
    whole = model.score(path)
    assert set(model.inputs) == set(frame.columns[2:])
    assert whole.scored.all()
    assert list(whole.scored_table.labels) == list(frame["name"])
    assert sorted(model.grouping.levels) == ["1.1", "1.10", "3b", "NA"]
    return frame, path.read_text().splitlines(keepends=True), model, whole


def batches_of_rows(seed):
    rng = np.random.default_rng(seed)
    return [rng.choice(N, size, replace=False) for size in [1] * 14 + [2, 2, 3, 3, 5, 8, 40]]


def assert_as_in_the_whole(result, whole, rows):
    for side in "classical", "robust":
        np.testing.assert_allclose(result.side(side).distances, whole.side(side).distances[rows])
    assert list(result.scored_table.labels) == list(whole.scored_table.labels[rows])


def test_rows_in_a_file(case, tmp_path):
    _, (header, *lines), model, whole = case
    for k, rows in enumerate(batches_of_rows(0)):
        names = header.upper() if k % 2 else header
        (path := tmp_path / "batch").write_text(names + "".join(lines[row] for row in rows))
        assert_as_in_the_whole(model.score(path), whole, rows)


def test_rows_in_a_data_frame(case):
    frame, _, model, whole = case
    for rows in batches_of_rows(1):
        assert_as_in_the_whole(model.score(frame.iloc[rows]), whole, rows)


def test_rows_that_were_already_read_on_their_own(case):
    frame, _, model, whole = case
    for rows in batches_of_rows(2)[-9:]:
        scored = score_table(model, table_from(frame.iloc[rows]))
        assert_as_in_the_whole(judge(scored, model.threshold), whole, rows)


@pytest.mark.parametrize("size", [60, 700])
def test_rows_in_a_stream(case, monkeypatch, size):
    _, lines, model, whole = case
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("".join(lines).encode())))
    start = 0
    for batch in read_batches("-", schema=model.schema, batch_bytes=size):
        rows = np.arange(start, start := start + len(batch.table.frame))
        assert_as_in_the_whole(judge(score_table(model, batch.table), model.threshold), whole, rows)
    assert start == N


def test_a_row_in_a_pipe_is_given_before_the_next_is_written(monkeypatch):
    schema = read_table(BATCHES / "de_ref.csv").schema
    source, sink = os.pipe()
    with os.fdopen(source) as stdin, os.fdopen(sink, "wb", 0) as writer:
        monkeypatch.setattr(sys, "stdin", stdin)
        watchdog = threading.Timer(60, writer.close)
        watchdog.start()
        batches = read_batches("-", schema=schema)
        writer.write(b"Export 7\numsatz;menge\n4.855;50\n5.1")
        first = next(batches)
        writer.write(b"14;48,9\n")
        second = next(batches)
        watchdog.cancel()
        writer.close()
        assert not list(batches)
    assert (first.live, first.table.frame.to_numpy().tolist()) == (True, [[4855, 50]])
    assert (second.table.lines.tolist(), second.table.frame["menge"][0]) == ([4], 48.9)


def scored(reference, batch, **options):
    return mahaviz.fit(BATCHES / f"{reference}_ref.csv", **options).score(BATCHES / batch)


def test_a_decimal_mark_follows_the_reference():
    batch, whole = scored("de", "de_batch.csv"), scored("de", "de_ref.csv")
    np.testing.assert_allclose(batch.robust.distances, whole.robust.distances[:3])


def test_a_file_in_another_dialect_keeps_its_own_decimal_mark(tmp_path):
    (path := tmp_path / "batch").write_text("umsatz,menge\n4855,50.5\n")
    assert scored("de", path).table.frame.to_numpy().tolist() == [[4855, 50.5]]


def test_grams_do_not_pass_for_kilograms():
    result = scored("kg", "kg_batch.csv")
    assert result.table.frame["weight"].tolist() == [0.07, 0.072, 0.068]
    assert result.robust.flagged.all()


def test_dates_follow_the_reference():
    result = scored("dmy", "dmy_batch.csv", time="time")
    assert result.table.times("time")[0] == np.datetime64("2026-01-05")
    assert "date_order" not in [notice.code for notice in result.notices]


def test_words_in_a_batch_are_named_gaps():
    result = scored("ends", "err_batch.csv", model="adaptive")
    np.testing.assert_array_equal(result.table.frame["b"], [np.nan, np.nan, 170])
    (notice,) = result.table.notices
    assert (notice.code, notice.rows.positions.tolist()) == ("stray_text", [0, 1])
    assert not result.robust.flagged.any()


def test_a_batch_of_words_alone_is_not_refused(tmp_path):
    (path := tmp_path / "batch").write_text("UNIT,A,B,C\nu1,Bad,Worse,Off\n")
    assert scored("ends", path).scored.tolist() == [False]


@pytest.mark.parametrize("answers", [["yes", "no"], [True, False], ["left", "right"]])
def test_text_that_was_analysed_keeps_its_numbers(answers):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.normal(size=80), "side": answers * 40})
    model = mahaviz.fit(frame, columns=["x", "side"])
    whole = model.score(frame).table.frame["side"]
    assert [model.score(frame[k : k + 1]).table.frame["side"][0] for k in (0, 1)] == list(whole[:2])
    assert set(whole) == {0, 1}


def test_a_number_in_a_data_frame_finds_its_group(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2))).add_prefix("x")
    frame.assign(line=["01", "02"] * 30).to_csv(path := tmp_path / "reference", index=False)
    model = mahaviz.fit(path, group="line")
    assert model.grouping.levels == ["01", "02"]
    as_numbers = model.score(pd.read_csv(path)).robust.distances
    np.testing.assert_allclose(as_numbers, model.score(path).robust.distances)
    assert mahaviz.analyze(path, group="line", level=1).scored.sum() == 30


@pytest.mark.parametrize("reference", ["2026-01-{:02}", "202601{:02}"])
@pytest.mark.parametrize("cell", ["2026-01-05", "5 Jan 2026", "46027", "1767571200", "20260105"])
def test_times_may_come_in_another_form(reference, cell):
    values = np.random.default_rng(0).normal(size=28)
    model = mahaviz.fit(
        {"date": [reference.format(k + 1) for k in range(28)], "x": values}, time="date"
    )
    assert model.score({"date": [cell], "x": [0.5]}).table.times("date") == np.datetime64(
        "2026-01-05"
    )


def test_a_batch_without_values_is_not_called_clean(tmp_path):
    model = mahaviz.fit(BATCHES / "dmy_ref.csv", time="time")
    result = model.score({"time": ["20/03/2026 00:00"], "a": [None], "b": [None], "c": [None]})
    result.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "No row could be scored." in page
    assert "looks clean" not in page


def test_a_row_whose_time_is_unreadable_is_scored():
    model = mahaviz.fit(BATCHES / "dmy_ref.csv", time="time")
    result = model.score({"time": ["soon"], "a": [9000], "b": [170], "c": [7]})
    assert result.alarms(run=1)["rows"].tolist() == [1]
    assert "unread_times" in [notice.code for notice in result.notices]
