"""A methods paragraph for a paper, written from the run itself."""

from collections.abc import Iterator
from importlib.metadata import version
from itertools import chain
from platform import python_version

from mahaviz.analysis import Analysis
from mahaviz.analysis.wide import component_count, is_wide
from mahaviz.findings.adaptive import adaptations
from mahaviz.findings.threshold import cutoff_text
from mahaviz.model.autocorrelation import is_calibrated_in_time
from mahaviz.notices.phrases import counted, listed, percent
from mahaviz.spec import ESTIMATORS
from mahaviz.stats.discoveries import STANDS_OUT
from mahaviz.stats.trimmed import SMOOTH
from mahaviz.version import __version__

_MOST_NAMES = 30
_MOST_STEPS = 6
_SEARCHES = {
    "fast": "FastMCD (Rousseeuw and Van Driessen 1999) followed by row exchanges, with seed {seed}",
    "deterministic": "DetMCD (Hubert, Rousseeuw and Verdonck 2012)",
    "exact": "trying every subset",
    "sklearn": "scikit-learn's MinCovDet (Pedregosa et al. 2011), with seed {seed}",
}


def methods_paragraph(analysis: Analysis) -> str:
    parts = (_adaptations(analysis), _estimate(analysis), _flags(analysis))
    return " ".join([_data(analysis), *chain(*parts), _software(analysis)])


def _data(analysis: Analysis) -> str:
    selection, wanted = analysis.selection, int(analysis.scored_table.inputs.wanted.sum())
    variables = [*analysis.axis_names, *analysis.scored_table.model.checked]
    n, p = int(analysis.scored.sum()), len(variables)
    names = listed(variables, most=_MOST_NAMES if p <= _MOST_NAMES else 5)
    text = f"We screened n = {n:,} rows on p = {counted(p, 'variable')} ({names})"
    if selection.level is not None:
        text += f", using only the {counted(wanted)} where {selection.group} is {selection.level}"
    if not (rest := wanted - n):
        return f"{text}; no row was left out."
    verb = "was" if rest == 1 else "were"
    return f"{text}; {counted(rest)} {verb} left out for missing or unusable values."


def _adaptations(analysis: Analysis) -> Iterator[str]:
    """What was done to the table. Many steps of one kind become one sentence."""
    model, steps = analysis.scored_table.model, adaptations(analysis.scored_table)
    if papers := sorted({each.paper for each in model.transformations.values() if each.paper}):
        yield f"Transformations for skew were chosen robustly ({'; '.join(papers)})."
    summaries = {
        "skew": f"In all, {counted(len(model.transformations), 'variable')} were transformed.",
        "checked": f"In all, {counted(len(model.checked), 'variable')} that are no measurements"
        " stayed out of the ellipse, and were checked for gross errors only.",
    }
    for topic in dict.fromkeys(step.topic for step in steps):
        sentences = [step.sentence for step in steps if step.topic == topic]
        yield from (
            [summaries[topic]] if topic in summaries and len(sentences) > _MOST_STEPS else sentences
        )


def _estimate(analysis: Analysis) -> Iterator[str]:
    method, source = analysis.method, ""
    if analysis.scored_table.training is None:
        source = f" from a separate reference of {counted(analysis.scored_table.model.row_count)}"
    if is_wide(analysis):
        yield (
            "Rows were measured by their score distance within"
            f" {counted(component_count(analysis), 'robust principal component')}{source} and by"
            " their orthogonal distance from those (after Hubert, Rousseeuw and Vanden Branden"
            " 2005), whose limit was set by cross-validation. Classical PCA with as many components"
            " was the comparison."
        )
    elif ESTIMATORS[method.method].cells:
        last = "refitted by EM without the clearly outlying cells"
        if analysis.threshold.rule == "chi2":
            last = "rescaled to robust column scales"
        yield (
            f"Location and scatter were estimated{source} by the cellwise minimum covariance"
            " determinant (Raymaekers and Rousseeuw 2024), which kept at least"
            f" {analysis.h / analysis.scored_table.model.row_count:.0%} of each column's cells, and"
            f" {last}."
        )
    else:
        yield from _mcd(analysis, source)
    if method.assume_centered:
        yield "The centre was fixed at zero."


