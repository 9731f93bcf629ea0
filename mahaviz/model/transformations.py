"""Increasing maps from a column's own units to those in which a model measures it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from mahaviz.stats.estimates import Floats


@dataclass(frozen=True)
class Transformation(ABC):
    @abstractmethod
    def forward(self, values: Floats) -> Floats:
        """From the user's units to the model's; NaN for a value outside its range."""

    @abstractmethod
    def inverse(self, values: Floats) -> Floats:
        """From the model's units to the user's."""

    @abstractmethod
    def axis_name(self, column: str) -> str:
        """What to call the transformed column."""


@dataclass(frozen=True)
class Logarithm(Transformation):
    def forward(self, values: Floats) -> Floats:
        return np.asarray(np.log(np.where(values > 0, values, np.nan)))

    def inverse(self, values: Floats) -> Floats:
        return np.asarray(np.exp(np.minimum(values, 700)))

    def axis_name(self, column: str) -> str:
        return f"log {column}"
