"""A profile that repeats, such as that of a day: harmonics that recur in every cycle."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mahaviz.stats.estimates import Floats, Mask
from mahaviz.stats.sampling import Rows

_FAR = 4  # robust standard deviations from the median profile, beyond which a slot is a fault
_SIGNIFICANT = 14  # a harmonic's power over its noise, with many cycles
_LEAST_SHARE = 0.1  # of a column's variance, that its profile must explain
_KEPT = 3  # a harmonic with less power over its noise, in every column, is left out
_UNEVEN = 2  # the ratio of the spreads at two times from which it is allowed for
_NEIGHBOURS = 5  # harmonics that share an estimate of the noise


@dataclass(frozen=True, eq=False)
class Profiles:
    offsets: Floats  # slots by columns, with mean 0; all 0 in a column without a cycle
    optimism: float  # how much wider than in these cycles the residuals of a new one are

    @property
    def found(self) -> Mask:
        return np.asarray(self.offsets.any(axis=0))


def fit_profiles(values: Floats, ticks: Rows, slots: int) -> Profiles:
    """`ticks` counts slots of time from any origin, and `slots` of them make one cycle.

    All columns get the same linear filter, so that what relates them survives in the residuals.
    """
    cells, p = _by_cycle(values, ticks, slots), values.shape[1]
    counts = np.count_nonzero(~np.isnan(cells[:, :, 0]), axis=0)
    cycles = float(np.mean(counts[counts > 0])) if counts.any() else 0
    if cycles < 1.9 or not np.isfinite(cells).any(axis=(0, 1)).all():
        return Profiles(np.zeros((slots, p)), 1)
    median = _filled(np.ma.median(np.ma.masked_invalid(cells), axis=0))
    gaps = np.abs(cells - median)
    # In the slot of a median the gap is 0, hence a high quantile.
    far = (gaps > _FAR * np.nanquantile(gaps, 0.85, axis=(0, 1)) / 1.44).any(axis=2)
    kept = np.ma.masked_invalid(np.where(far[:, :, None], np.nan, cells))
    mean = _filled(np.ma.where(kept.count(axis=0) > 0, kept.mean(axis=0), np.ma.masked))
    rest = (kept - mean).filled(0)
    harmonics = np.fft.rfft(mean, axis=0)
    noise = (np.abs(np.fft.rfft(rest, axis=1)) ** 2).sum(axis=0) / (cycles * (cycles - 1))
    harmonics[0] = noise[0] = 0
    around = pd.DataFrame(noise[1:]).rolling(_NEIGHBOURS, center=True, min_periods=1).mean()
    noise[1:] = np.maximum(noise[1:], around.to_numpy())
    ratios = np.abs(harmonics) ** 2 / noise.clip(min=1e-300)
    strong = ratios > _SIGNIFICANT * (1 + 2 / (cycles - 1))
    power = np.abs(harmonics) ** 2
    total = power.sum(axis=0) + cycles * noise.sum(axis=0)
    found = strong.any(axis=0) & ((power * (ratios > _KEPT)).sum(axis=0) > _LEAST_SHARE * total)
    used = (ratios[:, found] > _KEPT).any(axis=1)
    offsets = np.fft.irfft(harmonics * np.outer(used, found), slots, axis=0)
    fitted = (noise[used].sum(axis=0) / noise.sum(axis=0).clip(min=1e-300))[found] / cycles
    share = float(fitted.max(initial=0))
    return Profiles(offsets, float(np.sqrt((1 + share) / (1 - share))))


def spread_by_slot(gaps: Floats, ticks: Rows, slots: int) -> Floats | None:
    """The size of residuals in each slot over their usual size; None if it hardly varies.

    Columns share it. It comes from the slots nearby too, and must show in most cycles.
    """
    sizes = np.abs(gaps) / np.nanquantile(np.abs(gaps), 0.8, axis=0).clip(min=1e-300)
    sizes = np.ma.masked_invalid(sizes.clip(max=_FAR)).mean(axis=1).filled(np.nan)
    table = pd.Series(sizes**2).groupby([ticks // slots, ticks % slots]).mean().unstack()
    cells = table.reindex(columns=range(slots)).to_numpy()
    near = [np.roll(cells, shift, axis=1) for shift in range(-(slots // 24), slots // 24 + 1)]
    each = np.ma.sqrt(np.ma.masked_invalid(np.array(near)).mean(axis=0))
    spread = _filled(np.ma.sqrt((each**2).mean(axis=0))[:, None])[:, 0]
    low, high = np.quantile(spread, [0.15, 0.85])
    calm, wild = each[:, spread <= low].mean(axis=1), each[:, spread >= high].mean(axis=1)
    if high < _UNEVEN * low or not high or np.ma.mean(wild > calm) < 0.7:
        return None
    return np.asarray(spread.clip(min=max(low, high / 20)) / np.sqrt(np.mean(spread**2)))


def _by_cycle(values: Floats, ticks: Rows, slots: int) -> Floats:
    """Each slot's median, less the mean of the cycle around it: cycles by slots by columns."""
    medians = pd.DataFrame(values).groupby(ticks).median()
    seen = medians.index.to_numpy()
    cycles, which = np.unique(seen // slots, return_inverse=True)
    cells = np.full((len(cycles), slots, values.shape[1]), np.nan)
    cells[which, seen % slots] = medians.to_numpy()
    if not np.isfinite(cells).any(axis=(0, 1)).all():
        return cells
    # The level is that of what a first profile leaves, so that the ends and gaps do not bias it.
    rest = cells - _filled(np.ma.median(np.ma.masked_invalid(cells), axis=0))
    flat = pd.DataFrame(rest.reshape(-1, values.shape[1]))
    reach = 3 * flat.abs().quantile(0.85)
    levels = flat.clip(-reach, reach, axis=1).rolling(slots, center=True, min_periods=1).mean()
    return np.asarray(cells - levels.to_numpy().reshape(cells.shape))


def _filled(profile: np.ma.MaskedArray) -> Floats:
    """Slots without a value lie on the line between their neighbours."""
    slots, whole = np.arange(len(profile)), np.zeros(profile.shape)
    for j, known in enumerate(~np.ma.getmaskarray(profile).T):
        if known.any():
            whole[:, j] = np.interp(slots, slots[known], profile.data[known, j], period=len(slots))
    return whole
