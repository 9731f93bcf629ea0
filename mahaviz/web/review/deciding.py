"""From a reviewer's request to a stored step."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import IO, Any, Self

import numpy as np
import pandas as pd

from mahaviz.analysis.corrections import cell_texts, typed_correction
from mahaviz.analysis.decision_log import MOST_NOTE_LETTERS, read_log
from mahaviz.analysis.decisions import CORRECT, EXCLUDE, KEEP, KINDS, MISSING
from mahaviz.errors import DataError
from mahaviz.findings.decisions_made import DONE, decision_in_words, outcome_in_words, row_names
from mahaviz.notices.phrases import capital, counted
from mahaviz.spec.view import UPLOAD
from mahaviz.web.review import presence
from mahaviz.web.review.conflicts import Conflicts
from mahaviz.web.review.queue import Queue
from mahaviz.web.review.reviewing import Cells, Review, label_column
from mahaviz.web.review.suggestions import suggestions
from mahaviz.web.shared.decision_store import OvertakenError
from mahaviz.web.shared.placed_decisions import REOPEN, holder, ledger, record
from mahaviz.web.shared.view import View

SUGGEST = "suggest"  # each cell gets its own suggestion
NOTE = "note"  # a standing decision gets another note
_TRIES = 20  # others may store a step between the check and the storing

Json = dict[str, Any]


@dataclass(frozen=True)
class Asker:
    """Who asks, and what they know of the decisions."""

    author: str
    seen: int | None  # the newest step when the cell was shown to them
    confirmed: int | None  # the step at which they were told what they would replace

    @classmethod
    def of(cls, body: Mapping[str, Any]) -> Self:
        author = str(body.get("author", ""))
        if author and not presence.AUTHOR.fullmatch(author):
            raise DataError("An author is up to 40 small letters and digits. Reload the page.")
        texts = (str(body.get(key)) for key in ("seen", "confirmed"))
        return cls(author, *(int(t) if t.isdecimal() and len(t) < 12 else None for t in texts))


def decide(view: View, body: Mapping[str, Any]) -> Json:
    """`body` has `cells` and `decision`; optionally `scope`, `value`, `note`, and an Asker's."""
    kind, note, asker = body.get("decision"), body.get("note", ""), Asker.of(body)
    if kind not in (*KINDS, SUGGEST, REOPEN, NOTE):
        raise DataError(f"The decision must be one of {', '.join(KINDS)}.")
    if not isinstance(note, str) or len(note) > MOST_NOTE_LETTERS or "\0" in note:
        raise DataError(f"A note is text of at most {MOST_NOTE_LETTERS:,} characters. Shorten it.")
    review = Review(view)
    for _ in range(_TRIES):
        first, cells = _chosen_cells(Queue(review), body)
        frame = _decisions(review, kind, cells, str(body.get("value", "")))
        frame = frame.assign(note=note.strip(), time=_now())
        conflicts = Conflicts(review.table, review.label, asker.author, review.ledger, frame)
        if (since := asker.seen if asker.confirmed is None else asker.confirmed) is not None:
            conflicts.ask_if_changed(review.ledger_at(since))
        if asker.confirmed is None and kind != NOTE:
            conflicts.ask_if_replacing(review.split(first) if len(cells) == 1 else None)
        words = _words(review, kind, frame, conflicts.replaced)
        before, review = review.ledger.revision, review.with_later_decisions()
        with suppress(OvertakenError):
            step = record(view.bench, view.spec, review.table, frame, words, asker.author, before)
            stays = kind in (REOPEN, NOTE)
            following = review.cell_name(first) if stays else _next(review, first, asker.author)
            return {"step": step, "words": words, "cell": following}
    raise _crowded()


def resume(view: View, file: IO[bytes], name: str, asker: Asker) -> Json:
    """Add a log's decisions as one step. They are placed by the reading that the log names."""
    log, bench, spec = read_log(file, name), view.bench, view.spec
    if spec.source.dataset == UPLOAD:
        spec = spec.changed(**vars(log.reading))
    loaded, label = bench.load(spec), label_column(view)
    table, frame = loaded.table, log.decisions_on(loaded.table).frame
    if frame.empty:
        raise DataError(f"{name} holds no decisions, so there is nothing to resume.")
    words = f"{counted(len(frame), 'decision')} read from {name}"
    for _ in range(_TRIES):
        now = ledger(bench, spec, loaded)
        conflicts = Conflicts(
            table, label if label in table.frame else None, asker.author, now, frame
        )
        if asker.confirmed is None:
            conflicts.ask_if_replacing(None)
        else:
            conflicts.ask_if_changed(ledger(bench, spec, loaded, asker.confirmed))
        with suppress(OvertakenError):
            step = record(bench, spec, table, frame, words, asker.author, now.revision)
            return {"step": step, "words": words}
    raise _crowded()


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _crowded() -> DataError:
    return DataError("Not saved: others are deciding on this table all the time. Try again.")


def _next(review: Review, cell: int, author: str) -> str:
    """The name of the cell that a reviewer goes on to, which is theirs from now."""
    entry = holder(review.view.bench, review.view.spec)
    taken = presence.other_cells(entry, author) if entry else []
    name = review.cell_name(Queue(review).next_open(cell, taken))
    if entry:
        presence.announce(entry, author, name)
    return name


