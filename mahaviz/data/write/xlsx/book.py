"""Apply a patch to a workbook."""

import re
import shutil
import zipfile
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import IO

from lxml import etree

from mahaviz.caching import cached_property
from mahaviz.data.write.patch import Patch, Position
from mahaviz.data.write.xlsx.attachments import move_areas, move_formulas
from mahaviz.data.write.xlsx.formulas import Cell, Effects, Formulas
from mahaviz.data.write.xlsx.package import (
    Element,
    Package,
    Rows,
    cells_of,
    links_part,
    local_name,
    serialised,
    sibling_tag,
)
from mahaviz.data.write.xlsx.references import Removal, cell_name
from mahaviz.data.write.xlsx.sheet import SheetWriter, shared_text
from mahaviz.errors import DataError
from mahaviz.notices import Notice
from mahaviz.notices import review as say
from mahaviz.notices.phrases import LISTED

_ATTACHED = ("table", "comments", "threadedComment", "vmlDrawing", "drawing", "pivotTable")
_REFERRING = re.compile(r"/(chart|chartEx|pivotCacheDefinition)\d*\.xml$")
_BEFORE_CALCULATION = {"sheets", "functionGroups", "externalReferences", "definedNames"}
_BYTES_A_FORMULA = 1000


class Workbook:
    """An xlsx file, and the sheet of it that holds the table."""

    def __init__(self, data: bytes, sheet: str) -> None:
        self._data, self._sheet = data, sheet
        with _understood():
            self._package = Package(data)
            self.ending = self._package.ending

    @property
    def nbytes(self) -> int:
        return len(self._data) + _BYTES_A_FORMULA * self._formulas.count

    @cached_property
    def _formulas(self) -> Formulas:
        with _understood():
            return Formulas(self._package)

    def has_formula(self, number: int, across: bool) -> bool:
        """Whether a row of the table's sheet holds a formula; or a column, if `across`."""
        return (self._sheet.lower(), across, number) in self._formulas.lines

    def notices(
        self, changed: Collection[Position], removed: Sequence[int], across: bool
    ) -> list[Notice]:
        """What the patched workbook will not keep. Raises DataError if it cannot be written."""
        effects = self._effects(changed, Removal(self._sheet.lower(), removed, across))
        found = list[Notice]()
        for notice, cells in (
            (say.BrokenFormulas, effects.broken),
            (say.UnfollowedFormulas, effects.unfollowed),
            (say.OutdatedFormulas, sorted(effects.outdated)),
        ):
            if cells:
                found.append(notice(tuple(map(self._name, cells[:LISTED])), len(cells)))
        if self._package.linked(self._package.book, "pivotCacheDefinition"):
            found.append(say.OldPivotTables())
        return found

    def write(self, patch: Patch, file: IO[bytes]) -> None:
        if not patch.cells and not patch.removed:
            file.write(self._data)
            return
        with _understood(), zipfile.ZipFile(file, "w") as archive:
            self._write(patch, archive)

    def _name(self, cell: Cell) -> str:
        sheet = next(name for name in self._package.sheets if name.lower() == cell[0])
        return f"{sheet}!" * (sheet != self._sheet) + cell_name(cell[1])

    def _removal(self, patch: Patch) -> Removal:
        return Removal(self._sheet.lower(), patch.removed, patch.across)

    def _effects(self, changed: Collection[Position], removal: Removal) -> Effects:
        for (sheet, first), area in self._formulas.arrays.items():
            if sheet == removal.sheet and (removal.takes(first) or any(map(area.holds, changed))):
                raise DataError(
                    f"The formula in {cell_name(first)} fills several cells, and no part of it can"
                    " be changed. Take back the decisions on them, or ask for the table as CSV."
                )
        return self._formulas.effects(changed, removal)

    def _write(self, patch: Patch, archive: zipfile.ZipFile) -> None:
        package, removal = self._package, self._removal(patch)
        outdated, writers = self._effects(patch.cells, removal).outdated, {}
        for name, part in package.sheets.items():
            key = name.lower()
            stale = {cell for sheet, cell in outdated if sheet == key}
            if name == self._sheet:
                merged = self._formulas.merged.get(key, ())
                writers[part] = SheetWriter(key, removal, stale, patch.cells, merged)
            elif stale or (
                patch.removed and package.mentions(part, "f", r"formula\d?", "hyperlink")
            ):
                writers[part] = SheetWriter(key, removal, stale)
        # The order of calculation lists cells by their old places. A spreadsheet makes it anew.
        left_out = package.linked(package.book, "calcChain")
        trees = self._changed_parts(removal, bool(outdated), left_out)
        texts = package.linked(package.book, "sharedStrings")
        for entry in sorted(package.archive.infolist(), key=lambda e: e.filename in texts):
            if (part := entry.filename) in left_out:
                continue
            if part in texts and (dropped := writers[package.sheets[self._sheet]].dropped_texts):
                trees[part] = self._without_texts(part, dropped, patch)
            new = zipfile.ZipInfo(part, entry.date_time)
            new.compress_type, new.file_size = zipfile.ZIP_DEFLATED, entry.file_size
            with archive.open(new, "w") as file:
                if part in writers:
                    writers[part].write(Rows(package, part), file)
                elif part in trees:
                    file.write(serialised(trees[part]))
                else:
                    with package.archive.open(entry) as old:
                        shutil.copyfileobj(old, file)

    def _changed_parts(
        self, removal: Removal, recalculate: bool, left_out: list[str]
    ) -> dict[str, Element]:
        """The parts other than sheets that change, by name."""
        package = self._package
        homes: dict[str, str | None] = {package.book: None}
        if removal.numbers:
            homes |= dict.fromkeys(filter(_REFERRING.search, package.archive.namelist()))
            for name, part in package.sheets.items():
                kinds = _ATTACHED if name == self._sheet else ("table",)
                homes |= dict.fromkeys(package.linked(part, *kinds), name.lower())
        trees = {}
        for part, home in homes.items():
            before = serialised(tree := package.tree(part))
            if home == removal.sheet:
                move_areas(tree, removal)
            move_formulas(tree, removal, home)
            if part == package.book and recalculate:
                _ask_for_calculation(tree)
            if serialised(tree) != before:
                trees[part] = tree
        for part in ("[Content_Types].xml", links_part(package.book)) if left_out else ():
            trees[part] = package.tree(part)
            for entry in list(trees[part]):
                if "calcChain" in entry.get("Type", "") + entry.get("ContentType", ""):
                    trees[part].remove(entry)
        return trees

    def _without_texts(self, part: str, dropped: set[int], patch: Patch) -> Element:
        """The list of texts, with those emptied that only removed cells held: an excluded
        person's name must not stay behind in the file."""
        package, removal, unused = self._package, self._removal(patch), set(dropped)
        moved = {(area.top, area.left) for area in self._formulas.merged.get(removal.sheet, ())}
        for name, sheet in package.sheets.items():
            for number, row in Rows(package, sheet):
                for column, cell in cells_of(row):
                    if (text := shared_text(cell)) in unused:
                        at = number, column
                        gone = name == self._sheet and (at in patch.cells or removal.takes(at))
                        if not gone or at in moved:
                            unused.remove(text)
        tree = package.tree(part)
        tree.attrib.pop("count", None)
        tree.attrib.pop("uniqueCount", None)
        for number, entry in enumerate(tree.iterfind("{*}si")):
            if number in unused:
                entry.clear()
                etree.SubElement(entry, sibling_tag(entry, "t"))
        return tree


def _ask_for_calculation(book: Element) -> None:
    if (settings := book.find("{*}calcPr")) is None:
        settings = book.makeelement(sibling_tag(book, "calcPr"))
        [each for each in book if local_name(each) in _BEFORE_CALCULATION][-1].addnext(settings)
    settings.set("fullCalcOnLoad", "1")


@contextmanager
def _understood() -> Iterator[None]:
    """The reader has seen only the table's sheet, so another part may be damaged."""
    try:
        yield
    except DataError:
        raise
    except (zipfile.BadZipFile, zlib.error, etree.LxmlError, LookupError, ValueError) as error:
        raise DataError(
            "A part of the workbook is damaged, so it cannot be changed in place. Save it again"
            " from a spreadsheet, or ask for the cleaned table as CSV."
        ) from error
