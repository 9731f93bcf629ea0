"""Notices and refusals as boxes on a page, each with its remedies as buttons."""

from collections.abc import Iterable

from dash import html

from mahaviz.errors import DataError
from mahaviz.notices import Notice
from mahaviz.web.elements import action_button, setting_button
from mahaviz.web.uploads import GoneError
from mahaviz.web.view import View


def notice_notes(notices: Iterable[Notice]) -> list[html.Div]:
    return [
        html.Div(
            [
                html.P(notice.message),
                *(setting_button(r.label, r.settings) for r in notice.remedies),
            ],
            className=f"note note-{notice.code}",
        )
        for notice in notices
    ]


def error_note(error: DataError, view: View) -> html.Div:
    buttons = []
    if isinstance(error, GoneError):
        buttons.append(action_button("Upload the file again", "upload"))
    elif view.spec.method.method != "fast":
        buttons.append(setting_button("Use FastMCD", {"method": None}))
    if view.spec.source.edits:
        buttons.append(setting_button("Undo all edits", {"edits": None}))
    if view.spec.selection.level is not None:
        buttons.append(setting_button("Use all rows", {"level": None}))
    return html.Div([html.P(str(error)), *buttons], className="note error", role="alert")
