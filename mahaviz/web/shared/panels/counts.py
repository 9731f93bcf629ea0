"""How many rows each distance flags, side by side."""

from collections.abc import Callable

from dash import html

from mahaviz.analysis.tradeoff import tally
from mahaviz.findings.headline import chance_of, outcome, which_rows
from mahaviz.findings.threshold import tie_note
from mahaviz.notices.phrases import capital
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
        known = tally(view.analysis, scores)
        words = f"{capital(outcome(known))}." if known else which_rows(scores) + chance_of(scores)
        update[f"{side}-count"] = str(scores.count)
        update[f"{side}-words"] = f"{words} {tie_note(view.analysis, scores)}".rstrip()
    return update
