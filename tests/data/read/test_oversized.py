"""Small files that unpack to far more than the limit, which is lowered to keep the tests small."""

import io
import sys
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from mahaviz import DataError
from mahaviz.spec import Limits

SMALL = Limits(max_unpacked_mb=20)
LONG = pa.DictionaryArray.from_arrays(np.zeros(1000, dtype=np.int32), ["a" * 30_000])
capped = pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps a process's memory")


@pytest.mark.parametrize(
    ("column", "options"),
    [
        (lambda: LONG, {}),
        (lambda: LONG, {"store_schema": False}),
        (lambda: pa.StructArray.from_arrays([LONG], ["text"]), {"store_schema": False}),
        (lambda: pa.ListArray.from_arrays(np.arange(1001), LONG), {"store_schema": False}),
        (lambda: pa.ListArray.from_arrays(np.arange(1001) * 500, np.zeros(500_000)), {}),
        (
            lambda: LONG.cast(pa.string()),
            {"use_dictionary": False, "column_encoding": {"c": "DELTA_BYTE_ARRAY"}},
        ),
    ],
    ids=["categories", "texts", "structs", "lists of texts", "lists", "shared prefixes"],
)
def test_parquet(path, read, column, options):
    pq.write_table(
        pa.table({"x": np.arange(1000) / 3, "c": column()}), path, compression="zstd", **options
    )
    assert path.stat().st_size < 100_000
    with pytest.raises(DataError, match=r"limit of 20 MB.*MAHAVIZ_MAX_UNPACKED_MB"):
        read(limits=SMALL)


@capped
def test_repeated_cells_in_ods(clean, read):
    clean.to_excel(file := io.BytesIO(), engine="odf")
    repeats = (
        b'<table:table-row table:number-rows-repeated="1000000"><table:table-cell'
        b' office:value="1.5" office:value-type="float" table:number-columns-repeated="90"/>'
        b"</table:table-row>"
    )
    with zipfile.ZipFile(file) as old, zipfile.ZipFile(grown := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(
                name, old.read(name).replace(b"</table:table>", repeats + b"</table:table>")
            )
    with pytest.raises(DataError, match="MAHAVIZ_MAX_UNPACKED_MB"):
        read(grown.getvalue(), SMALL)


def with_stray_cell(clean, place):
    with pd.ExcelWriter(file := io.BytesIO(), engine="xlsxwriter") as book:
        clean.to_excel(book, index=False)
        book.sheets["Sheet1"].write(place, "x")
    return file.getvalue()


@capped
def test_a_stray_cell_in_the_far_corner(clean, read):
    with pytest.raises(DataError, match=r"stray cells.*MAHAVIZ_MAX_UNPACKED_MB"):
        read(with_stray_cell(clean, "U1048576"), SMALL)


@pytest.mark.parametrize("place", ["D200000", "XFD5"])
def test_a_stray_cell_within_the_limit_costs_no_rows(clean, read, expect, place):
    expect(read(with_stray_cell(clean, place), SMALL))


def test_one_long_text_merged_over_many_rows(read):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, np.arange(1000) / 3)
        sheet.merge_range(0, 1, 999, 1, "a" * 30_000)
    with pytest.raises(DataError, match="MAHAVIZ_MAX_UNPACKED_MB"):
        read(file.getvalue(), SMALL)
