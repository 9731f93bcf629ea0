"""Worker processes behind one server, so that no visitor's work holds another's interpreter.

Some workers take quick requests, one takes work of the first cost class and the experiments, and
one takes all that is longer. The last two run at a low priority. A worker that finds a request too
costly hands it back, and the server passes it up. So a large table lives in one process only.

Workers are forked from a keeper process, which is forked before the server has any threads, and
which replaces a worker that dies. All of them end when the server does.
"""

import gc
import os
import pickle
import re
import shutil
import signal
import socket
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle
from threading import Lock, Thread
from typing import IO, NoReturn
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from cachetools import LRUCache
from werkzeug.test import run_wsgi_app
from werkzeug.wsgi import ClosingIterator, LimitedStream

from mahaviz.web.shared import costs
from mahaviz.web.shared.cache import Cache
from mahaviz.web.shared.queues import COST_CLASSES, TooCostly, cost_class
from mahaviz.web.shared.workbench import Workbench

_QUICK, _MEDIUM, _LONG = 0, 1, len(COST_CLASSES)
# Each kind of worker's share of the cache, by the highest cost class that it takes.
_CACHE_SHARES = {_QUICK: 0.15, _MEDIUM: 0.15, _LONG: 0.7}
_NICENESS = 19
_CHUNK = 1 << 20
_CLIENT = re.compile(rb'"client": ?"([^"]{1,64})"')
_MOST_CLIENTS = 10_000
_DIED = (
    b"The server's process for this work stopped, perhaps for lack of memory. Try a smaller table."
)


@dataclass(frozen=True)
class _Worker:
    highest: int  # the highest cost class that it takes
    cache_share: float
    # For each request, the server sends a new connection from its own end to the worker's.
    server_end: socket.socket
    worker_end: socket.socket


def with_workers(
    app: WSGIApplication, bench: Workbench, quick: int, listener: socket.socket
) -> WSGIApplication:
    """Fork the workers, `quick` of them for quick requests, and return the app that feeds them."""
    kinds = [_QUICK] * quick + [_MEDIUM, _LONG]
    workers = [
        _Worker(kind, _CACHE_SHARES[kind] / kinds.count(kind), *socket.socketpair())
        for kind in kinds
    ]
    gc.freeze()  # so that a collection neither visits nor copies what the processes share
    if os.fork() == 0:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        for each in listener, *(worker.server_end for worker in workers):
            each.close()
        _then_exit(lambda: _keep(workers, app, bench))
    for worker in workers:
        worker.worker_end.close()
    return _Dispatcher(app, workers, bench.config.root)


def _then_exit(work: Callable[[], None]) -> NoReturn:
    """A forked process must never return into the server's own code."""
    try:
        work()
    except BaseException:
        sys.excepthook(*sys.exc_info())
        os._exit(1)
    os._exit(0)


def _keep(workers: Sequence[_Worker], app: WSGIApplication, bench: Workbench) -> None:
    def start(worker: _Worker) -> int:
        return os.fork() or _then_exit(lambda: _work(worker, app, bench))

    running = {start(worker): worker for worker in workers}
    while running:
        pid, status = os.wait()
        worker = running.pop(pid)
        if status:
            running[start(worker)] = worker


def _work(worker: _Worker, app: WSGIApplication, bench: Workbench) -> None:
    bench.cache = Cache(int(worker.cache_share * bench.config.cache_mb * 10**6))
    bench.scheduler.highest = worker.highest
    if worker.highest != _QUICK:
        os.nice(_NICENESS)
    while True:
        message, handles, *_ = socket.recv_fds(worker.worker_end, 1, 1)
        if not message:
            return
        for handle in handles:
            Thread(target=_answer, args=[app, socket.socket(fileno=handle)], daemon=True).start()


