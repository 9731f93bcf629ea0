"""How many rows each distance flags, side by side."""

from dash import html

from mahaviz.findings.verdict import chance_of, outcome, which_rows
from mahaviz.findings.words import capital
from mahaviz.summaries.tradeoff import tally
from mahaviz.web.page import Frame
from mahaviz.web.parts import columns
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


def counts_frame(view: View) -> Frame:
    frame = {}
    for side in SIDES:
        verdict = view.analysis.side(side)
        known = tally(view.analysis, verdict)
        frame[f"{side}-count"] = str(verdict.count)
        frame[f"{side}-words"] = (
            f"{capital(outcome(known))}." if known else which_rows(verdict) + chance_of(verdict)
        )
    return frame
