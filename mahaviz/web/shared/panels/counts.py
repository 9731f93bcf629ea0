"""How many rows each distance flags, side by side."""

from collections.abc import Callable

from dash import html

from mahaviz.analysis import Analysis
from mahaviz.analysis.tradeoff import tally
from mahaviz.findings.answer import estimated_outcome
from mahaviz.findings.headline import masked_count, outcome, which_rows
from mahaviz.findings.threshold import tie_note
from mahaviz.notices.phrases import capital, counted
from mahaviz.web.shared.elements import columns
from mahaviz.web.shared.page import Update
from mahaviz.web.shared.view import View

SIDES = ("classical", "robust")


def counts_layout(words: Callable[[str], list[html.Span] | None] = lambda _: None) -> html.Div:
    """`words` gives the parts of a side's sentence, for a page that fills them one by one."""
    cards = [
        html.Div(
            [
                html.Span(id=f"{side}-count", className="number"),
                html.Div(
                    [
                        html.B(f"flagged by the {side} distance"),
                        html.P(words(side), id=f"{side}-words"),
                    ]
                ),
            ],
            className=f"count {side}",
        )
        for side in SIDES
    ]
    return columns(*cards, id="counts")


def counts_update(view: View) -> Update:
    update: Update = {}
    for side in SIDES:
        scores = view.analysis.side(side)
        rows = which_rows(scores) if view.analysis.truth is None else ""
        update[f"{side}-count"] = str(scores.count)
        update[f"{side}-words"] = rows + count_words(view.analysis, side)
    return update


def count_words(analysis: Analysis, side: str) -> str:
    """What one distance's flags are worth: by the truth, or else by the robust distance."""
    scores = analysis.side(side)
    if known := tally(analysis, scores):
        words = f"{capital(outcome(known))}."
    elif side == "robust":
        words = estimated_outcome(analysis)
    elif masked := masked_count(analysis):
        words = f"Misses {counted(masked)} that the robust distance flags."
    else:
        words = "Misses none of the robust flags."
    return f"{words} {tie_note(analysis, scores)}".rstrip()
