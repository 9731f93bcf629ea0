"""A quick search for a subset of small determinant, as a start for an iterative fit."""

import numpy as np

from mahaviz.stats.design import Design
from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.kernels.subsets import pack, unpack
from mahaviz.stats.search.samples import UNTIL_SETTLED, Sample

_AXES = 3
_NEAR = 3  # in standard units; the principal axes are those of cells clipped here


def quick_subset(standard: Floats, noise: Floats, h: int) -> Mask:
    """C-steps from all rows, from those nearest the centre, and from each half along a few axes.

    The rows are complete and in standard units. So much `noise` is added as keeps ties apart.
    """
    standard = standard + np.random.default_rng(0).normal(size=standard.shape) * noise
    (n, p), clipped = standard.shape, standard.clip(-_NEAR, _NEAR)
    clipped -= clipped.mean(axis=0)
    along = clipped @ np.linalg.eigh(clipped.T @ clipped)[1][:, -_AXES:]
    sizes = np.einsum("ij,ij->i", standard, standard)
    upper, ordinary = np.median(along, axis=0)[:, None] < along.T, sizes <= np.quantile(sizes, 0.9)
    starts = [np.ones(n, dtype=bool), sizes <= np.median(sizes), *(upper & ordinary)]
    subsets = pack(np.array([*starts, *(~upper & ordinary)]), n)
    sample = Sample(Design(standard, np.zeros(p), np.ones(p), centred=False), np.arange(n), h)
    return np.asarray(unpack(subsets[np.argmin(sample.descend(subsets, UNTIL_SETTLED))], n))
