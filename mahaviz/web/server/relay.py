"""A worker answers what it can afford, and passes the rest by HTTP to a worker for longer work."""

import errno
import string
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from http.client import HTTPConnection, HTTPException, HTTPResponse
from io import BytesIO
from urllib.parse import quote
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask
from werkzeug.datastructures import EnvironHeaders
from werkzeug.exceptions import ClientDisconnected
from werkzeug.http import is_hop_by_hop_header
from werkzeug.wsgi import ClosingIterator, LimitedStream, get_content_length

from mahaviz.web.shared import costs
from mahaviz.web.shared.queues import COST_CLASSES, TooCostly, cost_class

QUICK, MEDIUM, LONG = 0, 1, len(COST_CLASSES)
_CHUNK = 1 << 20
_STALLED_SECONDS = 120  # after which a client that neither sends nor reads gives up its thread
_DIED = (
    b"The server's process for this work stopped, perhaps for lack of memory. Try a smaller table."
)


@dataclass(frozen=True)
class Role:
    highest: int  # the highest cost class that the worker takes
    address: tuple[str, int]  # where other workers reach it


@dataclass(frozen=True)
class Relay:
    """The WSGI application of one of gunicorn's workers. `roles` rise in cost."""

    app: Flask
    own: Role
    roles: Sequence[Role]

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        connection = environ["gunicorn.socket"]
        connection.settimeout(_STALLED_SECONDS)
        try:
            if (
                environ["REQUEST_METHOD"] == "DELETE"
                and connection.getsockname() != self.own.address
            ):
                self._tell_others(environ)
            return self._answer(environ, start)
        except ClientDisconnected as error:
            return error(environ, start)

    def _answer(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        if self.own.highest == LONG:
            return self.app(environ, start)
        stream, size = environ["wsgi.input"], get_content_length(environ) or 0
        if "HTTP_TRANSFER_ENCODING" in environ:  # of any size
            return self._pass_on(LONG, environ, start, iter(partial(stream.read, _CHUNK), b""))
        chunks = iter(partial(LimitedStream(stream, size).read, _CHUNK), b"")
        if size > (limit := self.app.config["MAX_CONTENT_LENGTH"]):
            # A client that is still sending would see a broken connection, and not the refusal.
            for _ in chunks if size <= worth_reading(limit) else ():
                pass
            return self.app(environ, start)
        if (needed := cost_class(costs.reading_text(size))) > MEDIUM:
            return self._pass_on(needed, environ, start, chunks)
        body = b"".join(chunks)
        if environ["PATH_INFO"].endswith("/_stops") or b'"slow-request"' in body:
            needed = MEDIUM
        if needed <= self.own.highest:
            try:
                return self.app({**environ, "wsgi.input": BytesIO(body)}, start)
            except TooCostly as passed:
                needed = passed.cost_class
        return self._pass_on(needed, environ, start, body or None)

    def _pass_on(
        self,
        needed: int,
        environ: WSGIEnvironment,
        start: StartResponse,
        body: bytes | Iterator[bytes] | None,
    ) -> Iterable[bytes]:
        connection = HTTPConnection(*next(r for r in self.roles if r.highest >= needed).address)
        try:
            response = _ask(connection, environ, body)
        except BaseException as error:
            connection.close()
            if not isinstance(error, ConnectionError | HTTPException):
                raise
            start("500 Internal Server Error", [("Content-Type", "text/plain; charset=utf-8")])
            return [_DIED]
        headers = [pair for pair in response.getheaders() if not is_hop_by_hop_header(pair[0])]
        start(f"{response.status} {response.reason}", headers)
        return ClosingIterator(_whole(response), [response.close, connection.close])

    def _tell_others(self, environ: WSGIEnvironment) -> None:
        """Each may have the deleted upload in its cache."""
        if get_content_length(environ):
            return
        for role in self.roles:
            if role != self.own:
                connection = HTTPConnection(*role.address, timeout=2)
                with suppress(OSError, HTTPException), closing(connection):
                    _ask(connection, environ, None).close()


def worth_reading(limit: int) -> int:
    """The largest body that is read to its end, so that its sender learns of a refusal."""
    return 2 * limit + 10**8


def _ask(
    connection: HTTPConnection, environ: WSGIEnvironment, body: bytes | Iterator[bytes] | None
) -> HTTPResponse:
    headers = {k: v for k, v in EnvironHeaders(environ) if not is_hop_by_hop_header(k)}
    headers.pop("Expect", None)
    target = quote(environ["RAW_URI"].encode("latin-1"), safe=string.punctuation)
    connection.request(environ["REQUEST_METHOD"], target, body, headers | {"Connection": "close"})
    return connection.getresponse()


def _whole(response: HTTPResponse) -> Iterator[bytes]:
    """If the other worker dies part of the way, the client's connection is broken too."""
    while chunk := response.read(_CHUNK):
        yield chunk
    if response.length:
        raise ConnectionResetError(errno.ECONNRESET, "The worker's reply ended early.")
