import numpy as np
import pytest

from mahaviz.stats.episodes import EpisodeFinder


def row_by_row(flagged, run):
    """The rule as its words say it."""
    spans, start, last, streak = [], None, None, 0
    for k, flag in enumerate(flagged):
        streak = streak + 1 if flag else 0
        if flag:
            last = k
            if start is None and streak == run:
                start = k - run + 1
        elif start is not None and k - last == run:
            spans.append((start, last))
            start = None
    return spans + [(start, last)] * (start is not None)


def in_batches(flagged, shifts, run, cuts):
    finder, episodes = EpisodeFinder(run), []
    for rows in np.split(np.arange(len(flagged)), cuts):
        marked = rows[flagged[rows]]
        episodes += finder.feed(flagged[rows], marked + 1000, shifts[marked])
    return episodes + finder.open


@pytest.mark.parametrize("run", [1, 2, 3, 7])
def test_any_batches_give_the_episodes_of_the_rule(run):
    rng = np.random.default_rng(run)
    for _ in range(60):
        flagged, shifts = rng.random(80) < rng.random(), rng.normal(size=(80, 3))
        shifts[rng.random(80) < 0.1, 0] = np.nan
        cuts = np.sort(rng.integers(0, 81, rng.choice([0, 3, 60])))
        episodes = in_batches(flagged, shifts, run, cuts)
        assert [(e.first, e.last) for e in episodes] == row_by_row(flagged, run)
        for episode in episodes:
            rows = episode.first + np.flatnonzero(flagged[episode.first : episode.last + 1])
            assert (episode.start, episode.end) == (rows[0] + 1000, rows[-1] + 1000)
            assert episode.flagged == len(rows)
            assert episode.mean_shifts[1:] == pytest.approx(shifts[rows, 1:].mean(axis=0))
            assert np.isfinite(episode.shift_sizes).all()


def test_a_column_that_swings_both_ways_has_moved():
    shifts = np.array([[1.0, 5], [1, -5], [1, 5], [1, -5]])
    (episode,) = in_batches(np.ones(4, dtype=bool), shifts, 3, [])
    assert episode.column == 1
