"""Which columns are measurements, and so belong in the ellipse."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mahaviz.errors import DataError
from mahaviz.spec import Selection
from mahaviz.stats.coarseness import has_few_values, is_tied, value_counts
from mahaviz.stats.estimates import Floats

_ROWS = 3000  # that decide; they come in a random order
_YEARS = 0.97  # the share of a column that must look like years
# A few values this many steps from zero, such as 120.38 to 120.43, are a rounded measurement.
_ROUNDED = 200
_CHANCE_TIES = 10  # so many equal values are common in a small table of rounded measurements
_FEWEST_ITEMS = 5
_LOPSIDED = 0.9  # an item with this share of one answer tells nothing of the others


@dataclass(frozen=True)
class ColumnKinds:
    ellipse: tuple[str, ...]
    checked: Mapping[str, str]  # the other columns, each with the cause
    coarse: tuple[str, ...]  # those in the ellipse that have few values, or many ties


def column_kinds(columns: Mapping[str, Floats], selection: Selection) -> ColumnKinds:
    """Counts, codes, years and tied columns are only checked, unless they are what the table is."""
    causes = {name: _cause(column, len(columns)) for name, column in columns.items()}
    forced = {*selection.in_ellipse, *selection.log}
    free = [name for name in columns if name not in selection.checked_only]
    ellipse = [name for name in free if not causes[name] or name in forced]
    coarse = [name for name in free if causes[name] in ("few_values", "tied")]
    items = [n for n in coarse if causes[n] == "few_values" and _top(columns[n]) < _LOPSIDED]
    measured = sum(not causes[name] for name in free)
    if len(items) >= max(_FEWEST_ITEMS, 3 * measured):
        ellipse += items
    elif not measured:
        ellipse += [n for n in coarse if _top(columns[n]) < _LOPSIDED] or coarse or free
    _need_some(ellipse)
    return ColumnKinds(
        tuple(name for name in columns if name in ellipse),
        {n: (n in free and causes[n]) or "chosen" for n in columns if n not in ellipse},
        tuple(name for name in coarse if name in ellipse),
    )


def chosen_kinds(columns: Mapping[str, Floats], selection: Selection) -> ColumnKinds:
    """Every column is a measurement, but those that the user set aside."""
    ellipse = tuple(name for name in columns if name not in selection.checked_only)
    _need_some(ellipse)
    return ColumnKinds(ellipse, {name: "chosen" for name in columns if name not in ellipse}, ())


def _need_some(ellipse: Sequence[str]) -> None:
    if not ellipse:
        raise DataError("Every column is set to be checked only. Put at least one in the ellipse.")


def _cause(column: Floats, p: int) -> str | None:
    """Why a column is no measurement, if it is none."""
    values = column[~np.isnan(column)]
    if len(values) < min(len(column) / 2, max(20, 3 * p)):
        return "sparse"
    counts = value_counts(values := values[:_ROWS])
    if np.mean((values % 1 == 0) & (values >= 1900) & (values <= 2050)) >= _YEARS:
        return "years"
    if has_few_values(counts):
        steps = np.diff(np.unique(values))
        rounded = len(steps) > 3 and abs(np.median(values)) > _ROUNDED * np.median(steps)
        return None if rounded and _top(values) < 0.5 else "few_values"
    return "tied" if is_tied(counts) and counts[0] > min(_CHANCE_TIES, len(values) / 2) else None


def _top(column: Floats) -> float:
    """The share of the most common value."""
    counts = value_counts(column)
    return float(counts.max() / counts.sum())
