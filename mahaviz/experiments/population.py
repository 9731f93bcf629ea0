"""The clean rows that an experiment contaminates: Gaussian ones, or a table's own."""

from dataclasses import dataclass

import numpy as np

from mahaviz.analysis import Analysis
from mahaviz.data.generate import draw_inliers, inlier_moments
from mahaviz.errors import DataError
from mahaviz.spec import ESTIMATORS, Recipe
from mahaviz.stats.calibration import enough_rows
from mahaviz.stats.estimates import Estimate, Floats, fit_mle
from mahaviz.stats.sampling import sample_among

_KEPT_ROWS = 10_000
_MOST_COLUMNS = 50


@dataclass(frozen=True, eq=False)
class Population:
    """`truth` is the centre and covariance of `rows` or, without any, of Gaussian rows to draw."""

    truth: Estimate
    size: int
    rows: Floats | None = None

    @property
    def p(self) -> int:
        return len(self.truth.location)

    def draw(self, n: int, rng: np.random.Generator) -> Floats:
        if self.rows is None:
            return draw_inliers(n, self.truth.location, self.truth.covariance, rng)
        return self.rows[rng.choice(len(self.rows), n, replace=False)]


def generated_population(recipe: Recipe) -> Population:
    _need_rows(recipe.n, recipe.p)
    return Population(Estimate(*inlier_moments(recipe)), recipe.n)


def table_population(base: Analysis) -> Population:
    """The unflagged rows of an analysis, in the columns and on the scales of its MCD search.

    Groups are moved to one centre. Rows with gaps, which are filled in, serve only if the complete
    rows are too few.
    """
    training = base.scored_table.training
    assert training, "only a table that was fitted can be contaminated"
    if ESTIMATORS[base.model.method.method].wide and base.model.row_count < 2 * len(base.columns):
        raise DataError(
            f"The curves refit the plain MCD, and {base.model.row_count:,} rows are too few for"
            f" that in {len(base.columns):,} columns. Choose at most"
            f" {min(base.model.row_count // 5, _MOST_COLUMNS) or 1} columns."
        )
    if len(training.free) > _MOST_COLUMNS:
        raise DataError(
            f"Hundreds of fits to {len(training.free)} columns would take too long. For the"
            f" curves, choose fewer columns: at most {_MOST_COLUMNS}."
        )
    unflagged = training.counted & ~base.robust.flagged
    complete = unflagged & ~base.scored_table.gaps
    if complete.sum() >= enough_rows(len(training.free)):
        unflagged = complete
    rows = base.scored_table.free_cells(sample_among(unflagged, _KEPT_ROWS))
    _need_rows(*rows.shape)
    if not training.free or not _has_full_rank(rows):
        raise DataError(
            "The unflagged rows have too many tied values to be contaminated on purpose."
            " Choose other columns, or flag fewer rows."
        )
    return Population(fit_mle(rows, base.method.assume_centered), int(unflagged.sum()), rows)


def _has_full_rank(rows: Floats) -> bool:
    scaled = (rows - rows[0]) / np.maximum(np.ptp(rows, axis=0), np.finfo(float).tiny)
    return bool(np.linalg.matrix_rank(scaled) == rows.shape[1])


def _need_rows(n: int, p: int) -> None:
    if n < p + 2:
        raise DataError(
            f"The curves need at least {p + 2} clean rows for {p} columns, and there are {n}."
            " Use more rows or fewer columns."
        )
