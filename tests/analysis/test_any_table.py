"""What holds for every table, tried on random mixtures of all that can be wrong with one."""

import re

import numpy as np
import pandas as pd
import pytest

from mahaviz import DataError, analyze
from mahaviz.analysis.planes import best_pair, column_plane, component_plane
from mahaviz.experiments.stability import stability, support_path


def spoil(rng, X):
    n, p = X.shape
    j, k = rng.integers(p, size=2)
    some = rng.random(n) < rng.choice([0.02, 0.1, 0.4, 0.6, 0.9, 1])
    match rng.integers(11):
        case 0:
            X[some, j] = rng.choice([0, 1, -999])
        case 1:
            X[some, j] = np.delete(X, j, axis=1)[some].sum(axis=1)
        case 2:
            X[some, j] = 3 * X[some, k] + 1
        case 3:
            X[some] = X[rng.integers(min(n, 3), size=some.sum())]
        case 4:
            X[:, j] = X[:, j].round(rng.integers(3))
        case 5:
            X[:] = X.round()
        case 6:
            X[rng.integers(n), j] = 10.0 ** rng.integers(3, 40)
        case 7:
            X[rng.random(n) < 0.1, j] = np.nan
        case 8:
            X[:, j] = rng.lognormal(0, rng.choice([1, 4]), n)
        case 9:
            X[:, j] = X[:, k] + 10.0 ** rng.integers(-10, -2) * rng.normal(size=n)
        case 10:
            X[some] += 10.0 ** rng.integers(1, 8)


def spoiled(seed):
    rng = np.random.default_rng(seed)
    p = rng.choice([1, 2, 3, 5, 9])
    X = rng.normal(size=(p + rng.choice([2, 4, 12, 40, 200, 2500]), p))
    for _ in range(rng.integers(1, 5)):
        spoil(rng, X)
    options = {
        "columns": range(p),
        "rule": rng.choice(["calibrated", "calibrated", "chi2", "share"]),
        "method": rng.choice(["fast", "fast", "deterministic"]),
        "support_fraction": rng.choice([None, None, 0.75, 1.0]),
        "assume_centered": rng.random() < 0.1,
    }
    return pd.DataFrame(X), options


def analysed(frame, options):
    """None for a refusal, which only a table with too few distinct, complete rows may get."""
    try:
        return analyze(frame, **options)
    except DataError:
        if len(frame.dropna().drop_duplicates()) >= frame.shape[1] + 2:
            raise
        return None


@pytest.mark.parametrize("model", ["gaussian", "adaptive"])
@pytest.mark.parametrize("seed", range(120))
def test_a_sound_result_or_a_refusal(seed, model):
    frame, options = spoiled(seed)
    if (result := analysed(frame, options | {"model": model})) is None:
        return
    for side in result.classical, result.robust:
        assert np.array_equal(np.isfinite(side.distances), result.scored)
        assert np.array_equal(side.flagged, side.distances > side.cutoff)
        assert np.array_equal((side.p_values >= 0) & (side.p_values <= 1), result.scored)
        assert np.isfinite(side.cutoff) and np.isfinite(side.covariance).all()
    worst = np.nanargmax(result.robust.distances)
    distance = result.robust.distances[worst]
    if distance > 1e4:
        assert any(notice.code in ("huge_distance", "exact_fit") for notice in result.notices)
    assert result.contributions(worst).sum() == pytest.approx(distance**2, rel=1e-3)
    assert result.support.sum() == result.h
    frame = result.to_frame()
    assert (frame.reason[frame.verdict != "regular"] != "").all()
    words = " ".join([*frame.reason, *(notice.message for notice in result.notices)])
    assert not re.search(r"\b(nan|inf)\b", words)
    if len(result.columns) > 1:
        for plane in column_plane(result, *best_pair(result)), component_plane(result):
            assert np.isfinite(plane.points[result.scored]).all()
    if seed % 4 == 0:
        assert np.isfinite(stability(support_path(result.scored_table), result).distances).all()
