"""Controls for which columns are analysed, and what the others mean."""

from collections.abc import Sequence

from mahaviz.analysis.selecting import levels
from mahaviz.web.controls import Field, checks, select
from mahaviz.web.view import View

_MOST_OFFERED = 500
_MOST_LEVELS = 50


def column_fields(view: View) -> list[Field | None]:
    if view.load_error:
        return []
    roles, selection = view.table.roles, view.selection if view.refused else view.analysis.selection
    chosen = view.selection.columns or roles.measurements
    positive = [name for name in chosen if name in roles.positive or name in selection.log]
    skewed = [name for name in positive if name in roles.skewed and name not in selection.log]
    return [
        checks(
            "columns",
            "Analyse",
            "Distances use all the ticked columns.",
            list(dict.fromkeys([*roles.numeric[:_MOST_OFFERED], *chosen[:_MOST_OFFERED]])),
            chosen,
            least=1,
            also={"log": selection.log, "x": None, "y": None, "edits": None},
        ),
        checks(
            "log",
            "On a log scale",
            f"Skewed, so worth trying: {', '.join(skewed[:6])}."
            if skewed
            else "For skewed positive columns.",
            positive[:_MOST_OFFERED],
            selection.log,
            also={"columns": chosen, "edits": None},
        )
        if positive
        else None,
        _role(
            "label",
            "Row label",
            "Names the rows in plots and tables.",
            roles.labels,
            selection.label,
        ),
        _role(
            "group",
            "Group",
            "To look at one group at a time.",
            roles.groups,
            selection.group,
            level=None,
        ),
        _level(
            view,
            "level",
            "Only this group",
            "The fit uses these rows alone.",
            selection.group,
            selection.level,
            "All rows",
        ),
        _role(
            "truth",
            "Known truth",
            "A column that marks true outliers.",
            roles.truths,
            selection.truth,
            outlier_value=None,
        ),
        _level(
            view,
            "outlier_value",
            "An outlier has",
            "The value that marks one.",
            selection.truth,
            selection.outlier_value,
        ),
    ]


def _role(
    key: str, label: str, help: str, names: Sequence[str], value: str | None, **also: object
) -> Field | None:
    offered = [*names[:_MOST_OFFERED], *filter(None, [value])]
    choices = {None: "Automatic" if key == "label" else "None"} | {name: name for name in offered}
    return select(key, label, help, choices, value, also) if offered else None


def _level(
    view: View,
    key: str,
    label: str,
    help: str,
    column: str | None,
    value: str | None,
    none: str = "",
) -> Field | None:
    if column is None:
        return None
    texts = [*list(levels(view.table.frame[column]))[:_MOST_LEVELS], *filter(None, [value])]
    choices = ({None: none} if none else {}) | {text: text for text in texts}
    return select(key, label, help, choices, value, dict.fromkeys(["row", "page", "edits"]))
