"""The cell map: which cells are too high or too low, worst rows first."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mahaviz.analysis import Analysis
from mahaviz.analysis.cell_ranking import Ranking
from mahaviz.analysis.cells import CELL_CUTOFF, cell_grid, suspect_cells
from mahaviz.figures.style import INK, Chart, Json, figure, literal, short
from mahaviz.findings.suspect_cells import legible
from mahaviz.notices.phrases import counted, number, percent
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.sampling import Rows

PAGE_ROWS = 20
HIGH, LOW = "#c0262d", "#1f5fb4"
_MOST_COLUMNS = 40
FEW_COLUMNS = 14  # beyond this, a cell has room for its mark alone
_BAND_GROWTH = 5  # each band of rows ends at this multiple of the rank where it starts
_DARKEST_RESIDUAL = 10
_PALEST = 0.3  # of a suspect cell, on the colour scale from -1 to 1
# Light enough at both ends for dark text.
_COLOURS = [[0, "#5c9ded"], [0.35, "#c6dcf6"], [0.5, "#f1f3f6"], [0.65, "#f9d0cb"], [1, "#f4685f"]]
_ROW_PIXELS = 22


@dataclass(frozen=True, eq=False)
class Band:
    """The rows of some ranks, with each column's number of suspect cells among them."""

    first: int  # ranks from 1
    last: int
    high: Rows
    low: Rows


@dataclass(frozen=True, eq=False)
class CellMap:
    """One page of rows cell by cell, and all the rows that have a suspect cell in bands."""

    columns: list[str]
    hidden_columns: int
    first_rank: int  # from 1
    rows: Rows  # positions in the table as it came
    labels: list[str]
    written: list[list[str]]
    expected: list[list[str]]
    residuals: Floats
    suspect: Mask
    decided: Mask
    bands: list[Band]
    totals: NDArray[np.intp]  # each column's suspect cells
    all_cells: int


def cells_chart(analysis: Analysis) -> Chart:
    """The map of the worst rows, tall enough for them."""
    shown = cell_map(Ranking(analysis, suspect_cells(analysis)))
    chart = cell_map_chart(shown)
    height = 180 + _ROW_PIXELS * (len(shown.rows) + len(shown.bands))
    return replace(
        chart, figure=chart.figure | {"layout": chart.figure["layout"] | {"height": height}}
    )


def cell_map(ranking: Ranking, page: int = 0) -> CellMap:
    """Of a wide table, the columns with the most suspect cells are taken."""
    analysis, cells = ranking.analysis, ranking.cells
    table, label = analysis.table, analysis.label_column
    totals = np.bincount(cells.column, minlength=len(cells.columns))
    taken = np.sort(np.argsort(-totals, kind="stable")[:_MOST_COLUMNS])
    names = [cells.columns[j] for j in taken]
    rows = ranking.row_order[page * PAGE_ROWS :][:PAGE_ROWS]
    grid = cell_grid(analysis, rows)
    expected = [
        [table.as_written(n, v) if np.isfinite(v) else "" for n, v in zip(names, row, strict=True)]
        for row in grid.expected[:, taken].tolist()
    ]
    return CellMap(
        columns=names,
        hidden_columns=len(cells.columns) - len(names),
        first_rank=page * PAGE_ROWS + 1,
        rows=rows,
        labels=table.written(label, rows) if label else [""] * len(rows),
        written=[list(row) for row in zip(*(table.written(n, rows) for n in names), strict=True)],
        expected=expected,
        residuals=grid.residual[:, taken],
        suspect=grid.suspect[:, taken],
        decided=np.zeros((len(rows), len(names)), bool),
        bands=_bands(ranking, taken),
        totals=totals[taken],
        all_cells=len(cells),
    )


def _bands(ranking: Ranking, columns: Rows) -> list[Band]:
    cells, last = ranking.cells, int(np.count_nonzero(ranking.suspect_rows))
    if last <= PAGE_ROWS:
        return []
    edges = [0, PAGE_ROWS]
    while edges[-1] < last:
        edges.append(min(edges[-1] * _BAND_GROWTH, last))
    counts = np.zeros((len(edges) - 1, 2, len(cells.columns)), np.intp)
    bands = np.searchsorted(edges, ranking.ranks[cells.row], side="right") - 1
    np.add.at(counts, (bands, (cells.residual < 0).astype(np.intp), cells.column), 1)
    return [
        Band(start + 1, stop, high[columns], low[columns])
        for (start, stop), (high, low) in zip(pairwise(edges), counts, strict=True)
    ]


