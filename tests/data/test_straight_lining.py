import numpy as np
import pytest

from mahaviz.data.straight_lining import straight_liners


def answers(noise, rows=400, items=8):
    rng = np.random.default_rng(0)
    return np.clip(
        np.round(3 + rng.normal(size=(rows, 1)) + rng.normal(0, noise, (rows, items))), 1, 5
    )


def test_rows_of_one_answer_are_found_beside_other_columns_and_gaps():
    values = np.c_[answers(1.2, items=12), np.arange(400) + 0.5]
    values[:40, :12] = np.arange(40)[:, None] % 5 + 1
    values[3, 4] = np.nan
    found = straight_liners(values)
    assert found[:40].all()
    assert found[40:].sum() <= 2


@pytest.mark.parametrize("noise", [0.3, 0.6, 1.2])
def test_honest_answers_are_left_alone_however_consistent(noise):
    assert not straight_liners(answers(noise)).any()
