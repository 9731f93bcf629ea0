"""One subject's values over its visits."""

import numpy as np

from mahaviz.analysis import Analysis
from mahaviz.analysis.explain import column_parts
from mahaviz.errors import DataError
from mahaviz.figures.marks import ring, row_marks
from mahaviz.figures.style import PLAIN, Chart, axis, figure, line
from mahaviz.notices.phrases import counted, shortened


def subject_course(analysis: Analysis, row: int) -> Chart:
    """In the column that adds most to the row's distance."""
    if not (follows := analysis.scored_table.model.follows) or set(follows) - set(
        analysis.table.frame
    ):
        raise DataError("This plot needs repeated measures. Name their columns as group and time.")
    (subject, time), table = follows, analysis.table
    parts = np.where(np.isin(analysis.columns, follows), -np.inf, column_parts(analysis, row))
    column, codes = analysis.columns[int(parts.argmax())], table.levels(subject).codes
    times, values = table.times(time), table.frame[column].to_numpy(dtype=float)
    rows = np.flatnonzero(
        (codes == codes[row]) & analysis.scored & ~np.isnan(values) & ~np.isnan(times)
    )
    rows = rows[np.argsort(table.instants(time)[rows], kind="stable")]
    dated, y = times.dtype.kind == "M", values[rows]
    # Plotly takes numbers on an axis of dates as milliseconds.
    x = times[rows].astype("datetime64[ms]").astype(float) if dated else times[rows]
    name = f"{subject} {shortened(table.shown(subject, [row])[0])}"
    return Chart(
        f"{column} of {name} over {counted(len(rows), 'row')}",
        figure(
            [
                line(x, y, PLAIN, 1.5, hoverinfo="skip"),
                *row_marks(analysis, rows, x, y, "robust"),
                *ring(rows, x, y, row),
            ],
            xaxis=axis(time, type="date" if dated else "linear"),
            yaxis=axis(column),
        ),
        "The chosen row is ringed. A slip stands out from the rows on both sides of it.",
    )
