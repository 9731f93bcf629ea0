"""Fifty students on one server, each changing a setting every two seconds for a minute.

Latency runs from a change to the page's new frame. The peer is the same server with one student.
Between changes each page asks for its error curves, as the real one does.
"""

import argparse
import random
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Thread
from urllib.parse import urlencode

import numpy as np
import psutil

from benchmarks.browser import served
from benchmarks.client import Tab, has_error
from benchmarks.upload import large_csv
from mahaviz.spec import KINDS

STUDENTS, EVERY, CACHE_MB = 50, 2.0, 50
CHOICES = {
    "contamination": [k / 100 for k in range(51)],
    "alpha": [0.001, 0.005, 0.01, 0.025, 0.05, 0.1],
    "correlation": [-0.7, 0, 0.4, 0.7, 0.9],
    "distance": [3, 5, 7, 10, 15],
    "kind": list(KINDS),
    "overlay": [0, 1],
}


def student(url: str, seed: int, seconds: float, every: float = EVERY) -> list[float]:
    """Each change's latency in seconds, or NaN for an error."""
    rng, tab, settings, latencies = random.Random(seed), Tab(url), {"seed": seed}, []
    first = time.monotonic() + rng.uniform(0, every)
    for due in np.arange(first, first + seconds - 1e-9, every):
        time.sleep(max(0, due - time.monotonic()))
        key = rng.choice(list(CHOICES))
        settings[key] = rng.choice(CHOICES[key])
        query, start = f"?{urlencode(settings)}", time.monotonic()
        failed = has_error(tab.frame("/", query))
        latency = time.monotonic() - start
        failed |= has_error(tab.finish("/", query, lambda d=due: time.monotonic() < d + every))
        latencies.append(np.nan if failed else latency)
    return latencies


def hog(url: str, content: bytes, after: float) -> None:
    """One person uploads a million rows, and then asks for the longest curves."""
    time.sleep(after)
    tab, start = Tab(url), time.monotonic()
    query = tab.upload("large.csv", content)
    tab.frame("/", query)
    print(f"  the million-row upload took {time.monotonic() - start:.1f} s")
    tab.finish("/breakdown", f"{query}&repeats=500", lambda: time.monotonic() < start + 3 * after)


def lesson(url: str, process: psutil.Process, seconds: float, idle: float, first: int) -> None:
    with ThreadPoolExecutor(STUDENTS) as pool:
        running = [pool.submit(student, url, first + k, seconds) for k in range(STUDENTS)]
        memory = []
        for _ in range(6):
            time.sleep(seconds / 6)
            memory.append(f"{process.memory_info().rss / 1e6:.0f}")
        latencies = np.concatenate([each.result() for each in running])
    middle, tail, worst = 1000 * np.nanquantile(latencies, [0.5, 0.95, 1])
    print(f"  {len(latencies)} changes, {np.isnan(latencies).sum()} errors")
    print(f"  median {middle:.0f} ms, 95th percentile {tail:.0f} ms, worst {worst:.0f} ms")
    print(f"  95th percentile / idle median: {tail / idle:.1f}")
    print(f"  server memory through the run: {', '.join(memory)} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    seconds = parser.parse_args().seconds
    with served("--cache-mb", str(CACHE_MB)) as server:
        process = psutil.Process(server.process.pid)
        idle = 1000 * np.median(student(server.url, 10**6, 20, every=1))
        print(f"one student: median {idle:.0f} ms; cache of {CACHE_MB} MB\n{STUDENTS} students:")
        lesson(server.url, process, seconds, idle, 0)
    content = large_csv()
    with served() as server:
        print(f"{STUDENTS} students, and one more with a million rows:")
        other = Thread(target=hog, args=(server.url, content, seconds / 4))
        other.start()
        lesson(server.url, psutil.Process(server.process.pid), seconds, idle, STUDENTS)
        other.join()


if __name__ == "__main__":
    main()
