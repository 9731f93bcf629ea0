import os
from pathlib import Path

import pytest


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
