"""Move what is attached to cells: names, rules, links, tables, notes, drawings and charts."""

from mahaviz.data.write.xlsx.package import Element, local_name
from mahaviz.data.write.xlsx.references import Area, Removal, copied

_FORMULAS = {"f", "formula", "formula1", "formula2", "definedName", "calculatedColumnFormula"}
_FORMULAS |= {"totalsRowFormula", "FmlaLink", "FmlaRange"}
_FORMULA_ATTRIBUTES = {"hyperlink": "location", "cfvo": "val"}
_RULES = {"conditionalFormatting", "dataValidation"}
# A spreadsheet calls a file damaged in which one of these lists is empty.
_LISTS = {"mergeCells", "hyperlinks", "dataValidations", "ignoredErrors", "protectedRanges", "cols"}
_LISTS |= {"conditionalFormattings", "sparklines", "sparklineGroups", "ext", "extLst"}


def move_formulas(tree: Element, removal: Removal, home: str | None) -> None:
    """Point the formulas of a part at the cells' new places. `home` is the part's own sheet."""
    for element in tree.iter("{*}*"):
        name = local_name(element)
        if name in _FORMULAS and element.text:
            element.text = removal.formula(element.text, home)
        elif (key := _FORMULA_ATTRIBUTES.get(name)) and element.get(key):
            element.set(key, removal.formula(element.get(key), home))
        elif name == "worksheetSource" and (area := element.get("ref")):  # of a pivot table
            moves = element.get("sheet", "").lower() == removal.sheet
            element.set("ref", (moves and removal.area(area)) or area)


def move_areas(tree: Element, removal: Removal) -> None:
    """In a part of the removal's own sheet, move each range, and drop what has no cell left."""
    if removal.across and local_name(tree) == "table":
        _drop_table_columns(tree, removal)
    for element in list(tree.iter("{*}*")):
        name = local_name(element)
        if name == "sqref" and element.text:
            element.text = _moved_areas(element.getparent(), element.text, removal)
        for key in ("ref", "sqref") if name != "selection" else ():
            if element.get(key):
                element.set(key, _moved_areas(element, element.get(key), removal))
        if name == "col" and element.get("min") and removal.across:
            first, last = (int(element.get(key)) for key in ("min", "max"))
            element.set("min", str(first := removal.moved(first)))
            element.set("max", str(last := removal.moved(last + 1) - 1))
            if last < first:
                drop(element)
        elif name == ("col" if removal.across else "row") and element.text:  # a drawing's corner
            element.text = str(removal.moved(int(element.text) + 1) - 1)
        elif name == ("colBreaks" if removal.across else "rowBreaks"):
            for each in element:
                each.set("id", str(removal.moved(int(each.get("id", 0)) + 1) - 1))
        elif name == "ClientData":
            _move_note(element, removal)


def drop(element: Element) -> None:
    """Remove an element, and any list that this leaves empty."""
    if (parent := element.getparent()) is None:
        return
    parent.remove(element)
    if parent.get("count"):
        parent.set("count", str(len(parent)))
    if not len(parent) and local_name(parent) in _LISTS:
        drop(parent.getparent() if local_name(parent) == "sparklines" else parent)


def _moved_areas(owner: Element, areas: str, removal: Removal) -> str:
    before = areas.split()
    kept = [area for area in before if removal.area(area)]
    after = [removal.area(area) or "" for area in kept]
    if not kept or (local_name(owner) == "mergeCell" and len(set(after[0].split(":"))) == 1):
        drop(owner)
    elif local_name(owner) in _RULES:
        # A rule's formula is written for its first cell, which may be among the removed ones.
        (row, column), (top, left) = Area.of(before[0])[:2], Area.of(kept[0])[:2]
        down, right = removal.steps_to_kept((top, left))
        for each in owner.iter("{*}*"):
            if local_name(each) in _FORMULAS and each.text:
                each.text = copied(each.text, top + down - row, left + right - column)
    return " ".join(after)


def _drop_table_columns(table: Element, removal: Removal) -> None:
    left = Area.of(table.get("ref")).left
    for number, column in enumerate(table.findall("{*}tableColumns/{*}tableColumn"), left):
        if removal.has(number):
            drop(column)
    for rule in table.findall("{*}autoFilter/{*}filterColumn"):
        number = left + int(rule.get("colId"))
        rule.set("colId", str(removal.moved(number) - removal.moved(left)))
        if removal.has(number):
            drop(rule)


def _move_note(data: Element, removal: Removal) -> None:
    """The box of a note names its cell from 0, and its corners as column, offset, row, offset."""
    own = data.find("{*}Column" if removal.across else "{*}Row")
    if own is not None:
        if removal.has(int(own.text) + 1):
            drop(data.getparent())
        own.text = str(removal.moved(int(own.text) + 1) - 1)
    if (anchor := data.find("{*}Anchor")) is not None:
        numbers = [int(part) for part in anchor.text.split(",")]
        for k in (0, 4) if removal.across else (2, 6):
            numbers[k] = removal.moved(numbers[k] + 1) - 1
        anchor.text = ", ".join(map(str, numbers))
