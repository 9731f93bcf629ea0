"""The settings that decide a result. A field's name is also its query key."""

from dataclasses import dataclass, replace
from typing import Self

from mahaviz.spec.estimators import ESTIMATORS
from mahaviz.spec.fields import SEED, Choice, Names, Number, Settings, Switch, Text, setting

METHODS = {name: estimator.title for name, estimator in ESTIMATORS.items()}
MODELS = {"adaptive": "Adaptive model", "gaussian": "Gaussian model"}
RULES = {
    "calibrated": "Calibrated false-alarm rate",
    "fdr": "False discovery rate",
    "chi2": "Textbook chi-square",
    "share": "Fixed share of rows",
    "distance": "Typed distance",
}


@dataclass(frozen=True)
class Selection(Settings):
    """Which part of a table to analyse, and what its other columns mean."""

    columns: tuple[str, ...] = setting(
        (), Names(), "the columns to analyse (default: the measurement columns)", "A,B"
    )
    log: tuple[str, ...] = setting((), Names(), "columns to put on a log scale", "A,B")
    label: str | None = setting(None, Text(), "the column that names the rows", "COLUMN")
    group: str | None = setting(
        None, Text(), "measure each row against its own group in this column", "COLUMN"
    )
    level: str | None = setting(
        None, Text(), "analyse only the rows with this value of --group", "VALUE"
    )
    time: str | None = setting(
        None, Text(), "the column that puts the rows in time order", "COLUMN"
    )
    truth: str | None = setting(
        None, Text(), "the column that says which rows really are outliers", "COLUMN"
    )
    outlier_value: str | None = setting(
        None, Text(), "the value of --truth that marks an outlier", "VALUE"
    )
    untransformed: tuple[str, ...] = setting(
        (), Names(), "columns that the adaptive model must not transform", "A,B"
    )
    in_ellipse: tuple[str, ...] = setting(
        (), Names(), "columns that the adaptive model must treat as measurements", "A,B"
    )
    checked_only: tuple[str, ...] = setting(
        (), Names(), "columns that are only checked for gross errors", "A,B"
    )
    given: tuple[str, ...] = setting(
        (), Names(), "columns that explain the others, and are never blamed", "A,B"
    )
    ignore: tuple[str, ...] = setting(
        (), Names(), "columns that the adaptive model must not use as categories or times", "A,B"
    )


@dataclass(frozen=True)
class Method(Settings):
    """How a model is fitted."""

    method: str = setting("fast", Choice(METHODS), "the robust estimator")
    support_fraction: float | None = setting(
        None,
        Number(0.01, 1),
        "the share of rows in its subset (default: just over half, or 3/4 under a fitted tail)",
        "F",
    )
    assume_centered: bool = setting(False, Switch(), "fix the centre at zero")
    search_seed: int = setting(0, SEED, "the seed of the search", "S")
    model: str | None = setting(
        None,
        Choice(MODELS),
        "gaussian takes no step for skew, tails or gaps (default: adaptive, but for --rule chi2)",
    )
    tails: str = setting(
        "fitted",
        Choice(("fitted", "gaussian")),
        "whether the adaptive model's cut-off follows the table's own tail",
    )
    gaps: str = setting(
        "score", Choice(("score", "skip")), "what the adaptive model does with rows that have gaps"
    )
    uniform_answers: str = setting(
        "aside",
        Choice(("aside", "fit")),
        "whether rows that give one answer to every rating item are set aside from the fit",
    )
    clusters: str = setting(
        "flag",
        Choice(("flag", "apart")),
        "whether a cloud of rows apart from the rest is flagged, or gets an ellipse of its own",
    )

    @property
    def adaptive(self) -> bool:
        return self.model != "gaussian"

    def under(self, threshold: "Threshold") -> Self:
        """With its model named. The textbook's rule implies the textbook's model."""
        usual = "gaussian" if threshold.rule == "chi2" else "adaptive"
        return replace(self, model=self.model or usual)


@dataclass(frozen=True)
class Threshold(Settings):
    """Where the cut-offs lie."""

    rule: str = setting("calibrated", Choice(RULES), "how the cut-off is set")
    alpha: float = setting(
        0.025,
        Number(1e-12, 0.999),
        "the share of clean rows flagged by chance; under --rule fdr, the share of false flags"
        " among the flags; under --rule share, the share of all rows",
        "A",
    )
    cutoff: float | None = setting(
        None, Number(0.001, 1e9), "flag the rows beyond this distance; implies --rule distance", "D"
    )
