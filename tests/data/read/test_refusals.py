import contextlib
import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from mahaviz import DataError
from mahaviz.data.read import read_table
from mahaviz.data.table import ReadError
from mahaviz.spec import Limits

KINDS = ["csv", "xlsx", "ods", "parquet"]


def saved(frame, kind):
    file = io.BytesIO()
    if kind in ("xlsx", "ods"):
        frame.to_excel(file, index=False, engine="odf" if kind == "ods" else "openpyxl")
    else:
        getattr(frame, f"to_{kind}")(file, index=False)
    return file.getvalue()


def archive():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as folder:
        folder.writestr("table.csv", "a,b\n1,2\n")
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf", "empty"),
        (b" \n\n", "empty"),
        (b"a,b,c\n", "header but no rows"),
        (b"Dear all,\nthe table follows.\nYours\n", "No rows of data"),
        (b"%PDF-1.7", "PDF"),
        (b"\x89PNG\r\n", "image"),
        (b'[{"a": 1}]', "JSON"),
        (b"<!DOCTYPE html><p>1,2", "web page"),
        (gzip.compress(b"a,b\n1,2\n"), "compressed"),
        (archive(), "zip archive"),
        (np.random.default_rng(0).bytes(3000), "not a table"),
        (b"a,b,c\n1,2,3\n4,5,6\n7,8", "truncated: it stops in line 4"),
        (b'a,b,c\nx,1,2\n"y,3,4\nz,5,6\nw,7,8\n', "Line 3 opens a quote"),
        (b"a,b\n1.5,2,300\n2.5,2,400\n3.5,2,500\n", "header has 2 cells"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_file_and_the_cause(read, content, cause):
    with pytest.raises(DataError, match=f"Cannot read table.*{cause}"):
        read(content)


def test_a_path_that_is_no_file(tmp_path):
    for path in (tmp_path, tmp_path / "absent.csv"):
        with pytest.raises(DataError, match="Check the path"):
            read_table(path)


@pytest.mark.parametrize("kind", KINDS)
def test_header_only(clean, read, kind):
    with pytest.raises(DataError, match="no rows of data"):
        read(saved(clean[:0], kind))


@pytest.mark.parametrize("kind", KINDS[1:])
def test_truncated(clean, read, kind):
    with pytest.raises(DataError, match="truncated"):
        read(saved(clean, kind)[:-100])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"encoding": "klingon"}, "no text encoding called 'klingon'"),
        ({"encoding": "ascii"}, "encoding is not ascii"),
        ({"header_row": 99}, "only 31 lines"),
        ({"separator": "semicolon"}, "check the separator"),
    ],
)
def test_wrong_options_can_be_corrected(text, read, options, cause):
    with pytest.raises(ReadError, match=cause) as refusal:
        read("é" + text, **options)
    assert refusal.value.reading.format == "text"


@pytest.mark.parametrize("kind", KINDS)
def test_the_row_limit_is_exact(clean, read, expect, kind):
    expect(read(saved(clean, kind), Limits(max_rows=30)))
    with pytest.raises(DataError, match="MAHAVIZ_MAX_ROWS"):
        read(limits=Limits(max_rows=29))


def test_the_file_limit_comes_from_the_environment(path, monkeypatch):
    path.write_text("a,b\n" + "1,2\n" * 300_000)
    monkeypatch.setenv("MAHAVIZ_MAX_FILE_MB", "1")
    with pytest.raises(DataError, match="limit of 1 MB"):
        read_table(path)


@pytest.mark.parametrize("kind", ["xlsx", "parquet"])
def test_the_limit_on_unpacking(read, kind):
    content = saved(pd.DataFrame({"x": range(100), "note": "a" * 30_000}), kind)
    assert len(content) < 100_000
    with pytest.raises(DataError, match="MAHAVIZ_MAX_UNPACKED_MB"):
        read(content, Limits(max_unpacked_mb=1))


def test_the_limit_on_width(read):
    with pytest.raises(DataError, match="6,000 columns"):
        read((",".join(["1.5"] * 6000) + "\n") * 3)


@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_file_is_read_or_refused(clean, read, kind):
    rng, content = np.random.default_rng(0), saved(clean, kind)
    for _ in range(40):
        damaged = np.frombuffer(content, np.uint8).copy()
        damaged[rng.integers(len(content), size=6)] = rng.choice(list(b',;"\n\r \0-.e9'), 6)
        with contextlib.suppress(DataError):
            assert len(read(damaged.tobytes()).frame) > 0
