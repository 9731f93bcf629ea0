"""Give a message when waitress cannot spool a request's body to the temporary folder.

Left alone, it drops the connection, and the browser can only say that the server has gone.
"""

from contextlib import suppress
from typing import Any

from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error

from mahaviz.web.shared.uploads import unstored


class _Body(OverflowableBuffer):  # type: ignore[misc]
    """After a failed write it drops the rest, so that the browser can finish sending."""

    failure: OSError | None = None

    def append(self, data: bytes) -> None:
        if self.failure is None:
            try:
                super().append(data)
            except OSError as error:
                self.failure = error

    def close(self) -> None:
        with suppress(OSError):
            super().close()


class _NoStorage(Error):  # type: ignore[misc]
    def to_response(self, ident: str | None = None) -> tuple[str, list[Any], bytes]:
        headers = [("Content-Type", "text/plain; charset=utf-8")]
        return "507 Insufficient Storage", headers, self.body.encode()


class _Parser(HTTPRequestParser):  # type: ignore[misc]
    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body_rcv.buf = _Body(self.adj.inbuf_overflow)

    def received(self, data: bytes) -> int:
        consumed: int = super().received(data)
        if self.completed and self.body_rcv is not None:
            failure = getattr(self.body_rcv.buf, "failure", None)
            if failure is not None:
                self.error = _NoStorage(unstored(failure))
        return consumed


class SpoolingChannel(HTTPChannel):  # type: ignore[misc]
    parser_class = _Parser
