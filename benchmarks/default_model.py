"""The default model with no settings: on textbook, real and survey tables, and its stability.

python -m benchmarks.default_model [textbook|real|survey|stability|speed ...]
"""

import sys
import timeit
import tracemalloc
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
import pandas as pd
from sklearn.ensemble import IsolationForest

from benchmarks import contaminated, planted, real_tables
from benchmarks.contaminated import Planted, log_normal, untidy
from mahaviz import analyze

SIZES, SEEDS = [(100, 3), (200, 2), (500, 5), (2000, 10)], [10, 11]


def _line(title: str, tables: Iterable[Planted]) -> None:
    figures = []
    for table, wrong in tables:
        result = analyze(table)
        flagged = result.robust.flagged
        figures.append([flagged[wrong].mean(), flagged[~wrong].mean(), result.has_outliers])
    found, others, verdict = np.mean(figures, axis=0)
    print(f"{title:32} found {found:.1%}, others {others:.1%}, said to hold outliers {verdict:.0%}")


def textbook() -> None:
    forms = {"Gaussian": pd.DataFrame, "  with ids and gaps": untidy, "Log-normal": log_normal}
    for title, form in (forms | {"  the same": lambda t: untidy(log_normal(t))}).items():
        _line(title, ((form(t), wrong) for t, wrong in contaminated.tables(SIZES, SEEDS)))


def real() -> None:
    real_tables.main(["adaptive"])


def survey() -> None:
    for share in 0.05, 0.1, 0.2:
        drawn = [contaminated.survey(share, n, seed) for n in (500, 2800) for seed in SEEDS]
        _line(f"bfi, {share:.0%} at random", drawn)


def stability() -> None:
    """The share of tables in which a change moves more than 2% of the rows, and more than three."""
    rng, moved = np.random.default_rng(0), []
    for case in list(planted.cases("unseen"))[::2]:
        table, result = case.frame, analyze(case.frame)
        flagged, column = result.robust.flagged, str(rng.choice(result.columns))
        kept = np.delete(np.arange(len(table)), rng.choice(np.flatnonzero(~flagged)))
        order, shift = rng.permutation(len(table)), 10 * table[column].abs().median()
        changes = {
            "a row dropped": (table.iloc[kept], kept),
            "reordered": (table.iloc[order, rng.permutation(table.shape[1])], order),
            "a column times 2.54": (table.assign(**{column: table[column] * 2.54}), slice(None)),
            "a constant added": (table.assign(**{column: table[column] + shift}), slice(None)),
        }
        counts = {k: sum(analyze(t).robust.flagged != flagged[r]) for k, (t, r) in changes.items()}
        moved.append({k: count > max(3, 0.02 * len(table)) for k, count in counts.items()})
    print(f"Of {len(moved)} real tables:\n{pd.DataFrame(moved).mean().round(3).to_string()}")


def _seconds(call: Callable[[], object], rows: int) -> float:
    return min(timeit.repeat(call, number=1, repeat=2 if rows > 100_000 else 5))


def _peak(call: Callable[[], object]) -> float:
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _forest(table: pd.DataFrame) -> object:
    return IsolationForest(random_state=0).fit(table).score_samples(table)


def speed() -> None:
    for n, p in (200, 2), (1000, 10), (10_000, 10), (100_000, 10), (1_000_000, 10):
        plain = contaminated.gaussian("shifted", 0.1, n, p, 0)[0]
        heavy = log_normal(plain) ** (1 / np.sqrt(np.random.default_rng(0).gamma(3, 1 / 3, (n, 1))))
        for title, table in ("Gaussian", plain), ("skewed, heavy", heavy):
            ours, textbook = partial(analyze, table), partial(analyze, table, model="gaussian")
            own, forest, other = (_seconds(f, n) for f in (ours, partial(_forest, table), textbook))
            print(
                f"{n:>9,} x {p:<2} {title:14}{own:6.3f} s; IsolationForest {forest / own:.1f} times"
                f" that; {own / other:.1f} times the Gaussian model; peak"
                f" {_peak(ours) / table.to_numpy().nbytes:.1f} times the table",
                flush=True,
            )


if __name__ == "__main__":
    for name in sys.argv[1:] or ["textbook", "real", "survey", "stability", "speed"]:
        globals()[name]()
