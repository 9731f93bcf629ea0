"""The list of what was done to a table, with a way to overrule each step."""

import numpy as np
from dash import html

from mahaviz.analysis import ScoredTable
from mahaviz.findings.adaptive import adaptations
from mahaviz.notices import Adaptation
from mahaviz.notices.phrases import counted
from mahaviz.stats.estimates import Floats
from mahaviz.stats.sampling import sample_among
from mahaviz.web.shared.elements import aria, fold, setting_button
from mahaviz.web.shared.notice_boxes import notice_notes, split_notices
from mahaviz.web.shared.page import Update
from mahaviz.web.shared.view import View

_SHOWN = 8  # steps; the others fold away
_BINS = 20
_OFFERED_GROUPS = 3


def adaptive_update(view: View) -> Update:
    """The notices to show unasked, and the model's part of the fold on what was done."""
    scored, (shown, notes) = view.scored_table, split_notices(view.analysis)
    steps = scored.remember("adaptations", lambda: adaptations(scored))
    notes = [note for note in notes if note.message not in {step.sentence for step in steps}]
    counts = {"step": len(steps), "note": len(notes)}
    return {
        "notices": lambda: notice_notes(shown, view),
        "reading-steps": "".join(f"; {counted(n, noun)}" for noun, n in counts.items() if n),
        "steps": lambda: [*_steps(scored, steps), *notice_notes(notes, view)],
    }


def _steps(scored: ScoredTable, steps: list[Adaptation]) -> list[html.Ul | html.Details | html.Div]:
    # Transformations are the many; what else was done must not be folded away behind them.
    ranked = sorted(steps, key=lambda step: step.topic in ("skew", "checked"))
    first = ranked[: _SHOWN if len(steps) > _SHOWN + 1 else None]
    parts: list[html.Ul | html.Details | html.Div] = [
        _list(scored, [s for s in steps if s in first])
    ]
    if rest := [step for step in steps if step not in first]:
        parts.append(fold(f"{len(rest)} more steps", _list(scored, rest)))
    return [*parts, html.Div(_offers(scored), className="buttons")]


def _offers(scored: ScoredTable) -> list[html.Button]:
    """The groupings that could be tried."""
    selection = scored.selection
    groups = [name for name in scored.table.roles.groups if name != selection.truth]
    return [
        setting_button(f"Fit each {name} apart", {"group": name, "level": None})
        for name in ([] if selection.group else groups[:_OFFERED_GROUPS])
    ]


def _list(scored: ScoredTable, steps: list[Adaptation]) -> html.Ul:
    return html.Ul([_item(scored, step) for step in steps], className="steps")


def _item(scored: ScoredTable, step: Adaptation) -> html.Li:
    buttons = [
        setting_button(r.label, r.settings, **aria(label=f"{r.label}: {step.sentence}"))
        for r in step.remedies
    ]
    pictures = [_before_and_after(scored, step.column)] if step.column else []
    return html.Li([html.P(step.sentence), *pictures, *buttons])


def _before_and_after(scored: ScoredTable, column: str) -> html.Div:
    rows = scored.remember("histogram rows", lambda: sample_among(scored.scored))
    before = scored.table.frame[column].to_numpy(dtype=float)[rows]
    after = scored.inputs.values[rows, scored.model.columns.index(column)]
    return html.Div(
        [_histogram(before, "before"), html.Span("→"), _histogram(after, "after")],
        className="before-after",
        role="img",
        **aria(label=f"Histograms of {column} before and after its transformation"),
    )


def _histogram(values: Floats, caption: str) -> html.Div:
    """Of all but the outermost values, so that one gross error does not squeeze the rest."""
    values = values[~np.isnan(values)]
    counts = np.histogram(values, _BINS, tuple(np.quantile(values, [0.005, 0.995])))[0]
    bars = [html.I(style={"height": f"{100 * count / counts.max():.0f}%"}) for count in counts]
    return html.Div([html.Div(bars), html.Small(caption)], className=caption)
