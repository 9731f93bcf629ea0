"""Time the analysis around the search, and count needless notices: python -m benchmarks.analysis"""

import timeit
from collections import Counter

import numpy as np
import pandas as pd

from mahaviz import analyze, fit_mcd
from mahaviz.analysis import judge
from mahaviz.analysis.planes import best_pair, column_plane
from mahaviz.experiments.curves import CurveRun
from mahaviz.experiments.stability import support_path
from mahaviz.spec import Method, Recipe, Threshold

CLEAN_TABLES = 200
CLEAN_SHAPES = [(20, 1), (30, 2), (50, 5), (200, 3), (200, 10), (1000, 5), (700, 25), (5000, 10)]


def seconds(call, *arguments, repeat=5):
    return min(timeit.repeat(lambda: call(*arguments), number=1, repeat=repeat))


def table(n):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(n, 10)) @ rng.normal(size=(10, 10))
    values[: n // 20] += 30
    return values


def whole_analysis(data):
    result = analyze(data)
    return result.notices, result.classical.count, result.robust.count, result.has_outliers


def slider_move(scored_table):
    result = judge(scored_table, Threshold(alpha=0.01))
    return result.notices, column_plane(result, *best_pair(result))


def default_curves(threads):
    run = CurveRun(Recipe(), Method(), Threshold(), 20, threads=threads)
    while not run.done:
        run.advance(1)
    return run.curves()


def against_the_search():
    values = table(1_000_000)
    search = seconds(fit_mcd, values)
    print(f"1,000,000 x 10: fit_mcd takes {search:.3f} s. analyze, on:")
    frame = pd.DataFrame(values).add_prefix("x")
    gappy = frame.mask(np.random.default_rng(1).random(values.shape) < 0.001)
    for name, data in ("array", values), ("DataFrame", frame), ("with gaps", gappy):
        whole = seconds(whole_analysis, data)
        print(f"  {name:<10} {whole:.3f} s  {whole / search:.1f}x")


def interactive_work():
    for n in 1000, 1_000_000:
        frame = pd.DataFrame(table(n)).assign(site=np.arange(n) % 3)
        scored_table = analyze(frame).scored_table
        move, path = (
            seconds(slider_move, scored_table, repeat=20),
            seconds(support_path, scored_table),
        )
        print(f"{n:,} x 10: a new threshold {1e3 * move:.1f} ms, the support path {path:.2f} s")
    one, two = (seconds(default_curves, threads) for threads in (1, 2))
    print(f"Default curves: {one:.2f} s on one thread, {two:.2f} s on two")


def needless_notices():
    print(f"Notices on {CLEAN_TABLES} clean Gaussian tables of each size")
    for n, p in CLEAN_SHAPES:
        rng = np.random.default_rng([n, p])
        results = [analyze(rng.normal(size=(n, p))) for _ in range(CLEAN_TABLES)]
        codes = Counter(notice.code for result in results for notice in result.notices)
        unclean = np.mean([result.has_outliers for result in results])
        print(f"  {n:>5} x {p:<3} said to hold outliers: {unclean:.1%}  notices: {dict(codes)}")


if __name__ == "__main__":
    against_the_search()
    interactive_work()
    needless_notices()
