"""The routes that store decisions, and that give back the cleaned file and the log."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import IO, Any

import numpy as np
import orjson
import pandas as pd
from flask import Blueprint, Response, abort, request

from mahaviz.analysis.decision_log import MOST_NOTE_LETTERS, read_log, write_log
from mahaviz.analysis.decisions import (
    CORRECT,
    EXCLUDE,
    KINDS,
    cleaned_table,
    write_cleaned,
)
from mahaviz.data.table import Table
from mahaviz.errors import DataError
from mahaviz.findings.decisions_made import DONE, row_names
from mahaviz.notices.phrases import capital, counted, quoted
from mahaviz.spec.view import UPLOAD
from mahaviz.web.review.reviewing import Cells, Review
from mahaviz.web.shared import costs
from mahaviz.web.shared.downloads import send_download
from mahaviz.web.shared.placed_decisions import REOPEN, holder, ledger, record, store_of
from mahaviz.web.shared.view import View
from mahaviz.web.shared.workbench import Workbench

SUGGEST = "suggest"  # a correction of each cell to its own suggestion

Json = dict[str, Any]


def add_review_routes(routes: Blueprint, bench: Workbench) -> None:
    """Each route takes the page's query string."""

    def asked() -> View:
        return View.of(bench, request.query_string.decode("utf-8", "replace"))

    @routes.post("/decisions")
    def decide() -> Json:
        return _decide(Review(asked()), _body())

    @routes.post("/decisions/undo")
    def undo() -> Json:
        spec, step = asked().spec, _body().get("step")
        entry, now = holder(bench, spec), ledger(bench, spec, bench.load(spec))
        if entry is None or not now.last_step or step != now.last_step:
            abort(409, "The decisions were changed in another tab. Look again, then undo.")
        cell = now.last_cell and f"{now.last_cell[0] + 1}:{now.last_cell[1]}"
        number = store_of(entry).undo(now.last_step)
        return {"step": number, "words": f"Undone: {now.last_words}", "cell": cell}

    @routes.post("/decisions/log")
    def resume() -> Json:
        if "file" not in request.files:
            raise DataError("Send the log in the form field 'file'.")
        file = request.files["file"]
        return _resume(asked(), file.stream, (file.filename or "The log")[:120])

    @routes.post("/decisions/restart")
    def restart() -> Json:
        if entry := holder(bench, asked().spec):
            store_of(entry).set_aside_if_damaged()
        return {}

    @routes.get("/download/cleaned.csv", defaults={"kind": "cleaned.csv"})
    @routes.get("/download/cleaned.xlsx", defaults={"kind": "cleaned.xlsx"})
    @routes.get("/download/decisions.csv", defaults={"kind": "decisions.csv"})
    def download_review(kind: str) -> Response:
        view = asked()
        bench.charge(costs.writing(view.table, kind))

        def write(file: IO[bytes]) -> str:
            _write(view, kind, file)
            return _file_name(view, kind)

        return send_download(write)


def _file_name(view: View, kind: str) -> str:
    source = view.spec.source
    stem = PurePosixPath(view.table.name).stem if source.dataset == UPLOAD else source.dataset
    return "".join(c for c in f"{stem}-{kind}" if c.isprintable())


def _body() -> Json:
    with suppress(orjson.JSONDecodeError):
        if isinstance(body := orjson.loads(request.get_data()), dict):
            return body
    raise DataError("Send a JSON object.")


def _decide(review: Review, body: Mapping[str, Any]) -> Json:
    """`body` has `cells`, `decision`, and optionally `scope`, `value` and `note`."""
    view, table, kind, note = review.view, review.table, body.get("decision"), body.get("note", "")
    if kind not in (*KINDS, SUGGEST, REOPEN):
        raise DataError(f"The decision must be one of {', '.join(KINDS)}.")
    if not isinstance(note, str) or len(note) > MOST_NOTE_LETTERS or "\0" in note:
        raise DataError(f"A note is text of at most {MOST_NOTE_LETTERS:,} characters. Shorten it.")
    first, cells = _chosen_cells(review, body)
    new = np.full(len(cells), np.nan)
    if kind == SUGGEST:
        suggestions = review.suggestions(cells)
        if suggestions.empty:
            raise DataError("The fit has no suggestion for this cell. Type a value.")
        kind, cells, new = CORRECT, suggestions.index.to_numpy(), suggestions.to_numpy()
    elif kind == CORRECT:
        if len(np.unique(cells % len(review.names))) > 1:
            raise DataError("One typed value cannot correct several columns. Choose cells of one.")
        new[:] = _typed_number(table, review.split(cells[0])[1], str(body.get("value", "")))
    elif kind == REOPEN:
        cells = _with_exclusions(review, cells)
        new = np.full(len(cells), np.nan)
    rows, places = np.divmod(cells, len(review.names))
    made = {"row": rows, "column": np.array(review.names, object)[places], "new": new}
    time = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    frame = pd.DataFrame(made | {"decision": kind, "note": note.strip(), "time": time})
    words = _words(review, frame)
    after = review.with_later_decisions()
    step = record(view.bench, view.spec, table, frame, words)
    following = first if kind == REOPEN else after.next_open(first)
    return {"step": step, "words": words, "cell": review.cell_name(following)}


