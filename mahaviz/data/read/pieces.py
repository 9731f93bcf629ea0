"""Cut a text file or a stream into pieces of whole rows, each as soon as it has arrived."""

import os
import re
import time
from collections.abc import Iterator
from queue import Empty, Queue
from threading import Thread
from typing import IO

import numpy as np

_CHUNK_BYTES = 2**16  # what a pipe holds
_PATIENCE = 0.2  # the seconds for which a piece waits to be filled


class Source:
    """The bytes of a file, or of a pipe as far as they have come."""

    def __init__(self, file: IO[bytes], size: int) -> None:
        self.file, self.size, self.ended = file, size, False
        self._chunks: Queue[bytes | OSError] | None = None
        if not file.seekable():  # a thread, as Windows cannot wait for a pipe with a time limit
            self._chunks = Queue(size // _CHUNK_BYTES + 1)
            Thread(target=_pour, args=(os.dup(file.fileno()), self._chunks), daemon=True).start()

    def read(self, wait: bool = True) -> bytes:
        """Up to about `size` bytes. With `wait`, at least one, unless they have ended."""
        if self.ended:
            return b""
        if self._chunks is None:
            block = self.file.read(self.size)
            self.ended = len(block) < self.size
            return block
        data, deadline = bytearray(), None if wait else time.monotonic() + _PATIENCE
        while len(data) < self.size and not self.ended:
            left = None if deadline is None else deadline - time.monotonic()
            if left is not None and left <= 0:
                break
            try:
                chunk = self._chunks.get(timeout=left)
            except Empty:
                break
            if isinstance(chunk, OSError):
                raise chunk
            data += chunk
            self.ended, deadline = not chunk, deadline or time.monotonic() + _PATIENCE
        return bytes(data)

    def blocks(self, block: bytes) -> Iterator[tuple[bytes, bool]]:
        """A block that was read and those after it, each with whether more may follow."""
        while not self.ended:
            following = self.read(wait=False) if len(block) >= self.size else b""
            if self.ended:  # closing notes and totals need the rows above them
                block += following
                break
            yield block, True
            block = following or self.read()
        yield block, False


def end_of_rows(data: bytes, separators: str, quote: str) -> int:
    """Where the last whole row ends, outside any quoted cell. 0 if none does.

    A quote opens a cell only at its start, so the one in `12" pipe` opens nothing.
    """
    end = data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1
    if quote.encode() not in data:
        return end
    letters = np.frombuffer(data, np.uint8, end)
    marks = np.flatnonzero(letters == ord(quote))
    edges = f"{separators}\r\n".encode()
    opening = marks[::2][marks[::2] > 0]
    if len(marks) % 2 == 0 and np.isin(letters[opening - 1], [*edges, ord(quote)]).all():
        return end
    edge, mark = re.escape(edges), quote.encode()
    row = rb"(?:[^Q\r\n]++|(?<=[^EQ])(?<![E] )Q++|(?:Q[^Q]*+Q)++)*+(?:\r\n?|\n)"
    found = re.match(b"(?:%b)*+" % row.replace(b"Q", mark).replace(b"E", edge), data[:end])
    return found.end() if found else 0


def _pour(descriptor: int, chunks: "Queue[bytes | OSError]") -> None:
    """Read below Python's buffer, whose lock a waiting thread would hold at exit."""
    try:
        while chunk := os.read(descriptor, _CHUNK_BYTES):
            chunks.put(chunk)
        chunks.put(b"")
    except OSError as error:
        chunks.put(error)
    finally:
        os.close(descriptor)