def cell_map_chart(shown: CellMap) -> Chart:
    places, lines = list(range(len(shown.columns))), len(shown.rows)
    labels = [
        f"{short(label, 18)} · {row + 1}" if label else f"row {row + 1:,}"
        for row, label in zip(shown.rows.tolist(), shown.labels, strict=True)
    ]
    # The bands lie below the rows on the same axis, under a line for their heading.
    band_places = [lines + 1.4 + k for k in range(len(shown.bands))]
    labels += [f"ranks {band.first:,}–{band.last:,}" for band in shown.bands]
    heading = {
        "x": 0,
        "xref": "paper",
        "xanchor": "left",
        "y": lines + 0.3,
        "text": "Share of suspect cells, by rank",
    }
    fixed = {"showgrid": False, "ticks": "", "fixedrange": True, "tickfont": {"color": INK}}
    how = "Red ▲ is too high and blue ▼ too low, given the row's other cells."
    how += " A fuller colour is further off. A dash is missing" + (
        ", and ✓ is decided." if shown.decided.any() else "."
    )
    if shown.bands:
        how += " The triangles below sum up all rows with a suspect cell: larger is a larger share."
    if shown.hidden_columns:
        how += f" Not drawn: the {counted(shown.hidden_columns, 'column')} least often suspect."
    return Chart(
        _finding(shown),
        figure(
            [_cells(shown), *(_triangles(shown, band_places, high) for high in (True, False))],
            xaxis={
                "side": "top",
                "tickvals": places,
                "ticktext": [short(name, 16) for name in shown.columns],
                "range": [-0.5, len(places) - 0.5],
                **fixed,
            },
            yaxis={
                "tickvals": [*range(lines), *band_places],
                "ticktext": labels,
                "range": [max([lines - 1, *band_places]) + 0.5, -0.5],
                "ticklabelstandoff": 6,
                **fixed,
            },
            annotations=[heading] if shown.bands else [],
            margin={"b": 8},
        ),
        how,
    )


def _finding(shown: CellMap) -> str:
    if not shown.all_cells:
        return "No cell is suspect"
    most = int(shown.totals.max())
    leaders = [
        name for name, total in zip(shown.columns, shown.totals, strict=True) if total == most
    ]
    cells = counted(shown.all_cells, "suspect cell")
    if most == shown.all_cells:
        return f"{cells}, in {leaders[0]}"
    if len(leaders) > 1:
        return f"{cells}; no column has more than {most:,}"
    return f"{cells}; {leaders[0]} has the most, with {most:,}"


def _cells(shown: CellMap) -> Json:
    sizes = np.clip(np.abs(np.nan_to_num(shown.residuals)), CELL_CUTOFF, _DARKEST_RESIDUAL)
    depth = _PALEST + (1 - _PALEST) * (sizes - CELL_CUTOFF) / (_DARKEST_RESIDUAL - CELL_CUTOFF)
    depth = np.where(shown.decided, _PALEST / 2, depth)
    shades = np.where(shown.suspect, np.sign(shown.residuals) * depth, 0)
    arrows = np.where(shown.suspect, np.where(shown.residuals > 0, "▲", "▼"), "")
    arrows[np.array(shown.written) == ""] = "–"
    marks = np.where(shown.decided, "✓", arrows).tolist()
    with_values = len(shown.columns) <= FEW_COLUMNS

    def each(words: Any) -> list[list[str]]:
        return [[words(i, j) for j in range(len(shown.columns))] for i in range(len(shown.rows))]

    def text(i: int, j: int) -> str:
        """The value has an element of its own, which a narrow page hides."""
        value = shown.written[i][j].removesuffix(".0") if with_values and marks[i][j] else ""
        return (
            f"{marks[i][j]}<span> {short(legible(value), 9)}</span>" if value else str(marks[i][j])
        )

    def hover(i: int, j: int) -> str:
        row = f"Row {shown.rows[i] + 1:,} {short(shown.labels[i], 40)}"
        words = f"{row}<br>{literal(shown.columns[j])}: {short(shown.written[i][j], 40)}"
        if np.isnan(residual := shown.residuals[i, j]):
            return words
        return f"{words}<br>expected {shown.expected[i][j]}, residual {number(residual)}"

    return {
        "type": "heatmap",
        "z": shades.round(2),
        "zmin": -1,
        "zmax": 1,
        "colorscale": _COLOURS,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "text": each(text),
        "texttemplate": "%{text}",
        "textfont": {"size": 11, "color": INK},
        "hovertext": each(hover),
        "hovertemplate": "%{hovertext}<extra></extra>",
        "customdata": each(lambda i, j: f"{shown.rows[i] + 1}:{shown.columns[j]}"),
        "meta": "cells",
    }


def _triangles(shown: CellMap, places: list[float], high: bool) -> Json:
    """One triangle for each band and column, whose area is its share of suspect cells."""
    x, y, sizes, words = [], [], [], []
    largest = max(
        (max(b.high.max(), b.low.max()) / (b.last - b.first + 1) for b in shown.bands), default=1
    )
    for band, place in zip(shown.bands, places, strict=True):
        counts, rows = band.high if high else band.low, band.last - band.first + 1
        for j in np.flatnonzero(counts).tolist():
            x.append(j + (-0.18 if high else 0.18))
            y.append(place)
            sizes.append(max(4.0, 15 * float(np.sqrt(counts[j] / rows / largest))))
            words.append(
                f"{literal(shown.columns[j])} is too {'high' if high else 'low'} in {counts[j]:,}"
                f" of these {counted(rows)} ({percent(counts[j] / rows)})"
            )
    return {
        "type": "scatter",
        "mode": "markers",
        "x": x,
        "y": y,
        "marker": {
            "symbol": "triangle-up" if high else "triangle-down",
            "color": HIGH if high else LOW,
            "size": sizes,
            "opacity": 1,
            "line": {"width": 0},
        },
        "hovertext": words,
        "hovertemplate": "%{hovertext}<extra></extra>",
        "showlegend": False,
    }
