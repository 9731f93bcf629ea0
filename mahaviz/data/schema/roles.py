"""What each column is good for: a measurement, a row label, a group, a time or the known truth.

The values decide first. A name settles only what they leave open.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mahaviz.data.cells import float_matrix
from mahaviz.data.names import Hint, name_words, named_like_id, result_columns
from mahaviz.data.origin import Origin
from mahaviz.data.schema.dates import are_times
from mahaviz.data.schema.patterns import are_repeating_codes, counts_rows, is_flat, is_regular
from mahaviz.data.schema.records import Role
from mahaviz.data.schema.time_columns import is_dotted_clock, number_time, time_parts
from mahaviz.data.schema.times import UNIX_UNITS

MAX_GROUPS = 30  # a column with more levels can be a group, but is not suggested as one
_SAMPLE_ROWS = 5000
_CALENDAR = {
    "month": 12,
    "day": 31,
    "weekday": 7,
    "day of week": 7,
    "week": 53,
    "quarter": 4,
    "월": 12,
}

YES_NO = {
    **dict.fromkeys(["yes", "y", "true", "t", "ja", "oui", "예", "네", "있음"], 1.0),
    **dict.fromkeys(["no", "n", "false", "f", "nein", "non", "아니오", "아니요", "없음"], 0.0),
}
_NAMED_OTHERWISE = re.compile("|".join(h.value for h in (Hint.DATE, Hint.TIME, Hint.ALWAYS_ID)))
_AS_LABEL = ("text", "id", "date", "comment", "row_number")  # best first
_AS_GROUP = ("text", "id", "date", "category", "two_values")


@dataclass(frozen=True)
class Roles:
    """Column names, best candidate first. A column may suit several roles."""

    measurements: tuple[str, ...]  # analysed by default
    numeric: tuple[str, ...]  # can be analysed as they are
    labels: tuple[str, ...]
    groups: tuple[str, ...]
    truths: tuple[str, ...]
    positive: tuple[str, ...]  # have a logarithm
    skewed: tuple[str, ...]  # measurements that a logarithm makes more symmetric
    times: tuple[str, ...] = ()
    coded: tuple[str, ...] = ()  # measurements with so few values that they may be groups
    kinds: Mapping[str, Role] = field(default_factory=dict)  # what every column was taken for
    time_parts: dict[str, str] = field(default_factory=dict)  # as in TimeSchema


@dataclass(frozen=True)
class _Profile:
    name: str
    kind: Role
    levels: int = 0  # distinct values; exact up to MAX_GROUPS
    distinct_share: float = 0  # of all rows, the empty ones too
    numeric: bool = False
    positive: bool = False
    skewed: bool = False


_NO_ORIGIN = Origin()


def column_roles(
    frame: pd.DataFrame, origin: Origin = _NO_ORIGIN, settled: Mapping[str, Role] | None = None
) -> Roles:
    """Sort the columns into roles. `settled` holds the kinds that are known already."""
    rows = np.arange(len(frame))
    if len(frame) > _SAMPLE_ROWS:
        rows = np.sort(np.random.default_rng(0).choice(len(frame), _SAMPLE_ROWS, replace=False))
    numeric = [str(name) for name, dtype in frame.dtypes.items() if dtype.kind in "iuf"]
    sample = frame if len(rows) == len(frame) else frame.iloc[rows]
    matrix = np.ascontiguousarray(float_matrix(sample, numeric).T)
    numbers = dict(zip(numeric, matrix, strict=True))
    plain = _plain_measurements(frame, numbers, matrix)
    known: dict[str, Role] = dict.fromkeys(origin.side_notes, "side_note")
    known |= {**dict.fromkeys(result_columns(frame.columns), "result"), **(settled or {})}
    columns = [
        plain.get(n) or _profile(n, frame[n], sample[n], numbers, origin, known.get(n))
        for n in frame.columns
    ]
    columns = [
        replace(c, kind=known[c.name]) if known.get(c.name, c.kind) != c.kind else c
        for c in columns
    ]
    parts = {} if origin.bare else time_parts(frame, [c.name for c in columns if c.kind == "date"])
    joined = list(parts.values())
    columns = [
        replace(c, kind="date") if c.name in joined and c.name not in known else c for c in columns
    ]

    def ranked(kinds: Sequence[str]) -> list[_Profile]:
        return sorted((c for c in columns if c.kind in kinds), key=lambda c: kinds.index(c.kind))

    most_groups = min(MAX_GROUPS, len(frame) // 2)
    named = [c for c in columns if c.kind in _AS_LABEL and c.levels > 2 and _names_rows(c)]
    labels = sorted(named, key=_label_rank)
    two_valued = [c.name for c in ranked(_AS_GROUP) if c.levels == 2]
    measured = [c for c in columns if c.kind == "measurement"]
    dates = sorted((c for c in columns if c.kind == "date"), key=lambda c: -c.distinct_share)
    times = [*joined[:1], *(c.name for c in dates if c.levels > 1 and c.name not in joined)]
    return Roles(
        measurements=tuple(c.name for c in measured),
        numeric=tuple(c.name for c in columns if c.numeric),
        labels=tuple(c.name for c in labels),
        groups=tuple(c.name for c in ranked(_AS_GROUP) if 2 <= c.levels <= most_groups),
        truths=tuple(sorted(two_valued, key=lambda name: not Hint.TRUTH.fits(name))),
        positive=tuple(c.name for c in columns if c.positive),
        skewed=tuple(c.name for c in measured if c.skewed),
        times=(*times, *_rising(columns, numbers)),
        coded=tuple(c.name for c in measured if 2 <= c.levels <= min(12, len(frame) // 5)),
        kinds={c.name: c.kind for c in columns},
        time_parts=parts,
    )


def _names_rows(column: _Profile) -> bool:
    """Most values differ, or it is an id with many values, such as a subject's over its visits."""
    many = column.levels > MAX_GROUPS or column.distinct_share > 0.1
    return column.distinct_share > 0.5 or (column.kind == "id" and many)