def _chosen_cells(queue: Queue, body: Mapping[str, Any]) -> tuple[int, Cells]:
    """The first cell that is named, and all that the decision is on."""
    names, scope = body.get("cells"), body.get("scope")
    named = [queue.named_cell(str(name)) for name in names] if isinstance(names, list) else []
    cells = [cell for cell in named if cell is not None]
    if not cells or len(cells) < len(named):
        raise DataError("The table has no such cell. Reload the page, and choose one again.")
    if scope is None:
        return cells[0], pd.unique(np.array(cells, np.intp))
    chosen = queue.flagged if scope == "flagged" else queue.scopes(cells[0]).get(str(scope))
    if chosen is None or not len(chosen):
        raise DataError(
            "None of those cells is still open. Reload the page to see their decisions."
        )
    return cells[0], chosen


def _decisions(review: Review, kind: str, cells: Cells, text: str) -> pd.DataFrame:
    """The row, column, decision, new value and typed text of each cell that a request concerns."""
    if kind == NOTE:
        return _standing(review, cells)
    new: Any = np.nan
    typed = ""
    if kind == SUGGEST:
        if (found := suggestions(review, cells)).empty:
            raise DataError("The fit has no suggestion for this cell. Type a value.")
        cells, new = found.index.to_numpy(), found.to_numpy()
    elif kind == CORRECT:
        if len(np.unique(cells % len(review.names))) > 1:
            raise DataError("One typed value cannot correct several columns. Choose cells of one.")
        new, typed = typed_correction(review.table, review.split(cells[0])[1], text)
    elif kind == REOPEN:
        cells = _exclusions_first(review, cells)
    elif kind == EXCLUDE:
        cells = _beside_changes(review, cells)
    rows, places = np.divmod(cells, len(review.names))
    kinds = np.where(np.isnan(new), MISSING, CORRECT) if kind == SUGGEST else kind
    columns = np.array(review.names, object)[places]
    frame = pd.DataFrame({"row": rows, "column": columns, "new": new, "decision": kinds})
    frame["typed"] = np.full(len(frame), typed, object)
    for column, part in frame[frame["new"].notna() & (not typed)].groupby("column"):
        olds = review.table.written(str(column), part["row"].to_numpy())
        texts = cell_texts(review.table, str(column), olds, part["new"].tolist())
        frame.loc[part.index, "typed"] = texts
    return frame


def _standing(review: Review, cells: Cells) -> pd.DataFrame:
    at = review.decision_of(_exclusions_first(review, cells))
    if (at < 0).any():
        raise DataError("A note is saved with a decision. Decide on this cell first.")
    return review.ledger.decisions.frame.iloc[at].reset_index(drop=True)


def _exclusions_first(review: Review, cells: Cells) -> Cells:
    """A cell of an excluded row stands for the row's exclusion, whichever cell that is on. So a
    row comes back with the other decisions on it."""
    width, frame = len(review.names), review.ledger.decisions.frame
    exclusions = review.decided.to_numpy()[frame["decision"] == EXCLUDE]
    exclusions = exclusions[np.isin(exclusions // width, cells // width)]
    return np.union1d(cells[~review.is_excluded(cells)], exclusions)


def _beside_changes(review: Review, cells: Cells) -> Cells:
    """An exclusion is recorded on a cell without a decision, so that it replaces none."""
    cells, width = cells.copy(), len(review.names)
    kinds, at = review.ledger.decisions.frame["decision"].to_numpy(), review.decision_of(cells)
    for k in np.flatnonzero(at >= 0)[kinds[at[at >= 0]] != EXCLUDE].tolist():
        row = cells[k] // width * width + review.places
        if len(free := row[review.decision_of(row) < 0]):
            cells[k] = free[0]
    return pd.unique(cells)


def _words(review: Review, kind: str, frame: pd.DataFrame, replaced: pd.DataFrame) -> str:
    """What a step does, as in "Weight of row 199 (107) set to missing"."""
    rows, kinds = frame["row"].unique(), frame["decision"].value_counts(sort=False)
    row = row_names(review.table, review.label, rows[:1])[0]
    whole = capital(row) if len(rows) == 1 else counted(len(rows))
    opinions = review.worklist.survey and frame["column"].map(review.worklist.holds_opinions).all()
    if kind == NOTE:
        return f"Note saved on {row}"
    if kind == EXCLUDE:
        return f"{whole} excluded"
    if kind == REOPEN and len(replaced) and (replaced["decision"] == EXCLUDE).all():
        return f"{whole} brought back"
    if kind == KEEP and opinions and replaced.empty:
        return f"{whole} kept"
    if len(frame) > 1:
        done = (f"{counted(n, 'cell')} {DONE.get(str(k), 'reopened')}" for k, n in kinds.items())
        return " and ".join(done)
    words = decision_in_words(review.table, review.label, frame.iloc[0])
    if kind != REOPEN and len(replaced):
        words += f", in place of “{outcome_in_words(review.table, replaced.iloc[0])}”"
    return words
