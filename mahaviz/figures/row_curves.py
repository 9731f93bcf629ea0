"""The rows of a wide table as curves over its columns, with the odd stretches of flagged ones."""

import re
from dataclasses import dataclass

import numpy as np

from mahaviz.analysis import Analysis
from mahaviz.analysis.wide import Stretches, odd_stretches
from mahaviz.figures.style import (
    INK,
    PLAIN,
    ROBUST,
    Chart,
    Json,
    axis,
    dots,
    faded,
    figure,
    line,
    literal,
    short,
)
from mahaviz.findings.headline import row_name
from mahaviz.notices.phrases import capital, counted
from mahaviz.stats.estimates import Floats
from mahaviz.stats.kernels.algebra import Ints
from mahaviz.stats.sampling import largest, sample_among

_MOST_CURVES = 12
_MOST_POINTS = 500  # of a curve: about one for each pixel
_BAND_ROWS = 500
_NUMBERED = re.compile(r"(\D*?)(\d+(?:\.\d+)?)(\D*)")


@dataclass(frozen=True, eq=False)
class RowCurves:
    """The flagged rows that lie farthest out, or the chosen row alone."""

    analysis: Analysis
    stretches: Stretches
    chosen: int | None
    places: Floats | None  # the numbers in the columns' names, if they run along a scale

    @property
    def x(self) -> Floats:
        return (
            np.arange(1.0, len(self.analysis.columns) + 1) if self.places is None else self.places
        )


def curves_of(analysis: Analysis, chosen: int | None = None) -> RowCurves:
    robust = analysis.robust
    rows = largest(robust.distances, _MOST_CURVES)
    rows = rows[robust.flagged[rows]] if chosen is None else np.array([chosen])
    return RowCurves(analysis, odd_stretches(analysis, rows), chosen, _places(analysis.columns))


def row_curves(curves: RowCurves) -> Chart:
    """The values, against the range of the rows that are not flagged."""
    analysis, values = curves.analysis, curves.stretches.values
    regular = sample_among(analysis.scored & ~analysis.robust.flagged, _BAND_ROWS)
    band = analysis.table.frame.iloc[regular][analysis.columns].to_numpy(float, na_value=np.nan)
    title = "Value"
    if curves.places is None:  # columns of different kinds have no unit in common
        estimate, title = analysis.robust.estimate, "Standard deviations from the centre"
        values, band = (
            (analysis.values[rows] - estimate.location) / estimate.spread
            for rows in (curves.stretches.rows, regular)
        )
    low, high = (edge.reduce(band, axis=0, initial=np.nan) for edge in (np.fmin, np.fmax))
    return Chart(
        _finding(curves),
        _figure(curves, values, _band(curves.x, low, high, "regular rows"), title),
        "Each line is a row, and the grey band is the range of the regular rows." + _scope(curves),
    )


def residual_curves(curves: RowCurves) -> Chart:
    """What the components leave of each row, which shows a departure too small for the values."""
    stretches, names = curves.stretches, curves.analysis.columns
    sizes, edge = np.nan_to_num(np.abs(stretches.residuals)), np.full(len(names), stretches.limit)
    title = "No cell stands out from its row's shape"
    if stretches.odd.any():
        row, column = np.unravel_index(sizes.argmax(), sizes.shape)
        title = (
            f"{row_name(curves.analysis, int(stretches.rows[row]))} is {sizes.max():,.0f} standard"
            f" deviations off at {names[column]}"
        )
    band = _band(curves.x, -edge, edge, "noise")
    return Chart(
        title if len(stretches.rows) else "No row is flagged, so none is drawn",
        _figure(curves, stretches.residuals, band, "Residual (standard deviations)"),
        "Each value less what the rest of its row leads one to expect. Clean rows mostly stay in"
        " the grey band.",
    )


