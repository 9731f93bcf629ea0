"""Whether a table writes one and a half as 1.5 or as 1,5.

The mark is decided for the whole table, because a column of cells like 3.089 cannot tell alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mahaviz.data.schema.numbers import MARKS, matches, parse_numbers
from mahaviz.data.schema.records import Schema
from mahaviz.notices import Notice, Remedy
from mahaviz.notices.reading_values import DecimalDoubt, OtherDecimalMark

_SAMPLE_CELLS = 100_000
_PLAINLY = 20  # cells
_POINT_BY_CUSTOM = ("comma", "space", None)  # separators
_BOUND_OR_SUFFIX = r"^[<>≤≥]=? ?|(\d) ?(?:[kKMB만억천]|bn|Mio\.?|Mrd\.?|Tsd\.?)$"
_OTHER = {"point": "comma", "comma": "point"}


@dataclass(frozen=True)
class DecimalMarks:
    table: str
    columns: tuple[str, ...]  # the table's mark, but for a column that clearly has the other
    notices: tuple[Notice, ...] = ()
    shown: bool = True  # False if no cell has a mark, so that later rows may have either


@dataclass(frozen=True)
class _Evidence:
    """What the cells of one column show about the mark."""

    votes: dict[str, int]  # cells that are numbers under one mark alone
    doubtful: str | None = None  # a cell that is a number under both, like 1,234
    favoured: str | None = None  # the mark that brings such cells near the column's others


def decide_marks(
    names: Sequence[str],
    columns: Sequence[pa.ChunkedArray],
    separator: str | None,
    given: str | None,
    schema: Schema | None = None,
) -> DecimalMarks:
    """Go by the cells that only one mark explains, and failing those by custom, with a notice.

    A schema's marks hold for a file with its separator, unless that plainly has only the other.
    """
    if given or not columns:
        return DecimalMarks(given or "point", (given or "point",) * len(columns), shown=bool(given))
    known = None
    if schema and schema.decimal and schema.knows_decimal(separator):
        own = {name: schema.columns[n].decimal for name, n in schema.matched(names).items()}
        known = DecimalMarks(schema.decimal, tuple(own.get(n, schema.decimal) for n in names))
    size = max(200, _SAMPLE_CELLS // max(len(columns), 1))
    samples = [_sample(column, size) for column in columns]
    together = pa.chunked_array([chunk for s in samples for chunk in s.chunks], pa.string())
    if (
        (not known or known.table == "point")
        and separator in _POINT_BY_CUSTOM
        and not matches(together, r",\d").any()
    ):
        shown = separator == "comma" or bool(matches(together, r"\.\d").any())
        return known or DecimalMarks("point", ("point",) * len(columns), shown=shown)
    evidence = list(map(_evidence, samples))
    votes = {mark: sum(e.votes[mark] for e in evidence) for mark in MARKS}
    if known and (votes[known.table] or votes[_OTHER[known.table]] < _PLAINLY):
        return known
    if not any(votes.values()):
        mark, notices = _by_custom(names, evidence, separator)
        return DecimalMarks(mark, (mark,) * len(columns), notices, shown=bool(notices))
    mark = max(votes, key=votes.__getitem__)
    other = _OTHER[mark]
    differs = [e.votes[other] > max(2, 2 * e.votes[mark]) for e in evidence]
    notices = tuple(
        OtherDecimalMark(name, other, mark)
        for name, differing in zip(names, differs, strict=True)
        if differing
    )
    return DecimalMarks(mark, tuple(other if d else mark for d in differs), notices)


def _sample(texts: pa.ChunkedArray, size: int) -> pa.ChunkedArray:
    """Twenty runs of rows, spread from the top to the bottom."""
    if len(texts) <= size:
        return texts
    run = size // 20
    starts = np.linspace(0, len(texts) - run, 20).astype(int)
    return pa.chunked_array([c for start in starts for c in texts.slice(start, run).chunks])


def _evidence(texts: pa.ChunkedArray) -> _Evidence:
    silent = _Evidence(dict.fromkeys(MARKS, 0))
    if not matches(texts, "[.,]").any():
        return silent
    texts = pc.replace_substring_regex(texts, _BOUND_OR_SUFFIX, r"\1")
    point, comma = (parse_numbers(texts, mark) for mark in MARKS)
    as_point, as_comma = np.isfinite(point.values), np.isfinite(comma.values)
    if 2 * np.sum(as_point | as_comma) <= np.sum(~point.missing):
        return silent  # a text column
    votes = {"point": int(np.sum(as_point & ~as_comma)), "comma": int(np.sum(as_comma & ~as_point))}
    doubtful = as_point & as_comma & (point.values != comma.values)
    if not doubtful.any():
        return _Evidence(votes)
    example = texts[int(doubtful.argmax())].as_py()
    certain = (point.values == comma.values) & (point.values != 0) & as_point
    if not certain.any():
        return _Evidence(votes, example)
    size = np.median(np.log(np.abs(point.values[certain])))
    gaps = [abs(np.median(np.log(np.abs(n.values[doubtful]))) - size) for n in (point, comma)]
    return _Evidence(votes, example, "point" if gaps[0] <= gaps[1] else "comma")


def _by_custom(
    names: Sequence[str], evidence: Sequence[_Evidence], separator: str | None
) -> tuple[str, tuple[Notice, ...]]:
    """No cell settles it. Keep the columns in one piece, or else go by the separator."""
    doubts = [(name, e) for name, e in zip(names, evidence, strict=True) if e.doubtful]
    if not doubts:
        return "point", ()
    name, doubt = max(doubts, key=lambda pair: pair[1].favoured is not None)
    example = doubt.doubtful or ""
    mark = doubt.favoured or ("comma" if "," in example and separator == "semicolon" else "point")
    other = _OTHER[mark]
    value = parse_numbers(pa.chunked_array([[example]]), mark).values[0]
    remedy = Remedy(f"Read with a decimal {other}", {"decimal": other})
    return mark, (DecimalDoubt(name, example, value, other, remedies=(remedy,)),)
