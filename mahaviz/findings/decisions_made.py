"""What a review decided, and what that did to the fit."""

import numpy as np

from mahaviz.analysis.cell_ranking import Ranking
from mahaviz.analysis.cells import CELL_CUTOFF
from mahaviz.analysis.decisions import CORRECT, EXCLUDE, KEEP, MISSING, Decisions
from mahaviz.data.cells import cell_text
from mahaviz.data.table import Table
from mahaviz.findings.tables import TextTable
from mahaviz.notices.phrases import counted, listed, number
from mahaviz.spec.estimators import ESTIMATORS
from mahaviz.stats.estimates import Mask
from mahaviz.stats.sampling import Rows
from mahaviz.version import __version__

DONE = {KEEP: "kept", CORRECT: "corrected", MISSING: "set to missing", EXCLUDE: "row excluded"}
_MOST_COLUMNS = 20


def row_names(table: Table, label: str | None, rows: Rows) -> list[str]:
    """As in "row 199 (107)"."""
    labels = table.written(label, rows) if label else [""] * len(rows)
    pairs = zip(rows.tolist(), labels, strict=True)
    return [f"row {row + 1:,}" + f" ({text[:60]})" * bool(text) for row, text in pairs]


def decisions_table(table: Table, decisions: Decisions, label: str | None, most: int) -> TextTable:
    """The newest decisions, newest first."""
    frame = decisions.frame.iloc[::-1].iloc[:most]
    names = row_names(table, label, frame["row"].to_numpy(np.intp))
    rows = [
        [name.removeprefix("row "), column, old, cell_text(new), DONE[kind], note, _minute(time)]
        for name, (_, column, old, new, kind, note, time) in zip(
            names, frame.to_numpy(), strict=True
        )
    ]
    caption = "The decisions, newest first"
    if len(decisions) > most:
        caption = f"The newest {most:,} of {len(decisions):,} decisions; the log has them all"
    return TextTable(caption, ["Row", "Column", "Old", "New", "Decision", "Note", "Time"], rows)


def _minute(time: str) -> str:
    return f"{time[:10]} {time[11:16]} UTC" if time.endswith("Z") else time


def cleaning_paragraph(ranking: Ranking, decisions: Decisions) -> str:
    """For the methods section of a paper. `ranking` is of the table as it came."""
    analysis, cells, frame = ranking.analysis, ranking.cells, decisions.frame
    rows, columns = len(analysis.scored), len(cells.columns)
    places = frame["column"].map({name: j for j, name in enumerate(cells.columns)})
    suspect = np.isin(frame["row"] * columns + places, cells.row * columns + cells.column)
    decided = np.isin(cells.row * columns + cells.column, frame["row"] * columns + places)
    left = int(np.count_nonzero(~decided & ~np.isin(cells.row, decisions.excluded)))
    others = int(np.count_nonzero(~suspect))
    method = ESTIMATORS[analysis.method.method].title
    if transformed := len(analysis.model.transformations):
        method += f", after transforming {counted(transformed, 'variable')}"
    if analysis.model.grouping:
        method += f", within each level of {analysis.selection.group}"
    remaining = rows - len(decisions.excluded)
    return (
        f"We checked {counted(rows)} on {counted(columns, 'variable')} for erroneous cells with"
        f" mahaviz {__version__}. Each cell was predicted from the other cells of its row under a"
        f" robust estimate of location and scatter ({method}),"
        f" and was called suspect if its standardised residual exceeded {CELL_CUTOFF:.2f} in size."
        f" This marked {counted(len(cells), 'cell')} in {counted(int(ranking.suspect_rows.sum()))}."
        f" A decision was recorded on {counted(len(frame) - others, 'suspect cell')}"
        + f" and {counted(others, 'other cell')}" * bool(others)
        + f", with {decisions.in_words()}."
        + f" {counted(left, 'suspect cell')} had no decision and stayed unchanged." * bool(left)
        + f" The cleaned table has {counted(remaining)}. No value was changed without a decision,"
        " and a log gives each with its old and new value."
    )


def refit_finding(before: Ranking, after: Ranking) -> str:
    first, second = before.analysis.robust.count, after.analysis.robust.count
    return (
        f"With the decisions applied, the fit has {counted(len(after.cells), 'suspect cell')}"
        f" where it had {len(before.cells):,}, and flags {counted(second)}"
        f" where it flagged {first:,}."
    )


def moved_rows(before: Ranking, after: Ranking, kept: Rows) -> list[str]:
    """A sentence each on the rows that changed sides. `kept` places the cleaned table's rows."""
    old, new = before.analysis, after.analysis
    was, now = old.robust.flagged[kept], new.robust.flagged
    sides: dict[str, Mask] = {
        "Newly flagged": now & ~was,
        "No longer flagged": was & ~now & new.scored,
        "No longer scored, for a missing cell": old.scored[kept] & ~new.scored,
    }
    sentences = []
    for words, chosen in sides.items():
        if len(rows := kept[chosen]):
            names = row_names(old.table, old.label_column, rows[:8])
            sentences.append(f"{words}: {listed(names, len(rows), most=8)}.")
    return sentences or ["No remaining row changed sides."]


def counts_table(before: Ranking, after: Ranking) -> TextTable:
    def counts(ranking: Ranking) -> list[int]:
        analysis = ranking.analysis
        flagged = [analysis.robust.count, analysis.classical.count]
        return [len(analysis.scored), int(analysis.scored.sum()), *flagged, len(ranking.cells)]

    names = ["Rows", "Rows scored", "Flagged, robust", "Flagged, classical", "Suspect cells"]
    lines = zip(names, counts(before), counts(after), strict=True)
    return TextTable(
        "Counts", ["Count", "Before", "After"], [[name, f"{a:,}", f"{b:,}"] for name, a, b in lines]
    )


def moments_change_table(before: Ranking, after: Ranking) -> TextTable:
    """The plain mean and SD of the columns whose SD changed most, in their own units."""
    names = list(before.cells.columns)
    old, new = (r.analysis.table.frame[names].agg(["mean", "std"]) for r in (before, after))
    change = (new.T["std"] / old.T["std"] - 1).abs().fillna(0)
    rows = []
    for name in change[(old != new).any()].sort_values(ascending=False).index[:_MOST_COLUMNS]:
        (mean, spread), (new_mean, new_spread) = old[name], new[name]
        # Enough digits to show a mean to a hundredth of its column's spread.
        digits = 4 + int(np.log10(np.clip(abs(mean) / spread if spread > 0 else 1, 1, 1e9)))
        means = [number(mean, digits), number(new_mean, digits)]
        rows.append([name, *means, number(spread), number(new_spread)])
    header = ["Column", "Mean before", "Mean after", "SD before", "SD after"]
    return TextTable("Columns whose mean or standard deviation (SD) changed", header, rows)
