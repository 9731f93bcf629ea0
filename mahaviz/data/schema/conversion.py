"""Make numbers of a text column that the user wants to analyse all the same."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from mahaviz.data.schema.notations import durations
from mahaviz.data.schema.numbers import parse_numbers
from mahaviz.data.schema.times import read_times
from mahaviz.errors import DataError

_YES = {"yes", "y", "true", "t", "ja", "oui", "예", "네", "있음"}
_NO = {"no", "n", "false", "f", "nein", "non", "아니오", "아니요", "없음"}
_WITH_UNIT = re.compile(r"([-+]?[\d.,]*\d)\s?([^\d\s.,-]\D{0,11})")


def as_numbers(
    column: pd.Series, is_date: bool, decimal: str, codes: Mapping[str, float]
) -> tuple[NDArray[np.float64], str] | None:
    """The values, and a key of notices.reading_values.CONVERSIONS. None for mere words."""
    indices, levels = pd.factorize(column)
    texts = list(map(str, levels))
    if is_date and np.isnan(durations(texts[:1])).all():
        try:
            return (read_times(column) - np.datetime64(0, "s")) / np.timedelta64(1, "D"), "days"
        except DataError:
            return None
    found = _level_values(texts, decimal, codes)
    return found and (np.append(found[0], np.nan)[indices], found[1])


def _level_values(
    texts: list[str], decimal: str, codes: Mapping[str, float]
) -> tuple[NDArray[np.float64], str] | None:
    if codes:
        return np.array([codes.get(text, np.nan) for text in texts], dtype=float), "codes"
    if texts and {text.lower() for text in texts} <= _YES | _NO:
        return np.array([text.lower() in _YES for text in texts], dtype=float), "yes_no"
    parts = [_WITH_UNIT.fullmatch(text) for text in texts]
    if len({match[2] for match in parts if match}) == 1:
        texts = [match[1] if match else text for match, text in zip(parts, texts, strict=True)]
    numbers = parse_numbers(pa.chunked_array([texts], pa.string()), decimal).values
    if np.isfinite(numbers).sum() > 1:
        return np.where(np.isfinite(numbers), numbers, np.nan), "numbers"
    if np.isfinite(seconds := durations(texts)).sum() > 1:
        return seconds, "seconds"
    return (
        (np.array([text == max(texts) for text in texts], dtype=float), "two_values")
        if len(texts) == 2
        else None
    )
