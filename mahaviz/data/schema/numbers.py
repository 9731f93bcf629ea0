"""Numbers as people write them: 1,234.5, 1.234,5, (12), −3, $5, 7 %, and the words for none."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mahaviz.data.cells import INVISIBLE

MARKS = {"point": ".", "comma": ","}
_BLOCK = 32_768

_MISSING = {
    *("", "-", "--", "---", "–", "—", "−", ".", "..", "...", "…", "?", ":", "\\n"),
    *("na", "n/a", "n.a.", "n.a", "<na>", "nan", "-nan", "nat", "null", "(null)", "none", "nil"),
    *("missing", "(blank)", "결측", "없음"),
    *("#n/a", "#na", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"),
}
_MISSING_ARRAY = pa.array(sorted(_MISSING))
# Among words, "None" and "-" may be answers, so only these exact spellings are missing there.
_MISSING_TEXT = ["", "NA", "N/A", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "\\N"]

_SPACE = r"[\s\p{Zs}]*"
_SIGN = "[-+−–]"
_CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|KRW|JPY|CNY|CHF|CAD|AUD|INR|kr\.?|zł)"
_UNIT = (
    rf"(?:{_SPACE}(?:{_CURRENCY}|[%％‰원円℃]|°[CF]?|[kmµ]g|[kcmµn]m|m[lLs]|lbs?|min|ppm)"  # noqa: RUF001
    r"|[\s\p{Zs}][gmlLsh])"
)
_EXPONENT = "(?:[eE][-+−]?[0-9]+)?"
_FULL_WIDTH = r"^[\x{FF0B}-\x{FF19}]+$"
_ZERO = rf"^\p{{Sc}}{_SPACE}-$"  # as Excel's accounting format writes it
# Text that starts with letters is a number only after a currency code, or with a currency sign.
_MAYBE_NUMBER = r"^[^A-Za-z]*(?:(?:[A-Z]{1,2}[^\x00-#%-\x7f]|[A-Z]{3}|kr|zł)[^A-Za-z]*)?\d"
_PARTS = r"^(?P<before>[^0-9]*?)(?P<number>[.,]?[0-9](?:.*[0-9])?)(?P<after>[^0-9]*)$"
_DIGITS = r"[0-9\x{FF10}-\x{FF19}](?:.*[0-9\x{FF10}-\x{FF19}])?|^[-+]?(?i:inf.*)"
_NOT_UNIT = r"""[-+−–()'=".,\s\p{Zs}]"""


@dataclass(frozen=True)
class Numbers:
    """What a column of texts says. A cell that is NaN but not missing holds a word."""

    values: NDArray[np.float64]
    missing: NDArray[np.bool_]
    units: frozenset[str] = frozenset()  # currency signs and the like, which were taken off


def parse_numbers(texts: pa.ChunkedArray, decimal: str) -> Numbers:
    """Read every cell, in blocks, so that an odd cell slows only its own block."""
    if len(texts) > _BLOCK and _are_few_words(texts.slice(0, 1000)):
        coded = texts.combine_chunks().dictionary_encode()
        read = _parse_block(pa.chunked_array([coded.dictionary]), decimal)
        places = np.asarray(coded.indices)
        return Numbers(read.values[places], read.missing[places], read.units)
    values, missing = np.empty(len(texts)), np.empty(len(texts), dtype=bool)
    units: set[str] = set()
    for start in range(0, len(texts), _BLOCK):
        block = _parse_block(texts.slice(start, _BLOCK), decimal)
        values[start : start + _BLOCK] = block.values
        missing[start : start + _BLOCK] = block.missing
        units |= block.units
    return Numbers(values, missing, frozenset(units))


def are_numbers(cells: Sequence[str]) -> NDArray[np.bool_]:
    """Which cells are numbers under either decimal mark."""
    texts = pc.utf8_trim(pa.array(cells, pa.string()), INVISIBLE)
    found = matches(texts, r"^[-+]?(?:\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?|(?i:inf))$").copy()
    # The full pattern takes milliseconds to compile, so it sees only the cells that may need it.
    rest = ~found & matches(texts, _MAYBE_NUMBER)
    if rest.any():
        found[rest] = matches(texts.filter(rest), "|".join(map(number_pattern, MARKS)))
    return found


def are_missing(cells: Sequence[str]) -> NDArray[np.bool_]:
    return np.array([cell.lower() in _MISSING for cell in cells], dtype=bool)


def as_text(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    """The cells of a text column: trimmed, and null where missing."""
    trimmed = _tidy(texts)
    return pc.if_else(pc.is_in(trimmed, pa.array(_MISSING_TEXT)), None, trimmed)


def as_label(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    """The cells of a column of labels: trimmed, and null only where empty."""
    trimmed = _tidy(texts)
    return pc.if_else(pc.equal(trimmed, ""), None, trimmed)


def cell_units(texts: pa.ChunkedArray) -> pa.DictionaryArray:
    """The currency sign or unit of each cell that is a number; "" where there is none."""
    affixes = pc.replace_substring_regex(texts.combine_chunks(), _DIGITS, "").dictionary_encode()
    units = pc.replace_substring_regex(affixes.dictionary, _NOT_UNIT, "").dictionary_encode()
    return pa.DictionaryArray.from_arrays(units.indices.take(affixes.indices), units.dictionary)


def _tidy(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    trimmed = pc.utf8_trim(texts, INVISIBLE)
    if not pc.all(pc.string_is_ascii(trimmed)).as_py():
        trimmed = pc.utf8_normalize(trimmed, "NFC")
    if pc.any(pc.starts_with(trimmed, '="')).as_py():  # written so that Excel keeps the digits
        trimmed = pc.replace_substring_regex(trimmed, r'^="(\d[\w.-]*)"$', r"\1")
    return trimmed


def _are_few_words(texts: pa.ChunkedArray) -> bool:
    """Whether cells repeat and hold letters, so that each distinct one is best read once."""
    distinct = pc.unique(texts)
    return len(distinct) < len(texts) / 2 and matches(distinct, r"\pL").mean() > 0.5


def matches(texts: pa.ChunkedArray, pattern: str) -> NDArray[np.bool_]:
    """Which cells hold a match of an RE2 pattern."""
    return np.asarray(pc.match_substring_regex(texts, pattern).fill_null(False), dtype=bool)


def _parse_block(texts: pa.ChunkedArray, decimal: str) -> Numbers:
    filled = np.asarray(pc.binary_length(texts)) > 0
    if filled.all() and (values := _cast(texts, decimal)) is not None:
        return Numbers(values, np.isnan(values))
    if not filled.all() and (present := _cast(texts.filter(filled), decimal)) is not None:
        values = np.full(len(texts), np.nan)
        values[filled] = present
        return Numbers(values, np.isnan(values))
    texts = pc.utf8_trim(texts.fill_null(""), INVISIBLE)
    missing = np.asarray(pc.is_in(pc.ascii_lower(texts), _MISSING_ARRAY), dtype=bool)
    values = np.full(len(texts), np.nan)
    if (present := _cast(texts.filter(~missing), decimal)) is not None:
        values[~missing] = present
        return Numbers(values, np.isnan(values))
    if not matches(texts, rf"{_MAYBE_NUMBER}|{_FULL_WIDTH}|^[^A-Za-z]+-$|^[-+]?(?i:inf)").any():
        return Numbers(values, missing)
    patterns = (_plain_pattern(decimal), number_pattern(decimal), _FULL_WIDTH, _ZERO)
    if not matches(texts, "|".join(patterns)).any():
        return Numbers(values, missing)
    if matches(texts, f"{_FULL_WIDTH}|{_ZERO}").any():
        texts = pc.if_else(matches(texts, _FULL_WIDTH), pc.utf8_normalize(texts, "NFKC"), texts)
        texts = pc.if_else(matches(texts, _ZERO), "0", texts)
    plain = matches(texts, _plain_pattern(decimal))
    values[plain] = _cast(texts.filter(plain), decimal)
    formatted = ~(plain | missing)
    if formatted.any():
        formatted[formatted] = matches(texts.filter(formatted), number_pattern(decimal))
    if not formatted.any():
        return Numbers(values, missing)
    values[formatted], units = _split_units(texts.filter(formatted), decimal)
    return Numbers(values, missing, units)


def _cast(texts: pa.ChunkedArray, decimal: str) -> NDArray[np.float64] | None:
    """The values, if every cell is a plain number."""
    if decimal == "comma":
        texts = _with_marks_swapped(texts)
    with suppress(pa.ArrowInvalid):
        texts.slice(0, 16).cast(pa.float64())  # failing on a whole block of words is slow
        return np.asarray(texts.cast(pa.float64()), dtype=float)
    return None


def _with_marks_swapped(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    """Swap commas and points in the bytes behind the cells, far faster than cell by cell."""
    cells = pa.concat_arrays([pa.array([], pa.string()), *texts.chunks])
    valid, offsets, letters = cells.buffers()
    swapped = pa.py_buffer(letters.to_pybytes().translate(bytes.maketrans(b",.", b".,")))
    return pa.chunked_array([pa.StringArray.from_buffers(len(cells), offsets, swapped, valid)])


def _plain_pattern(decimal: str) -> str:
    mark = f"[{MARKS[decimal]}]"
    return rf"^[-+]?(?:(?:\d+{mark}?\d*|{mark}\d+)(?:[eE][-+]?\d+)?|(?i:inf|infinity))$"


def number_pattern(decimal: str) -> str:
    """An RE2 pattern for a number with any thousands separators, sign, currency or unit."""
    mark, other = ("[.]", ",") if decimal == "point" else (",", ".")
    grouped = rf"[1-9]\d{{0,2}}(?:[{other}'’\p{{Zs}}]\d{{3}})+"
    lakh = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if decimal == "point" else ""
    digits = rf"(?:(?:\d+|{grouped}{lakh})(?:{mark}\d*)?|{mark}\d+){_EXPONENT}"
    money = f"(?:{_CURRENCY}{_SPACE})?"
    amount = f"{money}{digits}{_UNIT}?"
    forms = [
        f"'?{money}(?:{_SIGN}{_SPACE})?{amount}",
        rf"{money}\({_SPACE}{amount}{_SPACE}\){_UNIT}?",  # accountants' negative
        f"{amount}-",
        f'="-?{digits}"',  # written so that Excel keeps the digits
    ]
    return f"^(?:{'|'.join(forms)})$"


def _split_units(
    texts: pa.ChunkedArray, decimal: str
) -> tuple[NDArray[np.float64], frozenset[str]]:
    """Split cells such as $12 or 3 kg into numbers and their units."""
    before, number, after = pc.extract_regex(texts, _PARTS).flatten()
    number = pc.replace_substring(number, "−", "-")
    number = pc.replace_substring_regex(number, f"[^-0-9eE{MARKS[decimal]}]", "")
    values = np.asarray(pc.replace_substring(number, ",", ".").cast(pa.float64()), dtype=float)
    negative = matches(before, "[-−–(]") | matches(after, "-$")
    affixes = pa.concat_arrays([pc.unique(before), pc.unique(after)])
    units = pc.replace_substring_regex(affixes, _NOT_UNIT, "")
    return np.where(negative, -values, values), frozenset(units.to_pylist()) - {""}
