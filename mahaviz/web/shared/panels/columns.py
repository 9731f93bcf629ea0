"""The sidebar's controls for which columns are analysed, and what the others mean.

They offer the likely choices. column_list.py offers every role to every column.
"""

from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import quote

from mahaviz.data.names import Hint
from mahaviz.model.selecting import levels
from mahaviz.spec import Selection
from mahaviz.web.shared.controls import Field, checks, select
from mahaviz.web.shared.view import View

_MOST_OFFERED = 40
_SAMPLE_ROWS = 5000
_MOST_LEVELS = 1000
_LINK_LETTERS = 1500  # a tick puts the name of every ticked column in the link


def shown_selection(view: View) -> Selection:
    """The selection with its defaults filled in, even where the analysis was refused.

    Its columns include those that are only checked, outside the ellipse.
    """
    if not view.refused:
        return replace(view.analysis.selection, columns=tuple(view.analysis.model.varying))
    asked = view.selection
    others = (asked.label, asked.group, asked.time, asked.truth)
    usual = tuple(name for name in view.table.roles.measurements if name not in others)
    return replace(asked, columns=asked.columns or usual)


def offered_logs(view: View, selection: Selection) -> set[str]:
    """The adaptive model chooses scales itself, so under it a log can only be taken off."""
    adaptive = view.spec.fitting.adaptive
    return {*selection.log, *(() if adaptive else view.table.roles.positive)}


def column_fields(view: View) -> list[Field | None]:
    if view.load_error:
        return []
    roles, selection = view.table.roles, shown_selection(view)
    visits = [name for name in roles.numeric if Hint.VISIT.fits(name)]
    return [
        *_ticks(view, selection),
        _role(view, "label", "Row label", "Names the rows in plots and tables.", roles.labels),
        _role(
            view,
            "group",
            "Group",
            "Each row is compared with its own group.",
            (*roles.groups, *roles.coded, *_subjects(view)),
            level=None,
        ),
        _level(view, "level", "Only this group", "The fit uses these rows alone.", "group"),
        _role(view, "time", "Time", "Puts the rows in order.", (*roles.times, *visits)),
        _given(view, selection),
        _role(
            view,
            "truth",
            "Known truth",
            "A column that marks true outliers.",
            roles.truths,
            outlier_value=None,
        ),
        _level(view, "outlier_value", "An outlier has", "The value that marks one.", "truth"),
    ]


def _ticks(view: View, selection: Selection) -> list[Field | None]:
    """Nothing for a table with many columns, whose links the list of columns keeps short."""
    roles, chosen = view.table.roles, selection.columns
    offered = list(dict.fromkeys([*roles.numeric, *chosen]))
    if len(offered) > _MOST_OFFERED or len(quote("&columns=".join(offered))) > _LINK_LETTERS:
        return []
    loggable = offered_logs(view, selection)
    positive = [name for name in chosen if name in loggable]
    skewed = [name for name in positive if name in roles.skewed and name not in selection.log]
    advice = f"Skewed, so worth trying: {', '.join(skewed[:6])}."
    return [
        checks(
            "columns",
            "Analyse",
            "Distances use all the ticked columns.",
            offered,
            chosen,
            least=1,
            also={"log": selection.log, "x": None, "y": None},
        ),
        checks(
            "log",
            "On a log scale",
            advice if skewed else "For skewed positive columns.",
            positive,
            selection.log,
            also={"columns": chosen},
        )
        if positive
        else None,
    ]


def _subjects(view: View) -> list[str]:
    """The ids that repeat."""
    frame, kinds = view.table.frame.head(_SAMPLE_ROWS), view.table.roles.kinds
    ids = [name for name, kind in kinds.items() if kind in ("id", "text", "category")]
    return [name for name in ids[:_MOST_OFFERED] if 1 < frame[name].nunique() <= len(frame) / 2]


def _given(view: View, selection: Selection) -> Field | None:
    offered = list(dict.fromkeys([*view.table.roles.measurements, *selection.given]))
    if not 1 < len(offered) <= _MOST_OFFERED:
        return None
    help = "These explain the other columns, and are never blamed."
    return checks("given", "Given", help, offered, selection.given, also={"x": None, "y": None})


def _role(
    view: View, key: str, label: str, help: str, names: Sequence[str], **also: object
) -> Field | None:
    value = getattr(shown_selection(view), key)
    offered = [*names[:_MOST_OFFERED], *filter(None, [value])]
    choices = {None: "Automatic" if key == "label" else "None"} | {name: name for name in offered}
    return select(key, label, help, choices, value, also) if offered else None


def _level(view: View, key: str, label: str, help: str, role: str) -> Field | None:
    """A choice among the values of the column that has a role."""
    selection = shown_selection(view)
    column, value = getattr(selection, role), getattr(selection, key)
    if column is None:
        return None
    texts = [*list(levels(view.table.frame[column]))[:_MOST_LEVELS], *filter(None, [value])]
    unset = {None: "All groups"} if role == "group" else {} if value else {None: "Choose…"}
    choices = unset | {text: text for text in texts}
    return select(key, label, help, choices, value, dict.fromkeys(["row", "page"]))
