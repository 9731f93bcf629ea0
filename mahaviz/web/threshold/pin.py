"""A pinned threshold, and the rows that have entered or dropped out since."""

from collections.abc import Sequence

from dash import html

from mahaviz.analysis import judge
from mahaviz.analysis.equivalents import CUTOFFS, MOST_SHARE, share_rows
from mahaviz.analysis.tradeoff import change
from mahaviz.notices.notice import RowList
from mahaviz.notices.phrases import amount, counted, listed, setting_number
from mahaviz.spec import Threshold
from mahaviz.web.shared.elements import setting_button
from mahaviz.web.shared.notice_boxes import the_rest
from mahaviz.web.shared.panels.cutoff import Dial
from mahaviz.web.shared.view import View

_NAMED = 5
_LONGEST_LABEL = 30


def _pinned(view: View) -> Threshold | None:
    rule, value = view.spec.threshold_page.pin_rule, view.spec.threshold_page.pin
    if rule is None or value is None:
        return None
    if rule == "distance":
        return Threshold(rule, cutoff=max(value, CUTOFFS[0]))
    return Threshold(rule, value) if value <= MOST_SHARE else None


def pin_button(view: View) -> html.Button:
    here = {"pin_rule": view.threshold.rule, "pin": Dial.of(view).value}
    if (pin := _pinned(view)) is None:
        return setting_button("Pin this setting", here, title="Then see which rows enter and leave")
    if pin.cutoff is not None:
        words = f"distance {amount(pin.cutoff)}"
    elif pin.rule == "fdr":
        words = f"{setting_number(100 * pin.alpha)}% false flags"
    elif pin.rule != "share":
        words = f"1 in {setting_number(1 / pin.alpha)}"
    elif (dial := Dial.of(view)).unit == "rows":
        words = counted(share_rows(pin.alpha, dial.n))
    else:
        words = f"{setting_number(100 * pin.alpha)}% of rows"
    return setting_button(f"Unpin {words}", dict.fromkeys(here))


def since_pin(view: View, side: str) -> list[str | html.Span]:
    """A sentence in parts, of which the first is text. During a drag they all are."""
    if (pin := _pinned(view)) is None:
        return [""]
    labels = view.analysis.labels

    def labeller(rows: Sequence[int]) -> list[str]:
        return ["" if labels is None else str(labels[row])[:_LONGEST_LABEL] for row in rows]

    moved = change(judge(view.scored_table, pin).side(side), view.analysis.side(side))
    parts: list[str | html.Span] = []
    for verb, positions in (("entered", moved.entered), ("dropped out", moved.left)):
        if not len(rows := RowList(positions, labeller)):
            continue
        start = f"{'; ' if parts else 'Since the pin, '}{counted(len(rows))} {verb}: "
        if view.live or len(rows) <= _NAMED:
            parts.append(start + listed(rows.names(_NAMED), len(rows), _NAMED))
        else:
            parts += [f"{start}{', '.join(rows.names(_NAMED))} ", the_rest(rows, _NAMED)]
    if not parts:
        return ["Since the pin, no row has entered or dropped out."]
    texts = [part for part in parts if isinstance(part, str)]
    return ["".join(texts) + "."] if len(texts) == len(parts) else parts
