"""Review: find the wrong cells, decide on each, and leave with a cleaned file."""

from dataclasses import replace
from urllib.parse import parse_qsl

import numpy as np
from dash import html
from dash.development.base_component import Component

from mahaviz.errors import DataError
from mahaviz.figures.cell_map import FEW_COLUMNS, PAGE_ROWS, cell_map, cell_map_chart
from mahaviz.findings.decisions_made import (
    counts_table,
    decisions_in_words,
    decisions_table,
    moments_change_table,
    moved_rows,
    refit_finding,
)
from mahaviz.findings.suspect_cells import cells_by_chance, cells_headline
from mahaviz.notices import Remedy
from mahaviz.notices.phrases import capital, counted
from mahaviz.notices.review import DecisionsSetAside, ManySuspectCells
from mahaviz.spec import ReadOptions
from mahaviz.spec.estimators import ESTIMATORS
from mahaviz.spec.review_page import ReviewPage
from mahaviz.spec.view import UPLOAD
from mahaviz.stats.sampling import Rows
from mahaviz.web.review.desk import Desk, desk_update
from mahaviz.web.review.outputs import cleaned_file, formats
from mahaviz.web.review.queue import Queue
from mahaviz.web.review.reviewing import Review
from mahaviz.web.shared.decision_store import DamagedError
from mahaviz.web.shared.elements import (
    action_button,
    aria,
    chart,
    columns,
    data,
    scroller,
    section,
    setting_button,
    text_table,
)
from mahaviz.web.shared.notice_boxes import notice_notes
from mahaviz.web.shared.page import Page, Update
from mahaviz.web.shared.panels.workspace import workspace, workspace_controls
from mahaviz.web.shared.view import View

_FORMAT_NAMES = {"csv": "CSV", "xlsx": "Excel", "xlsm": "Excel"}
_DOWNLOAD = data(action="download")
_LISTED_DECISIONS = 20
_MANY_ROWS = 0.3  # with a suspect cell: well on the way to the half at which the MCD breaks down
_TIMES_CHANCE = 3


def _layout() -> html.Div:
    heading = [html.H1(id="headline"), html.P(id="subline", className="subline")]
    fit_notices = [html.Summary(id="notice-count"), html.Div(id="notices")]
    review = [
        html.Div(heading, className="heading"),
        html.Div(id="set-aside"),
        html.Div(id="advice"),
        Desk(),
        html.Details(fit_notices, id="notice-fold", hidden=True),
        section("What changed", html.Div(id="refit"), id="changed", hidden=True),
        section(
            "Cell map",
            scroller("Cell map", html.Div(chart("cell-map"), id="map-frame")),
            html.Div(id="map-pager", className="buttons pager"),
            id="map",
        ),
        section(
            "The cleaned file and the log",
            html.P(id="decided"),
            html.Div(id="not-kept"),
            html.Div(id="review-downloads", className="buttons"),
            html.Div(id="decisions"),
            id="outcome",
        ),
    ]
    return workspace(html.Div(id="damaged"), html.Div(review, id="review"), name="review")


def _results(view: View) -> Update:
    review = Review(view)
    try:
        decisions = review.ledger.decisions
    except DamagedError as error:
        parts = [html.P(str(error)), action_button("Start again", "restart-review")]
        note = html.Div(parts, className="note error", role="alert")
        return {"damaged": [html.H1("Review"), note], "review": {"hidden": True}}
    notices, label = view.analysis.notices, view.analysis.label_column
    log = decisions_table(review.table, decisions, label, _LISTED_DECISIONS)
    update: Update = {
        "damaged": [],
        "review": {"hidden": False},
        "headline": cells_headline(review.worklist, _rows_of_plain_errors(review)),
        "subline": cells_by_chance(review.worklist, review.plain_errors),
        "set-aside": _set_aside(review),
        "advice": _advice(review),
        "notice-fold": {"hidden": not notices},
        "notice-count": f"{counted(len(notices), 'note')} on this table and its fit"
        + ", with the rows numbered as in the cleaned table"
        * (len(review.kept) < len(review.table.frame)),
        "notices": notice_notes(notices, view),
        "changed": {"hidden": review.applied is None},
        "refit": _changes(review),
        "decisions": [text_table(log)] if len(decisions) else [],
    }
    return update | _outputs(review) | desk_update(Queue(review)) | _map(review)


def _rows_of_plain_errors(review: Review) -> Rows:
    """For each plain error that the fitted table still has and that is no listed suspect cell."""
    errors, width = review.plain_errors, len(review.names)
    gone = review.suspects[review.worklist.is_listed]
    if review.applied:
        changes = review.applied.decisions.changes
        gone = np.r_[gone, [*map(review.cell, changes["row"], changes["column"])]]
    rows = errors.row[~np.isin(errors.row * width + errors.column, gone)]
    return np.searchsorted(review.kept, rows[np.isin(rows, review.kept)])


