import numpy as np
import pandas as pd
import pytest

import mahaviz


def samples(share, seed=0, n=400):
    """Three metals that rise together, with that share of the third below its detection limit."""
    rng = np.random.default_rng(seed)
    logs = rng.normal(size=(n, 1)) * 0.6 + rng.normal(size=(n, 3)) * 0.12 + [3, 4, -2]
    frame = pd.DataFrame(np.exp(logs).round(4), columns=["Cu", "Zn", "Cd"])
    limit = round(
        np.exp(-2 + 0.61 * np.quantile(np.random.default_rng(9).normal(size=999), share)), 3
    )
    return frame.assign(Cd=[f"<{limit}" if v < limit else f"{v}" for v in frame["Cd"]]), limit


@pytest.mark.parametrize("share", [0.15, 0.4, 0.7])
def test_a_column_with_many_cells_below_a_limit_stays_in_the_fit(share, tmp_path):
    frame, limit = samples(share)
    low, high = np.argsort(frame["Zn"].to_numpy())[[20, -4]]
    frame.loc[low, "Cd"], frame.loc[high, "Cd"] = "0.35", f"<{limit}"
    result = mahaviz.analyze(frame, model="adaptive")
    assert "Cd" in result.columns
    assert result.table.schema.columns["Cd"].detection_limits == (limit,)
    assert result.robust.flagged[[low, high]].all()
    assert result.robust.flagged.mean() < 0.06
    assert {(low, "Cd"), (high, "Cd")} <= set(result.cells()[["row", "column"]].itertuples(False))
    result.model.save(tmp_path / "model")
    model = mahaviz.load(tmp_path / "model")
    whole = model.score(frame).robust.distances
    for row in (0, 1, 2, low, high):
        assert model.score(frame[row : row + 1]).robust.distances == pytest.approx(whole[row])
    assert model.score(samples(share, seed=1, n=4000)[0]).robust.flagged.mean() < 0.06
