"""What each constant of the calibrated law is worth: the false-alarm rates without it."""

from contextlib import contextmanager
from unittest.mock import patch

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.make_calibration import clean_distances
from mahaviz.stats import calibration
from mahaviz.stats.mcd import support_size

ROWS = 40_000  # of each shape
ALPHAS = 0.025, 0.001
SHAPES = [(20, 4), (35, 7), (75, 15), (90, 18), (10, 2), (40, 15)]
VARIANTS = {
    "As shipped": {},
    "No SHEAR": {"SHEAR": 0},
    "No BODY_CLIP": {"BODY_CLIP": np.inf},
    "No DAMPING": {"DAMPING": (1, 1)},
    "No MARGIN": {"MARGIN": (1, 1)},
    "No table": {"_table": lambda few, read=calibration._table: 0 * read(few)},
}


@contextmanager
def changed(constants):
    calibration._table.cache_clear()
    calibration.calibrated_law.cache_clear()
    with patch.dict(vars(calibration), constants):
        yield


def main():
    rng = np.random.default_rng(1)
    shapes = [(n, p, support_size(n, p)) for n, p in SHAPES]
    distances = {shape: clean_distances(*shape, ROWS // shape[0], rng) for shape in shapes}
    print(f"Clean rows flagged, as a multiple of alpha, at {ALPHAS[0]} / {ALPHAS[1]}\n")
    print("| Law |", " | ".join(f"{n} x {p}" for n, p in SHAPES), "|")
    print("|---" * (len(SHAPES) + 1) + "|")
    for name, constants in VARIANTS.items():
        with changed(constants):
            laws = {shape: calibration.calibrated_law(*shape, False) for shape in shapes}
        cells = (
            " / ".join(f"{np.mean(distances[shape] > law.cutoff(a)) / a:.2f}" for a in ALPHAS)
            for shape, law in laws.items()
        )
        print(f"| {name} |", " | ".join(cells), "|")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
