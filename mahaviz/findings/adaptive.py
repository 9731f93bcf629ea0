"""What was done to a table: each of the model's choices as a sentence, with the way to undo it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mahaviz.analysis import Analysis, ScoredTable
from mahaviz.model.model import axis_names
from mahaviz.model.transformations import BoxCox, Transformation, YeoJohnson
from mahaviz.notices import Remedy
from mahaviz.notices.adaptive import TooWideForMCD
from mahaviz.notices.phrases import counted, listed, names, quoted, significant
from mahaviz.notices.reading_values import StraightLining
from mahaviz.spec import Selection
from mahaviz.stats.calibration import enough_rows
from mahaviz.stats.sampling import sample_among

_HEAVY = 30  # degrees of freedom; with more, a tail is hard to tell from a Gaussian one
_SKEWED = 1.2  # the ratio of a column's two sides from which that is plain to see
_CAUSES = {
    "few_values": "has few distinct values",
    "tied": "has one value in many of its rows",
    "years": "holds years",
    "sparse": "is mostly empty",
    "chosen": "was set aside by choice",
}


@dataclass(frozen=True)
class Adaptation:
    topic: str  # "skew", "checked", "relation", "groups", "gaps", "uniform", "tail" or "wide"
    sentence: str
    remedies: tuple[Remedy, ...] = ()
    column: str | None = None  # the one that was transformed


def adaptations(scored: ScoredTable) -> list[Adaptation]:
    """Under the Gaussian model, only groups, gaps and uniform answers can appear."""
    found = [*_groups(scored), *_from_notices(scored), *_gaps(scored)]
    if scored.model.tail:
        found = [*_skew(scored), *_columns(scored), *found, _tail(scored)]
    return found


def _skew(scored: ScoredTable) -> Iterator[Adaptation]:
    model, selection = scored.model, scored.selection
    for name in model.columns:
        if transformation := model.transformations.get(name):
            sentence = f"Column {quoted(name)} is measured {_scale(transformation)}"
            sentence += ", by choice." if name in selection.log else f", {_why(scored, name)}."
            patch = _added(selection, "untransformed", name) | _removed(selection, "log", name)
            yield Adaptation("skew", sentence, (Remedy("Leave as it is", patch),), name)
        elif name in selection.untransformed:
            undo = Remedy("Let the model choose", _removed(selection, "untransformed", name))
            yield Adaptation("skew", f"Column {quoted(name)} is left as it is, by choice.", (undo,))


def _why(scored: ScoredTable, name: str) -> str:
    """Skew, if the column shows it. If not, it was the other columns that asked for this."""
    transformation = scored.model.transformations[name]
    left = isinstance(transformation, YeoJohnson) and transformation.power > 1
    cells = scored.table.frame[name].to_numpy(dtype=float)[sample_among(scored.scored)]
    low, middle, high = np.nanquantile(cells, [0.05, 0.5, 0.95])
    long, short = (middle - low, high - middle) if left else (high - middle, middle - low)
    if long > _SKEWED * short:
        return f"as it is skewed to the {'left' if left else 'right'}"
    return "to fit better with the other columns" if scored.model.columns[1:] else "to fit better"


def _scale(transformation: Transformation) -> str:
    if isinstance(transformation, YeoJohnson):
        return f"after a Yeo-Johnson transformation with power {transformation.power:g}"
    if isinstance(transformation, BoxCox) and transformation.power:
        return "by its square root"
    if isinstance(transformation, BoxCox) and transformation.shift:
        return f"on a log scale, after adding {significant(transformation.shift, 3)} for its zeros"
    return "on a log scale"


def _columns(scored: ScoredTable) -> Iterator[Adaptation]:
    model, selection = scored.model, scored.selection

    def into_ellipse(name: str) -> tuple[Remedy, ...]:
        patch = _removed(selection, "checked_only", name) or _added(selection, "in_ellipse", name)
        return (Remedy("Put it in the ellipse", patch),)

    for name, check in model.checked.items():
        sentence = (
            f"Column {quoted(name)} {_CAUSES[check.cause]}, so it stays out of the ellipse and is"
            " checked for gross errors only."
        )
        yield Adaptation("checked", sentence, into_ellipse(name))
    for strict in model.dependent:
        equation = strict.relation.equation(axis_names(model.varying, model.logs))
        name = model.varying[strict.relation.target]
        sentence = (
            f"Column {quoted(name)} stays out of the ellipse, and is checked against {equation}."
        )
        yield Adaptation("relation", sentence, into_ellipse(name))
    for name in filter(model.columns.__contains__, selection.in_ellipse):
        undo = Remedy("Let the model choose", _removed(selection, "in_ellipse", name))
        yield Adaptation("checked", f"Column {quoted(name)} is in the ellipse, by choice.", (undo,))
    if model.coarse:
        sentence = (
            f"The table is mostly ratings or counts, so {counted(len(model.coarse), 'column')} with"
            f" few values or many ties ({names(model.coarse)}) went into the ellipse, with an"
            " allowance for rounding."
        )
        others = [name for name in model.columns if name not in model.coarse]
        aside = {"checked_only": (*selection.checked_only, *model.coarse)}
        yield Adaptation("checked", sentence, (Remedy("Only check them", aside),) * bool(others))


def _groups(scored: ScoredTable) -> Iterator[Adaptation]:
    model = scored.model
    if model.grouping and model.selection.group:
        groups, needed = model.grouping.groups, enough_rows(len(model.columns))
        sizes = listed((f"{each.level}: {each.row_count:,}" for each in groups), len(groups))
        sentence = (
            f"Each row is measured against its own {quoted(model.selection.group)} ({sizes})."
        )
        if small := sum(each.row_count < needed for each in groups):
            sentence += (
                f" {counted(small, 'group')} with fewer than {needed} rows borrowed the covariance"
                " that is pooled over all groups."
            )
        yield Adaptation("groups", sentence, (Remedy("Fit all rows together", {"group": None}),))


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


def _tail(scored: ScoredTable) -> Adaptation:
    assert scored.model.tail
    freedom = scored.model.tail.freedom
    if scored.method.tails == "gaussian":
        undo = Remedy("Fit the tail", {"tails": None})
        return Adaptation(
            "tail", "The calibrated cut-off assumes a Gaussian tail, by choice.", (undo,)
        )
    if freedom >= _HEAVY:
        return Adaptation("tail", "The bulk's tail is close to Gaussian.")
    sentence = (
        "The bulk has a heavy tail, like that of a t distribution with"
        f" {significant(freedom, 2)} degrees of freedom, and the calibrated cut-off follows it."
    )
    return Adaptation("tail", sentence, (Remedy("Assume Gaussian", {"tails": "gaussian"}),))


def _added(selection: Selection, key: str, name: str) -> dict[str, Sequence[str]]:
    return {key: (*getattr(selection, key), name)}


def _removed(selection: Selection, key: str, name: str) -> dict[str, Sequence[str]]:
    """The patch that takes a name out of a setting; empty if it is not there."""
    present = getattr(selection, key)
    return {key: tuple(each for each in present if each != name)} if name in present else {}


def decision_sentences(analysis: Analysis) -> list[str]:
    """For a methods paragraph. Empty where the table was taken as it is."""
    return [each.sentence for each in adaptations(analysis.scored_table)]
