"""Which cells of a row disagree with the rest of it, under a given centre and covariance."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.kernels.algebra import aligned, width
from mahaviz.stats.kernels.cellwise.conditional import search_rows
from mahaviz.stats.kernels.jit import in_parts
from mahaviz.stats.kernels.tables import FARTHEST

# The share of clean Gaussian cells beyond the cut-off, as in Raymaekers and Rousseeuw (2024).
CELL_ALPHA = 0.01
CELL_CUTOFF = float(special.ndtri(1 - CELL_ALPHA / 2))
# Sweeps lose as many digits as the correlation matrix's least eigenvalue has zeros.
_LEAST_EIGENVALUE = 1e-10
_PART_CELLS = 100_000  # what a thread takes at a time


@dataclass(frozen=True, eq=False)
class CellPredictions:
    """Each cell's law given the other cells of its row that are neither suspect nor missing."""

    expected: Floats
    deviation: Floats
    suspect: Mask


def predict_cells(rows: Floats, location: Floats, covariance: Floats) -> CellPredictions:
    """Find each row's suspect cells: those over CELL_CUTOFF deviations from what is expected.

    A row's result does not depend on the other rows. NaN is a missing cell.
    """
    spread = np.sqrt(covariance.diagonal())
    spread[spread == 0] = 1
    precision = padded_inverse(covariance / spread / spread[:, None])
    expected, deviation = np.empty(rows.shape), np.empty(rows.shape)
    suspect = np.empty(rows.shape, dtype=bool)

    def work(part: slice) -> None:
        standard = standardised(rows[part], location, spread)
        found = suspect[part], expected[part], deviation[part]
        search_rows(standard, precision, CELL_CUTOFF**2, *found)
        suspect[part] &= ~np.isnan(standard)
        expected[part] = location + expected[part] * spread
        deviation[part] = np.sqrt(np.abs(deviation[part])) * spread

    in_parts(work, len(rows), max(_PART_CELLS // len(location), 1))
    return CellPredictions(expected, deviation, suspect)


def standardised(rows: Floats, centre: Floats, scale: Floats) -> Floats:
    """A copy in standard units and row order, bounded so that squares stay finite."""
    with np.errstate(over="ignore"):
        standard = np.subtract(rows, centre, order="C")
        standard /= scale
    return np.asarray(standard.clip(-FARTHEST, FARTHEST, out=standard))


def padded_inverse(covariance: Floats) -> Floats:
    """The inverse of a covariance of standard values, in the kernels' layout."""
    p = len(covariance)
    values, vectors = np.linalg.eigh(covariance)
    root = vectors / np.sqrt(np.maximum(values, _LEAST_EIGENVALUE))
    inverse = aligned(p * width(p))
    inverse.reshape(p, -1)[:, :p] = root @ root.T
    return inverse
