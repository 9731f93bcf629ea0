"""What the server answers beside the pages: uploads, downloads and its health."""

import logging
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import PurePosixPath
from tempfile import TemporaryFile
from threading import BoundedSemaphore
from typing import IO
from urllib.parse import quote, urlsplit

from flask import Blueprint, Flask, Response, abort, request, send_file
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from mahaviz.data.table import ReadError
from mahaviz.errors import DataError
from mahaviz.spec import Method, ReadOptions, Selection
from mahaviz.web.files import FILES, file_name, write_file
from mahaviz.web.queues import BusyError
from mahaviz.web.replies import UNEXPECTED
from mahaviz.web.uploads import GoneError, Upload
from mahaviz.web.view import View
from mahaviz.web.workbench import Workbench, is_large

_PATIENCE = 60.0
# A file's request cannot be asked again cheaply, so it waits in its thread. Few may do so.
_MOST_WAITING = 3
_log = logging.getLogger(__name__)


def add_routes(server: Flask, bench: Workbench) -> None:
    routes = Blueprint("mahaviz", __name__, url_prefix=bench.config.root)
    most_mb = bench.config.limits.max_file_mb
    server.config["MAX_CONTENT_LENGTH"] = most_mb * 10**6 + 100_000
    waiting = BoundedSemaphore(_MOST_WAITING)

    @contextmanager
    def turn(heavy: bool) -> Iterator[None]:
        if heavy and not waiting.acquire(blocking=False):
            raise BusyError
        try:
            with bench.tables.turn(secrets.token_hex(8), _PATIENCE) if heavy else nullcontext():
                yield
        finally:
            if heavy:
                waiting.release()

    @routes.before_request
    def check_origin() -> None:
        if request.method not in ("GET", "HEAD", "OPTIONS"):
            _require_own_page()

    @routes.get("/healthz")
    def health() -> dict[str, str]:
        return {"status": "ok"}

    @routes.post("/uploads")
    def upload() -> dict[str, str | None]:
        with bench.uploads.receive(_save_form_file) as kept, turn(is_large(kept)):
            return {"id": kept.id, "problem": _try_out(bench, kept)}

    @routes.delete("/uploads/<token>")
    def delete(token: str) -> tuple[str, int]:
        bench.delete(token)
        return "", 204

    @routes.get("/download/<kind>")
    def download(kind: str) -> Response:
        if kind not in FILES:
            abort(404, f"There is no such download. Choose one of {', '.join(FILES)}.")
        view = View.of(bench, request.query_string.decode("utf-8", "replace"))
        file = TemporaryFile()  # noqa: SIM115 (the response closes it)
        try:
            with turn(bench.is_heavy(view.spec)):
                write_file(view, kind, file)
        except BaseException:
            file.close()
            raise
        file.seek(0)
        name = file_name(view, kind)
        response = send_file(file, as_attachment=True, download_name=name)
        response.headers["X-File-Name"] = quote(name)  # for the page's script, which saves it
        return response

    @routes.errorhandler(Exception)
    def refuse(error: Exception) -> tuple[str, int, dict[str, str]]:
        message, status = _refusal(error, most_mb)
        return message, status, {"Content-Type": "text/plain; charset=utf-8"}

    @server.after_request
    def protect(response: Response) -> Response:
        # A link holds the key to an upload, so it must not travel on as a referrer.
        response.headers["Referrer-Policy"] = "same-origin"
        response.headers["X-Content-Type-Options"] = "nosniff"
        return response

    server.register_blueprint(routes)


def _require_own_page() -> None:
    """Browsers say where a request comes from. A program that is no browser says nothing."""
    site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
    if site is not None:
        own = site == "same-origin"
    else:
        own = origin is None or urlsplit(origin).netloc == request.host
    if not own:
        abort(403, "Only mahaviz's own pages may change what it stores. Use the dashboard.")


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
    try:
        loaded = bench.read(upload, ReadOptions())
    except ReadError as error:
        if error.reading is None:
            raise
        return str(error)
    try:
        bench.fit(loaded, Selection(), Method())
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
    _log.error("Could not answer %s", request.endpoint, exc_info=error)
    return UNEXPECTED, 500
