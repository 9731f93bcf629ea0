"""What a review decided, and what that did to the fit."""

from typing import Any

import numpy as np
import pandas as pd

from mahaviz.analysis.cell_ranking import Ranking
from mahaviz.analysis.cells import CELL_CUTOFF
from mahaviz.analysis.corrections import in_column_unit
from mahaviz.analysis.decisions import CORRECT, EXCLUDE, KEEP, MISSING, Decisions
from mahaviz.analysis.plain_errors import PlainErrors
from mahaviz.analysis.worklist import Worklist
from mahaviz.data.table import Table
from mahaviz.findings.suspect_cells import plain_errors_in_words
from mahaviz.findings.tables import TextTable
from mahaviz.notices.phrases import capital, counted, listed, number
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


def new_cell(table: Table, made: "pd.Series[Any]") -> str:
    """What a decision corrects its cell to; empty if it is no correction."""
    if made["decision"] != CORRECT:
        return ""
    return str(made["typed"] or in_column_unit(table, made["column"], float(made["new"])))


def outcome_in_words(table: Table, made: "pd.Series[Any]") -> str:
    """As in "corrected to 3.1 kg"."""
    new = new_cell(table, made)
    return DONE.get(made["decision"], "reopened") + f" to {new}" * bool(new)


def decision_in_words(table: Table, label: str | None, made: "pd.Series[Any]") -> str:
    """As in "Weight of row 199 (107) set to missing"."""
    row = row_names(table, label, np.array([made["row"]]))[0]
    if made["decision"] == EXCLUDE:
        return f"{capital(row)} excluded"
    return f"{made['column']} of {row} {outcome_in_words(table, made)}"


def decisions_table(table: Table, decisions: Decisions, label: str | None, most: int) -> TextTable:
    """The newest decisions, newest first."""
    frame = decisions.frame.iloc[::-1].iloc[:most]
    names = row_names(table, label, frame["row"].to_numpy(np.intp))
    rows = [
        [
            name.removeprefix("row "),
            *(made["column"], made["old"], new_cell(table, made), DONE[made["decision"]]),
            *(made["note"], _minute(made["time"])),
        ]
        for name, (_, made) in zip(names, frame.iterrows(), strict=True)
    ]
    caption = "The decisions, newest first"
    if len(decisions) > most:
        caption = f"The newest {most:,} of {len(decisions):,} decisions; the log has them all"
    return TextTable(caption, ["Row", "Column", "Old", "New", "Decision", "Note", "Time"], rows)


def _minute(time: str) -> str:
    return f"{time[:10]} {time[11:16]} UTC" if time.endswith("Z") else time


def decisions_in_words(work: Worklist, decisions: Decisions) -> str:
    """As `Decisions.in_words`, but on a survey an answer that is kept stands for its respondent."""
    if work.survey is None:
        return decisions.in_words()
    frame, counts = decisions.frame, decisions.counts
    kept = frame[(frame["decision"] == KEEP) & ~frame["row"].isin(decisions.excluded)]
    answers = kept["column"].isin(work.survey.scales)
    parts = [
        (int((~answers).sum()), "cell", DONE[KEEP]),
        (counts[CORRECT], "cell", DONE[CORRECT]),
        (counts[MISSING], "cell", DONE[MISSING]),
        (kept["row"][answers].nunique(), "respondent", "kept"),
        (counts[EXCLUDE], "respondent", "excluded"),
    ]
    return listed([f"{counted(count, noun)} {done}" for count, noun, done in parts if count])


def cleaning_paragraph(work: Worklist, errors: PlainErrors, decisions: Decisions) -> str:
    """For the methods section of a paper. `work` is of the table as it came."""
    analysis, cells, frame = work.ranking.analysis, work.ranking.cells, decisions.frame
    rows, names = len(analysis.scored), analysis.table.frame.columns
    places = names.get_indexer(pd.Index(cells.columns))[cells.column]
    suspects = (cells.row * len(names) + places)[work.is_listed]
    marked = np.union1d(suspects, errors.row * len(names) + errors.column)
    places = names.get_indexer(pd.Index(frame["column"]))
    decided = frame["row"].to_numpy(np.intp) * len(names) + places
    others = int(np.count_nonzero(~np.isin(decided, marked)))
    undecided = np.setdiff1d(marked, decided)
    left = int(np.count_nonzero(~np.isin(undecided // len(names), decisions.excluded)))
    method = ESTIMATORS[analysis.method.method].title
    if transformed := len(analysis.model.transformations):
        method += f", after transforming {counted(transformed, 'variable')}"
    if analysis.model.grouping:
        method += (
            f", within each level of {group}"
            if (group := analysis.selection.group)
            else ", within each cloud"
        )
    variables = counted(len(cells.columns), "variable")
    rule = (
        f"was called suspect if its standardised residual exceeded {CELL_CUTOFF:.2f} in size. This"
        f" marked {counted(len(suspects), 'cell')} in"
        f" {counted(len(np.unique(suspects // len(names))))}."
    )
    if work.survey:
        uniform = int(work.uniform.sum())
        sentences = [
            f"We screened {counted(rows, 'respondent')} on {variables} with mahaviz {__version__},"
            f" by their robust Mahalanobis distance ({method}). Its cut-off of"
            f" {number(analysis.robust.cutoff)} flagged {analysis.robust.count:,}"
            + f", and {uniform:,} gave one answer to every item" * bool(uniform)
            + ".",
            f"A cell outside the rating items {rule}" * bool(len(suspects)),
        ]
        recorded = f"The review ended with {decisions_in_words(work, decisions)}."
    else:
        sentences = [
            f"We checked {counted(rows)} on {variables} for erroneous cells with mahaviz"
            f" {__version__}. Each cell was predicted from the other cells of its row under a"
            f" robust estimate of location and scatter ({method}), and {rule}"
        ]
        recorded = (
            f"A decision was recorded on {counted(len(frame) - others, 'suspect cell')}"
            + f" and {counted(others, 'other cell')}" * bool(others)
            + f", with {decisions.in_words()}."
        )
    sentences += [
        f"We also counted as suspect {plain_errors_in_words(errors)}." * bool(len(errors)),
        recorded,
        f"{counted(left, 'suspect cell')} had no decision and stayed unchanged." * bool(left),
        f"The cleaned table has {counted(rows - len(decisions.excluded))}. No value was changed"
        " without a decision, and a log gives each with its old and new value.",
    ]
    return " ".join(filter(None, sentences))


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
