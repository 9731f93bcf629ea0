"""The queue and the cell under review, as the data that assets/review.js draws."""

import time

import numpy as np
from dash.development.base_component import Component

from mahaviz.analysis.cells import cell_grid
from mahaviz.analysis.corrections import in_column_unit
from mahaviz.analysis.decision_log import MOST_NOTE_LETTERS
from mahaviz.analysis.decisions import CORRECT, EXCLUDE, MISSING, written_cells
from mahaviz.analysis.plain_errors import CODE, OFF_SCALE, UNREADABLE
from mahaviz.figures.style import Json
from mahaviz.findings.decisions_made import new_cell, outcome_in_words
from mahaviz.findings.suspect_cells import legible
from mahaviz.notices.phrases import counted, number
from mahaviz.spec.view import UPLOAD
from mahaviz.stats.sampling import Rows
from mahaviz.web.review.cell_chart import cell_chart, computed
from mahaviz.web.review.queue import FLAGGED, UNIFORM, Queue
from mahaviz.web.review.reviewing import Cells, Review
from mahaviz.web.review.suggestions import resolutions, suggestions
from mahaviz.web.shared.elements import chart
from mahaviz.web.shared.page import Update
from mahaviz.web.shared.placed_decisions import holder, same_changes, table_name

_MARKS = {UNREADABLE: "unreadable", OFF_SCALE: "off the scale", CODE: "missing code"}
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


def desk_update(queue: Queue) -> Update:
    review, cell = queue.review, queue.current
    view, ledger = review.view, review.ledger
    upload = view.spec.source.dataset == UPLOAD
    plot, written = cell_chart(queue, cell)
    desk = {
        "query": view.query,
        "table": None if upload else table_name(view.spec),
        "title": review.table.name,
        "step": ledger.revision.number,
        "undo": {who: {"step": u.step, "words": u.words} for who, u in ledger.undoable.items()},
        "refit": _can_refit(review),
        "decided": int(np.count_nonzero(~queue.is_open)),
        "total": len(queue.cells),
        "flagged": _flagged(queue),
        "expiry": _expiry(review),
        "noteLength": MOST_NOTE_LETTERS,
        "queue": _queue(queue),
        "item": _item(queue, cell, written),
    }
    return {"desk": {"desk": desk}, "cell": plot}


def _flagged(queue: Queue) -> str:
    """The words on the button that excludes the flagged rows; empty if there are none to take."""
    count = len(queue.flagged)
    rest = "undecided " * (count < queue.review.ranking.analysis.robust.count)
    return f"Exclude {counted(count, f'{rest}flagged row')}" * bool(count)


def _can_refit(review: Review) -> bool:
    """Whether the decisions leave another table than the one that is fitted."""
    decisions = review.ledger.decisions
    if review.applied:
        return not same_changes(review.applied.decisions, decisions)
    return len(decisions) > 0


