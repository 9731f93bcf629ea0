"""What Explore shows where columns are given: residual against leverage, and the coefficients."""

from functools import partial

from dash import html

from mahaviz.analysis.leverage import has_regression
from mahaviz.figures.leverage import residual_against_leverage
from mahaviz.findings.tables import coefficient_table
from mahaviz.web.shared.elements import chart, columns, section, text_table
from mahaviz.web.shared.page import Update
from mahaviz.web.shared.panels.counts import SIDES
from mahaviz.web.shared.view import View


def regression_layout() -> html.Section:
    plots = columns(*(chart(f"{side}-leverage") for side in SIDES))
    coefficients = html.Div(id="coefficients")
    return section("Residual against leverage", plots, coefficients, id="regression", hidden=True)


def regression_update(view: View) -> Update:
    if not has_regression(view.analysis):
        return {"regression": {"hidden": True}}
    update: Update = {
        "regression": {"hidden": False},
        "coefficients": lambda: [text_table(coefficient_table(view.analysis))],
    }
    for side in SIDES:
        update[f"{side}-leverage"] = partial(
            residual_against_leverage, view.points, side, view.chosen
        )
    return update
