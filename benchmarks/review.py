"""How early the Review page's queue brings errors that were planted in the bundled real tables.

python -m benchmarks.review
"""

import numpy as np
import pandas as pd

from mahaviz.analysis import Analysis, fit_table, judge
from mahaviz.analysis.cell_ranking import Ranking
from mahaviz.analysis.cells import suspect_cells
from mahaviz.data import catalog
from mahaviz.data.table import table_from
from mahaviz.spec import Method, Selection, Threshold

TABLES = ("topgear", "countries", "penguins", "cultivars", "height_weight")
SHARES = (0.003, 0.01, 0.03) * 3  # of the cells that are made wrong, in each trial
FACTORS = (0, 0.1, 10, 2.2, -1)  # a 0 for missing, a decimal point, pounds for kilograms, a sign
TAILS = (0.75, 0.8, 0.9, 0.95)


def analyse(frame: pd.DataFrame, model: str, columns: tuple[str, ...] = ()) -> Analysis:
    return judge(fit_table(table_from(frame), Selection(columns), Method(model=model)), Threshold())


def average_precision(is_error: np.ndarray) -> float:
    """The mean, over the errors in the queue, of the share of errors up to each."""
    shares = np.cumsum(is_error) / np.arange(1, len(is_error) + 1)
    return float(shares[is_error].mean()) if is_error.any() else np.nan


def trial(clean: pd.DataFrame, model: str, share: float, seed: int) -> dict[str, float]:
    rng = np.random.default_rng(seed)
    wrong = (clean.abs() > 0) & (rng.random(clean.shape) < share)
    frame = clean.mask(wrong, clean * rng.choice(FACTORS, clean.shape))
    analysis = analyse(frame, model, tuple(clean))
    ranking = Ranking(analysis, cells := suspect_cells(analysis))
    is_error = wrong[list(cells.columns)].to_numpy()[cells.row, cells.column]
    orders = {"residual": ranking.by_residual}
    orders |= {f"urgency at {tail}": ranking.urgency_order(tail) for tail in TAILS}
    return {name: average_precision(is_error[order]) for name, order in orders.items()}


def main() -> None:
    for model in ("gaussian", "adaptive"):
        results = {}
        for name in TABLES:
            frame = catalog.load(name).frame
            clean = frame[analyse(frame, "gaussian").columns].astype(float)
            trials = [trial(clean, model, share, seed) for seed, share in enumerate(SHARES)]
            results[name] = pd.DataFrame(trials).mean()
        table = pd.DataFrame(results)
        print(f"Average precision under the {model} model")
        print(table.assign(mean=table.mean(axis=1)).round(2).to_string(), end="\n\n")


if __name__ == "__main__":
    main()
