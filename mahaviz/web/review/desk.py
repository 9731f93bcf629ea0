"""The queue and the cell under review, as the data that assets/review.js draws."""

import time

import numpy as np
from dash.development.base_component import Component

from mahaviz.analysis.cells import cell_grid
from mahaviz.analysis.decision_log import MOST_NOTE_LETTERS
from mahaviz.analysis.decisions import CORRECT, EXCLUDE, MISSING, written_cells
from mahaviz.figures.cell_in_column import cell_in_column, column_histogram
from mahaviz.figures.style import Json
from mahaviz.findings.decisions_made import DONE
from mahaviz.findings.suspect_cells import CellFacts, legible
from mahaviz.notices.phrases import counted, number
from mahaviz.spec.view import UPLOAD
from mahaviz.stats.sampling import Rows
from mahaviz.web.review.reviewing import Cells, Review, resolutions
from mahaviz.web.shared.elements import chart
from mahaviz.web.shared.page import Update
from mahaviz.web.shared.placed_decisions import holder, same_changes, table_name

_LISTED = 50  # items of the queue on the page at a time
_SIMILAR = 3
_MOST_COLUMNS = 30  # of the row and its similar rows


class Desk(Component):
    """The queue and the buttons, around the plot of the cell."""

    _namespace = "mahaviz"
    _type = "Desk"

    def __init__(self) -> None:
        self._prop_names = ["children", "id"]
        self._valid_wildcard_attributes = []
        super().__init__(children=chart("cell"), id="desk")  # type: ignore[no-untyped-call]


def desk_update(review: Review) -> Update:
    view, ledger, cell = review.view, review.ledger, review.current
    facts = _facts(review, cell)
    measured = review.table.for_model(view.spec.method.model)  # without codes such as -99
    histogram = column_histogram(measured.frame[facts.column].to_numpy(float), facts)
    upload = view.spec.source.dataset == UPLOAD
    desk = {
        "query": view.query,
        "table": None if upload else table_name(view.spec),
        "step": ledger.revision.number,
        "undo": ledger.last_step and {"step": ledger.last_step, "words": ledger.last_words},
        "refit": _can_refit(review),
        "decided": int(np.count_nonzero(~review.is_open)),
        "total": len(review.queue),
        "expiry": _expiry(review),
        "noteLength": MOST_NOTE_LETTERS,
        "queue": _queue(review),
        "item": _item(review, cell, facts),
    }
    return {"desk": {"desk": desk}, "cell": cell_in_column(histogram, facts)}


def _can_refit(review: Review) -> bool:
    """Whether the decisions leave another table than the one that is fitted."""
    decisions = review.ledger.decisions
    if review.applied:
        return not same_changes(review.applied.decisions, decisions)
    return len(decisions) > 0


