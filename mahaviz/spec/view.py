"""The settings that only the dashboard has. A field's name is also its query key."""

from dataclasses import dataclass

from mahaviz.spec.fields import Choice, Number, Settings, Switch, Text, setting

GENERATED = "generated"
UPLOAD = "upload"
SORTS = ("robust", "classical", "row", "label")


@dataclass(frozen=True)
class Source(Settings):
    """Where the table comes from."""

    dataset: str = setting(GENERATED, Text())  # GENERATED, UPLOAD or a bundled table's name
    upload: str | None = setting(None, Text())
    edits: str | None = setting(None, Text())  # points moved, added or removed by hand


@dataclass(frozen=True)
class Display(Settings):
    """What the plots show."""

    overlay: bool = setting(False, Switch())
    subset: bool = setting(False, Switch())
    true_ellipse: bool = setting(False, Switch())
    zoom: bool = setting(False, Switch())
    edit: bool = setting(False, Switch())
    axes: str = setting("flagged", Choice(("flagged", "row", "pair", "components")))
    x: str | None = setting(None, Text())
    y: str | None = setting(None, Text())
    row: int | None = setting(None, Number(1, 10**9, whole=True))
    sort: str = setting("robust", Choice(SORTS))
    reverse: bool = setting(False, Switch())
    page: int | None = setting(None, Number(1, 10**9, whole=True))  # None: the chosen row's
    repeats: int = setting(20, Number(5, 500, whole=True))