def _expiry(review: Review) -> str:
    bench = review.view.bench
    hours = bench.config.upload_hours
    saved = review.ledger.revision.number > 0
    if hours is None:
        return "Saved at once, and kept until deleted."
    period = (
        counted(hours // 24, "day") if hours % 24 == 0 and hours > 24 else counted(hours, "hour")
    )
    entry = holder(bench, review.view.spec)
    if entry is None or not saved:
        return f"Decisions are saved at once, and expire {period} after the last."
    until = time.strftime("%d %b %Y, %H:%M UTC", time.gmtime(entry.expires)).lstrip("0")
    return f"Saved, for anyone with this link. Decisions expire {period} after the last: {until}."


def _outcomes(review: Review, cells: Cells) -> list[Json | None]:
    """What was decided on each cell, or on its row; None where nothing was."""
    frame = review.ledger.decisions.frame
    exclusions = np.flatnonzero(frame["decision"] == EXCLUDE)
    by_row = dict(zip(frame["row"].to_numpy()[exclusions].tolist(), exclusions, strict=True))
    outcomes: list[Json | None] = []
    for cell, own in zip(cells.tolist(), review.decision_of(cells), strict=True):
        if (at := by_row.get(cell // len(review.names), own)) < 0:
            outcomes.append(None)
            continue
        made = frame.iloc[at]
        kind, words = made["decision"], outcome_in_words(review.table, made)
        new, by = new_cell(review.table, made), review.ledger.authors[at]
        outcomes.append({"kind": kind, "words": words, "new": new, "note": made["note"], "by": by})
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


def _queue(queue: Queue) -> Json:
    """The part of the queue around the current cell, and the cells that its buttons lead to."""
    review = queue.review
    listed, page = queue.cells[queue.listed], review.view.spec.review_page
    found = np.flatnonzero(listed == queue.current)
    at = int(found[0]) if len(found) else None
    onward = int(np.searchsorted(queue.listed, queue.place(queue.current))) if at is None else at
    start = max(min(onward, len(listed) - 1), 0) // _LISTED * _LISTED
    cells = listed[start : start + _LISTED]
    rows, places = np.divmod(cells, len(review.names))
    columns = np.array(review.names, object)[places]
    entries = queue.entries.iloc[queue.listed[start : start + _LISTED]]
    reasons, residuals = entries["reason"].tolist(), entries["residual"].tolist()
    texts, labels = written_cells(review.table, rows, columns), _labels(review, rows)
    contexts = _contexts(review, rows)
    items = [
        {
            "cell": review.cell_name(cell),
            "row": f"{rows[k] + 1:,}",
            "label": labels[k],
            "context": contexts[k],
            "reason": reasons[k],
            **_summary(review, reasons[k], rows[k], columns[k], texts[k], residuals[k]),
            "outcome": outcome,
        }
        for k, (cell, outcome) in enumerate(zip(cells, _outcomes(review, cells), strict=True))
    ]

    def name(place: int) -> str | None:
        return review.cell_name(listed[place]) if 0 <= place < len(listed) else None

    totals = np.bincount(queue.cells % len(review.names), minlength=len(review.names))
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


def _summary(
    review: Review, reason: str, row: int, column: str, text: str, residual: float
) -> Json:
    """What the queue says of a cell, or of the respondent that it stands for."""
    if reason == UNIFORM:
        return {"column": "Every answer is", "value": legible(text), "side": "", "size": ""}
    if reason == FLAGGED and review.worklist.survey:
        distance = review.ranking.analysis.robust.distances[np.searchsorted(review.kept, row)]
        size = f"distance {number(distance)}"
        return {"column": "Answers fit badly", "value": "", "side": "", "size": size}
    size = _MARKS.get(reason, "") if np.isnan(residual) else f"{number(abs(residual), 2)} SD"
    return {"column": column, "value": legible(text), "side": _side(residual), "size": size}


def _side(residual: float) -> str:
    return "high" if residual > 0 else "low" if residual < 0 else ""


def _item(queue: Queue, cell: int, written: str) -> Json:
    review = queue.review
    row, column = review.split(cell)
    scopes = {name: len(cells) for name, cells in queue.scopes(cell).items()}
    alike = "who gave one answer" if queue.reason(cell) == UNIFORM else "who are flagged"
    words = {
        "value": f"cells where {column} is {written}",
        "row": "cells in this row",
        "column": f"cells in {column}",
        "all": "cells in the queue",
        "alike": f"respondents {alike}",
        "respondents": "respondents",
    }
    return {
        "cell": review.cell_name(cell),
        "row": f"{row + 1:,}",
        "label": _labels(review, np.array([row]))[0],
        "context": _contexts(review, np.array([row]))[0],
        "outcome": _outcomes(review, np.array([cell]))[0],
        "respondent": queue.is_answer(cell),
        "suggestion": _suggestion(queue, cell),
        "scopes": [(key, f"all {n:,} open {words[key]}") for key, n in scopes.items() if n > 1],
        "comparison": _comparison(review, cell),
    }


def _suggestion(queue: Queue, cell: int) -> Json | None:
    """A plain error with no likely reading is best set to missing, and has no `value`."""
    review = queue.review
    found = suggestions(review, np.array([cell]))
    if cell not in found.index:
        return None
    if np.isnan(value := float(found.loc[cell])):
        return {"value": None, "slip": ""}
    at = np.flatnonzero(review.suspects == cell)
    slip = review.ranking.cells.suggestion(int(at[0])) if len(at) else ""
    slip = "mistyped" if queue.reason(cell) in _MARKS else slip
    return {
        "value": legible(in_column_unit(review.table, review.split(cell)[1], value)),
        "slip": slip,
    }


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
                "expected": computed(review, name, *expected[name]) if name in expected else "",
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
