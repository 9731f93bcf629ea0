"""The Minimum Covariance Determinant estimate."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from mahaviz.errors import DataError
from mahaviz.spec import ESTIMATORS, Method
from mahaviz.spec.fields import SEED
from mahaviz.stats.design import Design
from mahaviz.stats.estimates import Estimate, Floats, Mask, Scatter, consistency_factor
from mahaviz.stats.search.deterministic import deterministic_search
from mahaviz.stats.search.exact import exhaustive_search, line_search
from mahaviz.stats.search.fast import fast_search
from mahaviz.stats.search.samples import Found, nearest_rows
from mahaviz.stats.search.scikit import scikit_search

MOST_COLUMNS = ESTIMATORS["fast"].max_columns
_TEXTBOOK_ALPHA = 0.025


class ExactFitError(DataError):
    """At least h rows satisfy `row @ normal == offset`, so the least determinant is 0."""

    def __init__(self, normal: Floats, offset: float, on_plane: Mask) -> None:
        self.normal, self.offset, self.on_plane = normal, offset, on_plane
        columns = np.flatnonzero(normal) + 1
        cause = (
            f"have the same value in column {columns[0]}"
            if len(columns) == 1
            else f"obey one linear rule in columns {', '.join(map(str, columns))}"
        )
        super().__init__(
            f"{on_plane.sum():,} of {len(on_plane):,} rows {cause} (an exact fit), so the robust"
            " covariance is singular. Leave out such a column, or use analyze(), which copes."
        )

    def __reduce__(self) -> tuple[type, tuple[Floats, float, Mask]]:
        return type(self), (self.normal, self.offset, self.on_plane)


@dataclass(frozen=True, eq=False)
class MCDFit:
    """The subset that a search found, and the textbook estimates that follow from it."""

    h: int
    support: Mask
    log_determinant: float  # of the subset's uncorrected covariance, in the table's units
    raw_location: Floats
    raw_covariance: Floats  # times the consistency factor
    location: Floats
    covariance: Floats
    subsets_tried: int  # determinants computed, repeats included; 0 if the search does not tell


def support_size(n: int, p: int, support_fraction: float | None = None) -> int:
    """h: floor(support_fraction * n), and at least floor((n + p + 1) / 2)."""
    return min(n, max((n + p + 1) // 2, int((support_fraction or 0) * n + 1e-9)))


def fit_mcd(
    X: ArrayLike,
    support_fraction: float | None = None,
    method: str = "fast",
    seed: int = 0,
    assume_centered: bool = False,
) -> MCDFit:
    """Find the h rows of X whose covariance has the least determinant, and reweight.

    Args:
        X: Rows of finite numbers.
        support_fraction: The share of rows in the subset. By default, and at least, just over half.
        method: "fast", "deterministic", "exact" or "sklearn".
        seed: Of the search's random starts.
        assume_centered: Fix the centre at zero throughout.

    Raises:
        DataError: X cannot be fitted, as when h of its rows lie on one plane.

    Examples:
        >>> import numpy as np, mahaviz
        >>> X = np.random.default_rng(0).normal(size=(200, 3))
        >>> X[:40] += 8
        >>> fit = mahaviz.fit_mcd(X)
        >>> fit.h, int(fit.support[:40].sum())
        (102, 0)
    """
    subset, tried = find_subset(X, _settings(method, support_fraction, assume_centered, seed))
    raw, final = raw_estimate(subset), textbook_reweight(subset)[0]
    estimates = raw.location, raw.covariance, final.location, final.covariance
    return MCDFit(subset.size, subset.rows, subset.log_determinant(), *estimates, tried)


def find_subset(X: ArrayLike, method: Method) -> tuple[Scatter, int]:
    """The scatter of the h rows of least determinant, and how many subsets were tried."""
    design = Design.robust(as_table(X), bool(method.assume_centered))
    ESTIMATORS[method.method].check_size(design.n, design.p)
    h = support_size(design.n, design.p, method.support_fraction)
    support, tried = _search(design, h, method)
    subset = Scatter(design, support)
    if subset.is_flat():
        raise _exact_fit(subset)
    return subset, tried


def raw_estimate(subset: Scatter) -> Estimate:
    """The subset's mean, and its covariance times the consistency factor."""
    return subset.estimate(consistency_factor(subset.design.p, subset.size / subset.design.n))


