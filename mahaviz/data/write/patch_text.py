"""Change some cells and lines of a text file, and copy every other byte."""

import codecs
import re
import sys
from collections import defaultdict
from typing import IO

import numpy as np
from numpy.typing import NDArray

from mahaviz.data.cells import INVISIBLE
from mahaviz.data.origin import Reading
from mahaviz.data.write.patch import NewCell, Patch
from mahaviz.data.write.text import defused_text
from mahaviz.errors import DataError
from mahaviz.notices.phrases import quoted
from mahaviz.spec import SEPARATORS

_BLOCK = 2**22
Span = tuple[int, int]


def patch_text(data: bytes, reading: Reading, patch: Patch, file: IO[bytes]) -> None:
    """Raises DataError if a cell is not where the patch has it."""
    text = _Text(data, reading)
    by_line: dict[int, dict[int, NewCell]] = defaultdict(dict)
    for (line, column), cell in patch.cells.items():
        by_line[line][column] = cell
    gone_lines = set(() if patch.across else patch.removed)
    gone_columns = set(patch.removed if patch.across else ())
    touched = {*by_line, *gone_lines, *(patch.table_lines if gone_columns else ())}
    view, done = memoryview(data), 0
    for line in sorted(touched):
        if (start := text.start(line)) < done:  # a line inside a quoted cell
            continue
        file.write(view[done:start])
        record, done = text.record(line)
        if line not in gone_lines:
            edits = text.edits(record, line, by_line[line], gone_columns)
            file.write(text.spliced(data[start:done], record, edits))
    file.write(view[done:])


