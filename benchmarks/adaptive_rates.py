"""The adaptive model on simulated rows: false alarms, a far cluster, and needless transformations.

python -m benchmarks.adaptive_rates
"""

import numpy as np
from numpy.typing import NDArray

import mahaviz

ALPHA = 0.025
SHAPES = "gaussian", "lognormal", "t4"
SIZES = (50, 3), (100, 5), (100, 20), (500, 2), (500, 5), (2000, 10)
ROWS = 4000  # simulated for each figure


def rows(
    rng: np.random.Generator, shape: str, n: int, p: int, missing: float = 0, cluster: float = 0
) -> NDArray[np.float64]:
    """Correlated rows, of which the first share `cluster` lie 8 deviations off in each column."""
    correlation = 0.5 ** np.abs(np.subtract.outer(np.arange(p), np.arange(p)))
    values = rng.multivariate_normal(np.zeros(p), correlation, n)
    if shape == "t4":
        values /= np.sqrt(rng.chisquare(4, (n, 1)) / 4)
    if far := int(cluster * n):
        values[:far] = 8 * rng.choice([-1, 1], p) + rng.normal(0, 0.5, (far, p))
    if shape == "lognormal":
        values = np.exp(0.8 * values)
    else:
        values[:, ::2] += 12  # so that half of the columns could take a logarithm
    values[rng.random((n, p)) < missing] = np.nan
    return values


def figures(shape: str, n: int, p: int) -> list[float]:
    rng, found = np.random.default_rng(0), []
    for _ in range(max(ROWS // n, 3)):
        clean, gappy, spoiled = (
            mahaviz.analyze(rows(rng, shape, n, p, *options), model="adaptive")
            for options in ((), (0.2,), (0, 0.2))
        )
        unseen = (
            clean.model.score(rows(rng, shape, 2000, p)),
            gappy.model.score(rows(rng, shape, 2000, p, 0.2)),
        )
        rates = [r.robust.flagged[r.scored].mean() / ALPHA for r in (clean, gappy, *unseen)]
        changed = len(clean.model.transformations) / p
        found.append([*rates, spoiled.robust.flagged[: n // 5].mean(), changed])
    return list(np.mean(found, axis=0))


def main() -> None:
    print("Flags over alpha: clean, gaps, unseen, unseen with gaps. Cluster found. Transformed.")
    for shape in SHAPES:
        for n, p in SIZES:
            print(
                f"{shape:10}{n:5} x {p:<3}",
                *(f"{x:6.2f}" for x in figures(shape, n, p)),
                flush=True,
            )


if __name__ == "__main__":
    main()
