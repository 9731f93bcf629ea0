"""A scored table under one threshold. This is the quick step."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from mahaviz.analysis.checks import USUAL_ALPHA, table_notices
from mahaviz.analysis.scored import Distances, ScoredTable
from mahaviz.caching import cached_property
from mahaviz.data.table import Table
from mahaviz.errors import DataError
from mahaviz.model import Model
from mahaviz.notices import Notice
from mahaviz.spec import Alarming, Method, Selection, Threshold
from mahaviz.stats.cutoffs import cutoff_for
from mahaviz.stats.discoveries import STANDS_OUT, Finds, fdr_cutoff, q_values
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.reweighting import Reweighting, reweighting_for
from mahaviz.stats.verdict import Evidence

SIDES = "classical", "robust"
# Their cut-offs depend on all the rows, so a model keeps those that it found for its reference.
_RULES_OF_ROWS = "share", "fdr"


@dataclass(frozen=True, eq=False, repr=False)
class Scores(Distances):
    """One estimate's distances, and the rows beyond its cut-off."""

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
    def q_values(self) -> Floats:
        """For each row, the lowest false discovery rate at which it would be flagged."""
        return q_values(self.p_values)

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
    """Both estimates' scores of a table. Every per-row array has the table's length and order."""

    scored_table: ScoredTable
    threshold: Threshold
    classical: Scores
    robust: Scores
    alarming: Alarming = field(default=Alarming(), kw_only=True)  # if not the model's own

    def side(self, name: str) -> Scores:
        return {"classical": self.classical, "robust": self.robust}[name]

    @cached_property
    def model(self) -> Model:
        """The model with this threshold and these alarm settings, ready to score other tables."""
        kept = self.threshold.rule in _RULES_OF_ROWS
        cutoffs = (self.classical.cutoff, self.robust.cutoff) if kept else None
        own = self.scored_table.model
        alarming = self.alarming.over(own.alarming)
        return replace(own, threshold=self.threshold, share_cutoffs=cutoffs, alarming=alarming)

    @property
    def reweighting(self) -> Reweighting:
        return reweighting_for(self.threshold)

    @property
    def columns(self) -> list[str]:
        return self.scored_table.model.columns

    @property
    def axis_names(self) -> list[str]:
        return self.scored_table.model.axis_names

    @property
    def table(self) -> Table:
        return self.scored_table.table

    @property
    def selection(self) -> Selection:
        return self.scored_table.selection

    @property
    def method(self) -> Method:
        return self.scored_table.method

    @property
    def values(self) -> Floats:
        return self.scored_table.values

    @property
    def scored(self) -> Mask:
        return self.scored_table.scored

    @property
    def support(self) -> Mask:
        return self.scored_table.support

    @property
    def h(self) -> int:
        return self.scored_table.model.ellipses.h

    @property
    def truth(self) -> Mask | None:
        return self.scored_table.truth

    @property
    def truth_known(self) -> Mask | None:
        return self.scored_table.truth_known

    @property
    def label_column(self) -> str | None:
        return self.selection.label

    @property
    def labels(self) -> NDArray[np.object_] | None:
        return self.scored_table.labels

    @cached_property
    def stands_out(self) -> Mask:
        """The robust flags that hold at a false discovery rate of 5%. The others are borderline."""
        robust = self.robust
        cutoff = self.scored_table.remember(
            ("stands out", self.reweighting),
            lambda: fdr_cutoff(robust.distances, robust.law, STANDS_OUT),
        )
        return robust.distances > max(cutoff, robust.cutoff)

    @property
    def finds(self) -> Finds:
        """How many of the rows of largest robust distance are estimated to be real outliers."""
        key, robust = ("finds", self.reweighting), self.robust
        return self.scored_table.remember(key, lambda: Finds.of(robust.distances, robust.law))

    @cached_property
    def evidence(self) -> Evidence:
        proof = any(each.check.is_proof for each in self.scored_table.inputs.violations)
        return Evidence.of(self.robust.distances, self.robust.cutoff, proof)

    def table_p_values(self, evidence: Evidence | None = None) -> tuple[float, float]:
        """The chances that a clean table has rows as far out, and as many flags.

        `evidence` may be that of more batches than this one.
        """
        fitted = self.scored_table.model.ellipses.tail is not None and self.method.tails == "fitted"
        return (evidence or self.evidence).p_values(self.robust.law, self.robust.cutoff, fitted)

    def deciding_p_value(self, evidence: Evidence | None = None) -> float:
        """The first of those chances if it is small enough to tell, and otherwise the smaller."""
        far, many = self.table_p_values(evidence)
        return far if far < self._level else min(far, many)

    @cached_property
    def table_p_value(self) -> float:
        return self.deciding_p_value()

    @property
    def has_outliers(self) -> bool:
        return self.table_p_value < self._level

    @property
    def _level(self) -> float:
        by_rate = self.threshold.rule in ("calibrated", "chi2")
        return self.threshold.alpha if by_rate else USUAL_ALPHA

    @cached_property
    def notices(self) -> list[Notice]:
        robust = self.robust
        found = table_notices(self.scored_table, robust, robust.flagged, robust.expected_by_chance)
        return [notice.labelled(self.scored_table.labels_of) for notice in found]

    def __repr__(self) -> str:
        return (
            f"<Analysis of {np.count_nonzero(self.scored):,} x {len(self.columns)}: robust flags"
            f" {self.robust.count:,}, classical flags {self.classical.count:,}>"
        )


def judge(scored: ScoredTable, threshold: Threshold, alarming: Alarming | None = None) -> Analysis:
    """Apply a threshold. This never repeats the search."""
    classical, robust = (_scores(scored, side, threshold) for side in SIDES)
    return Analysis(scored, threshold, classical, robust, alarming=alarming or Alarming())


def _scores(scored: ScoredTable, name: str, threshold: Threshold) -> Scores:
    side, model = scored.side(name, reweighting_for(threshold)), scored.model
    if scored.training or threshold.rule not in _RULES_OF_ROWS:
        cutoff = cutoff_for(side.distances, side.law, threshold)
    elif model.share_cutoffs and threshold == model.threshold:
        cutoff = model.share_cutoffs[SIDES.index(name)]
    else:
        raise DataError(
            f"Rule {threshold.rule!r} sets its cut-off from the reference's rows, which a model"
            " does not hold. Fit the model with that rule and alpha, or choose another rule."
        )
    return Scores(side.estimate, side.law, side.distances, cutoff)