def _label_rank(column: _Profile) -> tuple[int, int]:
    """Names and ids that never repeat, words first; then ids that do; then the rest."""
    if column.kind in ("text", "id") and column.distinct_share >= 0.9:
        return 0, column.numeric
    return 1 if column.kind == "id" else 2, _AS_LABEL.index(column.kind)


def _plain_measurements(
    frame: pd.DataFrame, numbers: Mapping[str, NDArray[np.float64]], matrix: NDArray[np.float64]
) -> dict[str, _Profile]:
    """The columns of many fractional values, all at once, as a spectrum has thousands of them.

    `matrix` has a row for each sampled column of `numbers`.
    """
    if not matrix.size:
        return {}
    ordered = np.sort(matrix, axis=1)
    levels = 1 + np.sum(ordered[:, 1:] > ordered[:, :-1], axis=1)
    plain = (
        (levels > 12)
        & np.any(np.abs(matrix - np.round(matrix)) > 0, axis=1)
        & (ordered[:, 0] < 1e8)
    )
    positive, skewed = ordered[:, 0] > 0, _log_helps(ordered)
    profiles = {}
    for j, name in enumerate(numbers):
        if plain[j] and not _NAMED_OTHERWISE.search(name_words(name)):
            above = positive[j] and (matrix.shape[1] == len(frame) or frame[name].min() > 0)
            facts = (True, bool(above), bool(above and skewed[j]))
            profiles[name] = _Profile(name, "measurement", int(levels[j]), 1, *facts)
    return profiles


def _rising(columns: Sequence[_Profile], numbers: Mapping[str, NDArray[np.float64]]) -> list[str]:
    """Columns such as "hours" that rise with the rows, and then those that count the rows."""
    named = [c for c in columns if c.kind != "date" and c.levels > 2 and Hint.ELAPSED.fits(c.name)]
    counters = [c for c in columns if c.kind in ("id", "row_number")]
    names = dict.fromkeys(c.name for c in (*named, *counters) if c.numeric)
    return [name for name in names if not np.any(np.diff(numbers[name]) < 0)]


