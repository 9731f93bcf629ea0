"""A hundred students on one server, each changing a setting every few seconds.

A wait runs from a change, or from a scroll, to the update of what is on the screen. The peer is the
same server with one student. The tabs act as the real page does: they say what is below the screen,
ask for that after one change in five as if they had scrolled, and then ask for their error curves.
"""

import argparse
import random
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from threading import Thread
from urllib.parse import urlencode

import numpy as np

from benchmarks.browser import PROJECTOR, Server, chromium, served, settle
from benchmarks.client import Tab, has_error
from benchmarks.upload import large_csv, memory_mb
from mahaviz.spec import KINDS

SCROLLS = 0.2
CHOICES = {
    "contamination": [k / 100 for k in range(51)],
    "alpha": [0.001, 0.005, 0.01, 0.025, 0.05, 0.1],
    "correlation": [-0.7, 0, 0.4, 0.7, 0.9],
    "distance": [3, 5, 7, 10, 15],
    "kind": list(KINDS),
    "overlay": [0, 1],
}
COSTLY_LINKS = [
    ("/", "?n=100000&p=10&method=sklearn"),
    ("/threshold", "?n=100000&p=50&method=deterministic"),
    ("/compare", "?n=100000&p=50"),
    ("/breakdown", "?n=100000&p=50&repeats=500"),
    ("/review", "?n=100000&p=50&model=adaptive"),
]


def below_the_screen(url: str) -> list[str]:
    with chromium() as browser:
        page = browser.new_page(viewport=PROJECTOR)
        page.goto(url)
        settle(page)
        return page.evaluate("mahaviz.updates.belowScreen()")


def student(url: str, below: list[str], seconds: float, seed: int, every: float) -> list:
    """Each wait in seconds, or NaN for an error."""
    rng, tab, settings, waits = random.Random(seed), Tab(url), {"seed": seed}, []

    def timed(query: str, left_out: list[str]) -> None:
        start = time.monotonic()
        failed = has_error(tab.frame("/", query, left_out))
        waits.append(np.nan if failed else time.monotonic() - start)

    first = time.monotonic() + rng.uniform(0, every)
    for due in np.arange(first, first + seconds - 1e-9, every):
        time.sleep(max(0, due - time.monotonic()))
        key = rng.choice(list(CHOICES))
        settings[key] = rng.choice(CHOICES[key])
        query, scrolls = f"?{urlencode(settings)}", rng.random() < SCROLLS
        try:
            timed(query, below)
            if tab.incomplete and scrolls:
                time.sleep(rng.uniform(0, every / 2))
                timed(query, [])
            if not tab.incomplete and has_error(tab.finish("/", query, due + every)):
                waits.append(np.nan)
        except (RuntimeError, OSError):
            waits.append(np.nan)
    return waits


def costly_links(url: str, until: float) -> None:
    """One visitor has each page's costliest link open in a tab of its own."""

    def open_link(path: str, query: str) -> None:
        with suppress(RuntimeError, OSError):  # the server is stopped under it
            tab = Tab(url)
            tab.frame(path, query)
            tab.finish(path, query, until)

    for link in COSTLY_LINKS:
        Thread(target=open_link, args=link, daemon=True).start()


def million_rows(content: bytes, url: str, until: float) -> None:
    tab, start = Tab(url), time.monotonic()
    query = tab.upload("large.csv", content)
    tab.frame("/", query)
    print(f"  the million-row upload took {time.monotonic() - start:.1f} s")
    tab.finish("/breakdown", f"{query}&repeats=500", until)


def lesson(
    server: Server,
    one: Callable,
    students: int,
    seconds: float,
    idle: float,
    other: Callable | None,
    first_seed: int,
) -> None:
    with ThreadPoolExecutor(students) as pool:
        seeds = range(first_seed, first_seed + students)
        running = [pool.submit(one, seconds, seed) for seed in seeds]
        if other:
            time.sleep(seconds / 10)
            other(server.url, time.monotonic() + 0.9 * seconds)
        waits = np.concatenate([each.result() for each in running])
    middle, tail, worst = 1000 * np.nanquantile(waits, [0.5, 0.95, 1])
    print(f"  {len(waits)} waits, {np.isnan(waits).sum()} errors")
    print(f"  median {middle:.0f} ms, 95th percentile {tail:.0f} ms, worst {worst:.0f} ms")
    print(f"  95th percentile / idle median: {tail / idle:.1f}")
    print(f"  server memory at the end: {memory_mb(server.process.pid):.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument(
        "--every", type=float, default=2, help="seconds between a student's changes"
    )
    flags = parser.parse_args()
    others = {
        "alone": None,
        "and a million-row upload": partial(million_rows, large_csv()),
        "and the costliest links": costly_links,
    }
    with served() as server:
        one = partial(student, server.url, below_the_screen(server.url), every=flags.every)
        idle = 1000 * np.median(one(flags.seconds / 3, 10**6, every=0.3))
        print(f"one student: median {idle:.0f} ms")
        for k, (words, other) in enumerate(others.items()):
            print(f"{flags.students} students {words}:")
            lesson(server, one, flags.students, flags.seconds, idle, other, k * flags.students)


if __name__ == "__main__":
    main()
