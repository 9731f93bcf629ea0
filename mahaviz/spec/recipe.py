"""The settings of a generated table. A field's name is also its query key."""

from dataclasses import dataclass

from mahaviz.spec.fields import SEED, Choice, Number, Settings, setting

KINDS = {
    "shifted": "Shifted cluster",
    "tight": "Tight cluster",
    "wide": "Wide scatter",
    "against": "Against the correlation",
    "uniform": "Uniform background",
    "cells": "Scattered wrong cells",
}


@dataclass(frozen=True)
class Recipe(Settings):
    """How to generate a contaminated Gaussian table."""

    n: int = setting(200, Number(10, 100_000, whole=True))
    p: int = setting(2, Number(1, 50, whole=True))
    correlation: float = setting(0.7, Number(-0.99, 0.99))
    contamination: float = setting(0.2, Number(0, 0.6))
    kind: str = setting("shifted", Choice(KINDS))
    # How far the outliers lie, as a Mahalanobis distance from the inliers. For wrong cells, it
    # is in standard deviations of their column.
    distance: float = setting(7.0, Number(0, 100))
    seed: int = setting(0, SEED)

    @property
    def cellwise(self) -> bool:
        """Whether `contamination` is a share of the cells, and not of the rows."""
        return self.kind == "cells"
