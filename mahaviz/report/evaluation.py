"""The report's section on the known truth and the costs."""

from mahaviz.analysis import Analysis
from mahaviz.analysis.tradeoff import sweep
from mahaviz.figures.style import COLOURS
from mahaviz.figures.threshold_curves import cost_curve
from mahaviz.findings.evaluation import (
    cost_basis,
    evaluation_lines,
    evaluation_table,
    truth_finding,
)
from mahaviz.report.sections import Section
from mahaviz.spec.threshold_page import Costs


def evaluation_section(analysis: Analysis, costs: Costs | None) -> Section | None:
    """None with neither truth nor costs."""
    if analysis.truth is None:
        lines = evaluation_lines(analysis, costs)
        return Section("evaluation", "What it costs", lines) if lines else None
    title, finding = "Caught, missed and false alarms", truth_finding(analysis)
    if costs is None:
        return Section("evaluation", title, [finding, evaluation_table(analysis, None, None)])
    sweeps = {side: sweep(analysis, analysis.side(side), costs) for side in COLOURS}
    table = evaluation_table(analysis, costs, sweeps["robust"])
    parts = (f"{finding} {cost_basis(costs)}", table, cost_curve(analysis, sweeps, costs))
    return Section("evaluation", title, parts)
