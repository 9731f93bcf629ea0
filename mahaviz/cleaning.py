"""Replay a log of decisions on a table."""

import warnings
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mahaviz.analysis.cleaned_file import FORMATS, CleanedFile
from mahaviz.analysis.decision_log import Log, read_log
from mahaviz.analysis.decisions import Decisions, cleaned_table
from mahaviz.data.read import naming_the_file, table_in
from mahaviz.data.sizes import read_bytes
from mahaviz.data.table import Table, table_from
from mahaviz.data.write.source_file import SourceFile
from mahaviz.errors import DataError
from mahaviz.saving import replacing
from mahaviz.spec import Limits, ReadOptions

FilePath = str | PathLike[str]
_NOT_TEXT = ("xls", "xlsb", "xltx", "ods", "parquet", "pq", "sav", "zsav", "dta")


def clean(data: Any, decisions: FilePath, output: FilePath | None = None) -> pd.DataFrame:
    """Apply the decisions of a log from the Review page, and return the cleaned table.

    Args:
        data: The path of the table that was reviewed, or a DataFrame of its rows in their order.
            A DataFrame is not changed, and the result keeps its index and column types.
        decisions: The path of the log.
        output: The file to write, which is the page's download byte for byte. In the format of
            `data` it is that file with the decisions made in it, and else the table alone. A
            warning names anything that it does not keep.

    Raises:
        DataError: The log does not fit the table. Nothing is written.

    Examples:
        With the log that the Review page gave for "claims.xlsx"::

            cleaned = mahaviz.clean("claims.xlsx", "claims-decisions.csv", "claims-cleaned.xlsx")
    """
    log, source, inputs = open_log(decisions), None, [decisions]
    if isinstance(data, str | PathLike):
        table, source = open_table(data, log.reading, Limits.from_environment(), Path(data).name)
        inputs.append(data)
    else:
        table = table_from(data, log.reading)
    matched = log.decisions_on(table)
    frame = cleaned_table(table, matched).frame
    if isinstance(data, pd.DataFrame):
        frame = _cleaned_frame(data, table, matched)
    if output is not None:
        cleaned = CleanedFile(table, matched, output_format(output, *inputs[1:]), source)
        for notice in cleaned.notices():
            warnings.warn(notice.message, stacklevel=2)
        with replacing(output, *inputs) as file:
            notices = cleaned.write(file)
        for notice in notices:
            warnings.warn(notice.message, stacklevel=2)
    return frame


def open_table(
    path: FilePath, options: ReadOptions, limits: Limits, name: str
) -> tuple[Table, SourceFile]:
    """The file is read once, so that it may be a pipe."""
    with naming_the_file(name):
        data = read_bytes(Path(path), limits)
        table = table_in(data, name, options, limits, None)
    return table, SourceFile(lambda: data, table)


def open_log(path: FilePath) -> Log:
    try:
        with Path(path).open("rb") as file:
            return read_log(file, Path(path).name)
    except OSError as error:
        raise DataError(
            f"Cannot read the log {path}: {error.strerror}. Check its name and folder."
        ) from error


def output_format(output: FilePath, source: FilePath = "") -> str:
    """One of the FORMATS. Text may be written under the ending that it came with, such as .dat."""
    ending = Path(output).suffix.lower().removeprefix(".")
    if ending in FORMATS:
        return ending
    own = Path(source).suffix.lower().removeprefix(".")
    if ending not in ("tsv", "txt", "", own) or ending in _NOT_TEXT:
        raise DataError(
            f"A cleaned table cannot be written as .{ending}. Name a .csv or .xlsx file."
        )
    return "csv"


def _cleaned_frame(data: pd.DataFrame, table: Table, decisions: Decisions) -> pd.DataFrame:
    """A changed column keeps its type if that can hold the new values, and else becomes float."""
    names = list(table.frame.columns[-data.shape[1] :])  # any before these are of the index
    frame = data.copy()
    for name, changes in decisions.changes.groupby("column"):
        if name not in names:
            raise DataError(
                f"The log changes {name!r}, which is the index. Call reset_index first."
            )
        place, rows = names.index(str(name)), changes["row"].to_numpy(np.intp)
        column, new = frame.iloc[:, place].copy(), changes["new"].to_numpy(float)
        try:
            with warnings.catch_warnings(action="error"):  # pandas 2 widens a type with a warning
                column.iloc[rows] = new
        except (TypeError, ValueError, Warning):
            numbers = table.frame[name].dtype.kind in "iuf"
            column = table.frame[name].astype(float if numbers else object).set_axis(frame.index)
            column.iloc[rows] = new
        frame.isetitem(place, column.array)
    return frame.iloc[np.delete(np.arange(len(frame)), decisions.excluded)]
