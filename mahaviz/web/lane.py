"""Heavy work, one piece at a time and in order of arrival.

A request whose turn has not come is answered at once, and its page asks again. So waiting holds
no server thread, and the work of a page that has closed or moved on is never started.
"""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from threading import Condition
from time import monotonic


class BusyError(Exception):
    """Other heavy work comes first. Ask again shortly."""


class Lane:
    def __init__(self, forget_after: float = 1.0) -> None:
        self._forget_after = forget_after
        self._last_asked: dict[Hashable, float] = {}  # in order of arrival
        self._occupied = False
        self._changed = Condition()

    @contextmanager
    def turn(self, work: Hashable, patience: float = 0.0) -> Iterator[None]:
        """Hold the lane for `work`, or raise BusyError after `patience` seconds."""
        deadline = monotonic() + patience
        with self._changed:
            while not self._claim(work):
                if monotonic() >= deadline:
                    raise BusyError
                self._changed.wait(self._forget_after / 4)
        try:
            yield
        finally:
            with self._changed:
                self._occupied = False
                self._changed.notify_all()

    def _claim(self, work: Hashable) -> bool:
        now = monotonic()
        self._last_asked[work] = now
        self._last_asked = {
            key: asked
            for key, asked in self._last_asked.items()
            if now - asked < self._forget_after
        }
        if self._occupied or next(iter(self._last_asked)) != work:
            return False
        del self._last_asked[work]
        self._occupied = True
        return True
