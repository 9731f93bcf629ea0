"""The parts of an xlsx file, and the rows and cells of its sheets."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from lxml import etree

from mahaviz.caching import cached_property
from mahaviz.data.write.xlsx.references import position

Element = Any  # lxml has no type annotations
_CHUNK_BYTES = 4_000_000


class Package:
    def __init__(self, data: bytes) -> None:
        self.archive = zipfile.ZipFile(io.BytesIO(data))
        self._names = {name.lower(): name for name in self.archive.namelist()}

    def tree(self, part: str) -> Element:
        """Excel's drawings of notes are not always well-formed."""
        parser = etree.XMLParser(resolve_entities=False, recover=part.endswith(".vml"))
        return etree.fromstring(self.archive.read(part), parser)

    def links(self, part: str) -> dict[str, tuple[str, str]]:
        """By its id, the kind of each part that a part refers to, and that part's name."""
        if (listing := self._names.get(links_part(part).lower())) is None:
            return {}
        found = {}
        for link in self.tree(listing).iter("{*}Relationship"):
            path = posixpath.join("/", posixpath.dirname(part), unquote(link.get("Target")))
            name = self._names.get(posixpath.normpath(path).lstrip("/").lower())
            if name and link.get("TargetMode") != "External":
                found[link.get("Id")] = link.get("Type").rpartition("/")[2], name
        return found

    def linked(self, part: str, *kinds: str) -> list[str]:
        return [name for kind, name in self.links(part).values() if kind in kinds]

    @cached_property
    def book(self) -> str:
        return self.linked("", "officeDocument")[0]

    @cached_property
    def sheets(self) -> dict[str, str]:
        """The part of each sheet, by the sheet's name."""
        links, found = self.links(self.book), {}
        for sheet in self.tree(self.book).iterfind("{*}sheets/{*}sheet"):
            key = next((value for name, value in sheet.items() if name.endswith("}id")), None)
            if key in links:
                found[sheet.get("name")] = links[key][1]
        return found

    @cached_property
    def ending(self) -> str:
        """The ending of a file name under which a spreadsheet opens this file."""
        if self.book.endswith(".bin"):
            return "xlsb"
        types = self.archive.read("[Content_Types].xml")
        return "xlsm" if b"macroEnabled.main" in types else "xlsx"

    def mentions(self, part: str, *elements: str) -> bool:
        """Whether a part may hold one of some elements, at a fraction of the cost of parsing it."""
        pattern, end = re.compile(rf"[<:](?:{'|'.join(elements)})[\s>/]|\x00".encode()), b""
        with self.archive.open(part) as file:
            while chunk := file.read(_CHUNK_BYTES):
                if pattern.search(end + chunk):
                    return True
                end = chunk[-50:]
        return False


class Rows:
    """The rows of a sheet with their numbers, one in memory at a time. Afterwards `rest` is the
    sheet without them."""

    def __init__(self, package: Package, part: str) -> None:
        self._package, self._part = package, part
        self.rest: Element = None

    def __iter__(self) -> Iterator[tuple[int, Element]]:
        with self._package.archive.open(self._part) as file:
            events, number = etree.iterparse(file, tag="{*}row", resolve_entities=False), 0
            for _, row in events:
                if (parent := row.getparent()).tag.endswith("sheetData"):
                    number = int(row.get("r", number + 1))
                    yield number, row
                    row.clear()
                    while row.getprevious() is not None:
                        del parent[0]
            self.rest = events.root
        for rows in self.rest.iterfind("{*}sheetData"):
            rows.clear(keep_tail=True)


def cells_of(row: Element) -> Iterator[tuple[int, Element]]:
    """A row's cells with their columns. A cell that names none follows the one before."""
    column = 0
    for cell in row.iterchildren("{*}c"):
        column = position(name)[1] if (name := cell.get("r")) else column + 1
        yield column, cell


def links_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def sibling_tag(element: Element, name: str) -> str:
    """The tag of another element in the same namespace."""
    return str(element.tag).removesuffix(local_name(element)) + name


def serialised(tree: Element) -> bytes:
    return bytes(etree.tostring(tree, encoding="UTF-8", xml_declaration=True, standalone=True))
