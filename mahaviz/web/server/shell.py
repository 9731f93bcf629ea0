"""What surrounds every page: the header, and the stores through which the browser asks."""

from dash import dcc, html

from mahaviz.web.shared.elements import action_button, aria, setting_button
from mahaviz.web.shared.page import Children, Page, Update
from mahaviz.web.shared.view import View

SECTIONS = {
    "/": "Explore",
    "/review": "Review",
    "/threshold": "Threshold",
    "/monitor": "Monitor",
    "/breakdown": "Breakdown",
    "/compare": "Compare",
    "/learn": "Learn",
}
CHANNELS = ("main", "slow")


def shell_layout() -> html.Div:
    header = html.Header(
        [
            html.Span("mahaviz", className="brand"),
            html.Nav(id="pages", **aria(label="Pages")),
            action_button("Copy link", "copy-link", id="copy-link"),
        ]
    )
    changes = html.Div(id="changes", className="buttons", role="status")
    stores = [dcc.Store(f"{name}-{end}") for name in CHANNELS for end in ("request", "reply")]
    return html.Div([header, changes, html.Div(id="page"), *stores], id="shell")


def shell_update(view: View, page: Page, failed: bool) -> Update:
    here = _section(page)
    states = {
        "failed": failed,
        "presenting": view.spec.threshold_page.present and here == "/threshold",
    }
    update: Update = {"shell": {"className": " ".join(s for s, on in states.items() if on)}}
    if view.live:
        return update
    changes = [] if here == "/learn" else _changes(view)
    return update | {"pages": _links(view, here), "changes": changes}


def failed_shell(view: View, page: Page) -> Update:
    return {"shell": {"className": "failed"}, "pages": _links(view, _section(page)), "changes": []}


def _section(page: Page) -> str:
    return "/" + page.path.split("/")[1]


def _links(view: View, here: str) -> list[html.A]:
    root, query = view.bench.config.root, ""
    # Lessons have presets of their own, so no setting crosses to or from them.
    if here != "/learn":
        query = view.link("/", view.spec.changed(present=False)).removeprefix(root)
    return [
        html.A(
            name,
            href=root + path[1:] + query * (path != "/learn"),
            **aria(current="page" if path == here else "false"),
        )
        for path, name in SECTIONS.items()
    ]


def _changes(view: View) -> Children:
    """The words that the table on show is not the original, with the way back."""
    parts: list[html.B | html.Span | html.Button] = []
    if view.cleaning:
        parts.append(html.Span(view.cleaning.message))
        parts += [setting_button(r.label, r.settings) for r in view.cleaning.remedies]
    if view.edited:
        words = "Undo the edits" if view.cleaning else "Show the original"
        original = {"edits": None, "row": None, "page": None}
        parts += [html.B("Edited table"), setting_button(words, original)]
    return parts
