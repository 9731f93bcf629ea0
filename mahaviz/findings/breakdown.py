"""What the error curves show."""

import numpy as np

from mahaviz.experiments.curves import Curves
from mahaviz.findings.words import count, number
from mahaviz.spec import KINDS, Recipe


def breakdown_headline(curves: Curves) -> str:
    classical, robust = curves.classical_fails_at, curves.robust_fails_at
    last = f"{curves.levels[-1]:.0%}"
    if classical is None and robust is None:
        return f"Both distances find most of these outliers, even at {last} contamination."
    if classical == robust:
        return f"Both distances lose most of these outliers from {classical:.0%} contamination."
    first = f"hold to {last}" if classical is None else f"fail at {classical:.0%} contamination"
    second = f"still hold at {last}" if robust is None else f"fail at {robust:.0%}"
    return f"Classical distances {first}; robust distances {second}."


def limit_words(curves: Curves) -> str:
    text = (
        "To fail is to find under half of the outliers."
        f" Past {curves.limit:.0%}, the MCD's subset must take in outliers."
    )
    if curves.robust_fails_at is not None and curves.robust_fails_at < curves.limit - 0.03:
        text += " These outliers defeat it sooner: that limit is no promise of finding them."
    return text


def setting_words(curves: Curves, recipe: Recipe, table: str | None) -> str:
    """What was simulated. `table` names the user's table, if that is what was contaminated."""
    clean = f"{curves.n:,} Gaussian rows of {count(recipe.p, 'column')}"
    if table is not None:
        clean = f"{curves.n:,} unflagged rows of {table}"
    sampled = " To bound the work, this is a sample of the rows." if curves.sampled else ""
    return (
        f"Starting from {clean}, more and more rows are replaced by outliers"
        f" ({KINDS[recipe.kind].lower()}, at distance {number(recipe.distance)}), and each estimate"
        f" is fitted again, {curves.repeats} times at each of {len(curves.levels)} levels.{sampled}"
        " The MLE on the true inliers is the best that any method could hope for."
    )


def error_finding(curves: Curves, part: str, at: float | None) -> str:
    level = curves.limit / 2 if at is None else at
    bands = curves.location if part == "location" else curves.covariance
    classical, robust = (
        number(float(np.interp(level, curves.levels, bands[side].middle)), 2)
        for side in ("classical", "robust")
    )
    return (
        f"{part.capitalize()} error at {level:.0%}: {classical} for the MLE, {robust} for the MCD"
    )


def found_finding(curves: Curves) -> str:
    if curves.robust_fails_at is None:
        return "The robust distance finds most outliers at every level"
    return f"The robust distance loses most outliers from {curves.robust_fails_at:.0%}"
