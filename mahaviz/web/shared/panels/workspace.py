"""The layout of a page about one table: a column of controls beside the results."""

from collections.abc import Sequence
from typing import Any

from dash import html

from mahaviz.spec.view import GENERATED
from mahaviz.web.shared.controls import Controls, fields
from mahaviz.web.shared.elements import action_button, aria, fold
from mahaviz.web.shared.page import Props, Update
from mahaviz.web.shared.panels.columns import column_fields
from mahaviz.web.shared.panels.cutoff import Dial, rule_field
from mahaviz.web.shared.panels.method import method_fields, support_field
from mahaviz.web.shared.panels.reading import reading_layout, reading_update
from mahaviz.web.shared.panels.source import (
    outlier_fields,
    recipe_layout,
    source_layout,
    source_update,
)
from mahaviz.web.shared.view import View


def workspace(*results: Any, name: str, controls: Sequence[Any] | None = None) -> html.Div:
    """`controls` go under the choice of table, in place of the usual ones."""
    usual = [
        Controls("main-controls"),
        recipe_layout(),
        fold("Columns and groups", Controls("column-controls"), id="column-fold"),
        fold("Method and rule", Controls("method-controls")),
    ]
    sidebar = html.Aside(
        [*source_layout(), *(usual if controls is None else controls)],
        id="sidebar",
        **aria(label="Settings"),
    )
    main = html.Main(
        [html.Div(id="problems"), reading_layout(), html.Div(list(results), className="results")]
    )
    drawer = action_button("Data and settings", "disclose", id="drawer", **aria(expanded="false"))
    return html.Div([drawer, sidebar, main], className=f"workspace {name}")


def heading(words: str = "", *beside: Any) -> html.Div:
    return html.Div(
        [
            html.H1(words, id="headline", **aria(live="polite")),
            html.P(id="subline", className="subline"),
            *beside,
            html.Div(id="notices"),
        ],
        className="heading",
    )


def workspace_controls(
    view: View, threshold: bool = True, planting: bool = False, steps: bool = False
) -> Update:
    """`planting` is for a page that plants outliers in any table, and varies the support.

    `steps` is for one that lists the model's steps.
    """
    generated, dial = view.spec.source.dataset == GENERATED, Dial.of(view)

    def main() -> Props:
        return fields(
            *outlier_fields(view, contamination=generated) if generated or planting else (),
            support_field(view) if planting else None,
            dial.slider("Threshold", "Further right flags more rows.") if threshold else None,
        )

    def method() -> Props:
        return fields(
            rule_field(view),
            dial.amount() if threshold else None,
            None if planting else support_field(view),
            *method_fields(view),
        )

    update: Update = {
        "main-controls": main,
        "column-controls": lambda: fields(*column_fields(view)),
        "method-controls": method,
        "column-fold": {"open": True} if view.refused else {},
    }
    return update if view.live else update | source_update(view) | reading_update(view, steps)
