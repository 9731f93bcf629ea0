"""The library's entry point."""

from collections.abc import Hashable, Iterable
from numbers import Integral
from os import PathLike
from typing import Any

from mahaviz.analysis.fitting import fit_table
from mahaviz.analysis.result import Analysis, judge
from mahaviz.data.read import read_table
from mahaviz.data.table import Table, table_from
from mahaviz.errors import DataError
from mahaviz.spec import Method, Selection, Threshold

Columns = Iterable[Hashable] | Hashable | None


def analyze(
    data: Any,
    columns: Columns = None,
    alpha: float = 0.025,
    rule: str = "calibrated",
    support_fraction: float | None = None,
    method: str = "fast",
    seed: int = 0,
    assume_centered: bool = False,
    cutoff: float | None = None,
    *,
    log: Columns = None,
) -> Analysis:
    """Score every row by its classical and its robust Mahalanobis distance.

    Args:
        data: A DataFrame, an array of rows, or the path of a table.
        columns: Names, or positions from 0. By default, the measurement columns.
        alpha: The share of clean rows to flag by chance; under rule "share", of all rows.
        rule: "calibrated", "chi2" (the textbook pipeline), "share" or "distance".
        support_fraction: The share of rows in the MCD's subset. By default, just over half.
        method: "fast", "deterministic", "exact" or "sklearn".
        seed: Of the search's random starts.
        assume_centered: Fix the centre at zero.
        cutoff: The distance beyond which rule "distance" flags a row.
        log: Columns to analyse as natural logarithms.

    Raises:
        DataError: The input cannot be analysed. The message gives the cause and the remedy.
    """
    threshold = Threshold(rule, alpha, cutoff)
    if (rule == "distance") != (cutoff is not None):
        raise DataError("rule='distance' and cutoff go together. Give both or neither.")
    search = Method(method, support_fraction, assume_centered, seed)
    table = read_table(data) if isinstance(data, str | PathLike) else table_from(data)
    selection = Selection(_names(table, columns), _names(table, log))
    if columns is not None and not selection.columns:
        raise DataError("The list of columns is empty. Name at least one, or leave it out.")
    return judge(fit_table(table, selection, search), threshold)


def _names(table: Table, columns: Columns) -> tuple[str, ...]:
    """A whole number is a position, unless a column has it as its name."""
    if columns is None:
        return ()
    given = columns if isinstance(columns, Iterable) and not isinstance(columns, str) else [columns]
    known = list(table.frame.columns)
    by_position = {j: name for j, name in enumerate(known) if str(j) not in known}
    return tuple(by_position.get(int(c), str(c)) if _is_whole(c) else str(c) for c in given)  # type: ignore[call-overload]


def _is_whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)
