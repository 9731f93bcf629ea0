"""Run the dashboard: on gunicorn's workers, or in one process on waitress."""

import errno
import logging
import socket
import sys
import webbrowser
from threading import Thread
from typing import Any

import waitress
from flask import Flask

from mahaviz.errors import DataError
from mahaviz.spec import ServerConfig
from mahaviz.web.server.app import build_app
from mahaviz.web.server.pages import PAGES
from mahaviz.web.server.relay import worth_reading
from mahaviz.web.server.replies import main_reply
from mahaviz.web.shared.workbench import Workbench

# Drawn once at the start, so that no visitor waits for the code that they load.
_REHEARSED = "", "?dataset=countries"
_THREADS = 160  # nearly all of them only wait: for a turn, or for a worker
_MOST_WAITING = 16  # uploads and downloads, for each queue
_CONNECTIONS = 2000  # a browser opens six
_OWN_FILES = 64  # libraries, logs and workers


def serve(config: ServerConfig, open_browser: bool = True) -> None:
    """Serve until interrupted."""
    with _listen(config) as listener:
        print("Starting mahaviz. The first start compiles the MCD search.", flush=True)
        bench = Workbench(config, _MOST_WAITING)
        app = build_app(bench)
        logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
        for query in _REHEARSED:
            main_reply(bench, PAGES["/"], {"query": query, "client": "", "serial": 0})
        url = _address(config, listener.getsockname()[1])
        # A connection may need two more files: a body's, and one to another worker.
        most = min(_CONNECTIONS, max((_open_files() - _OWN_FILES) // 3, 8))
        # At its limit a server accepts no more, so idle connections must then make room soon.
        idle = 120 if most == _CONNECTIONS else 3

        def announce() -> None:
            print(f"mahaviz is at {url} (Ctrl+C stops it)", flush=True)
            if open_browser:
                Thread(target=webbrowser.open, args=[url], daemon=True).start()

        # Windows cannot fork, and the system libraries of macOS do not survive it.
        if sys.platform == "linux" and config.workers > 1:
            from mahaviz.web.server.workers import run_workers

            threads = min(_THREADS, most - most // 4)
            settings = {"threads": threads, "worker_connections": most, "keepalive": idle}
            run_workers(app, bench, listener, settings, announce)
        else:
            bench.uploads.keep_swept()
            server = _one_process(app, listener, most, idle)
            announce()
            server.run()


def _one_process(app: Flask, listener: socket.socket, connections: int, idle_seconds: int) -> Any:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    return waitress.create_server(
        app,
        sockets=[listener],
        threads=_THREADS,
        connection_limit=connections,
        channel_timeout=idle_seconds,
        cleanup_interval=1 + idle_seconds // 4,
        asyncore_use_poll=True,
        recv_bytes=1 << 20,
        outbuf_overflow=1 << 24,  # so that no page's reply needs the disk
        max_request_body_size=worth_reading(app.config["MAX_CONTENT_LENGTH"]),
    )


def _open_files() -> int:
    """Raise the process's limit on open files as far as is needed and allowed, and return it."""
    wanted = 3 * _CONNECTIONS + _OWN_FILES
    if sys.platform == "win32":
        return 3 * 500 + _OWN_FILES  # its select() takes 512 sockets
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if soft == resource.RLIM_INFINITY or soft >= allowed:
        return allowed
    try:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    except (ValueError, OSError):
        return soft
    return allowed


def _listen(config: ServerConfig) -> socket.socket:
    family = socket.AF_INET6 if ":" in config.host else socket.AF_INET
    try:
        return socket.create_server((config.host, config.port), family=family, backlog=_CONNECTIONS)
    except OSError as error:
        message = (
            f"Cannot listen on {config.host}, port {config.port}: {error.strerror}."
            " Choose another --host or --port."
        )
        if error.errno == errno.EADDRINUSE:
            message = (
                f"Port {config.port} is already in use. Stop the program that has it,"
                " or choose another with --port or MAHAVIZ_PORT."
            )
        raise DataError(message) from error


def _address(config: ServerConfig, port: int) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(config.host, config.host)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}{config.root}"
