"""A methods paragraph for a paper, written from the run itself."""

from importlib.metadata import version
from platform import python_version

from mahaviz import __version__
from mahaviz.analysis import Analysis
from mahaviz.findings.words import count, listing, number, percent

_PAPERS = {
    "Cerioli 2010": "Cerioli, A. (2010). Multivariate outlier detection with high-breakdown"
    " estimators. Journal of the American Statistical Association 105, 147–156.",
    "Hardin and Rocke 2005": "Hardin, J. and Rocke, D. M. (2005). The distribution of robust"
    " distances. Journal of Computational and Graphical Statistics 14, 928–946.",
    "Hubert, Rousseeuw and Verdonck 2012": "Hubert, M., Rousseeuw, P. J. and Verdonck, T. (2012)."
    " A deterministic algorithm for robust location and scatter. Journal of Computational and"
    " Graphical Statistics 21, 618–637.",
    "Pedregosa et al. 2011": "Pedregosa, F. et al. (2011). Scikit-learn: machine learning in"
    " Python. Journal of Machine Learning Research 12, 2825–2830.",
    "Rousseeuw 1984": "Rousseeuw, P. J. (1984). Least median of squares regression. Journal of the"
    " American Statistical Association 79, 871–880.",
    "Rousseeuw and Van Driessen 1999": "Rousseeuw, P. J. and Van Driessen, K. (1999). A fast"
    " algorithm for the minimum covariance determinant estimator. Technometrics 41, 212–223.",
}
_SEARCHES = {
    "fast": "FastMCD (Rousseeuw and Van Driessen 1999) followed by row exchanges, with seed {seed}",
    "deterministic": "DetMCD (Hubert, Rousseeuw and Verdonck 2012)",
    "exact": "trying every subset",
    "sklearn": "scikit-learn's MinCovDet (Pedregosa et al. 2011), with seed {seed}",
}


def methods_paragraph(analysis: Analysis) -> str:
    method = analysis.method
    packages = ["numpy", "scipy", "numba"] + ["scikit-learn"] * (method.method == "sklearn")
    software = [f"Python {python_version()}", *(f"{name} {version(name)}" for name in packages)]
    centre = " The centre was fixed at zero." if method.assume_centered else ""
    return (
        f"{_data(analysis)} Location and scatter were estimated by the reweighted minimum"
        f" covariance determinant (MCD; Rousseeuw 1984) on a subset of h = {analysis.h:,} rows,"
        f" found by {_SEARCHES[method.method].format(seed=method.search_seed)}.{centre}"
        f" Rows were flagged where their robust Mahalanobis distance exceeded"
        f" {number(analysis.robust.cutoff, 4)}, {_rule(analysis)}."
        f" This flagged {count(analysis.robust.count)}; the classical (maximum likelihood) distance"
        f" flagged {analysis.classical.count:,} at {number(analysis.classical.cutoff, 4)}."
        f" The analysis used mahaviz {__version__} with {listing(software)}."
    )


def references(paragraph: str) -> list[str]:
    return [paper for citation, paper in _PAPERS.items() if citation in paragraph]


def _data(analysis: Analysis) -> str:
    selection, frame = analysis.selection, analysis.table.frame
    n, p = int(analysis.scored.sum()), len(analysis.columns)
    names = listing(analysis.axis_names, 30)
    text = f"We screened n = {n:,} rows on p = {count(p, 'variable')} ({names})"
    if selection.level is not None:
        text += f", using only rows where {selection.group} is {selection.level}"
    if not (rest := len(frame) - n):
        return f"{text}; no row had a missing value."
    why = "for missing or unusable values"
    if selection.level is not None:
        why = f"as outside that group or {why}"
    return f"{text}; {count(rest)} {'was' if rest == 1 else 'were'} left out {why}."


def _rule(analysis: Analysis) -> str:
    alpha = analysis.threshold.alpha
    return {
        "calibrated": f"a finite-sample cut-off for a false-alarm rate of alpha = {alpha:g} per row"
        " (rule “calibrated”: after Hardin and Rocke 2005 and Cerioli 2010,"
        " corrected by simulation)",
        "chi2": f"the root of the upper chi-square quantile at alpha = {alpha:g} (rule “chi2”)",
        "share": f"chosen to flag the most outlying {percent(alpha)} of rows (rule “share”)",
        "distance": "a cut-off set by the analyst (rule “distance”)",
    }[analysis.threshold.rule]
