"""What the server answers beside the pages: uploads, downloads and its health."""

import errno
import logging
import secrets
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import PurePosixPath
from typing import IO
from urllib.parse import urlsplit

from flask import Blueprint, Flask, Response, abort, g, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from mahaviz.data.table import ReadError
from mahaviz.errors import DataError
from mahaviz.report.render import file_digest
from mahaviz.spec import ReadOptions, Selection, Spec
from mahaviz.web.monitor import downloads as monitor_downloads
from mahaviz.web.review.report_section import review_sections
from mahaviz.web.review.routes import add_review_routes
from mahaviz.web.server.replies import UNEXPECTED
from mahaviz.web.shared import costs
from mahaviz.web.shared.downloads import FILES, file_name, send_download, write_file
from mahaviz.web.shared.queues import BusyError
from mahaviz.web.shared.uploads import GoneError, Upload, unstored
from mahaviz.web.shared.view import View
from mahaviz.web.shared.workbench import Workbench, is_model, says_model

# A file's request cannot be asked again cheaply, so it waits this many seconds in its thread.
_PATIENCE = 90.0
_TRIAL_SECONDS = 0.5
_log = logging.getLogger(__name__)


def add_routes(server: Flask, bench: Workbench) -> None:
    routes = Blueprint("mahaviz", __name__, url_prefix=bench.config.root)
    most_mb = bench.config.limits.max_file_mb
    server.config["MAX_CONTENT_LENGTH"] = most_mb * 10**6 + 100_000

    @routes.before_request
    def check_origin() -> None:
        if request.method not in ("GET", "HEAD", "OPTIONS"):
            _require_own_page()

    @routes.before_request
    def begin() -> None:
        g.span = ExitStack()
        g.span.enter_context(bench.scheduler.serving(secrets.token_hex(8), patience=_PATIENCE))

    @routes.teardown_request
    def end(_: BaseException | None) -> None:
        g.pop("span", ExitStack()).close()

    @routes.get("/healthz")
    def health() -> dict[str, str]:
        return {"status": "ok"}

    @routes.post("/uploads")
    def upload() -> Mapping[str, object]:
        with bench.uploads.receive(_save_form_file) as kept, ThreadPoolExecutor(1) as aside:
            # By the digest a browser knows a file that it has sent before.
            digest, problem = aside.submit(file_digest, kept.path), _try_out(bench, kept)
            reply = {"id": kept.id, "problem": problem, "digest": digest.result()}
            if says_model(kept):
                return reply | {"model": True}
            if request.args.get("page") == "/monitor" and not problem:
                return reply | {"columns": list(bench.read(kept, ReadOptions()).table.frame)}
            return reply

    @routes.delete("/uploads/<token>")
    def delete(token: str) -> tuple[str, int]:
        bench.delete(token)
        return "", 204

    @routes.get("/download/<kind>")
    def download(kind: str) -> Response:
        def write(view: View, kind: str, file: IO[bytes]) -> str:
            write_file(view, kind, file, review_sections(view) if kind == "report.html" else ())
            return file_name(view, kind)

        return _download(bench, kind, FILES, write)

    @routes.get("/download/monitor/<kind>")
    def download_monitored(kind: str) -> Response:
        return _download(bench, kind, monitor_downloads.FILES, monitor_downloads.write_file)

    add_review_routes(routes, bench)

    @routes.errorhandler(Exception)
    def refuse(error: Exception) -> tuple[str, int, dict[str, str]]:
        message, status = _refusal(error, most_mb)
        _discard_body()
        again = {"Retry-After": "2"} if isinstance(error, BusyError) else {}
        return message, status, {"Content-Type": "text/plain; charset=utf-8", **again}

    @server.after_request
    def protect(response: Response) -> Response:
        # A link holds the key to an upload, so it must not travel on as a referrer.
        response.headers["Referrer-Policy"] = "same-origin"
        response.headers["X-Content-Type-Options"] = "nosniff"
        return response

    server.register_blueprint(routes)


def _download(
    bench: Workbench,
    kind: str,
    kinds: Collection[str],
    write: Callable[[View, str, IO[bytes]], str],
) -> Response:
    """`write` fills the file, and returns its name."""
    if kind not in kinds:
        abort(404, f"There is no such download. Choose one of {', '.join(kinds)}.")
    view = View.of(bench, _query())
    bench.charge(costs.writing(view.table, kind))
    return send_download(partial(write, view, kind))


def _query() -> str:
    return request.query_string.decode("utf-8", "replace")


def _require_own_page() -> None:
    """Browsers say where a request comes from. A program that is no browser says nothing."""
    site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
    if site is not None:
        own = site == "same-origin"
    else:
        own = origin is None or urlsplit(origin).netloc == request.host
    if not own:
        abort(403, "Only mahaviz's own pages may change what it stores. Use the dashboard.")


def _discard_body() -> None:
    """A browser that is still sending sees a broken connection, and not the reply."""
    with suppress(HTTPException, OSError):
        while request.stream.read(1 << 20):
            pass


def _save_form_file(file: IO[bytes]) -> str:
    """Write the request's file straight to its place, and return its name."""
    places, refusal = [file], DataError("Send exactly one file, in the form field 'file'.")

    def place(*_: object, **__: object) -> IO[bytes]:
        if not places:
            raise refusal
        return places.pop()

    parser = request.make_form_data_parser()
    parser.stream_factory = place
    files = parser.parse(
        request.stream, request.mimetype, request.content_length, request.mimetype_params
    )[2]
    if "file" not in files:
        raise refusal
    return PurePosixPath((files["file"].filename or "").replace("\\", "/")).name[:120] or "upload"


def _try_out(bench: Workbench, upload: Upload) -> str | None:
    """What stops the file's analysis, if other settings may cure it. Anything else is raised."""
    as_reference = request.args.get("role") == "reference"
    if says_model(upload) or (as_reference and is_model(upload)):
        bench.read_model(upload)
        return None
    try:
        loaded = bench.read(upload, ReadOptions())
    except ReadError as error:
        if error.reading is None or as_reference:
            raise
        return str(error)
    # A page that scores the table needs no fit of it, and a page may want other settings.
    method = Spec.from_query(_query())[0].fitting
    costly = costs.fitting(*loaded.table.frame.shape, method) > _TRIAL_SECONDS
    if costly or request.args.get("page") == "/monitor":
        return None
    try:
        bench.fit(loaded, Selection(), method)
    except DataError as error:
        return str(error)
    return None


def _refusal(error: Exception, most_mb: int) -> tuple[str, int]:
    if isinstance(error, RequestEntityTooLarge):
        return (
            f"The file is larger than the limit of {most_mb:,} MB."
            " Upload fewer rows or columns, or raise MAHAVIZ_MAX_FILE_MB."
        ), 413
    if isinstance(error, HTTPException):
        return error.description or error.name, error.code or 400
    if isinstance(error, BusyError):
        return "The server is busy with other large tables. Try again in a moment.", 503
    if isinstance(error, DataError):
        return str(error), 410 if isinstance(error, GoneError) else 422
    if isinstance(error, FileNotFoundError) and "upload" in request.args:
        return str(GoneError()), 410  # another visitor deleted it meanwhile
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return unstored(error), 507
    _log.error("Could not answer %s", request.endpoint, exc_info=error)
    return UNEXPECTED, 500