def _expiry(review: Review) -> str:
    bench = review.view.bench
    hours = bench.config.upload_hours
    if hours is None:
        return "Decisions are saved at once, and kept until deleted."
    period = (
        counted(hours // 24, "day") if hours % 24 == 0 and hours > 24 else counted(hours, "hour")
    )
    entry = holder(bench, review.view.spec)
    if entry is None or not review.ledger.revision.number:
        return f"Decisions are saved at once, and expire {period} after the last."
    until = time.strftime("%d %b %Y, %H:%M UTC", time.gmtime(entry.expires)).lstrip("0")
    return f"Saved, for anyone with this link. Decisions expire {period} after the last: {until}."


def _outcomes(review: Review, cells: Cells) -> list[Json | None]:
    """What was decided on each cell, or on its row; None where nothing was."""
    frame = review.ledger.decisions.frame
    outcomes: list[Json | None] = []
    for at, excluded in zip(review.decision_of(cells), review.is_excluded(cells), strict=True):
        made = frame.iloc[at] if at >= 0 else None
        if made is None:
            outcomes.append({"kind": EXCLUDE, "words": DONE[EXCLUDE]} if excluded else None)
            continue
        kind = EXCLUDE if excluded else made["decision"]
        new = (
            review.table.as_written(made["column"], float(made["new"]), 12)
            if kind == CORRECT
            else ""
        )
        words = DONE[kind] + f" to {new}" * bool(new)
        outcomes.append({"kind": kind, "words": words, "new": new, "note": made["note"]})
    return outcomes


def _labels(review: Review, rows: Rows) -> list[str]:
    label = review.ranking.analysis.label_column
    return [text[:80] for text in review.table.written(label, rows)] if label else [""] * len(rows)


def _contexts(review: Review, rows: Rows) -> list[str]:
    """Each row's first text besides its label, such as the make of a car."""
    frame, label = review.table.frame, review.ranking.analysis.label_column
    for name in review.names:
        if name != label and frame[name].dtype.kind not in "iuf":
            return [text[:40] for text in review.table.written(name, rows)]
    return [""] * len(rows)


def _queue(review: Review) -> Json:
    """The part of the queue around the current cell, and the cells that its buttons lead to."""
    listed, page = review.queue[review.listed], review.view.spec.review_page
    found = np.flatnonzero(listed == review.current)
    at = int(found[0]) if len(found) else None
    onward = int(np.searchsorted(review.listed, review.place(review.current))) if at is None else at
    start = max(min(onward, len(listed) - 1), 0) // _LISTED * _LISTED
    cells = listed[start : start + _LISTED]
    rows, places = np.divmod(cells, len(review.names))
    columns = np.array(review.names, object)[places]
    residuals = review.residuals[review.listed[start : start + _LISTED]].tolist()
    texts, labels = written_cells(review.table, rows, columns), _labels(review, rows)
    contexts = _contexts(review, rows)
    items = [
        {
            "cell": review.cell_name(cell),
            "row": f"{rows[k] + 1:,}",
            "label": labels[k],
            "context": contexts[k],
            "column": columns[k],
            "value": legible(texts[k]),
            "side": _side(residuals[k]),
            "size": "" if np.isnan(residuals[k]) else f"{number(abs(residuals[k]), 2)} SD",
            "outcome": outcome,
        }
        for k, (cell, outcome) in enumerate(zip(cells, _outcomes(review, cells), strict=True))
    ]

    def name(place: int) -> str | None:
        return review.cell_name(listed[place]) if 0 <= place < len(listed) else None

    totals = np.bincount(review.queue % len(review.names), minlength=len(review.names))
    return {
        "items": items,
        "place": at is not None and f"{at + 1:,} of {len(listed):,}",
        "previous": name(onward - 1),
        "next": name(onward if at is None else at + 1),
        "earlier": name(start - 1),
        "later": name(start + _LISTED),
        "show": page.queue,
        "order": page.queue_order,
        "column": page.queue_column if page.queue_column in review.names else "",
        "columns": [(review.names[j], f"{totals[j]:,}") for j in np.flatnonzero(totals)],
    }


def _side(residual: float) -> str:
    return "high" if residual > 0 else "low" if residual < 0 else ""


def _facts(review: Review, cell: int) -> CellFacts:
    """Of the cell as it came. The fit's residual applies unless the fit had another value there."""
    (row, column), table, ranking = review.split(cell), review.table, review.ranking
    value, fitted = float(table.frame[column].iloc[row]), review.fitted_row(row)
    expected = low = high = residual = step = np.nan
    suspect = flagged_only = False
    if fitted is not None and column in ranking.cells.columns:
        grid, at = cell_grid(ranking.analysis, [fitted]), (0, ranking.cells.columns.index(column))
        expected, low, high = (float(side[at]) for side in (grid.expected, grid.low, grid.high))
        step = float(resolutions(grid)[at])
        if grid.value[at] == value:
            residual, suspect = float(grid.residual[at]), bool(grid.suspect[at])
        flagged_only = bool(ranking.analysis.robust.flagged[fitted] and not grid.suspect.any())

    transformed = column in ranking.analysis.model.transformations
    written = legible(table.written(column, [row])[0])
    numbers = value, expected, low, high, residual
    middle, start, end = (_computed(review, column, v, step) for v in (expected, low, high))
    span = f"{start or '−∞'} to {end or '∞'}"
    return CellFacts(column, written, *numbers, suspect, middle, span, flagged_only, transformed)


def _computed(review: Review, column: str, value: float, step: float) -> str:
    """A value in its column's notation, rounded as its suggestion is; empty unless finite."""
    rounded = review.rounded(column, [value], [step])[0]
    return review.table.as_written(column, rounded, 12) if np.isfinite(rounded) else ""


def _item(review: Review, cell: int, facts: CellFacts) -> Json:
    row, column = review.split(cell)
    scopes = {name: len(cells) for name, cells in review.scopes(cell).items()}
    words = {
        "value": f"where {column} is {facts.written}",
        "row": "in this row",
        "column": f"in {column}",
        "all": "in the queue",
    }
    return {
        "cell": review.cell_name(cell),
        "row": f"{row + 1:,}",
        "label": _labels(review, np.array([row]))[0],
        "context": _contexts(review, np.array([row]))[0],
        "outcome": _outcomes(review, np.array([cell]))[0],
        "suggestion": _suggestion(review, cell),
        "scopes": [(k, f"all {n:,} open cells {words[k]}") for k, n in scopes.items() if n > 1],
        "comparison": _comparison(review, cell),
    }


def _suggestion(review: Review, cell: int) -> Json | None:
    suggestions = review.suggestions(np.array([cell]))
    if cell not in suggestions.index:
        return None
    found = np.flatnonzero(review.suspects == cell)
    slip = review.ranking.cells.suggestion(int(found[0])) if len(found) else ""
    value = review.table.as_written(review.split(cell)[1], float(suggestions.loc[cell]), 12)
    return {"value": legible(value), "slip": slip}


def _comparison(review: Review, cell: int) -> Json:
    """The row, what was expected of each of its cells, and the most similar ordinary rows."""
    (row, column), table, ranking = review.split(cell), review.table, review.ranking
    analysed, fitted = list(ranking.cells.columns), review.fitted_row(row)
    sides: dict[str, str] = {}
    expected: dict[str, tuple[float, float]] = {}
    similar: list[int] = []
    if fitted is not None:
        grid = cell_grid(ranking.analysis, [fitted])
        for j, name in enumerate(analysed):
            if grid.suspect[0, j]:
                sides[name] = _side(grid.residual[0, j])
            expected[name] = grid.expected[0, j], resolutions(grid)[0, j]
        similar = review.kept[ranking.similar_rows(fitted, column, _SIMILAR)].tolist()
    # Of a wide table, the row's suspect cells come first, and then the cell's neighbours.
    # The columns that are not analysed follow, as far as there is room.
    gaps = {name: abs(j - review.names.index(column)) for j, name in enumerate(review.names)}
    wanted = sorted({column, *analysed}, key=lambda n: (n != column, n not in sides, gaps[n], n))
    taken = set(wanted[:_MOST_COLUMNS])
    names = [name for name in review.names if name in taken]
    others = [name for name in review.names if name not in taken]
    names += others[: _MOST_COLUMNS - len(names)]
    rows = [row, *similar]
    texts = [[legible(text, 24) for text in table.written(name, rows)] for name in names]
    cells = np.array([review.cell(row, name) for name in names])
    return {
        "columns": [
            {
                "cell": review.cell_name(cells[j]),
                "name": name,
                "numeric": table.frame[name].dtype.kind in "iuf",
                "value": texts[j][0],
                "side": sides.get(name, ""),
                "new": outcome
                and {CORRECT: outcome.get("new"), MISSING: "missing"}.get(outcome["kind"]),
                "expected": _computed(review, name, *expected[name]) if name in expected else "",
                "similar": texts[j][1:],
            }
            for j, (name, outcome) in enumerate(zip(names, _outcomes(review, cells), strict=True))
        ],
        "similar": [
            {"row": f"{other + 1:,}", "label": label}
            for other, label in zip(
                similar, _labels(review, np.array(similar, np.intp)), strict=True
            )
        ],
        "hidden": len(review.names) - len(names),
    }
