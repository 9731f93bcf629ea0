"""Which rows the table of rows lists: the search, the filters, and their controls."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mahaviz.analysis import Analysis
from mahaviz.analysis.cells import SuspectCells, suspect_cells
from mahaviz.errors import DataError
from mahaviz.model.selecting import levels, rows_with
from mahaviz.notices.notice import RowList
from mahaviz.spec.view import ROW_FILTERS, VERDICT_FILTERS
from mahaviz.stats.estimates import Mask
from mahaviz.stats.sampling import Rows
from mahaviz.web.shared.controls import Field, pick, search, select
from mahaviz.web.shared.notice_boxes import row_list_name
from mahaviz.web.shared.view import View

NO_FILTERS = dict.fromkeys([*ROW_FILTERS, "page"])
_ROW_NUMBER = re.compile(r"(?:row\s*|#)?(\d{1,3}(?:,\d{3}){1,3}|[1-9]\d{0,9})", re.IGNORECASE)
_SEARCHED_COLUMNS = 4
_GROUP_COLUMNS = 4
_MOST_OPTIONS = 200
_SECONDS_A_CELL = 1e-7  # to find the suspect ones, roughly


@dataclass(frozen=True, eq=False)
class Listed:
    """The rows that pass the search and every filter."""

    rows: Mask
    exact: Sequence[Mask]  # the search's exact matches, which come first in this order
    hidden: Rows  # its best matches, where they fail a filter


def listed_rows(view: View) -> Listed:
    rows, text = _filtered(view), (view.spec.display.find or "").strip()
    if not text:
        return Listed(rows, (), np.arange(0))
    by_label, by_number, in_part = found = _found(view, text)
    best = next((each for each in found if each.any()), in_part)
    hidden = np.flatnonzero(best & ~rows)
    return Listed(rows & (in_part | by_number), (by_label, by_number), hidden)


def _filtered(view: View) -> Mask:
    analysis, display = view.analysis, view.spec.display
    rows = analysis.scored_table.inputs.wanted.copy()
    if display.verdict:
        rows &= _with_verdict(analysis, display.verdict)
    if display.group_by and display.in_group:
        rows &= _in_group(view, display.group_by, display.in_group)
    if display.suspect:
        rows &= _suspect_in(view, display.suspect)
    if display.about:
        rows &= _named_by_notice(analysis, display.about)
    if view.region is not None:
        rows &= view.region.rows
    return rows


def filter_fields(view: View) -> list[Field | None]:
    display, label = view.spec.display, view.analysis.label_column
    hint = f"{label} or row number" if label else "Row number"
    return [
        search("find", "Find a row", hint, display.find or "", {"page": 1}),
        _verdict_field(view),
        _group_field(view),
        _suspect_field(view),
    ]


def _in_group(view: View, column: str, value: str) -> Mask:
    frame = view.table.frame
    try:
        return rows_with(frame[column], value)
    except (KeyError, DataError):  # a link from another table
        return np.zeros(len(frame), dtype=bool)


def _found(view: View, text: str) -> tuple[Mask, Mask, Mask]:
    """The rows whose label is the text, whose number it is, and whose label holds it."""
    table, n = view.table, len(view.table.frame)
    exact, numbered, partial = np.zeros((3, n), dtype=bool)
    names = dict.fromkeys(filter(None, [view.analysis.label_column, *table.roles.labels]))
    for name in list(names)[:_SEARCHED_COLUMNS]:
        texts = _lower_case(view, name)
        partial |= texts.str.contains(text.lower(), regex=False).to_numpy(dtype=bool)
        exact |= (texts == text.lower()).to_numpy(dtype=bool)
    if (number := _ROW_NUMBER.fullmatch(text)) and 0 < (
        row := int(number[1].replace(",", ""))
    ) <= n:
        numbered[row - 1] = True
    return exact, numbered, partial


def _lower_case(view: View, column: str) -> pd.Series:
    def make() -> pd.Series:
        texts = pd.arrays.ArrowStringArray(view.table.cells(column).all_text())
        return pd.Series(texts).fillna("").str.lower()

    key = (*view.loaded.key, "search", column)
    return view.bench.cache.get(key, make, lambda texts: int(texts.memory_usage()))


def _with_verdict(analysis: Analysis, verdict: str) -> Mask:
    classical, robust = analysis.classical.flagged, analysis.robust.flagged
    match verdict:
        case "flagged":
            return robust
        case "stands_out":
            return analysis.stands_out
        case "borderline":
            return robust & ~analysis.stands_out
        case "masked":
            return robust & ~classical
        case "both":
            return robust & classical
        case "classical":
            return classical & ~robust
        case "regular":
            return analysis.scored & ~robust & ~classical
    return ~analysis.scored


def _suspect_in(view: View, column: str) -> Mask:
    analysis = view.analysis

    def make() -> SuspectCells:
        view.bench.charge(_SECONDS_A_CELL * analysis.values.size)
        return suspect_cells(analysis)

    key = (*view.fit_key, analysis.reweighting.name, "suspect cells")
    cells = view.bench.cache.get(key, make, lambda found: found.nbytes)
    rows = np.zeros(len(analysis.scored), dtype=bool)
    if column in cells.columns:
        rows[cells.row[cells.column == cells.columns.index(column)]] = True
    return rows


def _named_by_notice(analysis: Analysis, name: str) -> Mask:
    rows = np.zeros(len(analysis.scored), dtype=bool)
    for notice in analysis.notices:
        for key, value in notice.parameters.items():
            if isinstance(value, RowList) and row_list_name(notice, key) == name:
                rows[value.positions] = True
    return rows


def _verdict_field(view: View) -> Field:
    within, chosen = view.scored_table.inputs.wanted, view.spec.display.verdict
    names: dict[str | None, str] = {None: "Any"}
    for verdict, words in VERDICT_FILTERS.items():
        rows = np.count_nonzero(_with_verdict(view.analysis, verdict) & within)
        if rows or verdict == chosen:
            names[verdict] = f"{words} ({rows:,})"
    return select("verdict", "Verdict", "", names, chosen, {"page": 1})


def _group_field(view: View) -> Field | None:
    display, selection = view.spec.display, view.selection
    names = list(dict.fromkeys(filter(None, [selection.group, *view.table.roles.groups])))
    if selection.level is not None:
        names = names[1:]
    groups: list[tuple[str | None, str | None]] = [(None, None)]
    for name in names[:_GROUP_COLUMNS]:
        groups += [(name, value) for value in _levels(view, name)]
    chosen = (display.group_by, display.in_group)
    groups += [chosen] * (all(chosen) and chosen not in groups)
    options = [
        (f"{name}: {value}" if name else "Any", {"group_by": name, "in_group": value, "page": 1})
        for name, value in groups
    ]
    at = groups.index(chosen) if chosen in groups else 0
    return pick("select", "in_group", "In group", "", options, at) if len(groups) > 1 else None


def _levels(view: View, column: str) -> list[str]:
    def make() -> list[str]:
        return sorted(list(levels(view.table.frame[column]))[:_MOST_OPTIONS])

    return view.bench.cache.get((*view.loaded.key, "levels", column), make, lambda _: 10_000)


def _suspect_field(view: View) -> Field | None:
    columns, chosen = view.scored_table.model.varying, view.spec.display.suspect
    if len(columns) < 2 and not chosen:
        return None
    offered = [*columns, *filter(None, [chosen])]
    names = {None: "Any"} | {name: name for name in offered}
    help = "The rows with a suspect cell in this column."
    return select("suspect", "Suspect column", help, names, chosen, {"page": 1})
