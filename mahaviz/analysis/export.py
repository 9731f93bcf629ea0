"""What goes out with a table: the columns of results, and the account of its input."""

import numpy as np
import pandas as pd

from mahaviz.analysis.explain import reasons, verdicts
from mahaviz.analysis.result import Analysis
from mahaviz.data.account import Account, account
from mahaviz.stats.estimates import Floats


def result_columns(analysis: Analysis) -> dict[str, Floats | list[str]]:
    """Each row's distances, p-values, verdict and reason, under names that the table lacks."""
    rows = np.arange(len(analysis.scored))
    columns: dict[str, Floats | list[str]] = {
        "classical_distance": analysis.classical.distances,
        "robust_distance": analysis.robust.distances,
        "classical_p_value": analysis.classical.p_values,
        "robust_p_value": analysis.robust.p_values,
        "verdict": verdicts(analysis, rows),
        "reason": reasons(analysis, rows),
    }
    for check in analysis.scored_table.model.checks:
        columns |= check.measures(analysis.scored_table.inputs.checked)
    return {_unused(name, analysis.table.frame): column for name, column in columns.items()}


def with_results(analysis: Analysis, frame: pd.DataFrame | None = None) -> pd.DataFrame:
    """The table, or another frame of the same rows, followed by the columns of results."""
    frame = analysis.table.frame if frame is None else frame
    results = pd.DataFrame(result_columns(analysis), index=frame.index, copy=False)
    if isinstance(frame.columns, pd.MultiIndex):
        blanks = [""] * (frame.columns.nlevels - 1)
        results.columns = pd.MultiIndex.from_tuples([(name, *blanks) for name in results])
    return pd.concat([frame, results], axis=1)


def table_account(analysis: Analysis) -> Account:
    """What became of each column and each line of the input."""
    model = analysis.scored_table.model
    return account(
        analysis.table, analysis.selection, model.varying, [*model.context, *(model.follows or ())]
    )


def _unused(name: str, frame: pd.DataFrame) -> str:
    while name in frame:
        name = f"mahaviz_{name}"
    return name
