"""Any column of any table can be given any role, and keeps its cells."""

import io
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mahaviz import DataError
from mahaviz.data.export import write_table
from mahaviz.data.read import read_table
from mahaviz.data.summaries import column_summaries
from mahaviz.data.table import table_from

TABLES = Path(__file__).parents[1] / "tables"
FILES = sorted(path for kind in ("everyday", "exports") for path in (TABLES / kind).iterdir())
TIMES = pd.date_range("2024-03-30", periods=12, freq="7h")
TYPED = pd.DataFrame(
    {
        "x": np.sin(np.arange(12)).astype(np.float32),
        "naive": TIMES.where(np.arange(12) != 3),
        "zoned": TIMES.tz_localize("Europe/Berlin"),
        "span": TIMES - TIMES[0],
        "period": TIMES.to_period("D"),
        "date": TIMES.date,
        "flag": pd.array([True, False, None] * 4, dtype="boolean"),
        "kind": pd.Categorical([1, 2, None] * 4),
        "id": pd.array([None, *range(11)], dtype="Int64"),
        "mixed": [1.5, "2 kg", None, "x"] * 3,
        "nothing": None,
    }
)


@pytest.mark.parametrize("source", [*FILES, None], ids=lambda path: path.name if path else "typed")
def test_every_column_in_every_role(source):
    table = read_table(source) if source else table_from(TYPED)
    summaries, rows = column_summaries(table), range(10)
    for name in table.frame.columns[:11]:
        numbers, labels = table.with_numbers([name]), table.with_labels([name])
        assert (numbers.frame[name].dtype.kind in "iuf") >= summaries[name].can_be_numbers
        assert labels.levels(name).names == table.levels(name).names
        changed = [numbers, labels, table.under(numbers.schema), numbers.under(table.schema)]
        with suppress(DataError):
            changed.append(table.with_time(name))
        for each in changed:
            assert each.written(name, rows) == table.written(name, rows)
            assert not set(each.unreadable(name)) & set(each.coded(name))
        pd.testing.assert_series_equal(changed[2].frame[name], numbers.frame[name])
    for kind in ("csv", "xlsx"):
        write_table(table.take([1, -1, 0]), file := io.BytesIO(), kind)
        assert file.getvalue()
