"""How one server shares its memory and its cores."""

from threading import Event, Thread

import pytest

from mahaviz.web import queues
from mahaviz.web.cache import Cache
from mahaviz.web.queues import BusyError, Priority, WorkQueue


def takes(queue, work):
    try:
        with queue.turn(work):
            return True
    except BusyError:
        return False


@pytest.fixture
def queued(monkeypatch):
    """A free queue that "b" and then "c" wait for, on a clock that stands still."""
    monkeypatch.setattr(queues, "monotonic", lambda: 0)
    queue = WorkQueue()
    with queue.turn("a"):
        assert [takes(queue, "b"), takes(queue, "c")] == [False, False]
    return queue


def test_heavy_work_goes_in_order_of_arrival(queued):
    assert [takes(queued, work) for work in "cbc"] == [False, True, True]


def test_work_that_nobody_asks_for_again_loses_its_place(queued, monkeypatch):
    monkeypatch.setattr(queues, "monotonic", lambda: 5)
    assert takes(queued, "c")


def test_a_page_that_moves_on_gives_up_its_place(queued):
    queued.leave("b")
    assert takes(queued, "c")


def test_long_work_waits_for_a_quick_request():
    priority, passed = Priority(patience=60), Event()
    with priority.quick():
        Thread(target=lambda: (priority.give_way(), passed.set())).start()
        assert not passed.wait(0.05)
    assert passed.wait(30)


def test_the_cache_keeps_the_newest_entries_under_its_cap():
    cache = Cache(10**6)
    for k in range(100):
        cache.get(("table", k), lambda: "made", lambda _: 100_000)
        assert cache.nbytes <= 10**6
    assert ("table", 0) not in cache
    assert cache.get(("table", 99), lambda: "made again", len) == "made"
    cache.forget("table")
    assert cache.nbytes == 0
