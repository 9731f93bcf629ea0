"""Who works when. A request waits only for work of about its own cost.

Every request starts as a quick one. Before a costly stage it states the cost, and moves to the
queue for work of that size. A page's request whose turn has not come is answered at once, and the
page asks again. So waiting holds no server thread, and the work of a page that has closed or moved
on is never started.
"""

from bisect import bisect_left
from collections import deque
from collections.abc import Hashable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from threading import Condition, Event
from time import monotonic

# Work that costs more seconds than one of these goes to the next queue.
COST_CLASSES = (0.06, 0.5, 4.0)
_SOONEST, _LATEST = 0.1, 1.0
_CROWD, _CROWDED_SECONDS = 3, 10.0  # one tab alone has at most two quick requests under way


class BusyError(Exception):
    """Other heavy work comes first. The further back a request is, the later it asks again."""

    def __init__(self, ahead: int = 0) -> None:
        self.seconds = min(_SOONEST * (1 + ahead), _LATEST)


class TooCostly(BaseException):
    """The work belongs to another process. No handler on the way out may take it for a fault."""

    def __init__(self, cost_class: int) -> None:
        self.cost_class = cost_class


def cost_class(seconds: float) -> int:
    """0 for quick work, and otherwise its queue, from 1."""
    return bisect_left(COST_CLASSES, seconds)


class WorkQueue:
    """Heavy work, in order of arrival."""

    def __init__(self, most_waiting: int = 0, grace: float = 0.6) -> None:
        self._most_waiting = most_waiting  # requests that may wait in their threads
        self._waiting = 0
        self._grace = grace  # how late a request may ask again and keep its place
        self._expiry: dict[Hashable, float] = {}  # of each place in the queue, first to last
        self._occupied = False
        self._changed = Condition()

    @contextmanager
    def turn(self, work: Hashable, patience: float = 0.0) -> Iterator[None]:
        """Hold the queue for `work`, or raise BusyError after `patience` seconds."""
        deadline = monotonic() + patience
        with self._changed:
            while busy := self._claim(work):
                if monotonic() >= deadline or self._waiting >= self._most_waiting:
                    if patience:  # it will not ask again
                        del self._expiry[work]
                    raise busy
                self._waiting += 1
                self._changed.wait(busy.seconds)
                self._waiting -= 1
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


class QuickTurns:
    """Quick requests, one after another: threads that share the interpreter all finish late.

    One that has run for `patience` seconds no longer holds up the others.
    """

    def __init__(self, patience: float = 0.2) -> None:
        self._patience = patience
        self._line: deque[Event] = deque()  # the first has the turn
        self._since = 0.0
        self._crowded_until = 0.0
        self._changed = Condition()

    @contextmanager
    def turn(self) -> Iterator[None]:
        called = Event()
        with self._changed:
            self._line.append(called)
            if len(self._line) == 1:
                self._call_next()
            elif len(self._line) >= _CROWD:
                self._crowded_until = monotonic() + _CROWDED_SECONDS
        while not called.wait(self._patience / 4):
            with self._changed:
                if not called.is_set() and monotonic() - self._since > self._patience:
                    self._line.popleft()
                    self._call_next()
        try:
            yield
        finally:
            with self._changed:
                if self._line and self._line[0] is called:
                    self._line.popleft()
                    self._call_next()

    @property
    def crowded(self) -> bool:
        """Whether requests have had to queue of late."""
        return monotonic() < self._crowded_until

    def give_way(self) -> None:
        """Wait, briefly, until no quick request is left. Long work calls this between steps."""
        with self._changed:
            self._changed.wait_for(lambda: not self._line, self._patience)

    def _call_next(self) -> None:
        self._since = monotonic()
        if self._line:
            self._line[0].set()
        else:
            self._changed.notify_all()


@dataclass
class _Request:
    client: str
    patience: float
    held: ExitStack = field(default_factory=ExitStack)
    cost_class: int = 0


_current: ContextVar[_Request | None] = ContextVar("request", default=None)


class Scheduler:
    def __init__(self, most_waiting: int) -> None:
        self.quick = QuickTurns()
        self.highest = len(COST_CLASSES)  # the highest cost class that this process takes
        self._queues = [WorkQueue(most_waiting) for _ in COST_CLASSES]

    @contextmanager
    def serving(self, client: str, *, quick: bool = False, patience: float = 0) -> Iterator[None]:
        """The span of one request. With `patience`, it waits in its thread for a turn."""
        request = _Request(client, patience)
        token = _current.set(request)
        try:
            with request.held:
                if quick:
                    request.held.enter_context(self.quick.turn())
                yield
        finally:
            _current.reset(token)

    def charge(self, seconds: float) -> None:
        """Take the turn for work of this cost until the request ends, or raise BusyError."""
        request, needed = _current.get(), cost_class(seconds)
        if request is not None and needed > request.cost_class:
            if needed > self.highest:
                raise TooCostly(needed)
            request.held.close()
            queue = self._queues[needed - 1]
            request.held.enter_context(queue.turn(request.client, request.patience))
            request.cost_class = needed

    @property
    def is_costly(self) -> bool:
        """Whether the current request has left the quick ones."""
        request = _current.get()
        return request is not None and request.cost_class > 0
