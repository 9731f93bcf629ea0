"""The manual's Dask example, on a local cluster of two processes."""

import re
import subprocess
import sys

import numpy as np
import pandas as pd

import mahaviz

CLUSTER = """
import sys
from distributed import Client

with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None):
    exec(sys.argv[1], {})
"""


def test_partitions_score_as_one_table(root, tmp_path):
    manual = (root / "docs/library.md").read_text("utf-8")
    (example,) = re.findall(r"```python dask\n(.*?)```", manual, re.S)
    rows = pd.DataFrame(np.random.default_rng(0).lognormal(size=(4000, 3)), columns=list("abc"))
    model = mahaviz.fit(rows[:500], model="adaptive")
    model.save(tmp_path / "model.json")
    rows.loc[1500, "b"] = np.nan
    (tmp_path / "readings").mkdir()
    for k in range(4):
        rows[1000 * k : 1000 * (k + 1)].to_parquet(tmp_path / f"readings/{k}.parquet", index=True)
    subprocess.run([sys.executable, "-c", CLUSTER, example], cwd=tmp_path, check=True)
    scored, whole = pd.read_parquet(tmp_path / "scored").sort_index(), model.score(rows).robust
    assert len(list((tmp_path / "scored").iterdir())) == 4
    np.testing.assert_allclose(scored.distance, whole.distances, rtol=1e-12)
    assert np.array_equal(scored.flagged, whole.flagged)