def _answer(app: WSGIApplication, connection: socket.socket) -> None:
    """Read an environment and a body. Write a cost class, or a status, headers and a body."""
    with suppress(ConnectionError, EOFError), connection, connection.makefile("rwb") as stream:
        environ = pickle.load(stream)
        body = LimitedStream(stream, int(environ.get("CONTENT_LENGTH") or 0))  # type: ignore[arg-type]
        environ |= {"wsgi.input": body, "wsgi.errors": sys.stderr}
        chunks: Iterable[bytes] = ()
        try:
            chunks, status, headers = run_wsgi_app(app, environ)
            head: object = status, headers.to_wsgi_list()
        except TooCostly as passed:
            head = passed.cost_class
        try:
            while body.read(_CHUNK):  # the server listens only once it has sent everything
                pass
            pickle.dump(head, stream)
            stream.writelines(chunks)
        finally:
            getattr(chunks, "close", lambda: None)()


class _Dispatcher:
    """Answers for pages and assets itself, and gives all other requests to the workers."""

    def __init__(self, app: WSGIApplication, workers: Sequence[_Worker], root: str) -> None:
        self._app, self._workers, self._root = app, workers, root
        self._turns = cycle([worker for worker in workers if worker.highest == _QUICK])
        # A browser tab stays with one worker, whose cache has its fit.
        self._of_client: LRUCache[bytes, _Worker] = LRUCache(_MOST_CLIENTS)
        self._lock = Lock()

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        method, route = environ["REQUEST_METHOD"], environ["PATH_INFO"].removeprefix(self._root)
        if method in ("GET", "HEAD") and not route.startswith("download/"):
            return self._app(environ, start)
        worker = self._first_worker(route, environ)
        try:
            if method == "DELETE":  # each may have the upload in its cache
                for other in self._workers:
                    _ask(other, environ)[1].close()
            while isinstance((reply := _ask(worker, environ))[0], int):
                reply[1].close()
                worker = self._taking(reply[0])
        except (ConnectionError, EOFError):
            start("500 Internal Server Error", [("Content-Type", "text/plain; charset=utf-8")])
            return [_DIED]
        start(*reply[0])
        return ClosingIterator(_chunks(reply[1]), reply[1].close)

    def _first_worker(self, route: str, environ: WSGIEnvironment) -> _Worker:
        if route == "uploads":
            size = int(environ.get("CONTENT_LENGTH") or 0)
            if least := cost_class(costs.reading_text(size)):
                return self._taking(least)
        body = environ["wsgi.input"].read(_CHUNK) if route.startswith("_") else b""
        if route == "_stops" or b'"slow-request"' in body:
            return self._taking(_MEDIUM)
        with self._lock:
            if (client := _CLIENT.search(body)) is None:
                return next(self._turns)
            if client[1] not in self._of_client:
                self._of_client[client[1]] = next(self._turns)
            return self._of_client[client[1]]

    def _taking(self, least: int) -> _Worker:
        return next(worker for worker in self._workers if worker.highest >= least)


def _ask(
    worker: _Worker, environ: WSGIEnvironment
) -> tuple[int | tuple[str, list[tuple[str, str]]], IO[bytes]]:
    """The head of a worker's reply, and the stream of its body."""
    ours, theirs = socket.socketpair()
    with ours, theirs:
        socket.send_fds(worker.server_end, [b"."], [theirs.fileno()])
        stream = ours.makefile("rwb")  # which keeps the connection open
    try:
        plain = {key: value for key, value in environ.items() if isinstance(value, str | tuple)}
        pickle.dump(plain, stream)
        environ["wsgi.input"].seek(0)  # waitress holds the whole body
        shutil.copyfileobj(environ["wsgi.input"], stream, _CHUNK)
        stream.flush()
        return pickle.load(stream), stream  # type: ignore[return-value]
    except BaseException:
        with suppress(OSError):
            stream.close()
        raise


def _chunks(stream: IO[bytes]) -> Iterator[bytes]:
    while chunk := stream.read(_CHUNK):
        yield chunk
