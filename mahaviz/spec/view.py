"""The settings that only the dashboard has. A field's name is also its query key."""

from dataclasses import dataclass

from mahaviz.spec.fields import Choice, Number, Settings, Switch, Text, setting

GENERATED = "generated"
UPLOAD = "upload"
SORTS = ("robust", "classical", "row", "label", "column")
# What the table of rows can be narrowed to, by verdict.
VERDICT_FILTERS = {
    "flagged": "Flagged (robust)",
    "stands_out": "Stands out",
    "borderline": "Borderline",
    "masked": "Masked",
    "both": "Flagged by both",
    "classical": "Classical only",
    "regular": "Regular",
    "unscored": "Not scored",
}
ROW_FILTERS = ("find", "verdict", "group_by", "in_group", "suspect", "region", "about")


@dataclass(frozen=True)
class Source(Settings):
    """Where the table comes from."""

    dataset: str = setting(GENERATED, Text())  # GENERATED, UPLOAD or a bundled table's name
    upload: str | None = setting(None, Text())
    edits: str | None = setting(None, Text())  # points moved, added or removed by hand
    # The secret name of one visitor's decisions on a bundled or generated table.
    review: str | None = setting(None, Text())
    # Apply the decisions up to this step.
    cleaned: int | None = setting(None, Number(1, 10**9, whole=True))


@dataclass(frozen=True)
class Display(Settings):
    """What the plots and the table of rows show."""

    overlay: bool = setting(False, Switch())
    subset: bool = setting(False, Switch())
    true_ellipse: bool = setting(False, Switch())
    zoom: bool = setting(False, Switch())
    straight: bool = setting(False, Switch())  # transformed columns on the model's scale
    edit: bool = setting(False, Switch())
    axes: str = setting("flagged", Choice(("flagged", "row", "pair", "components", "all")))
    x: str | None = setting(None, Text())
    y: str | None = setting(None, Text())
    row: int | None = setting(None, Number(1, 10**9, whole=True))
    sort: str = setting("robust", Choice(SORTS))
    sort_column: str | None = setting(None, Text())  # under sort "column"
    reverse: bool = setting(False, Switch())
    page: int | None = setting(None, Number(1, 10**9, whole=True))  # None: the chosen row's
    # The filters of the table of rows.
    find: str | None = setting(None, Text())  # part of a label, or a row number
    verdict: str | None = setting(None, Choice(VERDICT_FILTERS))
    group_by: str | None = setting(None, Text())  # the column that `in_group` is a value of
    in_group: str | None = setting(None, Text())
    suspect: str | None = setting(None, Text())  # rows with a suspect cell in this column
    region: str | None = setting(None, Text())  # a box or lasso in a plot; see figures/regions.py
    about: str | None = setting(None, Text())  # the rows that a notice names
    repeats: int = setting(20, Number(5, 500, whole=True))
