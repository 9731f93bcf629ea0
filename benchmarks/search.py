"""How often each search reaches the best known determinant, and keeps outliers out."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets

from mahaviz import fit_mcd
from mahaviz.spec import Method
from mahaviz.stats.estimators import fit_robust
from mahaviz.stats.reweighting import CALIBRATED

FOLDER = Path(__file__).parents[1] / "tests" / "tables" / "reference"
SEEDS = 100


def reached(X, fraction, best):
    values = np.array([fit_mcd(X, fraction, seed=seed).log_determinant for seed in range(SEEDS)])
    return np.mean(values < (values.min() if best is None else best) + 1e-6)


def reference_tables():
    print("| Table | Size | h | fast | covMcd | deterministic, excess | sklearn, excess |")
    print("|---|---|---|---|---|---|---|")
    for name, table in json.loads((FOLDER / "reference.json").read_text())["tables"].items():
        X = pd.read_csv(FOLDER / table["file"])[table["columns"]].to_numpy(float)
        for known in table["alpha_0.5"], table["alpha_0.75"]:
            fraction, best = (known["h"] + 0.5) / len(X), known["logdet"]
            others = [fit_mcd(X, fraction, method) for method in ("deterministic", "sklearn")]
            excess = " | ".join(f"{abs(fit.log_determinant - best):.4f}" for fit in others)
            print(
                f"| {name} | {len(X)} x {X.shape[1]} | {known['h']} |"
                f" {reached(X, fraction, best):.0%} |"
                f" {known['covMcd_seeds']['share_reaching_best']:.0%} | {excess} |",
                flush=True,
            )


def other_tables():
    rng = np.random.default_rng(2)
    tables = {
        "iris": datasets.load_iris().data,
        "wine, all cultivars": datasets.load_wine().data,
        "diabetes, without sex": np.delete(datasets.load_diabetes().data, 1, axis=1),
        "breast cancer, means": datasets.load_breast_cancer().data[:, :10],
    }
    sizes = (200, 2), (100, 10), (125, 25), (1000, 5)
    print("\n| Table | Size | Seeds that reach the least determinant of all |\n|---|---|---|")
    for name, X in [*tables.items(), *(("Gaussian", rng.normal(size=size)) for size in sizes)]:
        print(f"| {name} | {len(X):,} x {X.shape[1]} | {reached(X, None, None):.0%} |", flush=True)


def shifted_rows():
    print("\n| Method | Outliers found at 200 x 10, with 30% of rows 20 SD away |\n|---|---|")
    for method in "fast", "deterministic", "sklearn":
        found = []
        for seed in range(20 if method == "sklearn" else SEEDS):
            X = np.random.default_rng(seed).normal(size=(200, 10))
            X[:60, 0] += 20
            metric = fit_robust(X, Method(method, search_seed=seed)).robust(CALIBRATED)
            found.append(metric.estimate.distances(X[:60]) > metric.law.cutoff(0.025))
        print(f"| {method} | {np.mean(found):.1%} |", flush=True)


if __name__ == "__main__":
    reference_tables()
    other_tables()
    shifted_rows()
