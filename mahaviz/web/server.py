"""Run the dashboard on waitress."""

import errno
import logging
import socket
import webbrowser
from threading import Thread

import waitress

from mahaviz.errors import DataError
from mahaviz.spec import ServerConfig
from mahaviz.web.app import create_app


def serve(config: ServerConfig, open_browser: bool = True) -> None:
    """Serve until interrupted."""
    with _listen(config) as listener:
        print("Starting mahaviz. The first start compiles the MCD search.", flush=True)
        app = create_app(config)
        logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        server = waitress.create_server(
            app,
            sockets=[listener],
            threads=8,
            connection_limit=1000,
            asyncore_use_poll=True,
            recv_bytes=1 << 20,
            # Past the app's own limit, whose refusal gives the reason.
            max_request_body_size=2 * app.config["MAX_CONTENT_LENGTH"] + 10**8,
        )
        url = _address(config, listener.getsockname()[1])
        print(f"mahaviz is at {url} (Ctrl+C stops it)", flush=True)
        if open_browser:
            Thread(target=webbrowser.open, args=[url], daemon=True).start()
        server.run()


def _listen(config: ServerConfig) -> socket.socket:
    family = socket.AF_INET6 if ":" in config.host else socket.AF_INET
    try:
        return socket.create_server((config.host, config.port), family=family)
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
