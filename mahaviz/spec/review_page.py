"""The settings of the Review page. A field's name is also its query key."""

from dataclasses import dataclass

from mahaviz.spec.fields import Choice, Number, Settings, Text, setting


@dataclass(frozen=True)
class ReviewPage(Settings):
    """Where the reviewer is in the queue and on the cell map."""

    # "ROW" or "ROW:COLUMN", the row from 1 in the table as it came. None: the worst open cell.
    cell: str | None = setting(None, Text())
    queue: str = setting("all", Choice(("all", "open", "decided")))
    queue_order: str = setting("urgency", Choice(("urgency", "residual")))
    queue_column: str | None = setting(None, Text())
    map_page: int | None = setting(None, Number(1, 10**9, whole=True))
