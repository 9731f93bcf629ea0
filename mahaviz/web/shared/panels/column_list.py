"""The list of every column with its role, histogram and gaps. assets/columns.js draws it."""

from dash.development.base_component import Component

from mahaviz.data.account import Account, account
from mahaviz.data.summaries import ColumnSummary, column_summaries
from mahaviz.notices.reading_account import COLUMN_REASONS
from mahaviz.web.shared.page import Props
from mahaviz.web.shared.panels.columns import offered_logs, shown_selection
from mahaviz.web.shared.view import View

_SUMMARY_BYTES = 600  # what the cache is charged for each column


class ColumnList(Component):
    """The place of the list. An update fills it with `column_list(...)`."""

    _namespace = "mahaviz"
    _type = "ColumnList"

    def __init__(self, id: str) -> None:
        self._prop_names = ["id"]
        self._valid_wildcard_attributes = []
        super().__init__(id=id)  # type: ignore[no-untyped-call]


def view_account(view: View) -> Account:
    if view.refused:
        return account(view.table, shown_selection(view))
    model = view.analysis.model
    return account(view.table, shown_selection(view), model.varying, model.context_and_time)


def column_list(view: View, entries: Account) -> Props:
    """All the columns at once: the browser searches them and turns the pages."""
    table = view.table
    summaries = view.bench.cache.get(
        (*view.loaded.key, "summaries"),
        lambda: column_summaries(table),
        lambda made: _SUMMARY_BYTES * len(made),
    )
    selection, asked, roles = shown_selection(view), view.spec.selection, table.roles
    chosen, logged = set(selection.columns), set(selection.log)
    numeric, loggable = set(roles.numeric), offered_logs(view, selection)
    checked = set() if view.refused else chosen - set(view.analysis.columns)
    notes = dict.fromkeys(checked, "checked, outside the ellipse")
    columns = [
        {
            "name": entry.name,
            "place": entry.place,
            "about": table.origin.descriptions.get(entry.name, "")[:200],
            "why": COLUMN_REASONS[entry.reason] if entry.reason else notes.get(entry.name, ""),
            "chosen": entry.name in chosen,
            "numeric": entry.name in numeric,
            "log": entry.name in logged if entry.name in loggable else None,
            **_summary(summaries[entry.name], entry.name in numeric),
        }
        for entry in entries.columns
    ]
    others = {role: getattr(selection, role) for role in ("truth", "group", "time", "label")}
    # A role that the table gives a column by itself can be moved to another, but not taken away.
    fixed = [role for role, name in others.items() if name and getattr(asked, role) is None]
    return {"fields": [{"columns": columns, "roles": others, "fixed": fixed}]}


def _summary(summary: ColumnSummary, numeric: bool) -> dict[str, object]:
    """Each bar is a digit for its height; a bin that holds any row has at least 1."""
    top = max(summary.counts, default=0) or 1
    return {
        "gaps": summary.gaps,
        "bars": "".join(str(-(-9 * count // top)) for count in summary.counts),
        "values": (" to " if numeric else ", ").join(dict.fromkeys(summary.ends)),
        "usable": summary.can_be_numbers,
    }
