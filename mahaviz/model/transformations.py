"""Increasing maps from a column's own units to those in which a model measures it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from mahaviz.notices.phrases import significant
from mahaviz.stats.estimates import Floats, Mask

_FARTHEST = 1e50  # in scales from the centre; its powers stay finite


@dataclass(frozen=True)
class Transformation(ABC):
    @abstractmethod
    def forward(self, values: Floats) -> Floats:
        """From the user's units to the model's; NaN for a value that it cannot take."""

    @abstractmethod
    def inverse(self, values: Floats) -> Floats:
        """From the model's units to the user's."""

    @abstractmethod
    def log_slope(self, values: Floats) -> Floats:
        """The logarithm of the derivative, which a likelihood must allow for."""

    @abstractmethod
    def axis_name(self, column: str) -> str:
        """What to call the transformed column."""

    @property
    @abstractmethod
    def words(self) -> str:
        """How a column is then measured, such as "on a log scale"."""

    @property
    def paper(self) -> str | None:
        """What a methods paragraph cites, if the model chose it."""
        return None

    @property
    def shortens_lower_tail(self) -> bool:
        return False

    def outside(self, values: Floats) -> Mask:
        """The values for which its formula does not hold."""
        return np.zeros(np.shape(values), dtype=bool)


@dataclass(frozen=True)
class Logarithm(Transformation):
    def forward(self, values: Floats) -> Floats:
        return np.asarray(np.log(np.where(values > 0, values, np.nan)))

    def inverse(self, values: Floats) -> Floats:
        return np.asarray(np.exp(np.minimum(values, 700)))

    def log_slope(self, values: Floats) -> Floats:
        return -self.forward(values)

    def axis_name(self, column: str) -> str:
        return f"log {column}"

    @property
    def words(self) -> str:
        return "on a log scale"

    def outside(self, values: Floats) -> Mask:
        return np.asarray(values <= 0)


@dataclass(frozen=True)
class BoxCox(Transformation):
    """The logarithm (power 0) or square root (power 0.5) of `value + shift` (Box and Cox 1964).

    Below `floor` it continues along its tangent, so that a zero or negative value has a distance.
    """

    power: float
    floor: float
    shift: float = 0.0

    def forward(self, values: Floats) -> Floats:
        moved = values + self.shift if self.shift else values
        if not (moved < self.floor).any():
            return self._curve(moved)
        below = np.minimum(moved - self.floor, 0)
        return self._curve(np.maximum(moved, self.floor)) + below * self._slope

    def inverse(self, values: Floats) -> Floats:
        bend = self._curve(np.asarray(self.floor))
        above = np.maximum(values, bend)
        curved = np.square(above) if self.power else np.exp(np.minimum(above, 700))
        return np.asarray(curved + np.minimum(values - bend, 0) / self._slope - self.shift)

    def log_slope(self, values: Floats) -> Floats:
        logs = np.log(np.maximum(values + self.shift, self.floor))
        return np.asarray((self.power - 1) * logs + math.log(self.power or 1))

    def axis_name(self, column: str) -> str:
        name = "sqrt" if self.power else "log"
        if self.shift:
            return f"{name}({column} + {significant(self.shift, 3)})"
        return f"{name} {column}"

    @property
    def words(self) -> str:
        words = "by its square root" if self.power else "on a log scale"
        return words + f", after adding {significant(self.shift, 3)} for its zeros" * bool(
            self.shift
        )

    @property
    def paper(self) -> str:
        return "Box and Cox 1964"

    def outside(self, values: Floats) -> Mask:
        return np.asarray(values < 0 if self.power or self.shift else values <= 0)

    def _curve(self, values: Floats) -> Floats:
        return np.asarray(np.sqrt(values) if self.power else np.log(values))

    @property
    def _slope(self) -> float:
        return 0.5 / math.sqrt(self.floor) if self.power else 1 / self.floor


@dataclass(frozen=True)
class ShiftedLog(BoxCox):
    """The logarithm of the distance from a point below the column's values, wherever zero lies."""

    def axis_name(self, column: str) -> str:
        return f"log({column} {'-' if self.shift < 0 else '+'} {self._size})"

    @property
    def words(self) -> str:
        return f"on a log scale, after {'subtracting' if self.shift < 0 else 'adding'} {self._size}"

    def outside(self, values: Floats) -> Mask:
        return np.zeros(np.shape(values), dtype=bool)

    @property
    def _size(self) -> str:
        """The shift, to a tenth of the floor."""
        digits = 2 + math.floor(math.log10(max(abs(self.shift) / self.floor, 1)))
        return significant(abs(self.shift), digits)


@dataclass(frozen=True)
class YeoJohnson(Transformation):
    """A power of `(value - centre) / scale` for values of either sign (Yeo and Johnson 2000).

    A power below 1 shortens the upper tail, and one above 1 the lower. Near the centre, values
    stay as they are.
    """

    power: float
    centre: float
    scale: float

    def forward(self, values: Floats) -> Floats:
        return self._each_side(values, special.boxcox1p)

    def inverse(self, values: Floats) -> Floats:
        return self._each_side(values, special.inv_boxcox1p)

    def log_slope(self, values: Floats) -> Floats:
        standard = np.clip((values - self.centre) / self.scale, -_FARTHEST, _FARTHEST)
        return np.asarray((self.power - 1) * np.sign(standard) * np.log1p(np.abs(standard)))

    def axis_name(self, column: str) -> str:
        return f"Yeo-Johnson {column}"

    @property
    def words(self) -> str:
        return f"after a Yeo-Johnson transformation with power {self.power:g}"

    @property
    def paper(self) -> str:
        return "Yeo and Johnson 2000"

    @property
    def shortens_lower_tail(self) -> bool:
        return self.power > 1

    def _each_side(self, values: Floats, curve: np.ufunc) -> Floats:
        standard = np.clip((values - self.centre) / self.scale, -_FARTHEST, _FARTHEST)
        powers = np.where(standard < 0, 2 - self.power, self.power)
        sizes = np.minimum(curve(np.abs(standard), powers), _FARTHEST)
        return np.asarray(self.centre + self.scale * np.copysign(sizes, standard))


def axis_names(columns: Sequence[str], transformations: Mapping[str, Transformation]) -> list[str]:
    """The columns' names after their transformations, such as "log price"."""
    return [transformations[n].axis_name(n) if n in transformations else n for n in columns]
