import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_limits

# They draw every page on many tables, or start many processes.
_SLOW_FILES = {
    "test_any_table",
    "test_breakdown",
    "test_compare",
    "test_every_model",
    "test_every_table",
    "test_lessons",
    "test_monitor",
    "test_process",
    "test_replies",
}


def pytest_configure():
    """Under pytest-xdist each core has a worker already, and more threads only compete."""
    if "PYTEST_XDIST_WORKER" in os.environ:
        os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
        threadpool_limits(1)


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name in ("browser", "deployment") or item.path.stem in _SLOW_FILES:
            item.add_marker("slow")


@pytest.fixture(scope="session", autouse=True)
def no_user_settings():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("MAHAVIZ_")]:
            patch.delenv(name)
        yield


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[1]


@pytest.fixture(scope="session")
def hbk_path(root):
    return root / "tests/tables/reference/tables/hbk.csv"


@pytest.fixture(scope="session")
def odd_names():
    """Column names that HTML, plotly, MathJax, a shell or a spreadsheet would act on."""
    return ["<b>a</b> & \"q\" 'r'", "%{x} $\\alpha$ $5, 키", "=1+1 </script><img src=x>"]


@pytest.fixture
def odd_path(tmp_path, odd_names):
    """Two measurements and a label column under those names. Row 1 lies far out."""
    values = np.random.default_rng(1).normal(size=(60, 2))
    values[0] = 9, -9
    frame = pd.DataFrame(values, columns=odd_names[:2])
    frame.insert(0, odd_names[2], [f"<i>%{{y}}</i> $x$ &amp; {k}" for k in range(60)])
    path = tmp_path / "it's $odd & bold.csv"
    frame.to_csv(path, index=False)
    return path
