"""gunicorn's workers, each given a kind of work, so that no visitor's work holds another's.

Some take quick requests from visitors. One takes work of the first cost class and the experiments,
and one takes all that is longer; these two run at a low priority. So a large table lives in one
process only. Each worker also has a port on the loopback, where the others pass requests to it.
"""

import gc
import os
import socket
from collections.abc import Callable, Mapping
from typing import Any

from flask import Flask
from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter

from mahaviz.web.server.relay import LONG, MEDIUM, QUICK, Relay, Role
from mahaviz.web.shared.cache import Cache
from mahaviz.web.shared.workbench import Workbench

# Each kind of worker's share of the cache, by the highest cost class that it takes.
_CACHE_SHARES = {QUICK: 0.15, MEDIUM: 0.15, LONG: 0.7}
_NICENESS = 19
_SETTINGS = {
    "worker_class": "gthread",
    "timeout": 0,  # a long fit may keep a worker from reporting
    "graceful_timeout": 0,
    "limit_request_line": 0,  # a link names its columns
    "limit_request_field_size": 1 << 18,
    "forwarded_allow_ips": "",
    "control_socket_disable": True,
    "loglevel": "warning",
}


def run_workers(
    app: Flask,
    bench: Workbench,
    listener: socket.socket,
    settings: Mapping[str, int],
    when_up: Callable[[], None],
) -> None:
    """Serve until stopped. `settings` are gunicorn's, and `when_up` runs once, in a worker."""
    master = os.getpid()
    gc.freeze()  # so that a collection neither visits nor copies what the processes share
    try:
        _Arbiter(_Application(app, bench, listener, settings, when_up)).run()
    except SystemExit as ending:
        if os.getpid() != master:  # a worker does not wait for the work in its threads
            os._exit(ending.code if isinstance(ending.code, int) else 1)
        raise


class _Arbiter(Arbiter):  # type: ignore[misc]
    def handle_hup(self) -> None:
        """To close the terminal stops the server, where gunicorn would reload it."""
        self.handle_term()


class _Application(BaseApplication):  # type: ignore[misc]
    def __init__(
        self,
        app: Flask,
        bench: Workbench,
        listener: socket.socket,
        settings: Mapping[str, int],
        when_up: Callable[[], None],
    ) -> None:
        self._app, self._bench, self._when_up = app, bench, when_up
        kinds = [QUICK] * bench.config.workers + [MEDIUM, LONG]
        own = [socket.create_server(("127.0.0.1", 0), backlog=socket.SOMAXCONN) for _ in kinds]
        self._roles = [Role(k, each.getsockname()) for k, each in zip(kinds, own, strict=True)]
        self._role = self._roles[0]  # in a worker, its own
        self._settings = {
            **_SETTINGS,
            **settings,
            "workers": len(kinds),
            "bind": [f"fd://{each.detach()}" for each in (listener, *own)],
            "pre_fork": self._give_role,
            "post_fork": self._take_role,
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._settings.items():
            self.cfg.set(name, value)

    def load(self) -> Relay:
        return Relay(self._app, self._role, self._roles)

    def _give_role(self, arbiter: Any, worker: Any) -> None:
        """A new worker takes the place of the one that died."""
        taken = {other.role for other in arbiter.WORKERS.values()}
        worker.role = next((role for role in self._roles if role not in taken), self._roles[0])

    def _take_role(self, _: Any, worker: Any) -> None:
        role, bench = worker.role, self._bench
        self._role, public = role, worker.sockets[0]
        kept = [worker.sockets[1 + self._roles.index(role)], *[public] * (role.highest == QUICK)]
        for each in worker.sockets:
            if each not in kept:
                each.close()
        worker.sockets = kept
        alike = sum(other.highest == role.highest for other in self._roles)
        bench.cache = Cache(int(_CACHE_SHARES[role.highest] / alike * bench.config.cache_mb * 1e6))
        bench.scheduler.highest = role.highest
        if role.highest != QUICK:
            os.nice(_NICENESS)
        if role.highest == LONG:
            bench.uploads.keep_swept()
        if worker.age == 1:
            self._when_up()
