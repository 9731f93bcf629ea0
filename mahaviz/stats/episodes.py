"""Runs of flagged rows as episodes, found batch by batch in constant space."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mahaviz.stats.estimates import Floats, Mask

_LARGEST_SHIFT = 1e100  # so that sums of squares stay finite


@dataclass(frozen=True, eq=False)
class Episode:
    """A stretch of rows that begins and ends with a flagged one."""

    first: int  # places among all the rows fed, from 0
    last: int
    start: Any  # the stamps of those two rows
    end: Any
    flagged: int
    # For each column, over the flagged rows: the number of shifts known, their sum, their squares.
    sums: Floats

    @property
    def rows(self) -> int:
        return self.last - self.first + 1

    @property
    def mean_shifts(self) -> Floats:
        return np.asarray(self.sums[1] / self.sums[0].clip(min=1))

    @property
    def shift_sizes(self) -> Floats:
        """Root mean squares, in which a column that swings both ways counts too."""
        return np.asarray(np.sqrt(self.sums[2] / self.sums[0].clip(min=1)))

    @property
    def column(self) -> int:
        """The column that moved most."""
        return int(self.shift_sizes.argmax())


class EpisodeFinder:
    """`run` flagged rows in a row open an episode, and as many unflagged ones in a row close it.

    The episodes do not depend on how the rows are cut into batches.
    """

    def __init__(self, run: int) -> None:
        self._run = run
        self._fed = 0
        self._open: Episode | None = None
        # The places, stamps and shifts of a last run of flags that is still too short.
        self._pending: tuple[NDArray[Any], ...] | None = None

    @property
    def open(self) -> list[Episode]:
        """The episode that the last rows leave open, if there is one."""
        return [self._open] if self._open else []

    def feed(self, flagged: Mask, stamps: NDArray[Any], shifts: Floats) -> list[Episode]:
        """Take the next rows, and return the episodes that are now over.

        `stamps` and `shifts` have an entry for each flagged row only: what to call the row, such
        as its time, and how far each column is from normal, in standard deviations (NaN: unknown).
        """
        places = self._fed + np.flatnonzero(flagged)
        self._fed += len(flagged)
        if self._pending:
            pairs = zip(self._pending, (places, stamps, shifts), strict=True)
            places, stamps, shifts = (np.concatenate(pair) for pair in pairs)
        earlier, self._open, self._pending = self._open, None, None
        joins = earlier is not None and len(places) > 0 and places[0] - earlier.last <= self._run
        spans = self._spans(places, joins)
        episodes = _summaries(spans, places, stamps, shifts)
        if earlier:
            episodes.insert(0, _joined(earlier, episodes.pop(0)) if joins else earlier)
        if episodes and self._fed - episodes[-1].last <= self._run:
            self._open = episodes.pop()
        elif tail := np.count_nonzero(places + np.arange(len(places), 0, -1) == self._fed):
            self._pending = places[-tail:], stamps[-tail:], shifts[-tail:]
        return episodes

    def _spans(self, places: NDArray[np.intp], joins: bool) -> NDArray[np.intp]:
        """Each episode's slice of the flagged rows. `joins`: the first row continues one."""
        run, m = self._run, len(places)
        opens = np.zeros(m, dtype=bool)
        if m >= run:
            opens[: m - run + 1] = places[run - 1 :] - places[: m - run + 1] == run - 1
        opens[:1] |= joins
        chains = np.cumsum(np.diff(places, prepend=places[:1]) > run)
        openers = np.flatnonzero(opens)
        opened, first = np.unique(chains[openers], return_index=True)
        return np.column_stack([openers[first], np.searchsorted(chains, opened, "right")])


class NumberedEpisodes:
    """Gathers the rows that bear one number into an episode, batch by batch.

    A batch's `marks` hold the numbers, or 0. They begin with those of a few rows before it.
    """

    def __init__(self) -> None:
        self._fed = self._number = 0
        self._open: Episode | None = None
        self._recent: tuple[NDArray[Any], ...] = ()  # the last rows' places, stamps and shifts

    @property
    def open(self) -> list[Episode]:
        return [self._open] if self._open else []

    @staticmethod
    def wanted(marks: NDArray[np.intp], count: int) -> NDArray[np.intp]:
        """Those of a batch's `count` rows that are marked, or that the next batch may mark."""
        back = len(marks) - count
        return np.union1d(np.flatnonzero(marks[back:]), np.arange(max(count - back, 0), count))

    def feed(
        self,
        marks: NDArray[np.intp],
        wanted: NDArray[np.intp],
        stamps: NDArray[Any],
        shifts: Floats,
        still_open: int,
    ) -> list[Episode]:
        """Take the `wanted` rows' stamps and shifts, and return the episodes that are now over."""
        back = len(marks) - (count := int(wanted[-1]) + 1)
        rows: tuple[NDArray[Any], ...] = self._fed + wanted, stamps, shifts
        if self._recent:
            rows = tuple(np.concatenate(pair) for pair in zip(self._recent, rows, strict=True))
        numbers = marks[rows[0] - self._fed + back]
        self._recent, self._fed = tuple(each[-back:] for each in rows), self._fed + count
        found, starts = np.unique(numbers[numbers > 0], return_index=True)
        spans = np.column_stack(
            [starts, np.append(starts[1:], np.count_nonzero(numbers))[: len(starts)]]
        )
        places, stamps, shifts = (each[numbers > 0] for each in rows)
        episodes = _summaries(spans, places, stamps, shifts)
        if earlier := self._open:
            joins = len(found) and found[0] == self._number
            episodes.insert(0, _joined(earlier, episodes.pop(0)) if joins else earlier)
        self._open, self._number = episodes.pop() if still_open else None, still_open
        return episodes


def _summaries(
    spans: NDArray[np.intp], places: NDArray[np.intp], stamps: NDArray[Any], shifts: Floats
) -> list[Episode]:
    if not len(spans):
        return []
    known = ~np.isnan(shifts)
    shifts = np.where(known, shifts, 0).clip(-_LARGEST_SHIFT, _LARGEST_SHIFT)
    edges = spans.ravel()[spans.ravel() < len(places)]
    parts = [np.add.reduceat(x, edges, dtype=float)[::2] for x in (known, shifts, shifts**2)]
    return [
        Episode(int(places[a]), int(places[b - 1]), stamps[a], stamps[b - 1], b - a, sums)
        for (a, b), sums in zip(spans.tolist(), np.stack(parts, axis=1), strict=True)
    ]


def _joined(a: Episode, b: Episode) -> Episode:
    return Episode(a.first, b.last, a.start, b.end, a.flagged + b.flagged, a.sums + b.sums)