def _profile(
    name: str,
    column: pd.Series,
    sample: pd.Series,
    numbers: Mapping[str, NDArray[np.float64]],
    origin: Origin,
    known: Role | None,
) -> _Profile:
    """Only what a sample of the rows cannot settle looks at every row."""
    present = column.dropna() if column.hasnans else column
    if present.empty:
        return _Profile(name, "empty")
    sample = sample.dropna()
    if len(sample) < min(len(present), _SAMPLE_ROWS // 10):
        sample = present.iloc[:: len(present) // _SAMPLE_ROWS + 1]
    levels = sample.nunique()
    share = levels / max(len(sample), 1) * len(present) / len(column)
    if levels <= MAX_GROUPS and len(sample) < len(present):
        levels = present.nunique()
    if name not in numbers:
        return _Profile(name, known or _text_kind(name, sample, share), levels, share)
    values, drawn = present.to_numpy(dtype=float), sample.to_numpy(dtype=float)
    if known:
        kind = known
    elif origin.bare or (origin.assumed.get(name) and not Hint.CATEGORY.fits(name)):
        kind = "measurement"
    else:
        kind = _number_kind(name, values, drawn, levels, numbers)
    positive = bool(values.min() > 0)
    skewed = positive and bool(_log_helps(np.sort(drawn)[None])[0])
    return _Profile(name, kind, levels, share, True, positive, skewed)


def _text_kind(name: str, sample: pd.Series, distinct_share: float) -> Role:
    if sample.dtype.kind == "M":
        return "date"
    texts = [str(text)[:200] for text in sample.iloc[:: len(sample) // 50 + 1]]
    if are_times(texts) or is_dotted_clock(name, texts):
        return "date"
    if Hint.COMMENT.fits(name):
        return "comment"
    if {text.lower() for text in texts} <= YES_NO.keys() and sample.nunique() == 2:
        return "two_values"
    numbered = np.mean([" " not in text and bool(re.search(r"\d", text)) for text in texts]) > 0.8
    if named_like_id(name, distinct=bool(numbered)):
        return "id"
    sentences = distinct_share > 0.5 and np.mean([len(text.split()) for text in texts]) > 3.5
    return "comment" if sentences else "text"


def _number_kind(
    name: str,
    values: NDArray[np.float64],
    sample: NDArray[np.float64],
    levels: int,
    numbers: Mapping[str, NDArray[np.float64]],
) -> Role:
    if levels == 1:
        return "measurement"  # the analysis names a constant column as it leaves it out
    if Hint.DATE.fits(name) or _is_numbered_time(name, sample):
        return "date"
    if levels == 2 and len(values) > 3:
        return "two_values"
    if np.any(sample != np.round(sample)):
        if Hint.CATEGORY.fits(name) and levels <= min(MAX_GROUPS, len(values) // 4):
            return "category"
        # "ID" may also be an inner diameter, which has fewer decimals than 873.474.
        dotted = np.any(np.round(sample, 2) != sample) or not re.search(r"\bid\b", name_words(name))
        is_id = Hint.ALWAYS_ID.fits(name) and dotted
        return "id" if is_id and not _is_related(name, numbers) else "measurement"
    if _is_calendar(name, sample):
        return "date"
    distinct = levels > 0.9 * len(sample)
    if distinct and Hint.ROW_NUMBER.fits(name):
        return "row_number"
    if named_like_id(name, distinct) or (distinct and counts_rows(values)):
        return "id"
    if Hint.CATEGORY.fits(name) and levels <= len(values) // 2:
        return "category"
    if Hint.QUANTITY.fits(name):
        return "measurement"
    if (not distinct and counts_rows(values)) or _are_record_numbers(
        name, sample, distinct, numbers
    ):
        return "id"
    if _numbers_subjects(name, levels, numbers):
        return "id"
    return "category" if len(numbers) > 1 and _codes_groups(sample, levels) else "measurement"


def _is_numbered_time(name: str, values: NDArray[np.float64]) -> bool:
    """Excel's days under such a name; or Unix times, so named or spread evenly over a few years."""
    form = number_time(name, values)
    if Hint.TIME.fits(name) and (values.min() >= 1e9 or form == "excel"):
        return True
    if form not in UNIX_UNITS or Hint.QUANTITY.fits(name) or named_like_id(name, distinct=True):
        return False
    return bool(values.max() < (1.2 if is_flat(values) else 1.02) * values.min())


def _is_calendar(name: str, whole: NDArray[np.float64]) -> bool:
    """Years, months or days under such a name, or dates written as 20240131 under any."""
    low, high = whole.min(), whole.max()
    if Hint.YEAR.fits(name) and low >= 1000 and high <= 2200:
        return True
    named = low >= 0 and high <= _CALENDAR.get(name_words(name), -1)
    return bool(named) or number_time(name, whole) == "compact"


def _are_record_numbers(
    name: str,
    whole: NDArray[np.float64],
    distinct: bool,
    numbers: Mapping[str, NDArray[np.float64]],
) -> bool:
    """Whether whole numbers were handed out and not measured.

    Such numbers have one length, spread evenly or recur without their neighbours, and are
    unrelated to the other columns. The shorter they are, the more of that it takes.
    """
    if whole.min() < 0 or np.mean(whole % 100 == 0) > 0.5:
        return False
    shortest, longest = (len(f"{value:.0f}") for value in (whole.min(), whole.max()))
    if (shortest >= 12 and longest == shortest) or (shortest >= 16 and distinct):
        return True
    if distinct and Hint.ELAPSED.fits(name) and is_regular(whole) and len(whole) >= 15:
        return True
    if Hint.PARTY.fits(name) and np.median(whole) >= 100:
        return True
    flat = is_flat(whole)
    if not distinct:
        likely = are_repeating_codes(whole)
    elif Hint.NUMBER.fits(name):
        likely = flat or shortest == longest >= 7
    else:
        full_length = np.mean(whole >= 10.0 ** (longest - 1))
        long = (shortest == longest >= 10) or (flat and longest >= 7 and full_length > 0.8)
        narrow = flat and shortest >= 4 and np.ptp(whole) < 0.1 * whole.min()
        likely = len(whole) >= 15 and bool(long or narrow)
    return likely and not _is_related(name, numbers)


def _numbers_subjects(name: str, levels: int, numbers: Mapping[str, NDArray[np.float64]]) -> bool:
    """Whether 1, 2, 3... number subjects, as they do if each occurs once at each of a few times."""
    own = numbers[name]
    if Hint.VISIT.fits(name) or not 5 <= levels <= len(own) / 3 or np.ptp(own) > 1.1 * levels:
        return False
    for times in (values for other, values in numbers.items() if Hint.VISIT.fits(other)):
        crossed = len(own) > levels * len(np.unique(times)) / 2
        if crossed and len(np.unique(own + 1j * times)) == len(own):
            return True
    return False


def _codes_groups(whole: NDArray[np.float64], levels: int) -> bool:
    """Whether 1, 2, 3... stand for groups, as they do if each occurs exactly as often."""
    if len(whole) < 10 * levels or np.ptp(whole) != levels - 1 or whole.min() not in (0, 1):
        return False
    return levels <= 12 and bool(np.ptp(np.bincount(whole.astype(int))[-levels:]) == 0)


def _is_related(name: str, numbers: Mapping[str, NDArray[np.float64]]) -> bool:
    """Whether a column has a clear rank correlation with another that may be a measurement."""
    own = pd.Series(numbers[name]).rank()
    others = [(n, v[~np.isnan(v)], v) for n, v in numbers.items() if n != name][:50]
    ranks = (pd.Series(v).rank() for n, present, v in others if not _is_handed_out(n, present))
    with np.errstate(all="ignore"):
        bound = np.clip(3.5 / np.sqrt(own.nunique()), 0.3, 0.7)
        return any(abs(own.corr(rank, min_periods=10)) > bound for rank in ranks)


def _is_handed_out(name: str, values: NDArray[np.float64]) -> bool:
    """Times, ids and other codes, which an id may well follow."""
    if not len(values) or _NAMED_OTHERWISE.search(name_words(name)) or number_time(name, values):
        return True
    if np.any(values % 1):
        return False
    return named_like_id(name, True) or Hint.YEAR.fits(name) or counts_rows(values)


def _log_helps(ordered: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Whether the bulk, and not just a few outliers, trails to the right, but less so in logs.

    Each row of `ordered` holds the sorted values of one column, with NaN last.
    """
    count = np.sum(~np.isnan(ordered), axis=1)
    places = np.outer(np.maximum(count - 1, 0), [0.1, 0.25, 0.5, 0.75, 0.9])
    below, above = (
        np.take_along_axis(ordered, f(places).astype(int), 1) for f in (np.floor, np.ceil)
    )
    with np.errstate(all="ignore"):
        low, lower, middle, upper, high = (below + (above - below) * (places % 1)).T
        lean = (high - middle) / (middle - low)
        log_lean = np.log(high / middle) / np.log(middle / low)
        leans = (lean > 2) & (upper - middle > 1.3 * (middle - lower)) & (log_lean < lean / 1.5)
    return np.asarray(leans & (count >= 10) & (low < lower) & (lower < middle))
