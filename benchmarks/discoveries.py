"""Whether rule "fdr" keeps its promise, and how good the estimates made without labels are.

python -m benchmarks.discoveries [rates|estimates]
"""

import sys
from itertools import product

import numpy as np
import pandas as pd

import mahaviz
from benchmarks.planted import cases
from mahaviz.analysis import Analysis, judge
from mahaviz.analysis.tradeoff import sweep
from mahaviz.data.generate import generate
from mahaviz.resources import DATASETS
from mahaviz.spec import Recipe, Threshold
from mahaviz.spec.threshold_page import Costs

REPEATS = 1000
RATES = 0.05, 0.1
SIZES = (100, 3), (500, 5), (2000, 10)


def false_shares(n: int, p: int, share: float, inliers: str, seed: int) -> list[float]:
    """The share of false flags among the flags of one table, at each of `RATES`."""
    rng = np.random.default_rng([n, p, seed])
    values, planted = rng.normal(size=(n, p)), round(share * n)
    if inliers == "t, 5 df":
        values /= np.sqrt(rng.chisquare(5, (n, 1)) / 5)
    away = rng.normal(size=(planted, p))
    values[:planted] += (10 + p) * away / np.linalg.norm(away, axis=1, keepdims=True)
    scored = mahaviz.analyze(np.exp(values / 2) if inliers == "lognormal" else values).scored_table
    flags = [judge(scored, Threshold("fdr", rate)).robust.flagged for rate in RATES]
    return [each[planted:].sum() / max(each.sum(), 1) for each in flags]


def rates() -> None:
    print(f"The mean share of false flags in {REPEATS} tables, over the promise")
    print("| Inliers | Table | Outliers | At 5% | At 10% |\n|---|---|---|---|---|")
    for inliers, (n, p), share in product(["Gaussian", "lognormal", "t, 5 df"], SIZES, [0, 0.05]):
        shares = np.mean([false_shares(n, p, share, inliers, k) for k in range(REPEATS)], axis=0)
        ratios = " | ".join(f"{ratio:.2f}" for ratio in shares / RATES)
        print(f"| {inliers} | {n:,} x {p} | {share:.0%} | {ratios} |", flush=True)


def against_truth(result: Analysis, wrong: np.ndarray) -> dict[str, float]:
    """The estimated finds beside the true ones, and true costs as multiples of the least."""
    costs, order = Costs(), np.argsort(-result.robust.distances)
    caught = np.append(0, np.cumsum(wrong[order]))
    totals = np.arange(len(caught)) * costs.review_cost + (wrong.sum() - caught) * costs.miss_cost
    curve, flagged = sweep(result, result.robust, costs), result.robust.count
    return {
        "flagged": flagged,
        "estimated finds": float(result.finds.among(flagged)),
        "true finds": caught[flagged],
        "cost as recommended": totals[curve.flagged[curve.cheapest]] / totals.min(),
        "cost by default": totals[flagged] / totals.min(),
    }


def estimates() -> None:
    people = pd.read_csv(DATASETS / "height_weight.csv")
    found = {
        "height_weight": against_truth(
            mahaviz.analyze(people.drop(columns="group")), (people.group == "child").to_numpy()
        )
    }
    for kind in "shifted", "wide", "uniform":
        frame = generate(Recipe(n=2000, p=4, contamination=0.05, kind=kind, distance=5)).table.frame
        wrong = (frame.pop("truth") == "outlier").to_numpy()
        found[f"generated, {kind}"] = against_truth(mahaviz.analyze(frame), wrong)
    planted = pd.DataFrame(
        {"kind": case.kind, **against_truth(mahaviz.analyze(case.frame), case.wrong)}
        for case in cases("main")
    )
    medians = planted.groupby("kind").median().rename(index="published, {} (median)".format)
    print(pd.concat([pd.DataFrame(found).T, medians]).round(2).to_string())


if __name__ == "__main__":
    for part in sys.argv[1:] or ["rates", "estimates"]:
        {"rates": rates, "estimates": estimates}[part]()
