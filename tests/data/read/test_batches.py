import io
import sys

import numpy as np
import pandas as pd
import pytest

from mahaviz.data.read import parquet
from mahaviz.data.read.batches import read_batches


@pytest.fixture
def long():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "id": [f"{i:04}" for i in range(700, 1300)],
            "mass": np.r_[rng.normal(9, 1, 100).round(1), rng.normal(9, 1, 500).round(3)],
            "note": ["plain"] * 300 + ['Süd; "two"\nlines'] * 300,
            "x": rng.normal(size=600).round(3),
        }
    )


def tables(path, **options):
    return [batch.table for batch in read_batches(path, **options)]


def assert_same(batches, whole):
    assert len(batches) > 3
    joined = pd.concat([batch.frame for batch in batches], ignore_index=True)
    pd.testing.assert_frame_equal(joined, whole.frame)
    np.testing.assert_array_equal(np.concatenate([batch.lines for batch in batches]), whole.lines)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_text_in_batches_is_the_text_at_once(long, path, read, encoding, end):
    body = long.to_csv(index=False, sep=";", decimal=",", lineterminator=end)
    whole = read(f"Survey{end}{body}Total;1;;2{end}Source: us{end}".encode(encoding))
    assert len(whole.frame) == 600
    assert_same(tables(path, batch_bytes=3001), whole)


def test_an_inch_mark_does_not_hold_up_the_batches(path, read):
    whole = read('x,size\n1.5,5" pipe\n' + "2.5,none\n" * 2000)
    assert_same(tables(path, batch_bytes=3000), whole)


def test_standard_input(long, read, monkeypatch):
    content = long.to_csv(index=False).encode()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert_same(tables("-", batch_bytes=3000), read(content))


def test_parquet(long, path, read, monkeypatch):
    long.to_parquet(path, row_group_size=250)
    monkeypatch.setattr(parquet, "_BATCH_CELLS", 400)
    assert_same(tables(path), read())


def test_a_workbook_is_one_batch(clean, path, expect):
    clean.to_excel(path, index=False, engine="openpyxl")
    (table,) = tables(path, batch_bytes=1000)
    expect(table)


def test_inch_marks_beside_cells_of_several_lines(path, read):
    rows = ['1.5,12" pipe', '2.5,"two\nlines"', '3.5,3" by 4" and 5"', '4.5,"a ""b"",\nc"']
    whole = read("x,size\n" + "\n".join(rows * 300) + "\n")
    assert len(whole.frame) == 1200
    for size in (997, 2048):
        assert_same(tables(path, batch_bytes=size), whole)
