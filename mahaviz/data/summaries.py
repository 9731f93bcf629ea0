"""A few facts about each column of a table, for a list of them all."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mahaviz.data.table import Table

BINS = 16
_SAMPLE_ROWS = 5000
_LETTERS = 24


@dataclass(frozen=True)
class ColumnSummary:
    gaps: int
    # Of numbers, a histogram from the least to the greatest; of text, the most common values.
    # Both count an even sample of the rows.
    counts: tuple[int, ...]
    ends: tuple[str, ...]  # the least and the greatest number, or the first texts
    can_be_numbers: bool


def column_summaries(table: Table) -> dict[str, ColumnSummary]:
    frame = table.frame
    gaps = frame.isna().sum().to_dict()
    sample = frame.iloc[:: len(frame) // _SAMPLE_ROWS + 1]
    numeric = list(table.roles.numeric)
    low, high = (
        np.asarray(end, dtype=float) for end in (frame[numeric].min(), frame[numeric].max())
    )
    counts = _histograms(sample[numeric].to_numpy(dtype=float), low, high).tolist()
    summaries = {
        name: ColumnSummary(
            gaps[name],
            tuple(counts[j]),
            tuple(_end(table, name, v) for v in (low[j], high[j])),
            True,
        )
        for j, name in enumerate(numeric)
    }
    for name in frame.columns:
        if name not in summaries:
            common = sample[name].value_counts()
            bars = tuple(common.iloc[:BINS].tolist()) if 2 * len(common) <= common.sum() else ()
            texts = tuple(str(text)[:_LETTERS] for text in common.index[:3])
            summaries[name] = ColumnSummary(gaps[name], bars, texts, table.can_be_numbers(name))
    return summaries


def _end(table: Table, column: str, value: float) -> str:
    return table.as_written(column, value, 12 if value.is_integer() else 4)


def _histograms(
    values: NDArray[np.float64], low: NDArray[np.float64], high: NDArray[np.float64]
) -> NDArray[np.intp]:
    """The counts of each column of a matrix in equal bins, as the rows of the result."""
    with np.errstate(all="ignore"):
        bins = np.nan_to_num((values / 2 - low / 2) / (high / 2 - low / 2) * BINS)
    places = np.clip(bins, 0, BINS - 1).astype(int) + BINS * np.arange(len(low))
    return np.bincount(places[~np.isnan(values)], minlength=BINS * len(low)).reshape(-1, BINS)