def _mcd(analysis: Analysis, source: str) -> Iterator[str]:
    scored, method, model = analysis.scored_table, analysis.method, analysis.scored_table.model
    search = _SEARCHES[method.method].format(seed=method.search_seed)
    rows = scored.training.counted.sum() if scored.training else model.row_count
    share = f"{analysis.h / rows:.0%} of the rows" + " of each group" * bool(model.grouping)
    if model.ellipses.tail:
        yield (
            f"Location and scatter were estimated{source} by a trimmed mean and covariance. These"
            f" started from the minimum covariance determinant (MCD; Rousseeuw 1984) of {share},"
            f" found by {search}, and were reweighted until they settled, with weights that fade"
            f" to zero about the {1 - SMOOTH.rate:.0%} point of the distances."
        )
        if scored.gaps.any():
            yield "Rows with gaps entered the fit by EM (Dempster, Laird and Rubin 1977)."
        return
    subset = share if model.grouping else f"a subset of h = {analysis.h:,} rows"
    yield (
        f"Location and scatter were estimated{source} by the reweighted minimum covariance"
        f" determinant (MCD; Rousseeuw 1984) on {subset}, found by {search}."
    )
    if scored.training and (aside := scored.scored & ~scored.training.counted).any():
        causes = {"with gaps": aside & scored.gaps, "that lay apart": aside & ~scored.gaps}
        told = [
            f"{counted(int(rows.sum()), 'row')} {why}" for why, rows in causes.items() if rows.any()
        ]
        if method.adaptive:
            yield f"The search ran without {' and '.join(told)}."


def _flags(analysis: Analysis) -> Iterator[str]:
    robust, classical, n = analysis.robust, analysis.classical, int(analysis.scored.sum())
    yield (
        "Rows were flagged where their robust Mahalanobis distance exceeded"
        f" {cutoff_text(robust, 4)}, {_rule(analysis)}."
    )
    if analysis.threshold.rule == "calibrated" and is_calibrated_in_time(
        analysis.scored_table.model
    ):
        yield (
            "As rows depended on their neighbours in time, the cut-offs were widened by"
            " cross-validation in consecutive blocks."
        )
    yield (
        f"This flagged {counted(robust.count)} ({percent(robust.count / max(n, 1))}), leaving"
        f" {n - robust.count:,}; the classical (maximum likelihood) distance flagged"
        f" {classical.count:,} at {cutoff_text(classical, 4)}."
    )
    if robust.count:
        yield (
            f"Of the robust flags, {int(analysis.stands_out.sum()):,} held at a false discovery"
            f" rate of {percent(STANDS_OUT)} (Benjamini and Hochberg 1995)."
        )


def _software(analysis: Analysis) -> str:
    packages = ["numpy", "scipy", "numba"] + ["scikit-learn"] * (
        analysis.method.method == "sklearn"
    )
    software = [f"Python {python_version()}", *(f"{name} {version(name)}" for name in packages)]
    return f"The analysis used mahaviz {__version__} with {listed(software, most=len(software))}."


def _rule(analysis: Analysis) -> str:
    alpha = analysis.threshold.alpha
    basis = ""
    if analysis.scored_table.model.ellipses.tail and analysis.method.tails == "fitted":
        basis = ": from a scaled F distribution fitted to the bulk of the distances"
    elif (
        ESTIMATORS[analysis.method.method].searches_rows
        and not analysis.scored_table.model.ellipses.tail
    ):
        basis = ": after Hardin and Rocke 2005 and Cerioli 2010, corrected by simulation"
    return {
        "calibrated": f"the cut-off for a false-alarm rate of alpha = {alpha:g} per row"
        f" (rule “calibrated”{basis})",
        "chi2": f"the root of the upper chi-square quantile at alpha = {alpha:g} (rule “chi2”)",
        "fdr": f"the cut-off for a false discovery rate of {percent(alpha)}"
        f" (Benjamini and Hochberg 1995; rule “fdr”{basis})",
        "share": f"chosen to flag the most outlying {percent(alpha)} of rows (rule “share”)",
        "distance": "a cut-off set by the analyst (rule “distance”)",
    }[analysis.threshold.rule]
