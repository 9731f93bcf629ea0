"""Notices and refusals as boxes on a page, each with its remedies as buttons."""

from collections.abc import Iterable, Iterator, Sequence

from dash import html

from mahaviz.analysis import Analysis
from mahaviz.errors import DataError
from mahaviz.notices import Notice
from mahaviz.notices.notice import RowList
from mahaviz.notices.phrases import Rest, capital, counted
from mahaviz.notices.urgency import could_change_answer
from mahaviz.spec import Spec
from mahaviz.spec.view import ROW_FILTERS
from mahaviz.web.shared.elements import action_button, aria, fold, setting_button
from mahaviz.web.shared.uploads import GoneError
from mahaviz.web.shared.view import View

_MOST_SHOWN = 2  # notices; more would push the plots off the first screen
_MOST_OPENED = 1000  # names that open in place; the table of rows lists any number


def notice_notes(notices: Iterable[Notice], view: View | None = None) -> list[html.Div]:
    """With a view, each list of rows also links to the table of rows."""
    return [
        html.Div(
            [
                html.P(_opening_message(notice, view)),
                html.Div(
                    [setting_button(r.label, r.settings) for r in notice.remedies],
                    className="buttons",
                ),
            ],
            className=f"note note-{notice.code}",
        )
        for notice in notices
    ]


def split_notices(analysis: Analysis) -> tuple[list[Notice], list[Notice]]:
    """The notices to show unasked, and the others."""
    shown = list(filter(could_change_answer, analysis.notices))
    # A known truth has settled whether a cluster is of outliers.
    shown = [n for n in shown if analysis.truth is None or n.code != "clusters"][:_MOST_SHOWN]
    return shown, [notice for notice in analysis.notices if notice not in shown]


def analysis_notes(analysis: Analysis, view: View) -> Sequence[html.Div | html.Details]:
    """For a page that has no list of what was done: the lesser notices share a fold."""
    shown, rest = split_notices(analysis)
    folded = fold(capital(counted(len(rest), "note")), *notice_notes(rest, view), className="notes")
    return [*notice_notes(shown, view), *[folded] * bool(rest)]


def the_rest(items: RowList | Sequence[str], shown: int, href: str | None = None) -> html.Span:
    """The words "and 12 more" as a button that opens the items after the first `shown`.

    `href` leads to a table of them all.
    """
    most = shown + _MOST_OPENED
    names = (items.names(most) if isinstance(items, RowList) else items[:most])[shown:]
    rest: list[str | html.A] = [", ".join(names) + ", …" * (len(items) > most) + " "]
    if href:
        rest.append(html.A(f"List all {len(items):,} in the table of rows", href=href))
    button = action_button(str(Rest(len(items), shown)), "disclose", **aria(expanded="false"))
    return html.Span([button, html.Span(rest, tabIndex=0)], className="rest")


def row_list_name(notice: Notice, parameter: str) -> str:
    """The value of the query key `about` that lists these rows of a notice."""
    return f"{notice.code}.{parameter}.{len(notice.parameters[parameter])}"


def rows_link(view: View, **filters: object) -> str:
    """The address of the table of rows, with these filters and no others."""
    usual = {key: Spec()[key] for key in (*ROW_FILTERS, "page")}
    spec = view.spec.changed(**usual | filters, present=False)
    return view.link("/", spec) + "#rows"


def _opening_message(notice: Notice, view: View | None) -> list[str | html.Span]:
    """The message, in which each list that was cut short can be opened."""

    def opening(key: str, rest: Rest) -> html.Span:
        items = notice.parameters[key]
        if not isinstance(items, RowList):
            return the_rest([str(item) for item in items], rest.shown)
        href = rows_link(view, about=row_list_name(notice, key)) if view else None
        return the_rest(items, rest.shown, href)

    return [part if isinstance(part, str) else opening(*part) for part in notice.parts]


def error_note(error: DataError, view: View | None = None) -> html.Div:
    """With a view, the note offers the changes of its settings that may help."""
    gone = isinstance(error, GoneError)
    buttons = [action_button("Upload the file again", "upload")] if gone else []
    buttons += _ways_out(view) if view else []
    return html.Div([html.P(str(error)), *buttons], className="note error", role="alert")


def _ways_out(view: View) -> Iterator[html.Button]:
    if not view.load_error:
        if view.spec.method.method != "fast":
            yield setting_button("Use FastMCD", {"method": "fast"})
        if view.refused and not view.spec.fitting.adaptive:
            yield setting_button("Try the adaptive model", {"model": "adaptive"})
    if view.spec.source.edits:
        yield setting_button("Undo all edits", {"edits": None})
    if view.spec.selection.level is not None:
        yield setting_button("Use all rows", {"level": None})
