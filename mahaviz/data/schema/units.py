"""Units of measure: which words are units, and the exact conversions between them."""

import re
import unicodedata

import numpy as np
from numpy.typing import NDArray

FRACTION = "1"  # the unit of a workbook's percentages, which are stored as fractions

_PREFIXES = {"G": 1e9, "M": 1e6, "k": 1e3, "h": 1e2, "": 1.0, "d": 0.1, "c": 0.01, "m": 1e-3}
_PREFIXES |= {"μ": 1e-6, "u": 1e-6, "n": 1e-9}
# Each metric unit, with the prefixes that are in use for it.
_METRIC = {
    "g": "kmμun", "m": "kdcmμun", "L": "hdcmμu", "s": "mμun", "mol": "mμun", "Pa": "GMkh",
    "Hz": "GMk", "W": "GMkm", "Wh": "GMk", "J": "Mk", "V": "km", "A": "mμu", "N": "k",
}  # fmt: skip
# A unit -> its base unit, and (factor, offset) of the way there.
_UNITS = {
    prefix + spelling: (base, _PREFIXES[prefix], 0.0)
    for base, prefixes in _METRIC.items()
    for spelling in ("Ll" if base == "L" else [base])
    for prefix in ("", *prefixes)
} | {
    unit: (base, factor, 0.0)
    for base, factors in {
        "g": {"lb": 453.59237, "lbs": 453.59237, "oz": 28.349523125, "Kg": 1e3, "KG": 1e3},
        "m": {"in": 0.0254, "ft": 0.3048, "mi": 1609.344},
        "s": {"min": 60.0, "h": 3600.0},
        "Pa": {"bar": 1e5, "mbar": 100.0},
        FRACTION: {FRACTION: 1.0, "%": 0.01, "‰": 1e-3, "ppm": 1e-6, "ppb": 1e-9},
        "€": {"€": 1.0, "EUR": 1.0},
        "£": {"£": 1.0, "GBP": 1.0},
        "$": {"$": 1.0, "USD": 1.0, "US$": 1.0},
        "₩": {"₩": 1.0, "KRW": 1.0, "원": 1.0},
        "¥": {"¥": 1.0, "JPY": 1.0, "円": 1.0},
        "°C": {"°C": 1.0, "°": 1.0},
    }.items()
    for unit, factor in factors.items()
}  # fmt: skip
_UNITS["°F"] = ("°C", 5 / 9, -160 / 9)

# A number, and after it a word that may be its unit.
WITH_UNIT = re.compile(r"([-+−]?[\d.,]*\d)(\s?)([^\d\s.,:+-][^\d\s]{0,10}[23]?)")


def is_unit(text: str) -> bool:
    return _definition(text) is not None


def unit_in_name(name: str) -> str | None:
    """The unit that ends a name such as "weight (kg)" or "length_mm"."""
    found = re.search(r"[(\[]\s*([^\s()\[\]]+)\s*[)\]]$|[_ ]([^\W_]{2,}|%)$", name)
    unit = found and (found[1] or found[2])
    return unit if unit and unit not in ("min", "in", FRACTION) and is_unit(unit) else None


def converted(values: NDArray[np.float64], unit: str, target: str) -> NDArray[np.float64]:
    """Values in another unit; NaN if no exact conversion leads there."""
    own, other = _definition(unit), _definition(target)
    if unit == target or (own and own == other):
        return values
    if not own or not other or own[0] != other[0]:
        return np.full(len(values), np.nan)
    distinct, places = np.unique((values * own[1] + own[2] - other[2]) / other[1], False, True)
    # Through text, 3100 g is exactly 3.1 kg.
    return np.array([float(f"{value:.14g}") for value in distinct.tolist()])[places]


def _definition(unit: str) -> tuple[str, float, float] | None:
    """Of a unit in the table, or of one such unit over another, as in mg/dL."""
    top, slash, bottom = unicodedata.normalize("NFKC", unit).partition("/")
    above, below = _UNITS.get(top), _UNITS.get(bottom)
    if not slash:
        return above
    return above and below and (f"{above[0]}/{below[0]}", above[1] / below[1], 0.0)
