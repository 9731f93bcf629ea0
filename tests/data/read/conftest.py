import numpy as np
import pandas as pd
import pytest

from mahaviz.data.read import read_table
from mahaviz.spec import Limits, ReadOptions


@pytest.fixture
def clean():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "height": rng.normal(170, 9, 30).round(1),
            "change": rng.normal(0, 9, 30).round(2),
            "pay": rng.normal(3000, 400, 30).round().astype(int),
        }
    )


@pytest.fixture
def text(clean):
    return clean.to_csv(index=False, lineterminator="\n")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "table"


@pytest.fixture
def read(path):
    """Read some text or bytes, or else what the test wrote to `path`."""

    def read(content=None, limits=None, **options):
        if content is not None:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, ReadOptions(**options), limits or Limits())

    return read


@pytest.fixture
def expect(clean):
    """Assert that a table's measurements are the clean ones, with exactly these notices."""

    def expect(table, *codes, names=None):
        assert list(table.roles.measurements) == (names or list(clean))
        np.testing.assert_array_equal(table.frame[list(table.roles.measurements)], clean)
        assert [notice.code for notice in table.notices] == list(codes)

    return expect
