"""What a fit gives a reviewer to look at: suspect cells, and rows that are odd as a whole."""

from dataclasses import dataclass

import numpy as np

from mahaviz.analysis.cell_ranking import Ranking
from mahaviz.analysis.cells import cell_grid
from mahaviz.analysis.respondents import Survey, straight_liners, survey_in
from mahaviz.caching import cached_property
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.sampling import Rows


@dataclass(frozen=True, eq=False)
class Worklist:
    """On a survey an unexpected answer is an opinion and no error, so its respondent is listed."""

    ranking: Ranking

    @cached_property
    def survey(self) -> Survey | None:
        analysis, columns = self.ranking.analysis, self.ranking.cells.columns
        return analysis.scored_table.remember(
            ("survey", columns), lambda: survey_in(analysis.table, columns)
        )

    def holds_opinions(self, column: str) -> bool:
        rating = self.ranking.analysis.table.schema.columns[column].scale is not None
        return rating or (self.survey is not None and column in self.survey.scales)

    @cached_property
    def is_listed(self) -> Mask:
        """Of each of the ranking's suspect cells."""
        cells, items = self.ranking.cells, self.survey.scales if self.survey else ()
        return np.array([name not in items for name in cells.columns])[cells.column]

    @cached_property
    def uniform(self) -> Mask:
        """The rows that give one answer throughout."""
        return straight_liners(self.ranking.analysis)

    @cached_property
    def whole_rows(self) -> tuple[Rows, Rows, Floats]:
        """The rows that no listed cell explains: each row, and the column and residual of its least
        expected cell. Uniform rows come first, and then flagged ones from the farthest."""
        ranking, analysis = self.ranking, self.ranking.analysis
        flagged = analysis.robust.flagged.copy()
        flagged[ranking.cells.row[self.is_listed]] = False
        rows = np.flatnonzero(flagged | self.uniform)
        if not len(rows):
            return rows, rows, np.empty(0)
        rows = rows[np.lexsort((-analysis.robust.distances[rows], ~self.uniform[rows]))]
        grid = cell_grid(analysis, rows)
        residuals = np.nan_to_num(grid.residual)
        sizes = np.where(np.isnan(grid.value), -1, np.abs(residuals))
        if self.survey:
            sizes[:, [name not in self.survey.scales for name in grid.columns]] = -1
        columns = sizes.argmax(axis=1)
        return rows, columns, residuals[np.arange(len(rows)), columns]
