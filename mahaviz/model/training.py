"""The record of a fit, which a model does not keep."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mahaviz.notices import Notice
from mahaviz.spec import Selection
from mahaviz.stats.estimates import Estimate, Mask


@dataclass(frozen=True, eq=False)
class Training:
    """The part that each row of a table played in a fit. Masks have the table's length."""

    counted: Mask  # the rows that the estimator was given; copies of a row count once
    free: tuple[int, ...]  # the model's columns that it was given; the others are under a relation
    support: Mask | None  # the raw estimate's rows; None if no single search decided the fit
    raw: Estimate | None  # of the free columns
    kept: Mapping[str, Mask]  # the final estimate's rows, by the name of a reweighting
    notices: tuple[Notice, ...] = ()
    assumed_gaussian: bool = False  # the bulk was taken to be Gaussian, without a test
    requested: Selection = Selection()  # noqa: RUF009 (as it was given, for fitting again)


def within(rows: Mask, chosen: Mask) -> Mask:
    """A mask over some rows of a table, as a mask over all of them."""
    if len(chosen) == len(rows):
        return chosen
    whole = np.zeros(len(rows), dtype=bool)
    whole[rows] = chosen
    return whole
