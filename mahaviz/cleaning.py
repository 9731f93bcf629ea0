"""Replay a log of decisions on a table."""

import warnings
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mahaviz.analysis.decision_log import Log, read_log
from mahaviz.analysis.decisions import FORMATS, Decisions, cleaned_table, write_cleaned
from mahaviz.data.read import read_table
from mahaviz.data.table import Table, table_from
from mahaviz.errors import DataError
from mahaviz.notices import Notice
from mahaviz.saving import replacing

FilePath = str | PathLike[str]


def clean(data: Any, decisions: FilePath, output: FilePath | None = None) -> pd.DataFrame:
    """Apply the decisions of a log from the Review page, and return the cleaned table.

    Args:
        data: The path of the table that was reviewed, or a DataFrame of its rows in their order.
            A DataFrame is not changed, and the result keeps its index and column types.
        decisions: The path of the log.
        output: A .csv or .xlsx file to write. From a path, it is the page's export byte for byte.

    Raises:
        DataError: An old value of the log is not in the table. Nothing is written.
    """
    log, is_file = open_log(decisions), isinstance(data, str | PathLike)
    table = read_table(data, log.reading) if is_file else table_from(data, log.reading)
    matched = log.decisions_on(table)
    cleaned = cleaned_table(table, matched)
    frame = (
        _cleaned_frame(data, table, matched) if isinstance(data, pd.DataFrame) else cleaned.frame
    )
    if output is not None:
        for notice in save_cleaned(cleaned, output, decisions, *[data] * is_file):
            warnings.warn(notice.message, stacklevel=2)
    return frame


def open_log(path: FilePath) -> Log:
    try:
        with Path(path).open("rb") as file:
            return read_log(file, Path(path).name)
    except OSError as error:
        raise DataError(
            f"Cannot read the log {path}: {error.strerror}. Check its name and folder."
        ) from error


def save_cleaned(cleaned: Table, output: FilePath, *sources: FilePath) -> list[Notice]:
    """Write the format that the name ends in, whole or not at all, and never over a source."""
    ending = Path(output).suffix.lower().removeprefix(".")
    if ending not in (*FORMATS, "tsv", "txt", ""):
        raise DataError(
            f"A cleaned table cannot be written as .{ending}. Name a .csv or .xlsx file."
        )
    with replacing(output, *sources) as file:
        return write_cleaned(cleaned, file, ending if ending in FORMATS else "csv")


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
