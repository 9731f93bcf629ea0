"""Controls for where the table comes from."""

import math
from contextlib import suppress

from dash import html

from mahaviz.data.catalog import CATALOG
from mahaviz.errors import DataError
from mahaviz.notices.phrases import counted, percent
from mahaviz.spec import KINDS
from mahaviz.spec.query import FIELDS
from mahaviz.spec.view import GENERATED, ROW_FILTERS, UPLOAD
from mahaviz.web.shared.controls import Controls, Field, fields, pick, select, slider, steps, typed
from mahaviz.web.shared.elements import action_button, fold
from mahaviz.web.shared.page import Update
from mahaviz.web.shared.uploads import GoneError, Upload
from mahaviz.web.shared.view import View

# Settings that outlast a table: how to draw any table, and what to check the next batch against.
_LASTING = (
    "overlay",
    "subset",
    "true_ellipse",
    "repeats",
    "present",
    "reference",
    "run",
    "interval",
)
# The keys that are taken out of the link when another table is chosen. A new key is one of them.
TABLE_KEYS = [
    key
    for key, (group, _) in FIELDS.items()
    if group != "recipe" and key not in ("dataset", *_LASTING)
]
# What no longer applies once a generated table is drawn anew.
_REDRAWN = dict.fromkeys(["edits", "cleaned", "page", *ROW_FILTERS])
_ROWS = [10, 15, 20, 30, 50, 75, 100, 150, 200, 300, 500, 1000, 2000, 5000, 10_000, 100_000]
_COLUMNS = [1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 25, 30, 40, 50]


def source_layout() -> list[html.Div | Controls]:
    buttons = [
        action_button(
            "Upload a table",
            "upload",
            className="primary",
            title="CSV, Excel, ODS, Parquet, SPSS or Stata",
        ),
        action_button("Paste", "paste", title="Paste cells from a spreadsheet"),
    ]
    return [
        Controls("dataset-controls"),
        html.Div(buttons, className="buttons"),
        html.Div(id="about-table", className="help"),
    ]


def recipe_layout() -> html.Details:
    return fold("Size and shape", Controls("recipe-controls"))


def source_update(view: View, generated: bool = True) -> Update:
    """`generated`: whether generated data are on offer."""
    current = view.spec.source.dataset
    names = {GENERATED: "Generated data"} if generated else {}
    names |= {name: d.title for name, d in CATALOG.items()}
    fresh = dict.fromkeys(TABLE_KEYS)
    options = [(title, fresh | {"dataset": name}) for name, title in names.items()]
    upload, kept = None, _stored(view)
    if current == UPLOAD and view.load_error:
        options.append(("Your upload", {}))
    elif current == UPLOAD:
        expires = 1000 * kept.expires if kept and math.isfinite(kept.expires) else None
        upload = {"id": view.spec.source.upload, "name": view.table.name, "expires": expires}
    gone = view.spec.source.upload if isinstance(view.load_error, GoneError) else None
    at = list(names).index(current) if current in names else len(names)
    tables = pick("tables", "dataset", "Data", "", options, at) | {"upload": upload, "gone": gone}
    return {
        "dataset-controls": fields(tables),
        "about-table": _about(view, kept),
        "recipe-controls": fields(*_recipe_fields(view) if current == GENERATED else ()),
    }


def _stored(view: View) -> Upload | None:
    with suppress(DataError):
        return view.bench.uploads.open(view.spec.source.upload or "")
    return None


def _about(view: View, kept: Upload | None) -> list[html.P | html.Details | html.Button]:
    source = view.spec.source
    if source.dataset in CATALOG:
        dataset = CATALOG[source.dataset]
        return [html.P(dataset.notice), fold("Source", html.P(f"{dataset.source} {dataset.terms}"))]
    if source.dataset == GENERATED:
        return [html.P("Or drop your own file on this page.")]
    if kept is None:
        return []
    if math.isinf(hours := kept.hours_left):
        left = "until it is deleted"
    elif hours > 48:
        left = f"for {counted(round(hours / 24), 'day')}"
    else:
        left = f"for {counted(max(1, round(hours)), 'hour')}"
    longer = math.isfinite(hours) and view.bench.config.upload_hours is None
    return [
        html.P(
            f"This server keeps it {left}, for anyone with this link."
            + " A review keeps it longer." * longer
        ),
        action_button("Delete this upload", "delete", className="quiet"),
    ]


def outlier_fields(view: View, contamination: bool = True) -> list[Field]:
    """How outliers are planted."""
    # With a table of the user's, outliers are planted in a copy, and the table stays as it is.
    recipe, moved = view.spec.recipe, _REDRAWN if view.spec.source.dataset == GENERATED else {}
    share = slider(
        "contamination",
        "Contamination",
        "The share of cells that are wrong."
        if recipe.cellwise
        else "The share of rows that are outliers.",
        steps(0, 0.6, 0.01),
        recipe.contamination,
        percent,
        also=moved,
    )
    return [
        *[share] * contamination,
        select(
            "kind",
            "Kind of outlier",
            "How the outliers are arranged.",
            KINDS,
            recipe.kind,
            also=moved,
        ),
        slider(
            "distance",
            "How far out",
            f"In standard deviations of {'their column' if recipe.cellwise else 'the inliers'}.",
            [*steps(0, 12, 0.5), *steps(13, 20, 1), 25, 30, 40, 50],
            recipe.distance,
            also=moved,
        ),
    ]


def _recipe_fields(view: View) -> list[Field]:
    recipe, fresh = view.spec.recipe, _REDRAWN | dict.fromkeys(["row", "pin", "pin_rule"])
    other_columns = fresh | dict.fromkeys(["columns", "log", "axes", "x", "y", "sort_column"])
    return [
        slider("n", "Rows", "The size of the table.", _ROWS, recipe.n, "{:,}".format, also=fresh),
        slider("p", "Columns", "Measurements in each row.", _COLUMNS, recipe.p, also=other_columns),
        slider(
            "correlation",
            "Correlation",
            "How closely the columns move together.",
            steps(-0.95, 0.95, 0.05),
            recipe.correlation,
            also=fresh,
        ),
        typed(
            "seed",
            "Data seed",
            "Another seed draws another table.",
            recipe.seed,
            0,
            2**32 - 1,
            True,
            also=fresh,
        ),
    ]
