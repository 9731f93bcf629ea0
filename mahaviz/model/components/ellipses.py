"""The classical and the robust ellipse: of the whole table, or of each group."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mahaviz.notices import Adaptation, Remedy
from mahaviz.notices.adaptation import with_names
from mahaviz.notices.phrases import counted, listed, names, quoted, significant
from mahaviz.spec import Method, Selection
from mahaviz.stats.calibrated import CalibratedEstimate
from mahaviz.stats.calibration import enough_rows
from mahaviz.stats.estimates import Estimate, Floats, Mask
from mahaviz.stats.gaps import observed_distances
from mahaviz.stats.laws import Law, ScaledFLaw, StretchedLaw, converted
from mahaviz.stats.reweighting import CALIBRATED, Reweighting
from mahaviz.stats.sampling import Rows
from mahaviz.stats.tails import GAUSSIAN_FREEDOM

_SAME = 1.002
_HEAVY = 30  # degrees of freedom; with more, a tail is hard to tell from a Gaussian one


@dataclass(frozen=True, eq=False)
class EstimatePair:
    classical: CalibratedEstimate
    robust: CalibratedEstimate

    def side(self, name: str) -> CalibratedEstimate:
        return {"classical": self.classical, "robust": self.robust}[name]


Pairs = Mapping[str, EstimatePair]  # by the name of a reweighting


@dataclass(frozen=True, eq=False)
class Group:
    level: str
    row_count: int
    pairs: Pairs


@dataclass(frozen=True, eq=False)
class Grouping:
    """Each row is measured against its own group, and its distance put on a common scale."""

    groups: tuple[Group, ...]
    whole: Pairs  # of the table without groups, for a row in none of them
    common: Pairs  # whose laws are that scale
    by_nearest: bool = False  # no column names the groups: a row belongs to the nearest

    @property
    def levels(self) -> list[str]:
        return [group.level for group in self.groups]


@dataclass(frozen=True, eq=False)
class Part:
    """Rows that one estimate measures: a group, the rows in no group, or the whole table."""

    level: str | None
    rows: Mask
    estimate: Estimate
    laws: tuple[Law, Law] | None  # of its own distances, and of those reported, if they differ

    def reported(self, distances: ArrayLike) -> Floats:
        """Distances from its estimate, on the scale that all parts share."""
        return converted(distances, *self.laws) if self.laws else np.asarray(distances, float)

    def radius(self, distance: float) -> float:
        """The distance from its estimate at which a complete row is reported at `distance`."""
        return float(converted(distance, *self.laws[::-1])) if self.laws else distance


@dataclass(frozen=True, eq=False)
class Ellipses:
    pairs: Pairs  # pooled, if there are groups
    h: int
    gap_law: ScaledFLaw | None = None  # scales rows with gaps; None: they are not scored
    tail: ScaledFLaw | None = None  # fitted to the distances; None under the textbook MCD's law
    grouping: Grouping | None = None
    coarse: tuple[str, ...] = ()  # ratings and the like that are in them all the same

    def side(self, name: str, reweighting: Reweighting = CALIBRATED) -> CalibratedEstimate:
        """The "classical" or the "robust" estimate, with its laws."""
        return self.pairs[reweighting.name].side(name)

    def parts(
        self, rows: Mask, groups: Rows | None, side: str, reweighting: Reweighting, seen: bool
    ) -> list[Part]:
        """The parts that have some of the rows. `seen`: the ellipses were fitted to these rows."""
        if self.grouping is None or groups is None:
            return [Part(None, rows, self.side(side, reweighting).estimate, None)]
        law, found = "law" if seen else "new_row_law", []
        common = getattr(self.grouping.common[reweighting.name].side(side), law)
        for k in np.unique(groups[rows]).tolist():
            group = self.grouping.groups[k] if k >= 0 else None
            own = (group.pairs if group else self.grouping.whole)[reweighting.name].side(side)
            level, laws = group.level if group else None, (getattr(own, law), common)
            found.append(Part(level, rows & (groups == k), own.estimate, laws))
        return found

    def nearest_groups(self, values: Floats) -> Rows:
        """For each row, the group in which it is least unusual."""
        assert self.grouping
        every, found = np.ones(len(values), dtype=bool), []
        for k in range(len(self.grouping.groups)):
            parts = self.parts(every, np.full(len(values), k), "robust", CALIBRATED, seen=False)
            found.append(self.distances(values, parts, "robust", CALIBRATED))
        return np.asarray(np.nan_to_num(found).argmin(axis=0))

    def widened(self, law: str, factor: float) -> "Ellipses":
        """With the "law" or the "new_row_law" of rows that lie so many times as far out."""
        if factor < _SAME or self.grouping:
            return self
        pair, sides = self.pairs[CALIBRATED.name], []
        for side in pair.classical, pair.robust:
            base = getattr(side, law)
            wider: dict[str, Any] = {law: StretchedLaw(base.p, base, (0.0,), (math.log(factor),))}
            sides.append(replace(side, **wider))
        return replace(self, pairs={**self.pairs, CALIBRATED.name: EstimatePair(*sides)})

    def distances(
        self, values: Floats, parts: list[Part], side: str, reweighting: Reweighting
    ) -> Floats:
        """Of the rows of those parts; of any other row, NaN or no meaning."""
        law, found = self.gap_law, np.full(len(values), np.nan)
        if law and (side == "classical" or reweighting is not CALIBRATED):
            law = ScaledFLaw(law.p, GAUSSIAN_FREEDOM)
        for part in parts:
            rows = slice(None) if part.rows.all() or not (law or part.laws) else part.rows
            cells, estimate = values[rows], part.estimate
            own = observed_distances(cells, estimate, law) if law else estimate.distances(cells)
            found[rows] = part.reported(own)
        return found

    def describe(self, selection: Selection, method: Method) -> Iterator[Adaptation]:
        if self.coarse:
            sentence = (
                f"The table is mostly ratings or counts, so {counted(len(self.coarse), 'column')}"
                f" with few values or many ties ({names(self.coarse)}) went into the ellipse, with"
                " an allowance for rounding."
            )
            aside = Remedy("Only check them", with_names(selection, "checked_only", *self.coarse))
            yield Adaptation("checked", sentence, (aside,) * (selection.columns != self.coarse))
        if self.grouping:
            yield _describe_groups(self.grouping, selection)
        if self.tail:
            yield _describe_tail(self.tail, method)


def paired(
    classical: Mapping[str, CalibratedEstimate], robust: Mapping[str, CalibratedEstimate]
) -> dict[str, EstimatePair]:
    return {name: EstimatePair(classical[name], robust[name]) for name in robust}


def _describe_groups(grouping: Grouping, selection: Selection) -> Adaptation:
    groups, needed = grouping.groups, enough_rows(len(selection.columns))
    sizes = listed((f"{each.level}: {each.row_count:,}" for each in groups), len(groups))
    own = "cloud" if grouping.by_nearest else quoted(str(selection.group))
    sentence = f"Each row is measured against its own {own} ({sizes})."
    if small := sum(each.row_count < needed for each in groups):
        sentence += (
            f" {counted(small, 'group')} with fewer than {needed} rows borrowed the covariance"
            " that is pooled over all groups."
        )
    return Adaptation(
        "groups",
        sentence,
        (Remedy("Fit all rows together", {"clusters" if grouping.by_nearest else "group": None}),),
    )


def _describe_tail(tail: ScaledFLaw, method: Method) -> Adaptation:
    if method.tails == "gaussian":
        sentence = "The calibrated cut-off assumes a Gaussian tail, by choice."
        return Adaptation("tail", sentence, (Remedy("Fit the tail", {"tails": None}),))
    if tail.freedom >= _HEAVY:
        return Adaptation("tail", "The bulk's tail is close to Gaussian.")
    sentence = (
        "The bulk has a heavy tail, like that of a t distribution with"
        f" {significant(tail.freedom, 2)} degrees of freedom, and the cut-off follows it."
    )
    return Adaptation("tail", sentence, (Remedy("Assume Gaussian", {"tails": "gaussian"}),))
