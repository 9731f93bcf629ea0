"""What each stage of a replayed MCD search does."""

from collections.abc import Sequence

from mahaviz.experiments.replay import Stage
from mahaviz.notices.phrases import number

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def stage_name(stages: Sequence[Stage], at: int) -> str:
    names = {"start": "Start", "corrected": "Correction", "reweighted": "Reweighting"}
    return names.get(stages[at].kind, f"C-step {at}")


def stage_finding(stages: Sequence[Stage], at: int) -> str:
    stage, name = stages[at], stage_name(stages, at)
    rows = int(stage.rows.sum())
    if stage.kind == "start":
        return f"{name}: an ellipse around {rows} random rows"
    if stage.kind == "corrected":
        factor = stage.estimate.covariance[0, 0] / stages[at - 1].estimate.covariance[0, 0]
        return f"{name}: the core is too tight, so multiply its covariance by {number(factor, 2)}"
    if stage.kind == "reweighted":
        return f"{name}: fit once more, to the {rows} rows that were inside"
    new = int((stage.rows & ~stages[at - 1].rows).sum())
    fit = f"{name}: fit the {rows} nearest rows, {new} of them new"
    return f"{fit}. They stay nearest, so the search stops" if is_last_step(stages, at) else fit


def is_last_step(stages: Sequence[Stage], at: int) -> bool:
    """Whether another C-step would fit the same rows."""
    return stages[at].kind == "step" and all(stage.kind != "step" for stage in stages[at + 1 :])


def determinant_finding(stages: Sequence[Stage], at: int) -> str:
    known = [stage.determinant for stage in stages[: at + 1] if stage.determinant is not None]
    if len(known) < 2:
        return (
            f"The determinant starts at {number(known[0])}"
            if known
            else "The determinant, step by step"
        )
    return f"The determinant has fallen from {number(known[0])} to {number(known[-1])}"


def power_of_ten(value: int) -> str:
    """'9.9 × 10²⁸'."""
    digits, exponent = f"{value:.1e}".split("e+")
    return f"{digits} × 10{str(int(exponent)).translate(_SUPERSCRIPTS)}"
