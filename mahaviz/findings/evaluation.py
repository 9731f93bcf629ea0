"""The flags against the known truth, and what they cost: for pages, report and command line."""

from dataclasses import asdict
from typing import Any

from mahaviz.analysis import Analysis
from mahaviz.analysis.tradeoff import Sweep, Tally, cost, sweep, tally
from mahaviz.findings.headline import outcome
from mahaviz.findings.tables import TextTable
from mahaviz.findings.threshold import cheapest_words, cost_finding, cutoff_text, recommendation
from mahaviz.notices.phrases import amount, counted
from mahaviz.spec.threshold_page import Costs

_SIDES = ("robust", "classical")


def truth_caveats(counts: Tally) -> list[str]:
    """Sentences on the rows that the truth or the distances leave out."""
    sentences = []
    if unscored := counts.missed_unscored:
        verb = "counts" if unscored == 1 else "count"
        sentences.append(
            f"{counted(unscored, 'true outlier')} could not be scored, and {verb} as missed."
        )
    if counts.unknown:
        sentences.append(
            f"The truth is blank in {counted(counts.unknown)}"
            f" ({counts.unknown_flagged:,} flagged), counted neither right nor wrong."
        )
    return sentences


def cost_basis(costs: Costs) -> str:
    return f"A review costs {amount(costs.review_cost)} and a miss {amount(costs.miss_cost)}."


def evaluation_lines(analysis: Analysis, costs: Costs | None = None) -> list[str]:
    """Caught, missed and false alarms, then the costs. Empty with neither truth nor costs."""
    lines = []
    for side in _SIDES:
        if counts := tally(analysis, analysis.side(side)):
            lines.append(
                f"{side.capitalize()}: {counts.caught:,} caught of"
                f" {counted(counts.outliers, 'true outlier')}, {counts.missed:,} missed,"
                f" {counted(counts.false_alarms, 'false alarm')}."
            )
    if counts := tally(analysis, analysis.robust):
        lines += truth_caveats(counts)
    if costs is not None:
        now, curve = cost(analysis, analysis.robust, costs), sweep(analysis, analysis.robust, costs)
        advice = f"{cost_finding(now, curve)}." if counts else recommendation(analysis, curve)
        lines.append(f"{cost_basis(costs)} {advice}")
    return lines


def evaluation_record(analysis: Analysis, costs: Costs | None = None) -> dict[str, Any] | None:
    """The numbers of `evaluation_lines`, for JSON. None with neither truth nor costs."""
    if analysis.truth is None and costs is None:
        return None
    record: dict[str, Any] = {"truth": analysis.selection.truth}
    for side in _SIDES:
        counts = tally(analysis, analysis.side(side))
        record[side] = {"outliers": counts.outliers, **asdict(counts)} if counts else {}
        if costs is not None:
            record[side]["cost"] = cost(analysis, analysis.side(side), costs)
    if costs is None:
        return record
    record |= {"review_cost": costs.review_cost, "miss_cost": costs.miss_cost}
    curve = sweep(analysis, analysis.robust, costs)
    if curve.caught is not None and curve.false_alarms is not None:
        best, threshold = curve.cheapest, curve.cheapest_threshold
        record["cheapest"] = {
            "rule": threshold.rule,
            "alpha": threshold.alpha if threshold.cutoff is None else None,
            "cutoff": float(curve.cutoffs[best]),
            "flagged": int(curve.flagged[best]),
            "caught": int(curve.caught[best]),
            "missed": record["robust"]["outliers"] - int(curve.caught[best]),
            "false_alarms": int(curve.false_alarms[best]),
            "cost": float(curve.costs[best]),
        }
    else:
        record["recommended"] = {
            "cutoff": float(curve.cutoffs[curve.cheapest]),
            "flagged": int(curve.flagged[curve.cheapest]),
            "estimated_finds": float(analysis.finds.among(curve.flagged[curve.cheapest])),
            "estimated_cost": float(curve.costs[curve.cheapest]),
        }
    return record


def truth_finding(analysis: Analysis) -> str:
    """Empty without the truth."""
    if not (counts := tally(analysis, analysis.robust)):
        return ""
    return " ".join([f"The robust distance {outcome(counts)}.", *truth_caveats(counts)])


def evaluation_table(analysis: Analysis, costs: Costs | None, curve: Sweep | None) -> TextTable:
    """A line for each distance and, given the robust sweep, one for its cheapest cut-off."""
    rows, outliers = [], 0
    for side in _SIDES:
        scores = analysis.side(side)
        if counts := tally(analysis, scores):
            outliers = counts.outliers
            numbers = [scores.count, counts.caught, counts.missed, counts.false_alarms]
            total = [] if costs is None else [cost(analysis, scores, costs)]
            name = f"{side.capitalize()}, cut-off {cutoff_text(scores)}"
            rows.append([name, *map(amount, [*numbers, *total])])
    if curve is not None and curve.caught is not None and curve.false_alarms is not None:
        best = curve.cheapest
        caught = curve.caught[best]
        cells = [curve.flagged[best], caught, outliers - caught, curve.false_alarms[best]]
        name = f"Cheapest robust, {cheapest_words(curve)}"
        rows.append([name, *map(amount, [*cells, curve.costs[best]])])
    header = ["Distance", "Flagged", "Caught", "Missed", "False alarms", "Cost"]
    caption = f"Against the truth in {analysis.selection.truth}"
    return TextTable(caption, header if costs else header[:-1], rows)
