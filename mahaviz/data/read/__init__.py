"""Find the table in a file."""

from os import PathLike
from pathlib import Path

import pandas as pd

from mahaviz.data.table import Reading, Table
from mahaviz.spec import Limits, ReadOptions

_DETECT = ReadOptions()


def read_table(
    path: str | PathLike[str],
    options: ReadOptions = _DETECT,
    limits: Limits | None = None,
    name: str | None = None,
) -> Table:
    """Read a table. `name` is what messages call the file."""
    reading = Reading("text", "utf-8", "comma", "point", 1)
    return Table(pd.read_csv(path), name or Path(path).name, (), reading)