def _finding(curves: RowCurves) -> str:
    analysis, drawn = curves.analysis, len(curves.stretches.rows)
    if not drawn:
        return "No row is flagged"
    if drawn == 1:
        subject, verb = row_name(analysis, int(curves.stretches.rows[0])), "is"
    else:
        which = "flagged row" if drawn == analysis.robust.count else "farthest row"
        subject, verb = capital(f"the {counted(drawn, which)}"), "are"
    if (stretch := curves.stretches.commonest()) is None:
        return f"{subject} {verb} not odd at any one column"
    first, last = (analysis.columns[j] for j in stretch)
    place = f"at {first}" if first == last else f"from {first} to {last}"
    if (there := curves.stretches.oddest_within(*stretch)) == drawn:
        return f"{subject} {verb} oddest {place}"
    if there < 2:
        return f"{subject} {verb} oddest at different columns"
    return f"{there} of {subject[0].lower()}{subject[1:]} are oddest {place}"


def _scope(curves: RowCurves) -> str:
    flagged = curves.analysis.robust.count
    if curves.chosen is None and flagged > _MOST_CURVES:
        return f" The {_MOST_CURVES} farthest of {flagged:,} flagged rows are drawn."
    return ""


def _figure(curves: RowCurves, values: Floats, band: Json, title: str) -> Json:
    analysis, stretches, x = curves.analysis, curves.stretches, curves.x
    names = np.array([literal(name) for name in analysis.columns], object)
    traces, marks = [band], []
    for k, row in enumerate(stretches.rows.tolist()):
        shown = _telling(stretches.residuals[k])
        y, odd = values[k, shown], stretches.odd[k, shown]
        hover = (
            f"<b>{literal(row_name(analysis, row))}</b><br>%{{text}}: %{{y:,.4~r}}<extra></extra>"
        )
        legend = {} if k else {"name": "flagged" if curves.chosen is None else "chosen row"}
        text = names[shown].tolist()
        traces.append(line(x[shown], y, ROBUST, 1.2, text=text, hovertemplate=hover, **legend))
        marks.append((np.append(x[shown], np.nan), np.append(np.where(odd, y, np.nan), np.nan)))
    if stretches.odd.any():
        across, up = map(np.concatenate, zip(*marks, strict=True))
        drawn = np.r_[False, ~np.isnan(up), False]
        alone = drawn[1:-1] & ~drawn[:-2] & ~drawn[2:]
        traces += [
            line(across, up, INK, 2.5, name="odd stretch"),
            dots(across[alone], up[alone], INK),
        ]
    return figure(traces, xaxis=_column_axis(curves), yaxis=axis(title), dragmode="zoom")


def _band(x: Floats, low: Floats, high: Floats, name: str) -> Json:
    starts = np.arange(0, len(x), _step(len(x)))
    low, high = np.fmin.reduceat(low, starts), np.fmax.reduceat(high, starts)
    outline = np.r_[x[starts], x[starts][::-1]], np.r_[low, high[::-1]]
    return line(
        *outline, faded(PLAIN, 0.6), 1, name=name, fill="toself", fillcolor=faded(PLAIN, 0.4)
    )


def _step(p: int) -> int:
    return -(-p // _MOST_POINTS)


def _telling(residuals: Floats) -> Ints:
    """Of each run of columns, the one with the largest residual, so that no spike is lost."""
    step = _step(len(residuals))
    sizes = np.nan_to_num(np.abs(residuals), nan=-1)
    runs = np.pad(sizes, (0, -len(sizes) % step), constant_values=-2).reshape(-1, step)
    return np.asarray(runs.argmax(axis=1) + step * np.arange(len(runs)))


def _column_axis(curves: RowCurves) -> Json:
    names = curves.analysis.columns
    ticks = np.unique(np.linspace(0, len(names) - 1, 5).round().astype(int))
    return axis("Column", tickvals=curves.x[ticks], ticktext=[short(names[j], 12) for j in ticks])


def _places(names: list[str]) -> Floats | None:
    """The numbers in names such as nm1102, nm1104, ..., if they only rise or only fall."""
    parts = [match.groups() for name in names if (match := _NUMBERED.fullmatch(name))]
    if len(parts) < len(names) or len({(before, after) for before, _, after in parts}) > 1:
        return None
    places = np.array([float(number) for _, number, _ in parts])
    steps = np.diff(places)
    return places if (steps > 0).all() or (steps < 0).all() else None
