"""The answer to one request of the browser: an update of everything that its page shows."""

import logging
from collections.abc import Mapping
from typing import Any

from mahaviz.errors import DataError
from mahaviz.figures.style import Chart, to_json
from mahaviz.web.server.shell import failed_shell, shell_update
from mahaviz.web.shared.notice_boxes import error_note, notice_notes
from mahaviz.web.shared.page import Page, Progress, Update
from mahaviz.web.shared.queues import BusyError
from mahaviz.web.shared.uploads import GoneError
from mahaviz.web.shared.view import View
from mahaviz.web.shared.workbench import Workbench

UNEXPECTED = "Something went wrong in mahaviz, and the server's log has the details."
_REST_IN_A_CROWD = 3.0  # seconds, within which a user who is trying settings has moved on
_log = logging.getLogger(__name__)

Json = Mapping[str, Any]


def main_reply(bench: Workbench, page: Page, request: Json) -> Json:
    """The page's elements as JSON texts, or the seconds after which to ask again.

    `request["only"]` lists the elements on the screen during a drag, and is None otherwise.
    `request["below"]` lists those below the screen. For a large table or on a crowded server they
    are left out, and the reply's `rest` says when to ask for them unless the user scrolls first.
    `request["opened"]` lists the page's folds that are open.
    The reply's `failed` is "refused" if these settings have no result, and "fault" after a bug.
    """
    view, only = _view(bench, request), request.get("only")
    rest = failed = None
    bench.experiments.leave(view.client)  # it has moved on from what it was waiting for
    try:
        with bench.scheduler.serving(view.client, quick=True):
            try:
                update = page.results(view)
                for name in page.folds.keys() & set(request.get("opened", ())):
                    update |= page.folds[name](view)
                if below := {
                    name for name in request.get("below", ()) if callable(update.get(name))
                }:
                    rest = _wait_for_rest(bench)
                if rest is not None:
                    update = {name: part for name, part in update.items() if name not in below}
                parts, error = _encode(update, only), None
            except DataError as refusal:
                parts, error, failed, view.refused = {}, refusal, "refused", True
            parts |= _encode(page.controls(view), only)
            parts |= _encode(_surroundings(view, page, error), only)
    except BusyError as busy:
        return {"serial": request["serial"], "busy": busy.seconds}
    except FileNotFoundError:  # another visitor deleted the upload meanwhile
        error, failed = GoneError(), "refused"
        parts = _encode(_failure(view, page, error), only)
    except Exception:
        _log.exception("Could not draw %s", page.path)
        error, failed = DataError(UNEXPECTED), "fault"
        parts = _encode(_failure(view, page, error), only)
    reply = {"serial": request["serial"], "parts": parts, "title": page.title, "failed": failed}
    reply["slow"] = page.slow is not None and not error
    return reply if rest is None or error else reply | {"rest": rest}


def _surroundings(view: View, page: Page, error: DataError | None) -> Update:
    update = shell_update(view, page, failed=bool(error))
    problems = notice_notes(view.link_notices) + ([error_note(error, view)] if error else [])
    return update | {"problems": problems}


def _failure(view: View, page: Page, error: DataError) -> Update:
    """What is shown after an exception. It reads no table, since that may be what raised it."""
    return failed_shell(view, page) | {"problems": [error_note(error)]}


def _wait_for_rest(bench: Workbench) -> float | None:
    if bench.scheduler.quick.crowded:
        return _REST_IN_A_CROWD
    return 0 if bench.scheduler.is_costly else None


def slow_reply(bench: Workbench, page: Page, request: Json) -> Json:
    view, share = _view(bench, request), 1.0
    try:
        with bench.scheduler.serving(view.client):
            progress = page.slow(view) if page.slow else Progress({}, 1)
            parts, share = _encode(progress.update | {"slow-problem": []}), progress.share
    except BusyError as busy:
        return {"serial": request["serial"], "busy": busy.seconds}
    except DataError as refusal:
        parts = _encode({"slow-problem": [error_note(refusal, view)]})
    except Exception:
        _log.exception("Could not finish %s", page.path)
        parts = _encode({"slow-problem": [error_note(DataError(UNEXPECTED))]})
    return {"serial": request["serial"], "parts": parts, "share": share}


def _view(bench: Workbench, request: Json) -> View:
    view = View.of(bench, request["query"])
    view.client = str(request["client"])
    view.live = request.get("only") is not None
    return view


def _encode(update: Update, only: list[str] | None = None) -> dict[str, str]:
    """Each element's content as JSON text, which the browser compares with what it has."""
    parts = {}
    for name, given in update.items():
        if only is None or name in only:
            content = given() if callable(given) else given
            key = "chart" if isinstance(content, Chart) else "children"
            parts[name] = to_json(content if isinstance(content, dict) else {key: content})
    return parts