def _chosen_cells(review: Review, body: Mapping[str, Any]) -> tuple[int, Cells]:
    """The first cell that is named, and all that the decision is on."""
    names, scope = body.get("cells"), body.get("scope")
    named = [review.named_cell(str(name)) for name in names] if isinstance(names, list) else []
    cells = [cell for cell in named if cell is not None]
    if not cells or len(cells) < len(named):
        raise DataError("The table has no such cell. Reload the page, and choose one again.")
    if scope is None:
        return cells[0], pd.unique(np.array(cells, np.intp))
    chosen = review.scopes(cells[0]).get(str(scope), np.empty(0, np.intp))
    if not len(chosen):
        raise DataError(
            "None of those cells is still open. Reload the page to see their decisions."
        )
    return cells[0], chosen


def _typed_number(table: Table, column: str, text: str) -> float:
    """A value in the column's own notation, such as 1,5 or 1:06:35, or else as a plain number."""
    value = float(table.take([0]).with_cells({(0, column): text.strip()}).frame[column].iloc[0])
    if np.isnan(value):
        with suppress(ValueError):
            value = float(text)
    if not np.isfinite(value):
        example = table.as_written(column, 1234.5, 5)
        raise DataError(f"{quoted(text)} is not a number. Type one such as {example}.")
    return value


def _with_exclusions(review: Review, cells: Cells) -> Cells:
    """To reopen a cell of an excluded row is to bring the row back."""
    frame = review.ledger.decisions.frame
    found = frame[(frame["decision"] == EXCLUDE) & frame["row"].isin(cells // len(review.names))]
    others = [review.cell(*cell) for cell in zip(found["row"], found["column"], strict=True)]
    return np.union1d(cells, np.array(others, np.intp))


def _words(review: Review, frame: pd.DataFrame) -> str:
    """What a step does, as in "Weight of row 199 (107) set to missing"."""
    kind, column, new = (frame[name].iloc[0] for name in ("decision", "column", "new"))
    rows = frame["row"].unique()
    row = row_names(review.table, review.view.analysis.label_column, rows[:1])[0]
    if kind == EXCLUDE:
        return f"{capital(row) if len(rows) == 1 else counted(len(rows))} excluded"
    done = DONE.get(kind, "reopened")
    if len(frame) > 1:
        return f"{counted(len(frame), 'cell')} {done}"
    value = f" to {review.table.as_written(column, float(new), 12)}" if kind == CORRECT else ""
    return f"{column} of {row} {done}{value}"


def _resume(view: View, file: IO[bytes], name: str) -> Json:
    """Add a log's decisions as one step. They are placed by the reading that the log names."""
    log = read_log(file, name)
    spec = (
        view.spec.changed(**vars(log.reading)) if view.spec.source.dataset == UPLOAD else view.spec
    )
    table = view.bench.load(spec).table
    decisions = log.decisions_on(table)
    if not len(decisions):
        raise DataError(f"{name} holds no decisions, so there is nothing to resume.")
    words = f"{counted(len(decisions), 'decision')} read from {name}"
    return {"step": record(view.bench, spec, table, decisions.frame, words), "words": words}


def _write(view: View, kind: str, file: IO[bytes]) -> None:
    """The newest decisions are applied, whichever the fit on the page includes."""
    review = Review(view)
    decisions = review.ledger.decisions
    if kind == "decisions.csv":
        write_log(review.table, decisions, _label(view), file)
    else:
        write_cleaned(cleaned_table(review.table, decisions), file, kind.removeprefix("cleaned."))


def _label(view: View) -> str | None:
    """The log can be had even under settings that give no fit."""
    try:
        return view.analysis.label_column
    except DataError:
        return None
