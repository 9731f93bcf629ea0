"""The Dash application."""

import mimetypes
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import flask
import orjson
from dash import ClientsideFunction, Dash, Input, Output, no_update
from flask import Flask, Response

from mahaviz.resources import ASSETS
from mahaviz.spec import ServerConfig
from mahaviz.stats.mcd import warm_up
from mahaviz.web.server.hosts import guard_host
from mahaviz.web.server.pages import PAGES, page_at
from mahaviz.web.server.replies import main_reply, slow_reply
from mahaviz.web.server.routes import add_routes
from mahaviz.web.server.shell import CHANNELS, shell_layout
from mahaviz.web.shared.panels.source import TABLE_KEYS
from mahaviz.web.shared.workbench import Workbench
from mahaviz.web.threshold.stops import stops_json

_INDEX = Path(__file__).with_name("index.html")
# The Windows registry may call these plain text, and a browser then refuses to use them.
_MIME_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def create_app(config: ServerConfig) -> Flask:
    """A WSGI application that is ready to answer at full speed."""
    bench = Workbench(config)
    bench.uploads.keep_swept()
    return build_app(bench, listens=False)


def build_app(bench: Workbench, listens: bool = True) -> Flask:
    """The application on a given workbench. It starts no thread, and so may be forked.

    `listens`: it will be served at the address in the workbench's settings.
    """
    config = bench.config
    for extension, kind in _MIME_TYPES.items():
        mimetypes.add_type(kind, extension)
    index = _INDEX.read_text("utf-8").replace("{%max_mb%}", str(config.limits.max_file_mb))
    index = index.replace("{%table_keys%}", " ".join(TABLE_KEYS))
    app = Dash(
        __name__,
        title="mahaviz",
        update_title=None,
        assets_folder=str(ASSETS),
        url_base_pathname=config.root,
        index_string=index.replace("{%root%}", config.root),
        compress=True,
        hooks={"callback_resolved": "(_, result) => window.mahaviz.resolved(result)"},
        add_log_handler=False,
    )
    server: Flask = app.server
    # To compress a file as it is sent would take away its length.
    server.config.update(COMPRESS_LEVEL=1, COMPRESS_STREAMS=False)
    guard_host(server, config, listens)
    add_routes(server, bench)
    app.layout = shell_layout()
    _add_callbacks(app, bench)
    warm_up()
    return server


def _add_callbacks(app: Dash, bench: Workbench) -> None:
    @app.callback(
        Output("main-reply", "data"),
        Output("page", "children"),
        Input("main-request", "data"),
        prevent_initial_call=True,
    )
    def answer(request: Mapping[str, Any]) -> tuple[Any, Any]:
        page = page_at(request["path"])
        layout = no_update if request.get("mounted") == request["path"] else page.layout()
        return main_reply(bench, page, request), layout

    @app.callback(
        Output("slow-reply", "data"), Input("slow-request", "data"), prevent_initial_call=True
    )
    def answer_slow(request: Mapping[str, Any]) -> Any:
        return slow_reply(bench, page_at(request["path"]), request)

    @app.server.post(f"{bench.config.root}_frame")  # type: ignore[untyped-decorator]
    def answer_drag() -> Response:
        request = flask.request.get_json()
        reply = main_reply(bench, page_at(request["path"]), request)
        return Response(orjson.dumps(reply), mimetype="application/json")

    @app.server.post(f"{bench.config.root}_stops")  # type: ignore[untyped-decorator]
    def answer_stops() -> Response:
        return Response(stops_json(bench, flask.request.get_json()), mimetype="application/json")

    @app.server.after_request  # type: ignore[untyped-decorator]
    def mark_missing(response: Response) -> Response:
        """Dash answers every path with its page, which then says that nothing is there."""
        is_page = flask.request.endpoint == f"{bench.config.root}<path:path>"
        if is_page and page_at(flask.request.view_args["path"]).path not in PAGES:  # type: ignore[index]
            response.status_code = 404
        return response

    for name in CHANNELS:
        show = ClientsideFunction("mahaviz", name)
        app.clientside_callback(show, Input(f"{name}-reply", "data"))  # type: ignore[no-untyped-call]
