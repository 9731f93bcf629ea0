"""The settings that decide a result. A field's name is also its query key."""

from dataclasses import dataclass

from mahaviz.spec.fields import Choice, Names, Number, Settings, Switch, Text, setting

KINDS = {
    "shifted": "Shifted cluster",
    "tight": "Tight cluster",
    "wide": "Wide scatter",
    "against": "Against the correlation",
    "uniform": "Uniform background",
}
METHODS = {
    "fast": "FastMCD",
    "deterministic": "DetMCD",
    "exact": "Exact MCD",
    "sklearn": "scikit-learn's MinCovDet",
}
RULES = {
    "calibrated": "Calibrated false-alarm rate",
    "chi2": "Textbook chi-square",
    "share": "Fixed share of rows",
    "distance": "Typed distance",
}
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " "}
_SEED = Number(0, 2**32 - 1, whole=True)


@dataclass(frozen=True)
class Recipe(Settings):
    """How to generate a contaminated Gaussian table."""

    n: int = setting(200, Number(10, 100_000, whole=True))
    p: int = setting(2, Number(1, 50, whole=True))
    correlation: float = setting(0.7, Number(-0.99, 0.99))
    contamination: float = setting(0.2, Number(0, 0.6))
    kind: str = setting("shifted", Choice(KINDS))
    # How far the outliers lie, as a Mahalanobis distance under the inliers' true law.
    distance: float = setting(7.0, Number(0, 100))
    seed: int = setting(0, _SEED)


@dataclass(frozen=True)
class ReadOptions(Settings):
    """Corrections to how a file is read. None means: work it out from the file."""

    encoding: str | None = setting(None, Text())
    separator: str | None = setting(None, Choice(SEPARATORS))
    decimal: str | None = setting(None, Choice(("point", "comma")))
    # The line or sheet row of the column names, from 1; 0 says that there is none.
    header_row: int | None = setting(None, Number(0, 10_000, whole=True))
    sheet: str | None = setting(None, Text())


@dataclass(frozen=True)
class Selection(Settings):
    """Which part of a table to analyse, and what its other columns mean."""

    columns: tuple[str, ...] = setting((), Names())  # empty: the measurement columns
    log: tuple[str, ...] = setting((), Names())
    label: str | None = setting(None, Text())  # None: the best candidate, if there is one
    group: str | None = setting(None, Text())
    level: str | None = setting(None, Text())  # analyse only the rows with this value of `group`
    truth: str | None = setting(None, Text())
    outlier_value: str | None = setting(None, Text())  # the value of `truth` that marks outliers


@dataclass(frozen=True)
class Method(Settings):
    """How the MCD is fitted."""

    method: str = setting("fast", Choice(METHODS))
    support_fraction: float | None = setting(None, Number(0.01, 1))
    assume_centered: bool = setting(False, Switch())
    search_seed: int = setting(0, _SEED)


@dataclass(frozen=True)
class Threshold(Settings):
    """Where the cut-offs lie."""

    rule: str = setting("calibrated", Choice(RULES))
    # The false-alarm rate; under rule "share", the share of rows to flag.
    alpha: float = setting(0.025, Number(1e-12, 0.999))
    cutoff: float | None = setting(None, Number(0.001, 1e9))  # for rule "distance"