class _Text:
    """Finds lines and cells as the reader does, without decoding more than the lines asked for."""

    def __init__(self, data: bytes, reading: Reading) -> None:
        self._data = data
        self._codec, skipped = _codec_without_mark(data, reading.encoding or "utf-8")
        self._starts = _line_starts(data, self._codec, skipped)
        self._padded, self._quote = reading.padded, reading.quote
        self._separator = SEPARATORS[reading.separator] if reading.separator else ""
        q, marks = self._quote, " \t" if self._padded else re.escape(self._separator)
        space = "" if self._separator == " " else " ?"
        self._open = re.compile(rf"{space}{q}(?:[^{q}]++|{q}{q})*+\Z")
        self._cell = re.compile(rf"(?:{space}{q}((?:[^{q}]++|{q}{q})*+){q})?([^{marks}\r\n]*)")
        self._gap = re.compile(
            r"[ \t]++(?![\r\n]|\Z)" if self._padded else f"[{marks}]" if marks else "(?!)"
        )

    def start(self, line: int) -> int:
        return int(self._starts[min(line, len(self._starts)) - 1])

    def record(self, line: int) -> tuple[str, int]:
        """The text of the row that starts in a line, with its line end, and the byte after it."""
        start, count = self.start(line), 1
        while True:
            end = self.start(line + count)
            text = self._data[start:end].decode(self._codec)
            if self._quote not in text:
                return text, end
            spans = self._spans(text)
            if end == len(self._data) or not any(self._open.match(text, a) for a, _ in spans):
                lines = len(re.findall(r"\r\n?|\n", text[: spans[-1][1]])) + 1
                end = self.start(line + lines)
                return self._data[start:end].decode(self._codec), end
            count *= 2

    def _spans(self, record: str) -> list[Span]:
        spans, at = [], len(record) - len(record.lstrip(" \t")) if self._padded else 0
        while cell := self._cell.match(record, at):
            spans.append(cell.span())
            if not (gap := self._gap.match(record, cell.end())):
                break
            at = gap.end()
        return spans

    def edits(
        self, record: str, line: int, cells: dict[int, NewCell], gone: set[int]
    ) -> list[tuple[Span, str]]:
        """The parts of a row's text that change, in order, each with its new text."""
        spans, edits = self._spans(record), []
        last_end, first = spans[-1][1], True
        for column in range(1, max(len(spans), *cells, 0) + 1):
            new = cells.get(column)
            if column > len(spans):  # a short row is lengthened as far as a new value needs
                if column not in gone and any(c.text for k, c in cells.items() if k >= column):
                    filled = self._written("", new.text if new else "", alone=False)
                    edits.append(((last_end, last_end), self._separator + filled))
                continue
            start, end = spans[column - 1]
            if column in gone:  # with the separator before it or, at the row's start, after it
                after = spans[column][0] if column < len(spans) else end
                edits.append(((start, after) if first else (spans[column - 2][1], end), ""))
                continue
            first = False
            if new is not None:
                self._require(record[start:end], new.old, line, column)
                text = self._written(record[start:end], new.text, alone=len(spans) == 1)
                edits.append(((start, end), text))
        return edits

    def _require(self, field: str, old: str, line: int, column: int) -> None:
        found = self._cell.match(field)
        assert found  # the pattern matches the empty text too
        inside = (found[1] or "").replace(self._quote * 2, self._quote) + found[2]
        if old.strip(INVISIBLE) not in (inside.strip().strip(INVISIBLE), field.strip()):
            raise DataError(
                f"Cell {column:,} of line {line:,} is {quoted(field)} and not {quoted(old)}, so the"
                " file cannot be changed in place. Ask for the cleaned table as a workbook."
            )

    def _written(self, field: str, text: str, alone: bool) -> str:
        """A new cell, with the quotes and the spaces that the old one had around it."""
        q, text, core = self._quote, defused_text(text), field.strip(" ")
        if not text:  # where an empty cell would vanish, it is spelled out
            return "NaN" if self._padded else q * 2 if alone or core.startswith(q) else ""
        if core.startswith(q) or any(c in text for c in f"{self._separator}{q}\r\n"):
            return " " * field.startswith(f" {q}") + q + text.replace(q, q * 2) + q
        return field.replace(core, text, 1) if core else text

    def spliced(self, raw: bytes, record: str, edits: list[tuple[Span, str]]) -> bytes:
        """Some encodings spell a letter in two ways, so untouched text is never encoded anew."""
        parts, letter, byte = [], 0, 0
        for (start, end), text in edits:
            kept = byte + len(record[letter:start].encode(self._codec))
            try:
                parts += [raw[byte:kept], text.encode(self._codec)]
            except UnicodeEncodeError:
                raise DataError(
                    f"{quoted(text)} cannot be written in the file's encoding, {self._codec}."
                    " Correct the cell to a plain number."
                ) from None
            letter, byte = end, kept + len(record[start:end].encode(self._codec))
        return b"".join([*parts, raw[byte:]])


def _codec_without_mark(data: bytes, encoding: str) -> tuple[str, int]:
    """The codec of a part of the file, and the length of the file's byte order mark."""
    name = codecs.lookup(encoding).name.removesuffix("-sig")
    if not name.startswith("utf"):
        return name, 0
    orders = ("-le", "-be") if sys.byteorder == "little" else ("-be", "-le")
    choices = [name + order for order in orders] if name in ("utf-16", "utf-32") else [name]
    for codec in choices:
        if data.startswith(mark := "\ufeff".encode(codec)):
            return codec, len(mark)
    return choices[0], 0


def _line_starts(data: bytes, codec: str, skipped: int) -> NDArray[np.intp]:
    """The first byte of each line, and then the file's length."""
    size = len("\n".encode(codec))
    units = np.frombuffer(data, f"u{size}", len(data) // size)
    feed, back = np.frombuffer("\n\r".encode(codec), units.dtype)
    starts = [np.array([skipped])]
    for at in range(0, len(units), _BLOCK):
        part = units[at : at + _BLOCK + 1]
        feeds = part == feed
        ends = feeds | ((part == back) & ~np.append(feeds[1:], False))
        starts.append((np.flatnonzero(ends[:_BLOCK]) + at + 1) * size)
    return np.concatenate([*starts, [len(data)]])
