"""What the error curves show."""

import math

from mahaviz.analysis import Analysis
from mahaviz.experiments.curves import Curves
from mahaviz.notices.phrases import counted, number, percent
from mahaviz.spec import ESTIMATORS, KINDS, Method, Recipe
from mahaviz.stats.trimmed import SUPPORT

_ESTIMATES = {"classical": "the MLE", "robust": "the MCD", "cellwise": "the cellwise MCD"}
_EARLY = 0.94  # a failure before this part of the limit is not just the limit, seen between levels


def breakdown_headline(curves: Curves) -> str:
    classical, robust = curves.fails_at("classical"), curves.fails_at("robust")
    last, what = percent(curves.levels[-1]), "wrong cells" if curves.cellwise else "contamination"
    if "cellwise" in curves.found:
        return (
            f"Classical distances {_fate(curves, 'classical')} {what}; row-wise MCD distances"
            f" {_fate(curves, 'robust')}; cellwise ones {_fate(curves, 'cellwise')}."
        )
    if classical is None and robust is None:
        return f"Both distances find most of these outliers, even at {last} {what}."
    if classical is not None and classical == robust:
        return f"Both distances lose most of these outliers at {percent(classical)} {what}."
    return (
        f"Classical distances {_fate(curves, 'classical')} {what};"
        f" robust distances {_fate(curves, 'robust')}."
    )


def _fate(curves: Curves, estimate: str) -> str:
    level = curves.fails_at(estimate)
    if level is None:
        return f"still hold at {percent(curves.levels[-1])}"
    return f"fail at {percent(level)}"


def limit_words(curves: Curves, base: Analysis | None) -> str:
    """The MCD's limit and, if the robust distance fails before it, the cause."""
    text = (
        "To fail is to find under half of the outliers."
        f" Past {percent(curves.limit)}, the MCD's subset must take in outliers."
    )
    if curves.cellwise:
        text = (
            "To fail is to find under half of the rows with a wrong cell. Past about"
            f" {curves.limit:.0%} wrong cells, too few rows are clean to fill the MCD's subset."
        )
    level = curves.fails_at("robust")
    if level is None or level >= _EARLY * curves.limit:
        if curves.methods["robust"].adaptive and not curves.cellwise:
            text += " A cluster that is plainly apart is set aside first, so it can hold longer."
        return text
    if curves.found["oracle"].middle[curves.nearest(level)] < 0.5:
        return f"{text} The cut-off fails sooner: a fit to the clean rows misses them too."
    trimmed = base is not None and base.model.ellipses.tail and not base.method.support_fraction
    if trimmed and level > 1 - SUPPORT and not curves.cellwise:
        return (
            f"{text} This table is not Gaussian, so its subset has {SUPPORT:.0%} of the rows, and"
            " fails sooner. Set Support to change that."
        )
    return f"{text} These outliers defeat it sooner: that limit is no promise of finding them."


def quota_words(share: float, instead: str) -> str:
    """Why the curves do not follow a threshold that flags a fixed share of the rows."""
    return (
        f"Your threshold is a quota of {percent(share)} of the rows. With more than twice as many"
        " outliers it misses most of them, however good the estimate. So these curves use a"
        f" cut-off of {instead}."
    )


def setting_words(curves: Curves, recipe: Recipe, method: Method, base: Analysis | None) -> str:
    """What was simulated. `base` is of the user's table, if that is what was contaminated."""
    clean = f"{curves.n:,} Gaussian rows of {counted(recipe.p, 'column')}"
    if base is not None:
        clean = f"{curves.n:,} unflagged rows of {base.table.name}"
        clean += ", with its groups moved to one centre" * bool(base.model.grouping)
    distance = number(recipe.distance)
    change = f"rows are replaced by outliers ({KINDS[recipe.kind].lower()}, at distance {distance})"
    best = "on the true inliers"
    if curves.cellwise:
        change = f"cells are set to about {distance} standard deviations above their column's mean"
        best = "of the table before that"
    bounds = " To bound the work, this is a sample of the rows." if curves.sampled else ""
    if method.adaptive and base is not None:
        bounds += " Each fit finds its own tail, but no column is transformed anew."
    used = {name: ESTIMATORS[each.method].title for name, each in curves.methods.items()}
    if (asked := ESTIMATORS[method.method].title) not in used.values():
        bounds += f" {used['robust']} stands in for {asked}."
    return (
        f"Starting from {clean}, more and more {change}, and each estimate is fitted again,"
        f" {curves.repeats} times at each of {len(curves.levels)} levels.{bounds}"
        f" The MLE {best} is the best that any method could hope for."
    )


def error_finding(curves: Curves, part: str, at: float | None) -> str:
    """The median errors at the computed level nearest to `at`, or else to half the MCD's limit."""
    k = curves.nearest(curves.limit / 2 if at is None else at)
    bands = curves.location if part == "location" else curves.covariance
    medians = {words: bands[key].middle[k] for key, words in _ESTIMATES.items() if key in bands}
    told = [f"{number(m, 2)} for {words}" for words, m in medians.items() if not math.isnan(m)]
    start = f"{part.capitalize()} error at {percent(curves.levels[k])}"
    return f"{start}: {', '.join(told) or 'the rows are too tied to be fitted'}"


def found_finding(curves: Curves) -> str:
    estimate = "cellwise" if "cellwise" in curves.found else "robust"
    if (level := curves.fails_at(estimate)) is None:
        return f"The {estimate} distance finds most outliers at every level"
    return f"The {estimate} distance first loses most outliers at {percent(level)}"
