"""Write one sheet anew, a row at a time."""

import copy
import re
import shutil
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from tempfile import TemporaryFile
from typing import IO

from lxml import etree

from mahaviz.data.cells import cell_text
from mahaviz.data.write.patch import NewCell, Position
from mahaviz.data.write.xlsx.attachments import drop, move_areas, move_formulas
from mahaviz.data.write.xlsx.formulas import SharedFormulas
from mahaviz.data.write.xlsx.package import Element, Rows, cells_of, serialised, sibling_tag
from mahaviz.data.write.xlsx.references import Area, Removal, cell_name

_ROWS_GO_HERE = "rows-go-here"


@dataclass
class SheetWriter:
    name: str  # in lower case
    removal: Removal
    outdated: Collection[Position]
    cells: Mapping[Position, NewCell] = field(default_factory=dict)
    merged: Sequence[Area] = ()
    # The numbers of the shared texts that removed and replaced cells held.
    dropped_texts: set[int] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._moves = self.name == self.removal.sheet and bool(self.removal.numbers)
        self._shared = SharedFormulas()
        self._styles: dict[int, str] = {}  # of the last cell seen in each column
        self._split: set[Area] = set()
        self._copies: dict[Position, list[Position]] = {}
        self._due: dict[int, dict[int, Element]] = defaultdict(dict)
        self._plan_merged_cells()
        self._new: dict[int, dict[int, NewCell]] = defaultdict(dict)
        for (row, column), cell in self.cells.items():
            self._new[row][column] = cell
        self._busy_rows = {row for row, _ in (*self.cells, *self._copies, *self.outdated)}

    def _plan_merged_cells(self) -> None:
        """A merged cell's value lies in its first cell, and stands for every row that it spans.
        So it moves if that cell goes, and is given to each row if one of them gets another."""
        for area in self.merged:
            first, tall = (area.top, area.left), range(area.top, area.bottom + 1)
            if len(tall) > 1 and any((row, area.left) in self.cells for row in tall):
                self._split.add(area)
                self._copies[first] = [(row, area.left) for row in tall[1:]]
            elif self._moves and self.removal.takes(first) and not self.removal.swallows(area):
                down, right = self.removal.steps_to_kept(first)
                self._copies[first] = [(area.top + down, area.left + right)]

    def write(self, rows: Rows, file: IO[bytes]) -> None:
        with TemporaryFile() as body:
            for number, row in rows:
                if self._change_row(number, row):
                    body.write(_without_declarations(row))
            rest = rows.rest
            for merge in list(rest.iter("{*}mergeCell")) if self._split else ():
                if Area.of(merge.get("ref")) in self._split:
                    drop(merge)
            if self._moves:
                move_areas(rest, self.removal)
            move_formulas(rest, self.removal, self.name)
            for holder in rest.iterfind("{*}sheetData"):
                holder.append(etree.Comment(_ROWS_GO_HERE))
            head, _, tail = serialised(rest).partition(f"<!--{_ROWS_GO_HERE}-->".encode())
            file.write(head)
            body.seek(0)
            shutil.copyfileobj(body, file)
            file.write(tail)

    def _change_row(self, number: int, row: Element) -> bool:
        """Whether the row stays."""
        removal, has_formula = self.removal, row.find("{*}c/{*}f") is not None
        moves = self._moves and (removal.across or number >= removal.numbers[0])
        near = number in self._due or number + 1 in self._busy_rows
        if not (moves or has_formula or near or number in self._busy_rows):
            return True
        cells = dict(cells_of(row))
        for column, cell in cells.items() if has_formula or number in self._busy_rows else ():
            self._change_formula(cell, (number, column))
            for target in self._copies.get((number, column), ()):
                self._due[target[0]][target[1]] = copy.deepcopy(cell)
        if number in self._due or number in self._new:
            cells = self._with_new_cells(number, row, cells)
        if number + 1 in self._new:
            self._styles = {column: c.get("s") for column, c in cells.items() if c.get("s")}
        if not moves:
            return True
        for column, cell in cells.items():
            if removal.takes((number, column)):
                self._note_text(cell)
                row.remove(cell)
            elif removal.across:
                cell.set("r", cell_name((number, removal.moved(column))))
            else:
                cell.set("r", cell_name((removal.moved(number), column)))
        if removal.across:
            row.attrib.pop("spans", None)
            return True
        row.set("r", str(removal.moved(number)))
        return not removal.has(number)

    def _change_formula(self, cell: Element, at: Position) -> None:
        """A shared formula is spelled out in each cell, since its first cell may change or go."""
        if (formula := cell.find("{*}f")) is not None:
            text = self._shared.text(formula, at)
            if formula.get("t") == "shared":
                for key in ("t", "si", "ref"):
                    formula.attrib.pop(key, None)
            formula.text = self.removal.formula(text, self.name) or None
            for key in ("ref", "r1", "r2") if self._moves else ():
                if area := formula.get(key):
                    formula.set(key, self.removal.area(area) or area)
        if at in self.outdated:
            _empty(cell, keep=formula)

    def _with_new_cells(
        self, number: int, row: Element, cells: dict[int, Element]
    ) -> dict[int, Element]:
        old = list(cells.values())
        cells = cells | self._due.pop(number, {})
        for column, new in self._new.get(number, {}).items():
            if column not in cells:
                style = {"s": self._styles[column]} if column in self._styles else {}
                cells[column] = row.makeelement(sibling_tag(row, "c"), style)
            self._note_text(cells[column])
            _fill(cells[column], new)
        for cell in old:
            row.remove(cell)
        for k, column in enumerate(sorted(cells)):
            cells[column].set("r", cell_name((number, column)))
            row.insert(k, cells[column])
        return cells

    def _note_text(self, cell: Element) -> None:
        if (number := shared_text(cell)) is not None:
            self.dropped_texts.add(number)


def shared_text(cell: Element) -> int | None:
    """The number of a cell's text in the workbook's list of texts."""
    return int(value) if cell.get("t") == "s" and (value := cell.findtext("{*}v")) else None


def _empty(cell: Element, keep: Element = None) -> None:
    for part in list(cell):
        if part is not keep:
            cell.remove(part)
    for key in ("t", "vm") if keep is not None else ("t", "vm", "cm"):
        cell.attrib.pop(key, None)


def _fill(cell: Element, new: NewCell) -> None:
    """A text is stored as a text, which no spreadsheet runs."""
    _empty(cell)
    if new.number is not None:
        etree.SubElement(cell, sibling_tag(cell, "v")).text = cell_text(new.number)
    elif new.text:
        cell.set("t", "inlineStr")
        inline = etree.SubElement(cell, sibling_tag(cell, "is"))
        etree.SubElement(inline, sibling_tag(cell, "t")).text = new.text


def _without_declarations(row: Element) -> bytes:
    """The XML of a row, which on its own would declare every namespace of its sheet again."""
    text = bytes(etree.tostring(row, encoding="UTF-8", with_tail=False))
    if row.nsmap != row.getparent().nsmap:
        return text
    end = text.index(b">")
    return re.sub(rb' xmlns(?::[\w.-]+)?="[^"]*"', b"", text[:end]) + text[end:]
