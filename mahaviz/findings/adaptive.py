"""What was done to a table: each of the model's choices as a sentence, with the way to undo it."""

from collections.abc import Iterator

import numpy as np

from mahaviz.analysis import Analysis, ScoredTable
from mahaviz.notices import Adaptation, Remedy
from mahaviz.notices.adaptation import without_name
from mahaviz.notices.adaptive import TooWideForMCD
from mahaviz.notices.phrases import counted, quoted
from mahaviz.notices.reading_values import StraightLining


def adaptations(scored: ScoredTable) -> list[Adaptation]:
    """What the model's parts do, what the user overruled, and what became of odd rows."""
    parts = scored.model.describe(scored.table)
    return [*parts, *_overruled(scored), *_from_notices(scored), *_gaps(scored)]


def _overruled(scored: ScoredTable) -> Iterator[Adaptation]:
    selection = scored.selection
    for key, topic, state in [
        ("untransformed", "skew", "is left as it is"),
        ("in_ellipse", "checked", "is in the ellipse"),
    ]:
        for name in filter(getattr(selection, key).__contains__, selection.columns):
            if topic != "skew" or name not in selection.log:
                undo = Remedy("Let the model choose", without_name(selection, key, name))
                yield Adaptation(topic, f"Column {quoted(name)} {state}, by choice.", (undo,))
    for name in selection.ignore:
        undo = Remedy("Let the model choose", without_name(selection, "ignore", name))
        yield Adaptation("context", f"Rows are not compared by {quoted(name)}, by choice.", (undo,))


def _from_notices(scored: ScoredTable) -> Iterator[Adaptation]:
    for notice in scored.training.notices if scored.training else ():
        if isinstance(notice, TooWideForMCD):
            yield Adaptation("wide", notice.message)
        elif isinstance(notice, StraightLining):
            sentence = (
                f"{counted(len(notice.rows), 'row')} with one answer to every rating item"
                f" {'was' if len(notice.rows) == 1 else 'were'} scored, but left out of the fit."
            )
            yield Adaptation("uniform", sentence, notice.remedies)
    if scored.method.uniform_answers == "fit":
        undo = Remedy("Set them aside", {"uniform_answers": None})
        yield Adaptation(
            "uniform", "Rows with uniform answers stay in the fit, by choice.", (undo,)
        )


def _gaps(scored: ScoredTable) -> Iterator[Adaptation]:
    if count := int(np.count_nonzero(scored.gaps)):
        verb = "was" if count == 1 else "were"
        sentence = f"{counted(count, 'row')} with gaps {verb} scored on the cells that are there."
        yield Adaptation("gaps", sentence, (Remedy("Leave such rows out", {"gaps": "skip"}),))
    elif scored.method.gaps == "skip":
        undo = Remedy("Score them", {"gaps": None})
        yield Adaptation("gaps", "Rows with gaps are left out, by choice.", (undo,))


def decision_sentences(analysis: Analysis) -> list[str]:
    """For a methods paragraph. Empty where the table was taken as it is."""
    return [each.sentence for each in adaptations(analysis.scored_table)]
