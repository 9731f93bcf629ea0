"""What surrounds every page: the header, and the stores through which the browser asks."""

from dash import dcc, html

from mahaviz.spec import Spec
from mahaviz.web.elements import action_button, aria
from mahaviz.web.page import Page, Update
from mahaviz.web.view import View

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
    stores = [dcc.Store(f"{name}-{end}") for name in CHANNELS for end in ("request", "reply")]
    return html.Div([header, html.Div(id="page"), *stores], id="shell")


def shell_update(view: View, page: Page, failed: bool) -> Update:
    here = "/" + page.path.split("/")[1]
    # Lessons have presets of their own, so no setting crosses to or from them.
    spec = Spec() if here == "/learn" else view.spec.changed(present=False)
    links = [
        html.A(
            name,
            href=view.link(path, Spec() if path == "/learn" else spec),
            **aria(current="page" if path == here else "false"),
        )
        for path, name in SECTIONS.items()
    ]
    states = {
        "failed": failed,
        "presenting": view.spec.threshold_page.present and here == "/threshold",
    }
    update: Update = {"shell": {"className": " ".join(s for s, on in states.items() if on)}}
    return update if view.live else update | {"pages": links}
