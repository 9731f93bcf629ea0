import json
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

FOLDER = Path(__file__).parents[1] / "tables" / "reference"
TABLES = json.loads((FOLDER / "reference.json").read_text())["tables"]


def load(name):
    table = TABLES[name]
    return pd.read_csv(FOLDER / table["file"])[table["columns"]].to_numpy(float)


@pytest.fixture(params=[(n, a) for n in TABLES for a in ("0.5", "0.75")], ids="-".join)
def case(request):
    """One of the reference tables at one of its two supports."""
    name, share = request.param
    X, best = load(name), TABLES[name][f"alpha_{share}"]
    fraction = None if share == "0.5" else (best["h"] + 0.5) / len(X)
    return SimpleNamespace(X=X, fraction=fraction, best=best, table=TABLES[name])


@pytest.fixture
def hbk():
    return load("hbk")