def _outputs(review: Review) -> Update:
    view, decisions, offered = review.view, review.ledger.decisions, formats(review)
    spec = replace(view.spec, review_page=ReviewPage())  # so the links stay as they are
    newest = spec.changed(cleaned=review.ledger.revision.number if len(decisions) else None)
    files = [
        (f"cleaned.{each}", f"Cleaned file as {_FORMAT_NAMES[each]}", spec) for each in offered
    ]
    files += [
        ("decisions.csv", "Log of decisions", spec),
        ("report.html", "Report", newest if review.applied else spec),
        ("model.json", "The model, for new data", newest),
    ]
    buttons: list[Component] = [
        html.A(words, href=view.link(f"download/{kind}", of), className="button", **_DOWNLOAD)
        for kind, words, of in files
    ]
    buttons.append(action_button("Resume from a log", "resume-review"))
    if review.ledger.revision.number and view.spec.source.dataset != UPLOAD:
        buttons.append(action_button("Delete this review", "delete-review", className="quiet"))
    remarks = [
        html.Li([html.B(f"{_FORMAT_NAMES[each]}: "), words])
        for each in offered
        for words in _not_kept(review, each)
    ]
    made = capital(decisions_in_words(review.worklist, decisions) or "nothing is decided yet")
    return {
        "decided": f"{made}. Every {'other ' * bool(len(decisions))}cell stays as it came.",
        "not-kept": [html.Ul(remarks)] if remarks else [],
        "review-downloads": buttons,
    }


def _not_kept(review: Review, format: str) -> list[str]:
    try:
        return [notice.message for notice in cleaned_file(review, format).notices()]
    except DataError as error:
        return [str(error)]


def _set_aside(review: Review) -> list[html.Div]:
    if not review.ledger.set_aside:
        return []
    reading = dict.fromkeys(vars(ReadOptions())) | dict(parse_qsl(review.ledger.set_aside_reading))
    back = Remedy("Read the file as it was then", reading | {"cell": None})
    return notice_notes([DecisionsSetAside(review.ledger.set_aside, remedies=(back,))])


def _advice(review: Review) -> list[html.Div]:
    if review.worklist.survey:
        return []
    ranking, method = review.ranking, review.view.analysis.method
    many = len(ranking.cells) > _TIMES_CHANCE * ranking.expected_by_chance
    if max(many * ranking.suspect_rows.mean(), ranking.share_with_far_value) < _MANY_ROWS:
        return []
    remedies = []
    if method.model != "adaptive":
        remedies.append(Remedy("Use the adaptive model", {"model": "adaptive", "cell": None}))
    if ESTIMATORS[method.method].searches_rows:
        remedies.append(Remedy("Use the cellwise MCD", {"method": "cellmcd", "cell": None}))
    return notice_notes([ManySuspectCells(remedies=tuple(remedies))] if remedies else [])


def _changes(review: Review) -> list[Component]:
    """Cached, so that the first fit of a large table need not stay in memory."""
    if review.applied is None:
        return []
    key = (*review.view.fit_key, review.view.threshold, "what the refit changed")
    return review.view.bench.cache.get(key, lambda: _before_and_after(review), lambda _: 0)


def _before_and_after(review: Review) -> list[Component]:
    before, after = review.first_ranking, review.ranking
    moments = moments_change_table(before, after)
    tables = [counts_table(before, after), *[moments] * bool(moments.rows)]
    return [
        html.H3(refit_finding(before, after)),
        *map(html.P, moved_rows(before, after, review.kept)),
        columns(*map(text_table, tables)),
    ]


def _map(review: Review) -> Update:
    rows = len(review.kept)
    pages = -(-rows // PAGE_ROWS)
    page = min(review.view.spec.review_page.map_page or 1, pages)
    shown = cell_map(review.ranking, page - 1)
    own_rows = review.kept[shown.rows]
    cells = np.array(
        [review.cell(row, name) for row in own_rows.tolist() for name in shown.columns]
    )
    decided = (review.decision_of(cells) >= 0) | review.is_excluded(cells)
    drawn = cell_map_chart(
        replace(shown, rows=own_rows, decided=decided.reshape(len(own_rows), -1))
    )
    moves = {"‹ Worse": page - 1, "Less bad ›": page + 1}
    buttons = [
        setting_button(words, {"map_page": to}, disabled=not 1 <= to <= pages)
        for words, to in moves.items()
    ]
    width = "wide" if len(shown.columns) > FEW_COLUMNS else "narrow" * (len(shown.columns) < 5)
    last = shown.first_rank + len(own_rows) - 1
    place = html.Span(
        f"Ranks {shown.first_rank:,} to {last:,} of {counted(rows)}", **aria(live="polite")
    )
    return {
        "cell-map": replace(drawn, how=f"{drawn.how} Click a cell to review it."),
        "map-frame": {"className": width},
        "map-pager": [*buttons, place],
    }


def _controls(view: View) -> Update:
    return workspace_controls(view, threshold=False)


PAGE = Page("/review", "Review", _layout, _results, _controls)
