"""What each column is good for: a measurement, a row label, a group or the known truth."""

import re
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pandas as pd
from numpy.typing import NDArray

MAX_GROUPS = 30
_SAMPLE = 5000

# Each pattern is matched against the words of a name, in lower case with single spaces.
_ALWAYS_ID = re.compile(r"^id |(\b(id|zip|zipcode|postcode|phone)|(?<!lines of )\bcode|코드)$")
_ID_IF_DISTINCT = re.compile(
    r"(\b(no|nr|num|number|idx|key|serial)|번호|순번|연번|학번|사번)$"
    r"|^(|index|row|rownames|row names|obs|observation|case|subject|participant|patient"
    r"|respondent|sample|record|run|column 1|unnamed 0|level 0|index level 0|seqn"
    r"|(user|pat|patient|cust|customer|subj|subject|p|u)id)$"
)
_DATE = re.compile(r"\b(date|datetime|timestamp|datum)\b|날짜|일자")
_YEAR = re.compile(r"\b(year|yr|jahr|année|año)\b|연도|년도")
_CALENDAR = {"month": 12, "day": 31, "weekday": 7, "week": 53, "quarter": 4, "월": 12}
_CATEGORY = re.compile(
    r"\b(class|group|cluster|category|type|label|target|species|cultivar|variety|batch|site"
    r"|region|treatment)$|그룹"
)
_TRUTH = re.compile(r"truth|outlier|anomal|fraud|defect|fault|이상")


@dataclass(frozen=True)
class Roles:
    """Column names, best candidate first. A column may suit several roles."""

    measurements: tuple[str, ...]  # analysed by default
    numeric: tuple[str, ...]  # can be analysed
    labels: tuple[str, ...]
    groups: tuple[str, ...]
    truths: tuple[str, ...]
    positive: tuple[str, ...]  # have a logarithm
    skewed: tuple[str, ...]  # measurements that a logarithm makes more symmetric


class _Kind(IntEnum):
    """In the order of preference as a label or a group."""

    TEXT = 0
    ID = 1
    DATE = 2
    COUNTER = 3
    CATEGORY = 4
    MEASUREMENT = 5


@dataclass(frozen=True)
class _Profile:
    name: str
    kind: _Kind
    levels: int  # distinct values; exact up to MAX_GROUPS
    distinct_share: float
    positive: bool = False
    skewed: bool = False


def column_roles(frame: pd.DataFrame) -> Roles:
    """Sort the columns into roles, by their values and their names."""
    columns = [p for name in frame.columns if (p := _profile(name, frame[name]))]
    others = sorted((c for c in columns if c.kind != _Kind.MEASUREMENT), key=lambda c: c.kind)
    most_groups = min(MAX_GROUPS, len(frame) // 2)
    two_valued = [c.name for c in others if c.levels == 2]
    return Roles(
        measurements=tuple(c.name for c in columns if c.kind == _Kind.MEASUREMENT),
        numeric=tuple(c.name for c in columns if c.kind != _Kind.TEXT),
        labels=tuple(c.name for c in others if c.levels > 2 and c.distinct_share > 0.5),
        groups=tuple(c.name for c in others if 2 <= c.levels <= most_groups),
        truths=tuple(sorted(two_valued, key=lambda name: not _TRUTH.search(name.lower()))),
        positive=tuple(c.name for c in columns if c.positive),
        skewed=tuple(c.name for c in columns if c.skewed),
    )


def named_like_id(name: str, distinct: bool) -> bool:
    """Whether a column of whole numbers under this name holds ids."""
    words = _words(name)
    return bool(_ALWAYS_ID.search(words) or (distinct and _ID_IF_DISTINCT.search(words)))


def _profile(name: str, column: pd.Series) -> _Profile | None:
    """None for an empty column. Only what a sample cannot settle looks at every row."""
    present = column.dropna() if column.hasnans else column
    if present.empty:
        return None
    sample = present
    if len(present) > _SAMPLE:
        sample = present.iloc[np.random.default_rng(0).choice(len(present), _SAMPLE, replace=False)]
    levels = sample.nunique()
    if levels <= MAX_GROUPS:
        levels = present.nunique()
    share = levels / len(sample)
    if not pd.api.types.is_any_real_numeric_dtype(column):
        return _Profile(name, _Kind.TEXT, levels, share)
    values = present.to_numpy(dtype=float)
    drawn = sample.to_numpy(dtype=float)
    kind = _number_kind(name, values, drawn, levels)
    positive = bool(values.min() > 0)
    skewed = positive and kind == _Kind.MEASUREMENT and _log_helps(drawn)
    return _Profile(name, kind, levels, share, positive, skewed)


def _words(name: str) -> str:
    """'patientID' and 'Patient_id' both give 'patient id'."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def _number_kind(
    name: str, values: NDArray[np.float64], sample: NDArray[np.float64], levels: int
) -> _Kind:
    words = _words(name)
    if levels == 1:
        return _Kind.MEASUREMENT  # the analysis names a constant column as it leaves it out
    if _DATE.search(words) and not words.endswith("to date"):
        return _Kind.DATE
    if levels == 2 and len(values) > 3:
        return _Kind.CATEGORY
    if np.any(sample != np.round(sample)):
        return _Kind.MEASUREMENT
    if _is_calendar(words, sample):
        return _Kind.DATE
    if named_like_id(name, distinct=levels > 0.9 * len(sample)):
        return _Kind.ID
    if _counts_rows(values):
        return _Kind.COUNTER
    if _CATEGORY.search(words) and levels <= min(MAX_GROUPS, len(values) // 2):
        return _Kind.CATEGORY
    return _Kind.MEASUREMENT


def _is_calendar(words: str, whole: NDArray[np.float64]) -> bool:
    """Years, months or days under such a name, or dates written as 20240131 under any."""
    low, high = whole.min(), whole.max()
    if _YEAR.search(words) and low >= 1000 and high <= 2200:
        return True
    if re.search(r"\b(time|epoch|ts)$", words) and low >= 1e9:
        return True  # seconds since 1970, or finer
    if words in _CALENDAR and low >= 0 and high <= _CALENDAR[words]:
        return True
    month, day = whole // 100 % 100, whole % 100
    valid = (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    return bool(low >= 1900_00_00 and high <= 2100_00_00 and valid.all())


def _counts_rows(whole: NDArray[np.float64]) -> bool:
    """Whether the values number the rows, even after sorting or with a few rows taken out.

    A short run must start at 0 or 1: the heights 58, 59, ... 72 are measurements.
    """
    n, low = len(whole), whole.min()
    span = whole.max() - low + 1
    if n >= 30:
        if np.mean(np.diff(whole[:_SAMPLE]) == 1) > 0.8:
            return True  # though it may start again, as in joined tables
        dense = n <= span <= 1.25 * n
    else:
        dense = span == n and (low in (0, 1) or low >= 1000)
        dense = dense and (n >= 10 or bool(np.all(np.diff(whole) == 1)))
    return bool(dense and len(np.unique(whole)) == n)


def _log_helps(positive: NDArray[np.float64]) -> bool:
    """Whether the bulk, and not just a few outliers, trails to the right, but less so in logs."""
    low, lower, middle, upper, high = np.quantile(positive, [0.1, 0.25, 0.5, 0.75, 0.9])
    if len(positive) < 10 or not low < lower < middle:
        return False
    lean = (high - middle) / (middle - low)
    log_lean = np.log(high / middle) / np.log(middle / low)
    return bool(lean > 2 and upper - middle > 1.3 * (middle - lower) and log_lean < lean / 1.5)
