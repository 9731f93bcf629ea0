"""The quick half of an analysis: a fitted table under one threshold."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mahaviz.analysis.checks import USUAL_ALPHA, huge_distance
from mahaviz.analysis.explain import column_parts, reasons, verdicts
from mahaviz.analysis.fitting import Fitted
from mahaviz.analysis.wording import axis_names
from mahaviz.caching import cached_property
from mahaviz.data.table import Table
from mahaviz.notices import Notice
from mahaviz.spec import Method, Selection, Threshold
from mahaviz.stats import cutoffs
from mahaviz.stats.cutoffs import Law, cutoff_for, table_p_value
from mahaviz.stats.estimates import Estimate, Floats, Mask


@dataclass(frozen=True, eq=False)
class Scores:
    """One estimate's distances, and the rows beyond its cut-off."""

    estimate: Estimate
    law: Law
    distances: Floats
    cutoff: float

    @property
    def location(self) -> Floats:
        return self.estimate.location

    @property
    def covariance(self) -> Floats:
        return self.estimate.covariance

    @cached_property
    def flagged(self) -> Mask:
        return self.distances > self.cutoff

    @cached_property
    def p_values(self) -> Floats:
        return self.law.p_values(self.distances)

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(self.flagged))

    @cached_property
    def expected_by_chance(self) -> float:
        """How many rows a clean table of this size has beyond the cut-off."""
        return float(np.count_nonzero(~np.isnan(self.distances)) * self.law.p_values(self.cutoff))

    def __repr__(self) -> str:
        return f"<Scores: {self.count:,} beyond {self.cutoff:.4g}>"


@dataclass(frozen=True, eq=False)
class Analysis:
    """Both verdicts on a table. Every per-row array has the table's length and order."""

    fitted: Fitted
    threshold: Threshold
    classical: Scores
    robust: Scores

    def side(self, name: str) -> Scores:
        return {"classical": self.classical, "robust": self.robust}[name]

    @property
    def columns(self) -> list[str]:
        return list(self.selection.columns)

    @property
    def axis_names(self) -> list[str]:
        return axis_names(self.selection)

    @property
    def table(self) -> Table:
        return self.fitted.table

    @property
    def selection(self) -> Selection:
        return self.fitted.selection

    @property
    def method(self) -> Method:
        return self.fitted.method

    @property
    def values(self) -> Floats:
        return self.fitted.values

    @property
    def scored(self) -> Mask:
        return self.fitted.scored

    @property
    def support(self) -> Mask:
        return self.fitted.support

    @property
    def h(self) -> int:
        return self.fitted.h

    @property
    def truth(self) -> Mask | None:
        return self.fitted.truth

    @property
    def label_column(self) -> str | None:
        return self.selection.label

    @property
    def labels(self) -> NDArray[np.object_] | None:
        return self.fitted.labels

    @cached_property
    def table_p_value(self) -> float:
        """The chance that a clean table of this size has a row as far out as the farthest here."""
        return table_p_value(self.robust.distances, self.robust.law)

    @property
    def has_outliers(self) -> bool:
        by_rate = self.threshold.rule in ("calibrated", "chi2")
        return self.table_p_value < (self.threshold.alpha if by_rate else USUAL_ALPHA)

    @cached_property
    def notices(self) -> list[Notice]:
        fitted, robust = self.fitted, self.robust
        huge = huge_distance(fitted, self.threshold.rule == "chi2")
        grouped = fitted.groupings.notice(robust.flagged, robust.expected_by_chance)
        return [*fitted.notices, *filter(None, [huge, grouped])]

    def contributions(self, row: int) -> Floats:
        """Each column's part of a row's squared robust distance. A part may be negative."""
        return column_parts(self, row)

    def to_frame(self) -> pd.DataFrame:
        """The table's own columns, then each row's distances, p-values, verdict and reason."""
        rows = np.arange(len(self.scored))
        added: dict[str, Floats | list[str]] = {
            "classical_distance": self.classical.distances,
            "robust_distance": self.robust.distances,
            "classical_p_value": self.classical.p_values,
            "robust_p_value": self.robust.p_values,
            "verdict": verdicts(self, rows),
            "reason": reasons(self, rows),
        }
        frame = self.table.frame.copy(deep=False)
        for name, column in added.items():
            while name in frame:
                name = f"mahaviz_{name}"
            frame[name] = column
        return frame

    def __repr__(self) -> str:
        return (
            f"<Analysis of {np.count_nonzero(self.scored):,} x {len(self.columns)}: robust flags"
            f" {self.robust.count:,}, classical flags {self.classical.count:,}>"
        )


def judge(fitted: Fitted, threshold: Threshold) -> Analysis:
    """Apply a threshold. This never repeats the search."""
    classical, robust = fitted.scores(textbook=threshold.rule == "chi2")
    return Analysis(fitted, threshold, _verdict(classical, threshold), _verdict(robust, threshold))


def _verdict(scores: cutoffs.Scores, threshold: Threshold) -> Scores:
    cutoff = cutoff_for(scores.distances, scores.law, threshold)
    return Scores(scores.estimate, scores.law, scores.distances, cutoff)
