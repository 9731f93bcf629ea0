"""Write a table as delimited text."""

import codecs
from collections.abc import Iterator
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mahaviz.data.cells import cell_text
from mahaviz.data.origin import Reading
from mahaviz.data.schema.numbers import number_pattern
from mahaviz.data.table import Table
from mahaviz.spec import SEPARATORS

_BATCH_CELLS = 500_000
# A spreadsheet runs a cell that starts with one of these, or with its full-width form.
FORMULA = r"^(?:[\t\r\n]|\s*[-+=@\x{FF0B}\x{FF0D}\x{FF1D}\x{FF20}])"
_HARMLESS = r"^ *(?:-+|[-+]inf|[-+]?\p{Sc}? ?[\d.,:]+(?:[eE][-+]?\d+)? ?[\p{Sc}%KMB]?) *$"
_USUAL = Reading("text", "utf-8", "comma", "point")


def write_text(
    table: Table, file: IO[bytes], own_dialect: bool, mark_ascii: bool, header: bool
) -> None:
    own = table.reading if own_dialect and table.reading and table.reading.encoding else None
    dialect = own or _USUAL
    encoding = (dialect.encoding or "utf-8").removesuffix("-sig")
    marked = dialect.byte_order_mark if own else mark_ascii or not _fits(table, "ascii")
    if not encoding.startswith("utf") and not _fits(table, encoding):
        encoding, marked = "utf-8", True
    if header and marked and encoding == "utf-8":
        file.write(codecs.BOM_UTF8)
    encoder = codecs.getincrementalencoder(encoding)()
    # One column has no separator. Beside further columns, its decimal commas need a semicolon.
    separator = dialect.separator or ("semicolon" if dialect.decimal == "comma" else "comma")
    for columns in _batches(table, own, header):
        data = _lines(columns, SEPARATORS[separator], dialect.line_end)
        file.write(data if encoding == "utf-8" else encoder.encode(data.decode()))


def _batches(table: Table, own: Reading | None, header: bool) -> Iterator[list[pa.Array]]:
    """The texts of the header, and then of some rows at a time."""
    names = list(table.frame.columns)
    if header:
        headings = [table.origin.headings.get(name, name) for name in names] if own else names
        texts = _defused(pa.array(headings, pa.string()))
        yield [texts[j : j + 1] for j in range(len(names))]
    size = _BATCH_CELLS // len(names) + 1
    for start in range(0, len(table.frame), size):
        yield [_texts(table, name, slice(start, start + size), own) for name in names]


def _texts(table: Table, name: str, rows: slice, own: Reading | None) -> pa.Array:
    cells, kind = table.cells(name, rows), table.frame[name].dtype.kind
    texts = cells.all_text().combine_chunks()
    if kind == "b":
        return pc.ascii_lower(texts)
    if name not in table.origin.cells and kind in "iuf":
        return pc.replace_substring(texts, ".", ",") if own and own.decimal == "comma" else texts
    if name in table.origin.decimal_commas and not own:
        pointed = pc.replace_substring(pc.replace_substring(cells.texts, ".", ""), ",", ".")
        is_number = pc.match_substring_regex(cells.texts, number_pattern("comma"))
        texts = pc.if_else(is_number, pointed, texts).combine_chunks()
    return _defused(texts)


def defused_text(text: str) -> str:
    """One text, with an apostrophe before it if it would run."""
    plain = not text or text.removeprefix("-").replace(".", "").replace(",", "").isdecimal()
    return text if plain else str(_defused(pa.array([text]))[0].as_py())


def _defused(texts: pa.Array) -> pa.Array:
    """Put an apostrophe before each text that would run. A signed number does not."""
    if not _bytes(texts).translate(None, b"0123456789.,-eE"):
        suspects = pc.match_substring_regex(texts, "^-.*[-eE]")
    else:
        suspects = pc.match_substring_regex(texts, FORMULA)
    if not pc.any(suspects).as_py():
        return texts
    runs = pc.and_not(suspects, pc.match_substring_regex(texts, _HARMLESS))
    return pc.if_else(runs, pc.utf8_replace_slice(texts, 0, 0, "'"), texts)


def _lines(columns: list[pa.Array], separator: str, end: str) -> bytes:
    # Semicolons and tabs are quoted under any separator, as a spreadsheet may split at them.
    special = f'{separator}";\t\r\n'
    quoted = []
    for texts in columns:
        raw = _bytes(texts)
        bare = len(columns) == 1 or separator == " "  # where an empty cell would vanish
        if bare or any(letter in raw for letter in special.encode()):
            needs = pc.match_substring_regex(texts, f"[{special}]" + "|^$" * bare)
            inside = pc.replace_substring(texts, '"', '""')
            texts = pc.if_else(needs, pc.binary_join_element_wise('"', inside, '"', ""), texts)
        quoted.append(texts)
    quoted[-1] = pc.binary_join_element_wise(quoted[-1], end, "")
    return _bytes(pc.binary_join_element_wise(*quoted, separator))


def _bytes(texts: pa.Array) -> bytes:
    """All the texts end to end."""
    _, offsets, letters = texts.buffers()
    bounds = np.frombuffer(offsets, np.int32)[[texts.offset, texts.offset + len(texts)]]
    return bytes(letters[int(bounds[0]) : int(bounds[1])])


def _fits(table: Table, encoding: str) -> bool:
    """Whether an encoding has all the letters of the table."""
    try:
        "".join(map(cell_text, table.frame.columns)).encode(encoding)
        for name in table.frame.columns:
            if name in table.origin.cells or table.frame[name].dtype.kind not in "iufb":
                for chunk in table.cells(name).texts.chunks:
                    _bytes(chunk).decode().encode(encoding)
    except UnicodeEncodeError:
        return False
    return True
