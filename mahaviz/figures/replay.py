"""One stage of a replayed MCD search, and the determinants on the way to it."""

from collections.abc import Sequence

from mahaviz.experiments.replay import Replay, Stage
from mahaviz.figures.points import Span
from mahaviz.figures.style import (
    INK,
    MUTED,
    PLAIN,
    ROBUST,
    Chart,
    axis,
    dots,
    faded,
    figure,
    line,
    rule,
)
from mahaviz.findings.replay import determinant_finding, is_last_step, stage_finding
from mahaviz.notices.phrases import number
from mahaviz.stats.ellipses import ellipse


def stage_plot(
    replay: Replay, stages: Sequence[Stage], at: int, names: list[str], window: tuple[Span, Span]
) -> Chart:
    stage, (x, y) = stages[at], replay.values.T
    rows, fitted = stage.rows, ellipse(stage.estimate, replay.cutoff)
    traces = [
        dots(x[~rows], y[~rows], faded(PLAIN, 0.85), size=7),
        dots(x[rows], y[rows], ROBUST, size=12 if stage.kind == "start" else 8, name="rows fitted"),
        line(
            fitted[:, 0],
            fitted[:, 1],
            ROBUST,
            3,
            name="their ellipse",
            fill="toself",
            fillcolor=faded(ROBUST, 0.06),
        ),
    ]
    how = "The bold ellipse would hold 97.5% of a Gaussian cloud with this covariance."
    if stage.reach is not None:
        near = ellipse(stage.estimate, stage.reach)
        name = f"the {replay.fit.h} nearest"
        traces.append(line(near[:, 0], near[:, 1], INK, 1.5, "dash", name=name))
        how = "The rows within the dashed line are the next ones to be fitted."
        if is_last_step(stages, at):
            how = "The dashed line holds just the rows that were fitted, so nothing would change."
    x_axis, y_axis = (axis(name, range=span) for name, span in zip(names, window, strict=True))
    return Chart(stage_finding(stages, at), figure(traces, xaxis=x_axis, yaxis=y_axis), how)


def determinant_plot(replay: Replay, stages: Sequence[Stage], at: int) -> Chart:
    path = [stage.determinant for stage in stages if stage.determinant is not None]
    lowest = min(stage.determinant for stage in replay.lucky if stage.determinant is not None)
    steps, done = list(range(1, len(path) + 1)), min(at, len(path))
    traces = [
        line(steps, path, faded(PLAIN, 0.6), 1.5),
        line(steps[:done], path[:done], ROBUST, 3)
        | {"mode": "lines+markers", "marker": {"size": 8}},
    ]
    words = {"text": f"lowest found, {number(lowest)}", "xref": "paper", "x": 1, "y": lowest}
    return Chart(
        determinant_finding(stages, at),
        figure(
            traces,
            xaxis=axis("C-step", range=[0.5, len(path) + 0.5], dtick=1 + len(path) // 12),
            yaxis=axis("Determinant", range=[0, 1.08 * path[0]]),
            shapes=[rule(lowest, "y", MUTED, "dot")],
            annotations=[words | {"xanchor": "right", "yanchor": "bottom", "yshift": 6}],
        ),
        "The determinant grows with the ellipse's area. A C-step never raises it.",
    )
