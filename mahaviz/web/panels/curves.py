"""The error curves of a view, computed a little at a time."""

from dataclasses import replace

from mahaviz.analysis import judge
from mahaviz.experiments.curves import CurveRun
from mahaviz.spec import Threshold
from mahaviz.spec.view import GENERATED
from mahaviz.web.view import View

_SLICE_SECONDS = 0.3


def curve_run(view: View, threshold: Threshold) -> CurveRun:
    """The shared run for these settings, taken one slice further if it is not done."""
    spec = view.spec
    recipe, repeats = replace(spec.recipe, seed=0, contamination=0), spec.display.repeats
    own = spec.source.dataset != GENERATED
    table = view.fit_key if own else (GENERATED, spec.method)

    def start() -> CurveRun:
        base = judge(view.fitted, Threshold()) if own else None
        return CurveRun(recipe, spec.method, threshold, repeats, base)

    run = view.bench.cache.get(
        (*table, "curves", recipe, threshold, repeats), start, lambda r: r.nbytes
    )
    if not run.done:
        with view.bench.experiments.turn(view.client):
            run.advance(_SLICE_SECONDS, view.bench.priority.give_way)
    return run


def marker(view: View) -> float | None:
    """The contamination of the table on show, where it is known."""
    return view.spec.recipe.contamination if view.spec.source.dataset == GENERATED else None
