"""The formulas of a workbook, and which of them a change concerns."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from mahaviz.data.write.patch import Position
from mahaviz.data.write.xlsx.package import Element, Package, Rows, cells_of
from mahaviz.data.write.xlsx.references import Area, Removal, copied, tokens

Cell = tuple[str, Position]  # with its sheet's name in lower case
Place = tuple[str, Area]

_COMPUTED_REFERENCES = {"INDIRECT", "OFFSET"}
_OWN_POSITION = {"ROW", "COLUMN"}
_FEW_ROWS = 8


@dataclass(frozen=True)
class Effects:
    """What a change does to the formulas that stay."""

    outdated: set[Cell]  # their saved results no longer hold
    broken: list[Cell]  # they refer to nothing but removed cells
    unfollowed: list[Cell]  # they compute their references, which therefore cannot be moved


class SharedFormulas:
    """A formula that was filled down is stored once, in its first cell."""

    def __init__(self) -> None:
        self._first: dict[str, tuple[Position, str]] = {}

    def text(self, formula: Element, cell: Position) -> str:
        """Ask for a sheet's cells in their order."""
        if formula.get("t") != "shared":
            return str(formula.text or "")
        if formula.text:
            self._first[formula.get("si")] = cell, formula.text
        (row, column), text = self._first[formula.get("si")]
        return copied(text, cell[0] - row, cell[1] - column)


class Formulas:
    def __init__(self, package: Package) -> None:
        self.count = 0
        self.lines: set[tuple[str, bool, int]] = set()  # rows (False) and columns with a formula
        self.arrays: dict[Cell, Area] = {}  # formulas that fill several cells
        self.merged: dict[str, list[Area]] = {}
        self._users: dict[Place, list[Cell]] = defaultdict(list)
        self._unknown: list[Cell] = []  # what these depend on cannot be read off them
        self._positional: list[Cell] = []
        self._names: dict[str, list[str]] = defaultdict(list)
        self._tables: dict[str, Place] = {}
        for name in package.tree(package.book).iter("{*}definedName"):
            self._names[name.get("name").lower()].append(name.text or "")
        for sheet, part in package.sheets.items():
            for table in map(package.tree, package.linked(part, "table")):
                area = Area.of(table.get("ref"))
                self._tables[table.get("displayName").lower()] = sheet.lower(), area
        for sheet, part in package.sheets.items():
            if package.mentions(part, "f", "mergeCell"):
                self._read(Rows(package, part), sheet.lower())
        # Most references stay within a row, and those are looked up. The others are searched.
        self._by_row: dict[tuple[str, int], list[Place]] = defaultdict(list)
        self._tall: list[Place] = []
        for sheet, area in self._users:
            if area.bottom - area.top >= _FEW_ROWS:
                self._tall.append((sheet, area))
                continue
            for row in range(area.top, area.bottom + 1):
                self._by_row[sheet, row].append((sheet, area))

    def _read(self, rows: Rows, sheet: str) -> None:
        shared = SharedFormulas()
        for number, row in rows:
            for column, cell in cells_of(row) if row.find("{*}c/{*}f") is not None else ():
                if (formula := cell.find("{*}f")) is not None:
                    user = sheet, (number, column)
                    self.count += 1
                    self.lines |= {(sheet, False, number), (sheet, True, column)}
                    self._note(user, shared.text(formula, user[1]), ())
                    if formula.get("t") in ("array", "dataTable") and ":" in formula.get("ref", ""):
                        self.arrays[user] = Area.of(formula.get("ref"))
        self.merged[sheet] = [Area.of(each.get("ref")) for each in rows.rest.iter("{*}mergeCell")]

    def _note(self, user: Cell, formula: str, within: tuple[str, ...]) -> None:
        """Record what a cell's formula depends on. `within` are the names that led to it."""
        for sheet, area, word, after in tokens(formula):
            name = (word or "").lower()
            if ":" in (sheet or "") or (after == "(" and name.upper() in _COMPUTED_REFERENCES):
                self._unknown.append(user)
            elif area:
                self._users[sheet or user[0], Area.of(area)].append(user)
            elif after == "(" and name.upper() in _OWN_POSITION:
                self._positional.append(user)
            elif name in self._tables:
                home, table = self._tables[name]
                if "#This Row" in (after or ""):
                    table = table._replace(top=user[1][0], bottom=user[1][0])
                self._users[home, table].append(user)
            elif name in self._names and name not in within:
                for meaning in self._names[name]:
                    self._note(user, meaning, (*within, name))

    def effects(self, changed: Iterable[Position], removal: Removal) -> Effects:
        """Of giving new values to some cells of the removal's sheet, and then making it."""
        sheet = removal.sheet
        replaced = {(sheet, cell) for cell in changed}

        def staying(cells: Iterable[Cell]) -> list[Cell]:
            kept = {c for c in cells if c[0] != sheet or not removal.takes(c[1])} - replaced
            return sorted(kept)

        cut = [p for p in self._users if p[0] == sheet and removal.count_in(p[1])]
        broken = staying(
            u for place in cut if removal.swallows(place[1]) for u in self._users[place]
        )
        first = [*replaced, *self._unknown, *(user for place in cut for user in self._users[place])]
        if removal.numbers:
            first += self._positional
        unfollowed = staying(self._unknown) if removal.numbers else []
        return Effects(set(staying(self._reached(first))), broken, unfollowed)

    def _reached(self, waiting: list[Cell]) -> set[Cell]:
        """Some cells, and all that depend on them."""
        reached: set[Cell] = set()
        rows: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        tall = self._tall
        while waiting:
            while waiting:
                if (cell := waiting.pop()) not in reached:
                    reached.add(cell)
                    rows[cell[0]][cell[1][1]].append(cell[1][0])
                    waiting += self._next_to(cell)
            for columns in rows.values():
                for numbers in columns.values():
                    numbers.sort()
            hit = {place for place in tall if _meets(place[1], rows[place[0]])}
            tall = [place for place in tall if place not in hit]
            waiting = [user for place in hit for user in self._users[place]]
        return reached

    def _next_to(self, cell: Cell) -> Iterator[Cell]:
        sheet, at = cell
        for place in self._by_row.get((sheet, at[0]), ()):
            if place[1].holds(at):
                yield from self._users[place]
        if cell in self.arrays:
            yield from ((sheet, each) for each in self.arrays[cell].cells())


def _meets(area: Area, rows_by_column: dict[int, list[int]]) -> bool:
    return any(
        bisect_left(rows, area.top) < bisect_left(rows, area.bottom + 1)
        for column, rows in rows_by_column.items()
        if area.left <= column <= area.right
    )
