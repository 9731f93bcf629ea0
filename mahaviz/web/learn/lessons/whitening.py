"""Lesson 2: after whitening, the Euclidean distance is the Mahalanobis distance."""

from mahaviz.experiments.probes import ProbedCloud, on_circle, whitened
from mahaviz.figures.probes import whitening_plot
from mahaviz.findings.probes import lengths_table
from mahaviz.notices.phrases import percent
from mahaviz.web.learn.step import LessonStep, Slider, StepResult
from mahaviz.web.shared.controls import steps
from mahaviz.web.shared.elements import text_table
from mahaviz.web.shared.view import View


def _whitening(view: View) -> StepResult:
    analysis, share = view.analysis, view.spec.lesson.whitened
    estimate = analysis.classical.estimate
    probes = on_circle(estimate.location, 1.4, (45, 135))
    probed = whitened(ProbedCloud(analysis.values, estimate, estimate.location, probes), share)
    ruler, true = probed.ruler, probed.mahalanobis
    return StepResult(
        [whitening_plot(probed, analysis.columns, ((-4.6, 4.6), (-4.3, 4.3)))],
        {"ruler": ruler.b, "b": true.b},
        {"readout": text_table(lengths_table({"Ruler": ruler, "Mahalanobis": true}))},
    )


WHITENING = LessonStep(
    "whitening",
    {"n": 300, "correlation": 0.85, "contamination": 0},
    _whitening,
    Slider("whitened", "Whitening", steps(0, 1, 0.02), percent),
    plots=1,
)
