"""The stored decisions of a link's table, placed on that table as it is now read.

A decision is stored with its cell's line and place in the file, and the cell's text. It applies
wherever a reading of the file has that text in that spot, and is set aside under any other.
"""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mahaviz.analysis import decisions as decided
from mahaviz.analysis.decision_log import reading_query, with_cell_units
from mahaviz.analysis.decisions import Decisions, cleaned_table, written_cells
from mahaviz.data.table import Table
from mahaviz.errors import DataError
from mahaviz.notices import Notice, Remedy
from mahaviz.notices.review import CleanedTable
from mahaviz.spec import Spec
from mahaviz.spec.view import GENERATED, UPLOAD
from mahaviz.web.shared import costs
from mahaviz.web.shared.decision_store import (
    FIELDS,
    MOST_BYTES,
    DecisionStore,
    Revision,
    StoredAction,
    too_many,
)
from mahaviz.web.shared.uploads import DECISIONS, GoneError, Upload
from mahaviz.web.shared.workbench import Loaded, Workbench

REOPEN = "reopen"  # a stored entry that withdraws the earlier decision on its cell
_BYTES_A_DECISION = 400  # in memory


@dataclass(frozen=True)
class Undoable:
    """A step that has not been undone."""

    step: int
    words: str
    cell: tuple[int, str] | None  # the row and column of one of its decisions that still stands


@dataclass(frozen=True, eq=False)
class Ledger:
    """The decisions on a table as they stood after one step."""

    revision: Revision
    decisions: Decisions
    authors: NDArray[np.object_]  # of each decision
    steps: NDArray[np.intp]  # the number of the step that made each decision
    undoable: Mapping[str, Undoable]  # the newest step of each author
    set_aside: int  # decisions on cells that this reading of the file does not have
    set_aside_reading: str  # the reading under which the newest of those was made

    def own_step(self, author: str) -> Undoable | None:
        """What Undo takes back. A step without an author is anyone's."""
        own = [self.undoable[name] for name in {author, ""} if name in self.undoable]
        return max(own, key=lambda each: each.step, default=None)


def table_name(spec: Spec) -> str:
    """A text that is the same for two links exactly if they show the same built-in table."""
    if spec.source.dataset == GENERATED:
        return GENERATED + Spec(recipe=spec.recipe).to_query()
    return spec.source.dataset


def holder(bench: Workbench, spec: Spec) -> Upload | None:
    """The stored entry that holds the link's decisions, and expires with them."""
    if spec.source.dataset == UPLOAD:
        return bench.uploads.open(spec.source.upload or "")
    try:
        return bench.uploads.open(_entry_id(spec)) if spec.source.review else None
    except GoneError:
        return None


def store_of(entry: Upload) -> DecisionStore:
    return DecisionStore(entry.path.with_name(DECISIONS))


def ledger(bench: Workbench, spec: Spec, loaded: Loaded, step: int | None = None) -> Ledger:
    """The decisions on the table as it came, now or up to a step."""
    entry = holder(bench, spec)
    if entry is None:
        return _placed(loaded.table, Revision(), [])
    store = store_of(entry)
    revision = store.revision(step)
    return bench.cache.get(
        (*loaded.key, entry.id, revision, "ledger"),
        lambda: _placed(loaded.table, revision, store.steps(revision)),
        lambda made: _BYTES_A_DECISION * len(made.decisions),
    )


def record(
    bench: Workbench,
    spec: Spec,
    table: Table,
    decisions: pd.DataFrame,
    words: str,
    author: str,
    after: Revision,
) -> int:
    """Store decisions, with the columns of `Decisions.frame`, as one step. Return its number.

    Raises OvertakenError if there has been another step since `after`.
    """
    if spec.source.dataset == UPLOAD:
        entry = bench.uploads.open(spec.source.upload or "")
    elif spec.source.review:
        entry = bench.uploads.reserve(_entry_id(spec), "the decisions")
    else:
        raise DataError("The link has no key for your decisions. Decide on the Review page.")
    if sum(map(len, decisions["note"])) > MOST_BYTES:
        raise too_many()
    rows, columns = decisions["row"].to_numpy(np.intp), decisions["column"].to_numpy(object)
    anchored = decisions.assign(
        line=table.lines[rows],
        place=[table.places[name] for name in columns],
        old=written_cells(table, rows, columns),
    )
    entries = {name: anchored[name].tolist() for name in FIELDS} | {"author": author}
    reading = reading_query(spec.reading)
    return store_of(entry).add(entries, words, _part(table), reading, after.number)


