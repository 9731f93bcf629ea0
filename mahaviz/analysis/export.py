"""What goes out with a table: the columns of results, and the account of its input."""

from typing import Any

import numpy as np
import pandas as pd

from mahaviz.analysis.explain import reasons, verdicts
from mahaviz.analysis.result import Analysis
from mahaviz.data.account import Account, account


def result_columns(analysis: Analysis, whole: bool = True) -> dict[str, Any]:
    """Each row's distances, p-values, verdict, reason and rank, under names that the table lacks.

    Rank and q-value depend on all the rows, so a batch that is not the `whole` table has neither.
    """
    rows, robust = np.arange(len(analysis.scored)), analysis.robust
    columns: dict[str, Any] = {
        "classical_distance": analysis.classical.distances,
        "robust_distance": robust.distances,
        "classical_p_value": analysis.classical.p_values,
        "robust_p_value": robust.p_values,
        "verdict": verdicts(analysis, rows),
        "reason": reasons(analysis, rows),
        "flagged": robust.flagged,
    }
    if whole:
        ranks = pd.Series(robust.distances).rank(method="min", ascending=False)
        columns |= {"rank": ranks.astype("Int64").array, "q_value": robust.q_values}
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
    return account(analysis.table, analysis.selection, model.varying, model.context_and_time)


def _unused(name: str, frame: pd.DataFrame) -> str:
    while name in frame:
        name = f"mahaviz_{name}"
    return name
