"""Precision against recall for both distances."""

from mahaviz.analysis.tradeoff import Sweep, Tally
from mahaviz.figures.style import COLOURS, SYMBOLS, Chart, axis, blank, dots, figure, line
from mahaviz.notices.phrases import whole_percent

_HOVER = "%{x:.0%} of outliers caught<br>%{y:.0%} of flags right"


def precision_recall(sweeps: dict[str, Sweep], tallies: dict[str, Tally]) -> Chart:
    robust = tallies["robust"]
    outliers, flags = robust.outliers, robust.caught + robust.false_alarms
    if not outliers:
        return blank("There are no true outliers to catch")
    traces = []
    for side, sweep in sweeps.items():
        assert sweep.caught is not None and sweep.false_alarms is not None
        judged = sweep.caught + sweep.false_alarms
        caught, now = sweep.caught[judged > 0], tallies[side]
        curve = caught / outliers, caught / judged[judged > 0]
        traces.append(line(*curve, COLOURS[side], 2.5, name=side, hovertemplate=_HOVER))
        if flagged := now.caught + now.false_alarms:
            point = [now.caught / outliers], [now.caught / flagged]
            traces.append(dots(*point, COLOURS[side], SYMBOLS[side], 12))
    known = " of known truth" if robust.unknown_flagged else ""
    shares = {"range": [-0.02, 1.04], "tickformat": ".0%"}
    return Chart(
        f"{whole_percent(robust.caught / flags)} of the robust flags{known} are right,"
        f" and they catch {whole_percent(robust.caught / outliers)} of the outliers"
        if flags
        else "The robust distance flags no row of known truth at this setting",
        figure(
            traces,
            xaxis=axis("Outliers caught (recall)", **shares),
            yaxis=axis("Flags that are right (precision)", **shares),
        ),
        "Each curve runs through every cut-off, and top right is best. Markers show this setting.",
    )
