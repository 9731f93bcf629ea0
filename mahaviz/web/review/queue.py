"""The queue of a review: its cells in order, and which of them are still open."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mahaviz.analysis.decisions import KEEP
from mahaviz.analysis.plain_errors import PLAIN_KINDS
from mahaviz.caching import cached_property
from mahaviz.notices.links import bad_setting
from mahaviz.stats.estimates import Mask
from mahaviz.stats.sampling import Rows
from mahaviz.web.review.reviewing import Cells, Review

# Why a cell is in the queue, besides the kinds of plain error. A row stands there by one cell.
SUSPECT, FLAGGED, UNIFORM, DECIDED = "suspect", "flagged", "uniform", "decided"


@dataclass(eq=False)
class Queue:
    review: Review

    @cached_property
    def entries(self) -> pd.DataFrame:
        """Each `cell`, its `reason` and its `residual`: plain errors, suspect cells from the
        worst, rows that are odd as a whole, and then the other cells that have a decision. A plain
        error that recurs in its column comes after the cells that chance cannot explain, and so
        do a survey's respondents."""
        review, errors = self.review, self.review.plain_errors
        ranking, work = review.ranking, review.worklist
        by_residual = review.view.spec.review_page.queue_order == "residual"
        order = ranking.by_residual if by_residual else ranking.by_urgency
        order = order[work.is_listed[order]]
        clear = int(np.count_nonzero(ranking.is_clear[order]))
        suspects = _part(review.suspects[order], SUSPECT, ranking.cells.residual[order])
        plain = _part(errors.row * len(review.names) + errors.column, errors.kind)
        first = pd.concat([plain[~errors.repeated], suspects[:clear], plain[errors.repeated]])
        rows = self._whole_rows(np.append(first["cell"], suspects["cell"][clear:]))
        rest = [rows, suspects[clear:]] if work.survey else [suspects[clear:], rows]
        found = pd.concat([first, *rest, _part(review.decided.to_numpy(), DECIDED)])
        return found.drop_duplicates("cell").reset_index(drop=True)

    def _whole_rows(self, queued: Cells) -> pd.DataFrame:
        """A row that was kept stays so, even if another fit expects another of its cells least."""
        review, width = self.review, len(self.review.names)
        rows, columns, residuals = review.worklist.whole_rows
        cells = review.from_fit(rows, columns)
        kept = review.decided.to_numpy()[review.ledger.decisions.frame["decision"] == KEEP]
        kept = np.setdiff1d(kept, queued)
        earlier = pd.Series(kept).groupby(kept // width).first()
        chosen = earlier.reindex(cells // width).fillna(pd.Series(cells, cells // width))
        reasons = np.where(review.worklist.uniform[rows], UNIFORM, FLAGGED)
        return _part(chosen.to_numpy(np.intp), reasons, residuals)

    @cached_property
    def cells(self) -> Cells:
        return self.entries["cell"].to_numpy(np.intp)

    def reason(self, cell: int) -> str:
        """Empty for a cell that is not in the queue."""
        found = self.entries["reason"][self.cells == cell]
        return str(found.iloc[0]) if len(found) else ""

    def is_answer(self, cell: int) -> bool:
        """Whether a cell is an opinion in a survey, and so stands for its respondent."""
        survey, column = self.review.worklist.survey, self.review.split(cell)[1]
        return bool(survey and column in survey.scales and self.reason(cell) not in PLAIN_KINDS)

    @cached_property
    def is_open(self) -> Mask:
        return (self.review.decision_of(self.cells) < 0) & ~self.review.is_excluded(self.cells)

    @cached_property
    def listed(self) -> Rows:
        """The places in the queue that pass the page's filters."""
        page, names = self.review.view.spec.review_page, self.review.names
        chosen = np.ones(len(self.cells), bool)
        if page.queue != "all":
            chosen &= self.is_open == (page.queue == "open")
        if page.queue_column in names:
            chosen &= self.cells % len(names) == names.index(page.queue_column)
        return np.flatnonzero(chosen)

    def named_cell(self, name: str) -> int | None:
        """The cell of "ROW:COLUMN", or the worst of "ROW"; None if the table has no such cell."""
        review, (number, _, column) = self.review, name.partition(":")
        row = int(number) - 1 if number.isdecimal() and len(number) < 12 else -1
        if not 0 <= row < len(review.table.frame):
            return None
        if column:
            known = column in review.names
            numeric = known and review.table.frame[column].dtype.kind in "iuf"
            decided = known and review.cell(row, column) in review.decided
            return review.cell(row, column) if numeric or decided else None
        queued = self.cells[self.cells // len(review.names) == row]
        return int(queued[0]) if len(queued) else review.cell(row, review.ranking.cells.columns[0])

    @cached_property
    def current(self) -> int:
        """The cell that the link names, or else the first listed one that is open."""
        review = self.review
        if name := review.view.spec.review_page.cell:
            if (cell := self.named_cell(name)) is not None:
                return cell
            allowed = "a row's number, a colon and a column of numbers"
            review.view.link_notices.append(bad_setting("cell", name, allowed))
        for places in (self.listed[self.is_open[self.listed]], self.listed, range(len(self.cells))):
            if len(places):
                return int(self.cells[places[0]])
        row = int(review.kept[review.ranking.row_order[0]])
        return review.cell(row, review.ranking.cells.columns[0])

    def place(self, cell: int) -> int:
        """A cell's place in the queue. One reached along its row takes that row's place."""
        found, width = self.cells[self.entries["reason"] != DECIDED], len(self.review.names)
        for same in (found == cell, found // width == cell // width):
            if same.any():
                return int(same.argmax())
        return 0

    def next_open(self, cell: int, taken: Collection[str] = ()) -> int:
        """The first listed open cell from a cell's place on, wrapping round; or else the cell.
        The rows of the `taken` cells, which others are looking at, come last."""
        places, width = self.listed[self.is_open[self.listed]], len(self.review.names)
        busy = [each // width for each in map(self.named_cell, taken) if each is not None]
        free = places[~np.isin(self.cells[places] // width, busy)]
        places = free if len(free) else places
        later = places[places >= self.place(cell)]
        return int(self.cells[(later if len(later) else places)[0]]) if len(places) else cell

    def scopes(self, cell: int) -> dict[str, Cells]:
        """The sets of open cells that can be decided along with a cell."""
        review = self.review
        (row, column), cells = review.split(cell), self.cells[self.is_open]
        if review.worklist.survey:  # a decision on cells must not reach the respondents' answers
            reasons = self.entries["reason"][self.is_open]
            people = reasons.isin([FLAGGED, UNIFORM])
            if self.is_answer(cell):
                alike = people & (reasons == self.reason(cell))
                return {"alike": cells[alike], "respondents": cells[people]}
            cells = cells[~people]
        rows, columns = np.divmod(cells, len(review.names))
        in_column = cells[columns == review.names.index(column)]
        values, others = review.table.frame[column].to_numpy(), in_column // len(review.names)
        if pd.isna(values[row]):  # a code, or a text
            own, *texts = review.table.written(column, [row, *others])
            same = np.array(texts, object) == own
        else:
            same = values[others] == values[row]
        return {
            "value": in_column[same],
            "row": cells[rows == row],
            "column": in_column,
            "all": cells,
        }

    @cached_property
    def flagged(self) -> Cells:
        """One cell of each flagged row, but for those that were kept, and those that were changed
        since the fit."""
        review, width = self.review, len(self.review.names)
        made = review.ledger.decisions.frame
        fitted = review.applied.revision.number if review.applied else 0
        settled = made["row"][(made["decision"] == KEEP) | (review.ledger.steps > fitted)]
        rows = np.setdiff1d(review.kept[review.ranking.analysis.robust.flagged], settled)
        first = pd.Series(self.cells).groupby(self.cells // width).first().reindex(rows)
        spare = rows * width + review.names.index(review.ranking.cells.columns[0])
        return first.fillna(pd.Series(spare, rows)).to_numpy(np.intp)


def _part(cells: Cells, reason: object, residual: object = np.nan) -> pd.DataFrame:
    return pd.DataFrame({"cell": cells, "reason": reason, "residual": residual}).astype(
        {"reason": object}
    )