def cleaned(bench: Workbench, spec: Spec, loaded: Loaded) -> Loaded:
    """The table with the decisions applied that the link's key `cleaned` names."""
    applied = ledger(bench, spec, loaded, spec.source.cleaned)
    if applied.revision.number != spec.source.cleaned:
        raise DataError(
            "The link asks for a cleaned table, but its decisions have expired or were deleted."
            " This is the table as it came."
        )
    key = (*loaded.key, spec.source.review, applied.revision)

    def make() -> Loaded:
        bench.charge(costs.passing(*loaded.table.frame.shape) * 4)
        return replace(loaded, key=key, table=cleaned_table(loaded.table, applied.decisions))

    return bench.cache.get(key, make, lambda made: made.table.nbytes)


def cleaning_notice(bench: Workbench, spec: Spec) -> Notice | None:
    """What a page says of the cleaned table that it shows; None if it shows none."""
    if not spec.source.cleaned:
        return None
    try:
        loaded = bench.load(spec)
        cleaned(bench, spec, loaded)
        applied, newest = (ledger(bench, spec, loaded, at) for at in (spec.source.cleaned, None))
    except DataError:
        return None
    behind = not same_changes(applied.decisions, newest.decisions)
    positions = dict.fromkeys(["row", "page"])  # which excluded rows would shift
    remedies = [Remedy("Show the original", {"cleaned": None, **positions})]
    if behind:
        remedies.insert(0, Remedy("Apply them", {"cleaned": newest.revision.number, **positions}))
    counts = applied.decisions.counts
    changes = counts[decided.CORRECT], counts[decided.MISSING], counts[decided.EXCLUDE]
    return CleanedTable(*changes, behind, remedies=tuple(remedies))


def same_changes(first: Decisions, second: Decisions) -> bool:
    """Whether two sets of decisions leave the same table."""
    one, other = (
        d.changes[["row", "column", "new", "typed"]].reset_index(drop=True) for d in (first, second)
    )
    same_cells = one.equals(other) or (one.empty and other.empty)
    return same_cells and np.array_equal(first.excluded, second.excluded)


def _entry_id(spec: Spec) -> str:
    """One key gives each table its own entry, so moving a slider carries no decision along."""
    return hashlib.sha256(f"{spec.source.review} {table_name(spec)}".encode()).hexdigest()[:32]


def _part(table: Table) -> str:
    """What the table's line numbers count: the rows or the columns, and of which sheet."""
    sheet = (table.reading and table.reading.sheet) or ""
    return f"{'columns' if table.options.transpose else 'rows'} of {sheet}"


def _placed(table: Table, revision: Revision, steps: Sequence[StoredAction]) -> Ledger:
    sizes = [len(step.entries["line"]) for step in steps]
    filled = [{"typed": [None] * size, **s.entries} for s, size in zip(steps, sizes, strict=True)]
    columns = {name: list(chain.from_iterable(each[name] for each in filled)) for name in FIELDS}
    entries = pd.DataFrame(columns, dtype=object).astype({"line": int, "place": int, "new": float})
    entries["part"] = np.repeat(np.array([step.part for step in steps], object), sizes)
    entries["step"] = np.repeat(np.arange(len(steps)), sizes)
    entries = entries.drop_duplicates(["part", "line", "place", "old"], keep="last")
    entries = entries[entries["decision"] != REOPEN]

    rows = np.searchsorted(table.lines, entries["line"]).clip(max=len(table.lines) - 1)
    named = entries["place"].map({place: name for name, place in table.places.items()})
    here = (table.lines[rows] == entries["line"]) & (entries["part"] == _part(table))
    found = (here & named.notna()).to_numpy(copy=True)
    texts = written_cells(table, rows[found], named.to_numpy(object)[found])
    found[found] = texts == entries["old"].to_numpy(object)[found]

    frame = entries.assign(row=rows, column=named.astype(object))[found][list(decided.FIELDS)]
    if (untyped := frame["typed"].isna()).any():
        frame.loc[untyped] = with_cell_units(table, frame[untyped].assign(typed=""))
    aside, made_in = entries["step"][~found], entries["step"][found].to_numpy()

    def undoable(k: int) -> Undoable:
        own = frame[made_in == k]
        cell = (int(own["row"].iloc[0]), own["column"].iloc[0]) if len(own) else None
        return Undoable(steps[k].number, steps[k].words, cell)

    newest = {step.author: k for k, step in enumerate(steps)}
    return Ledger(
        revision,
        Decisions(frame.reset_index(drop=True)),
        np.array([step.author for step in steps], object)[made_in],
        np.array([step.number for step in steps], np.intp)[made_in],
        {author: undoable(k) for author, k in newest.items()},
        len(aside),
        steps[aside.iloc[-1]].reading if len(aside) else "",
    )
