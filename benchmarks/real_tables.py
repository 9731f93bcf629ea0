"""Find mistakes planted in published tables, beside other detectors.

python -m benchmarks.real_tables [main|more|unseen] [DETECTOR ...]
"""

import sys
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.ensemble import IsolationForest
from sklearn.metrics import average_precision_score
from sklearn.neighbors import LocalOutlierFactor

import mahaviz
from benchmarks.planted import LISTS, Case, cases
from mahaviz.data.table import table_from

ALPHA = 0.025
# A detector gives each row a score (higher is stranger, NaN for none) and a flag.
Detector = Callable[[pd.DataFrame], tuple[NDArray[Any], NDArray[Any]]]


def _ours(model: str, side: str) -> Detector:
    def detect(frame: pd.DataFrame) -> tuple[NDArray[Any], NDArray[Any]]:
        scores = mahaviz.analyze(frame, alpha=ALPHA, model=model).side(side)
        return scores.distances, scores.flagged

    return detect


def _peer(strangeness: Callable[[NDArray[Any]], NDArray[Any]]) -> Detector:
    """A peer gets the same columns, standardised, with gaps at the medians. It flags ALPHA."""

    def detect(frame: pd.DataFrame) -> tuple[NDArray[Any], NDArray[Any]]:
        table = table_from(frame)
        cells = table.frame[list(table.roles.measurements)]
        scores = strangeness(((cells - cells.median()) / cells.std()).fillna(0).to_numpy())
        return scores, scores > np.quantile(scores, 1 - ALPHA)

    return detect


DETECTORS = {
    "adaptive": _ours("adaptive", "robust"),
    "gaussian": _ours("gaussian", "robust"),
    "classical": _ours("gaussian", "classical"),
    "forest": _peer(lambda X: -IsolationForest(random_state=0).fit(X).score_samples(X)),
    "lof": _peer(lambda X: -LocalOutlierFactor().fit(X).negative_outlier_factor_),
}


def outcome(detector: Detector, case: Case) -> dict[str, Any]:
    """A refused table counts as nothing found."""
    try:
        scores, flags = detector(case.frame)
    except mahaviz.DataError:
        scores, flags = np.zeros(len(case.wrong)), np.zeros(len(case.wrong), dtype=bool)
    return {
        "name": case.name,
        "kind": case.kind,
        "others": flags[~case.wrong].mean(),
        "found": flags[case.wrong].mean(),
        "precision": average_precision_score(case.wrong, np.nan_to_num(scores, nan=-1e300)),
    }


def summary(outcomes: Iterable[dict[str, Any]]) -> pd.DataFrame:
    return (
        pd.DataFrame(list(outcomes))
        .groupby("kind", sort=False)
        .agg(
            others_median=("others", "median"),
            others_90th=("others", lambda shares: shares.quantile(0.9)),
            found=("found", "mean"),
            average_precision=("precision", "mean"),
        )
    )


def main(arguments: list[str]) -> None:
    for list_name in [name for name in arguments if name in LISTS] or LISTS:
        planted = list(cases(list_name))
        for name in [name for name in arguments if name not in LISTS] or DETECTORS:
            table = summary(outcome(DETECTORS[name], case) for case in planted)
            print(f"{name}, on the {list_name} list\n{table.round(3)}\n", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