def textbook_reweight(subset: Scatter) -> tuple[Estimate, Mask]:
    """The estimate from the rows within the subset's chi-square cut-off, and those rows."""
    n, p = subset.design.n, subset.design.p
    limit = consistency_factor(p, subset.size / n) * special.chdtri(p, _TEXTBOOK_ALPHA)
    scatter = refit(subset, subset.squared_distances() < limit)
    return scatter.estimate(consistency_factor(p, 1 - _TEXTBOOK_ALPHA)), scatter.rows


def refit(earlier: Scatter, kept: Mask) -> Scatter:
    """The scatter of the kept rows. If they lie on a plane, the earlier rows stay in as well."""
    if np.count_nonzero(kept) >= earlier.design.q:
        scatter = Scatter(earlier.design, kept)
        if not scatter.is_flat():
            return scatter
    return Scatter(earlier.design, kept | earlier.rows)


def as_table(X: ArrayLike) -> Floats:
    """X as rows of finite numbers, enough of them for a fit. A flat array is one column."""
    try:
        values = np.asarray(X)
        if values.dtype.kind not in "biufO" or np.ma.is_masked(X):
            raise TypeError("it has masked cells" if np.ma.is_masked(X) else f"{values.dtype}")
        table = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise DataError(
            f"X is not a table of real numbers ({error}). Pass only numeric columns, or use"
            " analyze(), which chooses them."
        ) from error
    table = table[:, None] if table.ndim == 1 else table
    if table.ndim != 2 or not 0 < table.shape[1] <= MOST_COLUMNS:
        raise DataError(
            f"X has shape {table.shape}. Pass a table of rows, with 1 to {MOST_COLUMNS:,} columns."
        )
    n, p = table.shape
    if n < p + 2:
        raise DataError(
            f"X is {n:,} x {p}, and a fit needs at least 2 more rows than columns."
            " Use more rows or fewer columns."
        )
    if not np.isfinite(table).all():
        row, column = np.argwhere(~np.isfinite(table))[0]
        raise DataError(
            f"X holds {table[row, column]} in row {row + 1:,}, column {column + 1}. Remove rows"
            " with missing (NaN) or infinite values, or use analyze(), which leaves them out."
        )
    return table


def warm_up() -> None:
    """Load or compile every kernel, so that no later fit has to wait."""
    X = np.random.default_rng(0).normal(size=(12, 2))
    for method in "fast", "deterministic", "exact":
        fit_mcd(X, method=method)
    nearest_rows(np.zeros(32), 12, 6, 1.0)


def _settings(method: str, fraction: float | None, centred: bool, seed: int) -> Method:
    if not SEED.allows(seed):
        raise DataError(f"seed must be {SEED.describe()}, not {seed!r}.")
    settings = Method(method, fraction, centred, seed)
    if not ESTIMATORS[method].searches_rows:
        raise DataError(f"Method {method!r} is no search for h rows. Use it through analyze().")
    return settings


def _search(design: Design, h: int, settings: Method) -> Found:
    if h == design.n:
        return Found(np.ones(h, dtype=bool), 1)
    if settings.method == "exact":
        return exhaustive_search(design, h)
    if settings.method == "sklearn":
        return scikit_search(design, h, settings.search_seed)
    if design.p == 1:
        return line_search(design, h)
    if settings.method == "deterministic":
        return deterministic_search(design, h)
    return fast_search(design, h, settings.search_seed)


def _exact_fit(subset: Scatter) -> ExactFitError:
    design, normal = subset.design, subset.normal()
    with np.errstate(over="ignore", invalid="ignore"):
        standard = (design.X - design.centre) / design.scale - subset.mean
        parts = np.abs(normal) * (np.abs(standard[subset.rows]).max(axis=0) + 1)
        normal[parts < 1e-7 * parts.max()] = 0
        gaps = np.abs(standard[:, normal != 0] @ normal[normal != 0])
    on_plane = gaps <= max(2 * gaps[subset.rows].max(), 1e-7)
    centre, normal = design.centre + subset.mean * design.scale, normal / design.scale
    normal /= normal[np.argmax(parts)]
    return ExactFitError(normal, float(normal @ centre), on_plane)
