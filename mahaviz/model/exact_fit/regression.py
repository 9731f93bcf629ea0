"""Many least-squares fits to the same rows, at a cost that does not grow with the rows."""

from collections.abc import Sequence

import numpy as np

from mahaviz.caching import cached_property
from mahaviz.stats.estimates import Floats
from mahaviz.stats.sampling import Rows


class Regression:
    """Regresses any of some columns on any others, by way of one QR factor of the rows."""

    def __init__(
        self, values: Floats, spread: Floats, through_origin: bool, columns: Sequence[int]
    ) -> None:
        self.values, self.n, self._spread = values, len(values), spread
        self._through_origin, self._columns = through_origin, list(columns)

    @cached_property
    def _origin(self) -> Floats:
        return np.zeros(len(self._spread)) if self._through_origin else self.values.mean(axis=0)

    @cached_property
    def factor(self) -> Floats:
        """Columns with the same inner products as the rows' own, centred and in spreads."""
        used = self._columns
        standard = (self.values[:, used] - self._origin[used]) / self._spread[used]
        factor = np.zeros((min(standard.shape), len(self._spread)))
        factor[:, used] = np.linalg.qr(standard, mode="r")
        return factor

    def fit(self, target: int, others: Sequence[int]) -> tuple[Floats, float, float]:
        """A slope for every column, the constant, and the residuals' standard deviation."""
        design, wanted = self.factor[:, others], self.factor[:, target]
        fitted = np.linalg.lstsq(design, wanted, rcond=1e-10)[0]
        left = np.linalg.norm(wanted - design @ fitted) / max(self.n - len(others) - 1, 1) ** 0.5
        slopes = np.zeros(len(self._spread))
        slopes[others] = fitted * self._spread[target] / self._spread[others]
        constant = self._origin[target] - self._origin[others] @ slopes[others]
        return slopes, float(constant), float(left * self._spread[target])

    def own_parts(self, columns: Rows) -> Floats:
        """What is left of each column, in spreads, after a regression on the others among them."""
        design = self.factor[:, columns] / self.n**0.5
        ridged = np.linalg.qr(np.vstack([design, 1e-12 * np.eye(len(columns))]), mode="r")
        return np.asarray(1 / np.linalg.norm(np.linalg.inv(ridged), axis=1))
