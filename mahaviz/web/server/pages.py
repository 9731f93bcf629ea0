"""The table of pages."""

from dash import html

from mahaviz.web.breakdown import page as breakdown
from mahaviz.web.compare import page as compare
from mahaviz.web.explore import page as explore
from mahaviz.web.learn import page as learn
from mahaviz.web.monitor import page as monitor
from mahaviz.web.review import page as review
from mahaviz.web.shared.page import Page
from mahaviz.web.threshold import page as threshold

PAGES = {
    page.path: page
    for page in (
        explore.PAGE,
        threshold.PAGE,
        review.PAGE,
        monitor.PAGE,
        breakdown.PAGE,
        compare.PAGE,
        *learn.PAGES,
    )
}


def _missing() -> html.Main:
    words = html.P("Choose one of the pages above.")
    return html.Main([html.H1("There is no page here"), words, html.Div(id="problems")])


def page_at(path: str) -> Page:
    """The page at a path below the URL prefix."""
    return PAGES.get(
        "/" + path.strip("/"), Page("/missing", "No such page", _missing, lambda _: {})
    )
