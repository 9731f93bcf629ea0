"""Results as tables of text, for the pages and the report alike."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mahaviz.analysis import Analysis, reasons
from mahaviz.analysis.leverage import coefficients
from mahaviz.analysis.moments import Comparison
from mahaviz.findings.answer import standings
from mahaviz.notices.phrases import counted, number
from mahaviz.stats.sampling import Rows

_MOST_COEFFICIENTS = 200


@dataclass(frozen=True)
class TextTable:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def rows_table(analysis: Analysis, rows: Rows) -> TextTable:
    """Each row's number, label if any, distances, p-value, verdict and reason."""
    classical, robust = analysis.classical.distances[rows], analysis.robust.distances[rows]
    columns = [("Row", [f"{row + 1:,}" for row in rows])]
    if analysis.labels is not None:
        columns.append((str(analysis.label_column), [str(analysis.labels[row]) for row in rows]))
    columns += [
        ("Classical", [distance_text(d) for d in classical]),
        ("Robust", [distance_text(d) for d in robust]),
        ("p-value", [p_value_text(p) for p in analysis.robust.law.p_values(robust)]),
        ("Verdict", standings(analysis, rows)),
        ("Reason", list(reasons(analysis, rows))),
    ]
    header, cells = zip(*columns, strict=True)
    return TextTable("Distances and verdicts by row", header, list(zip(*cells, strict=True)))


def distance_text(value: float) -> str:
    return f"{value:.2f}" if value < 1000 else number(value)


def p_value_text(p: float) -> str:
    return "< 0.0001" if p < 1e-4 else number(p, 2)


def moments_table(comparison: Comparison, labels: tuple[str, str], columns: int) -> TextTable:
    """`columns` is how many the analysis has."""
    before, after = comparison.before, comparison.after
    header = ["Column", *(f"{part}, {label}" for part in ("Mean", "SD") for label in labels)]
    rows = []
    for j, name in enumerate(comparison.names):
        # Enough digits to show a mean to a hundredth of its column's spread.
        ratio = abs(after.means[j]) / after.spreads[j] if after.spreads[j] > 0 else 1
        digits = 3 + int(np.clip(np.log10(max(ratio, 1)) + 0.5, 0, 12))
        means = [number(side.means[j], digits) for side in (before, after)]
        rows.append([name, *means, number(before.spreads[j]), number(after.spreads[j])])
    caption = "Means and standard deviations (SD)"
    if len(rows) < columns:
        caption += f" of the {len(rows)} of {columns:,} columns that change most"
    return TextTable(caption, header, rows)


def covariance_table(analysis: Analysis, side: str, most: int = 6) -> TextTable:
    scores, names = analysis.side(side), analysis.axis_names[:most]
    rows = [
        [name, number(scores.location[j], 4), *map(number, scores.covariance[j, :most])]
        for j, name in enumerate(names)
    ]
    caption = f"{side.capitalize()} centre and covariance"
    if len(analysis.columns) > most:
        caption += f", for the first {most} of {counted(len(analysis.columns), 'column')}"
    return TextTable(caption, ["Column", "Centre", *names], rows)


def coefficient_table(analysis: Analysis) -> TextTable:
    """Of the regression on the given columns."""
    found = coefficients(analysis).head(_MOST_COEFFICIENTS)
    lines = zip(*(found[name] for name in found), strict=True)
    return TextTable(
        "Least-squares coefficients",
        ["Column", "Term", "All rows", f"Without the {analysis.robust.count:,} flagged"],
        [[name, term, *(number(value, 4) for value in pair)] for name, term, *pair in lines],
    )
