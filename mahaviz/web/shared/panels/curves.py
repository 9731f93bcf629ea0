"""The error curves of a view, computed a little at a time."""

from dataclasses import dataclass, replace
from functools import partial

from mahaviz.analysis import judge
from mahaviz.experiments.curves import CurveRun, Curves
from mahaviz.spec import Threshold
from mahaviz.spec.view import GENERATED
from mahaviz.web.shared.view import View

_SLICE_SECONDS = 0.3


@dataclass(frozen=True)
class CurveRuns:
    """The run at the usual levels, and one at the table's own level if that lies between them."""

    runs: list[CurveRun]

    @property
    def done(self) -> bool:
        return all(run.done for run in self.runs)

    @property
    def progress(self) -> float:
        levels = sum(len(run.levels) for run in self.runs)
        return sum(run.progress * len(run.levels) for run in self.runs) / levels

    def curves(self) -> Curves:
        return self.runs[0].curves(*self.runs[1:])


def curve_run(view: View, threshold: Threshold) -> CurveRuns:
    """The shared runs for these settings, taken one slice further if they are not done."""
    spec = view.spec
    recipe, repeats = replace(spec.recipe, seed=0, contamination=0), spec.display.repeats
    own = spec.source.dataset != GENERATED
    table = view.fit_key if own else (GENERATED, spec.fitting)

    def start(levels: tuple[float] | None) -> CurveRun:
        base = judge(view.scored_table, Threshold()) if own else None
        return CurveRun(recipe, spec.fitting, threshold, repeats, base, levels=levels)

    def shared(levels: tuple[float] | None) -> CurveRun:
        key = (*table, "curves", recipe, threshold, repeats, levels)
        return view.bench.cache.get(key, partial(start, levels), lambda run: run.nbytes)

    runs = [shared(None)]
    if (level := marker(view)) is not None and level not in runs[0].levels:
        runs.append(shared((level,)))
    if waiting := next((run for run in runs if not run.done), None):
        with view.bench.experiments.turn(view.client):
            waiting.advance(_SLICE_SECONDS, view.bench.priority.give_way)
    return CurveRuns(runs)


def marker(view: View) -> float | None:
    """The contamination of the table on show, where it is known."""
    return view.spec.recipe.contamination if view.spec.source.dataset == GENERATED else None
