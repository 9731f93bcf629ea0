"""DetMCD (Hubert, Rousseeuw and Verdonck 2012): C-steps from six robust first guesses."""

from collections.abc import Iterator

import numpy as np
from scipy import special

from mahaviz.stats.design import Design
from mahaviz.stats.kernels.algebra import Floats
from mahaviz.stats.kernels.descent import TIE
from mahaviz.stats.kernels.scales import quartile_of_gaps
from mahaviz.stats.kernels.subsets import pack
from mahaviz.stats.search.samples import (
    UNTIL_SETTLED,
    Found,
    Sample,
    scaled_support,
    shuffled,
    widen,
)

_QN_ROWS = 1000  # from here on the tau scale replaces Qn, as in the paper
_MOST_ROWS, _MOST_WORK = 20_000, 20_000_000  # rows, and rows times columns squared


def deterministic_search(design: Design, h: int) -> Found:
    """On a large table the guesses are made and compared on a fixed sample of its rows."""
    size = max(min(_MOST_ROWS, _MOST_WORK // design.p**2), 5 * design.p)
    rows = shuffled(design, size, np.random.default_rng(0))
    sample = Sample(design, rows, scaled_support(design, h, len(rows)))
    columns = np.ascontiguousarray(design.standard(rows).T).clip(-1e50, 1e50)
    if not design.lead:  # with its mirror image, every estimate of the centre is 0
        columns = np.concatenate([columns, -columns], axis=1)
    columns = (columns - _medians(columns)) / _scales(columns)
    starts = np.zeros((6, sample.n), dtype=bool)
    for start, shape in zip(starts, _first_guesses(columns), strict=True):
        start[np.argsort(_squared_distances(columns, shape)[: sample.n])[: sample.h]] = True
    subsets = pack(starts, sample.n)
    values = sample.descend(subsets, UNTIL_SETTLED)
    return widen(design, h, sample, subsets[np.argmax(values <= values.min() + TIE)], sample.tried)


def _first_guesses(z: Floats) -> Iterator[Floats]:
    """The six matrices whose eigenvectors are used. Each line of `z` is a standardised column."""
    p, n = z.shape
    yield _correlation(np.tanh(z))
    ranks = np.array([_ranks(column) for column in z])
    yield _correlation(ranks)
    yield _correlation(special.ndtri((ranks - 1 / 3) / (n + 1 / 3)))
    norms = np.linalg.norm(z, axis=0)
    signs = z / np.maximum(norms, 1e-12)
    yield _products(signs)
    nearest = z[:, np.argsort(norms)[: (n + 1) // 2]]
    yield _products(nearest - nearest.mean(axis=1, keepdims=True))
    pairwise = np.eye(p)
    for j in range(1, p):
        plus, minus = _scales(z[j] + z[:j]), _scales(z[j] - z[:j])
        pairwise[j, :j] = pairwise[:j, j] = (plus**2 - minus**2)[:, 0] / 4
    yield pairwise


def _squared_distances(z: Floats, shape: Floats) -> Floats:
    """With a robust scale along each axis of `shape`, from the medians of the sphered rows."""
    axes = np.linalg.eigh(shape)[1]
    turned = _times(axes.T, z)
    sphered = _times(axes, turned / _scales(turned))
    return np.asarray(np.square(sphered - _medians(sphered)).sum(axis=0))


def _scales(lines: Floats) -> Floats:
    """Each line's robust standard deviation, as a column. It is never 0."""
    n = lines.shape[1]
    if n < _QN_ROWS:
        small_sample = n / (n + (1.4 if n % 2 else 3.8))
        scales = 2.21914 * small_sample * quartile_of_gaps(np.sort(lines))[:, None]
    else:
        scales = _tau_scales(lines)
    for j in np.flatnonzero(scales[:, 0] < 1e-12):  # many values tie
        gaps = np.abs(lines[j] - np.median(lines[j]))
        scales[j] = np.median(gaps[gaps > 1e-12]) if gaps.max() > 1e-12 else 1e-12
    return np.asarray(scales)


def _tau_scales(lines: Floats) -> Floats:
    """The tau scale of Maronna and Zamar (2002), with their constants 4.5 and 3."""
    gaps = lines - _medians(lines)
    unit = np.maximum(_medians(np.abs(gaps)), 1e-30)
    gaps /= unit
    weights = np.square(np.maximum(1 - np.square(gaps / 4.5), 0))
    gaps -= (weights * gaps).sum(axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True)
    # For Gaussian values, unit squared times this mean is 0.9247 of their variance.
    mean = np.minimum(np.square(gaps), 9).mean(axis=1, keepdims=True)
    return np.asarray(unit * np.sqrt(mean / 0.9247))


def _medians(lines: Floats) -> Floats:
    n = lines.shape[1]
    parted = np.partition(lines, n // 2)
    lower = parted[:, : (n + 1) // 2].max(axis=1)
    return np.asarray((lower + parted[:, n // 2])[:, None] / 2)


def _ranks(values: Floats) -> Floats:
    """From 1; values that tie share their mean rank."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - (counts - 1) / 2)[places])


def _correlation(lines: Floats) -> Floats:
    products = _products(lines - lines.mean(axis=1, keepdims=True))
    spread = np.sqrt(np.maximum(products.diagonal(), 1e-300))
    return np.asarray(products / spread / spread[:, None])


# These two stay out of BLAS, whose threads are slow on a busy machine and vary its rounding.
def _products(lines: Floats) -> Floats:
    return np.asarray(np.einsum("ik,jk->ij", lines, lines))


def _times(matrix: Floats, lines: Floats) -> Floats:
    return np.asarray(np.einsum("ij,jk->ik", matrix, lines))
