"""How many rows each distance flags, side by side."""

from dash import html

from mahaviz.analysis.tradeoff import tally
from mahaviz.findings.headline import chance_of, outcome, which_rows
from mahaviz.findings.words import capital
from mahaviz.web.elements import columns
from mahaviz.web.page import Update
from mahaviz.web.view import View

SIDES = ("classical", "robust")


def counts_layout() -> html.Div:
    cards = [
        html.Div(
            [
                html.Span(id=f"{side}-count", className="number"),
                html.Div([html.B(f"flagged by the {side} distance"), html.P(id=f"{side}-words")]),
            ],
            className=f"count {side}",
        )
        for side in SIDES
    ]
    return columns(*cards, id="counts")


def counts_update(view: View) -> Update:
    update = {}
    for side in SIDES:
        verdict = view.analysis.side(side)
        known = tally(view.analysis, verdict)
        update[f"{side}-count"] = str(verdict.count)
        update[f"{side}-words"] = (
            f"{capital(outcome(known))}." if known else which_rows(verdict) + chance_of(verdict)
        )
    return update
