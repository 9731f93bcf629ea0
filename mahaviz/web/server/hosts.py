"""The names under which the server answers.

A foreign page can point its own name at 127.0.0.1, and its browser then takes a server there for
that page's own. Only the Host header tells such a request from one of ours.
"""

import ipaddress
import socket
from contextlib import suppress
from urllib.parse import urlsplit

from flask import Flask, Response, request

from mahaviz.notices.phrases import quoted
from mahaviz.spec import ServerConfig


def guard_host(server: Flask, config: ServerConfig, listens: bool) -> None:
    """On loopback, or wherever names are given, refuse any other name.

    Unless mahaviz itself `listens`, the gunicorn command knows the address better than `config`.
    """
    allowed = [name.lower() for name in config.allowed_hosts]
    own, on_loopback = config.host.lower(), _leads_to_loopback(config.host)

    def check() -> Response | None:
        guarded = on_loopback
        if not listens and "gunicorn.socket" in request.environ:
            guarded = _is_loopback(request.environ["SERVER_NAME"])
        header = request.headers.get("Host")
        if header is None or not (guarded or allowed):  # every browser sends one
            return None
        name = _name_in(header)
        if name == own or _is_loopback(name) or any(_fits(name, each) for each in allowed):
            return None
        refusal = (
            f"This server does not answer to the name {quoted(name or header)}. If the name is"
            " yours, add it with --allowed-hosts or MAHAVIZ_ALLOWED_HOSTS, and start it again."
        )
        return Response(refusal, 400, mimetype="text/plain")

    server.before_request_funcs.setdefault(None, []).insert(0, check)


def _name_in(header: str) -> str:
    """Without its port; empty if it is no host."""
    with suppress(ValueError):
        parts = urlsplit(f"//{header}")
        if parts.netloc == header and "@" not in header:
            return (parts.hostname or "").removesuffix(".")
    return ""


def _fits(name: str, allowed: str) -> bool:
    """A name that starts with a dot stands for a domain and all under it, and "*" for any."""
    under = allowed.startswith(".") and f".{name}".endswith(allowed)
    return under or allowed in (name, "*")


def _is_loopback(name: str) -> bool:
    """No one else can own a name under localhost."""
    with suppress(ValueError):
        return ipaddress.ip_address(name).is_loopback
    return f".{name}".endswith(".localhost")


def _leads_to_loopback(host: str) -> bool:
    with suppress(OSError, UnicodeError):
        return _is_loopback(host) or _is_loopback(socket.gethostbyname(host))
    return False
