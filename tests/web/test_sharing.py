"""How one server shares its memory and its cores."""

from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from itertools import islice
from threading import Event, Thread

import pytest

from mahaviz.errors import DataError
from mahaviz.web.server import routes
from mahaviz.web.shared import queues, workbench
from mahaviz.web.shared.cache import Cache
from mahaviz.web.shared.queues import BusyError, QuickTurns, WorkQueue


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
    priority, passed = QuickTurns(patience=60), Event()
    with priority.turn():
        Thread(target=lambda: (priority.give_way(), passed.set())).start()
        assert not passed.wait(0.05)
    assert passed.wait(30)


def test_a_quick_request_that_lingers_holds_up_no_other():
    turns = QuickTurns(patience=0.01)
    with turns.turn(), turns.turn():
        pass
    with turns.turn():
        pass


@contextmanager
def held(monkeypatch, owner, name, when):
    """Stop the calls of a function for which `when` is true. Yields an Event: one has arrived."""
    arrived, released, function = Event(), Event(), getattr(owner, name)

    def wait_first(*arguments, **options):
        if when(*arguments):
            arrived.set()
            assert released.wait(120)
        return function(*arguments, **options)

    monkeypatch.setattr(owner, name, wait_first)
    try:
        yield arrived
    finally:
        released.set()


def others_are_served(dashboard, hbk_path):
    """Each of these would wait for ever, or be told to ask again, if it stood behind held work."""
    upload = dashboard.upload(hbk_path)
    for query in "?seed=5", "?n=20000&p=10", upload:
        assert "robust-count" in dashboard.frame(query)
    assert "headline" in dashboard.frame("?repeats=5", "/breakdown", slow=True)
    for kind in "distances.csv", "report.html":
        with dashboard.http.get(f"/download/{kind}{upload}") as response:
            assert response.status_code == 200


def test_others_are_served_while_one_visitors_fit_is_held(dashboard, hbk_path, monkeypatch):
    slow = "?n=100000&p=10&method=sklearn"
    monkeypatch.setattr(workbench, "fit_table", refusing_sklearn(workbench.fit_table))
    with (
        ThreadPoolExecutor() as pool,
        held(
            monkeypatch, workbench, "fit_table", lambda *given: given[2].method == "sklearn"
        ) as arrived,
    ):
        first = pool.submit(dashboard.frame, slow)
        assert arrived.wait(120)
        others_are_served(dashboard, hbk_path)
        assert "busy" in dashboard.ask("main", "/", slow + "&seed=1")
        assert not first.done()
    assert "Let go" in str(first.result()["problems"])


def refusing_sklearn(fit):
    def quickly(table, selection, method, *rest):
        if method.method == "sklearn":
            raise DataError("Let go.")
        return fit(table, selection, method, *rest)

    return quickly


def test_costly_downloads_cannot_take_all_the_threads(dashboard, hbk_path, monkeypatch):
    def status():
        with dashboard.http.get("/download/distances.xlsx?n=20000") as response:
            return response.status_code

    write = routes.write_file
    monkeypatch.setattr(
        routes, "write_file", lambda view, kind, *rest: "xlsx" in kind or write(view, kind, *rest)
    )
    with (
        ThreadPoolExecutor(8) as pool,
        held(monkeypatch, routes, "write_file", lambda _, kind, *__: "xlsx" in kind) as arrived,
    ):
        downloads = [pool.submit(status) for _ in range(8)]
        assert arrived.wait(120)
        assert [d.result() for d in islice(as_completed(downloads, 120), 5)] == [503] * 5
        others_are_served(dashboard, hbk_path)
    assert sorted(download.result() for download in downloads) == [200] * 3 + [503] * 5


def test_the_cache_keeps_the_newest_entries_under_its_cap():
    cache = Cache(10**6)
    for k in range(100):
        cache.get(("table", k), lambda: "made", lambda _: 100_000)
        assert cache.nbytes <= 10**6
    assert ("table", 0) not in cache
    assert cache.get(("table", 99), lambda: "made again", len) == "made"
    cache.forget("table")
    assert cache.nbytes == 0
