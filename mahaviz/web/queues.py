"""Who works when: heavy work goes one piece at a time, and gives way to quick requests.

A request whose turn has not come is answered at once, and its page asks again. So waiting holds
no server thread, and the work of a page that has closed or moved on is never started.
"""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from threading import Condition, Lock
from time import monotonic

_SOONEST, _LATEST = 0.1, 1.0


class BusyError(Exception):
    """Other heavy work comes first. The further back a request is, the later it asks again."""

    def __init__(self, ahead: int = 0) -> None:
        self.seconds = min(_SOONEST * (1 + ahead), _LATEST)


class WorkQueue:
    """Heavy work, in order of arrival."""

    def __init__(self, grace: float = 0.6) -> None:
        self._grace = grace
        self._expiry: dict[Hashable, float] = {}  # of each place in the queue, first to last
        self._occupied = False
        self._changed = Condition()

    @contextmanager
    def turn(self, work: Hashable, patience: float = 0.0) -> Iterator[None]:
        """Hold the lane for `work`, or raise BusyError after `patience` seconds."""
        deadline = monotonic() + patience
        with self._changed:
            while busy := self._claim(work):
                if monotonic() >= deadline:
                    raise busy
                self._changed.wait(busy.seconds)
        try:
            yield
        finally:
            with self._changed:
                self._occupied = False
                self._changed.notify_all()

    def leave(self, work: Hashable) -> None:
        with self._changed:
            self._expiry.pop(work, None)

    def _claim(self, work: Hashable) -> BusyError | None:
        now = monotonic()
        self._expiry[work] = now
        self._expiry = {key: expiry for key, expiry in self._expiry.items() if expiry >= now}
        ahead = list(self._expiry).index(work)
        if self._occupied or ahead:
            busy = BusyError(ahead)
            self._expiry[work] = now + busy.seconds + self._grace
            return busy
        del self._expiry[work]
        self._occupied = True
        return None


class Priority:
    """Quick requests, which long work waits for between its steps: both need the interpreter."""

    def __init__(self, patience: float = 0.2) -> None:
        self._patience = patience
        self._running = 0
        self._turn = Lock()
        self._changed = Condition()

    @contextmanager
    def quick(self) -> Iterator[None]:
        with self._changed:
            self._running += 1
        # Threads that share the interpreter finish later than threads that take turns.
        alone = self._turn.acquire(timeout=self._patience)
        try:
            yield
        finally:
            if alone:
                self._turn.release()
            with self._changed:
                self._running -= 1
                self._changed.notify_all()

    def give_way(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._running, self._patience)
