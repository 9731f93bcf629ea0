"""Numbers and lists as a reader wants them."""

import math
from collections.abc import Sequence


def count(n: int, noun: str = "row") -> str:
    """'no rows', '1 row', '1,200 rows'."""
    return f"{f'{n:,}' if n else 'no'} {noun}{'' if n == 1 else 's'}"


def number(value: float, digits: int = 3) -> str:
    """Rounded to some significant digits, but never inside the whole part."""
    if math.isnan(value):
        return "–"
    if 10 ** (digits - 1) <= abs(value) < 1e12:
        return f"{value:,.0f}".replace("-", "−")
    text = f"{value:.{digits}g}"
    return text.replace("-", "−", 1) if value < 0 else text


def amount(value: float) -> str:
    """A cost or a setting in full, less any rounding error: '1,070', '12.5', '2.735'."""
    return f"{value:,.15g}" if value % 1 == 0 else f"{value:,.12g}"


def setting_number(value: float) -> str:
    """A setting in full where it has few digits, so that it can be typed back; else rounded."""
    return amount(value) if float(f"{value:.9g}") == float(f"{value:.12g}") else number(value)


def percent(share: float) -> str:
    return f"{number(100 * share)}%"


def whole_percent(share: float) -> str:
    """Rounded, but to 0% or 100% only where that is exact."""
    text = f"{share:.0%}"
    return {"0%": "under 1%", "100%": "over 99%"}.get(text, text) if 0 < share < 1 else text


def about(expected: float) -> str:
    """An expected count: 'about 5', or 'less than one'."""
    return "less than one" if expected < 0.75 else f"about {max(round(expected), 1):,}"


def p_value(p: float) -> str:
    return "p < 0.0001" if p < 1e-4 else f"p = {p:.2g}"


def listing(items: Sequence[str], most: int = 8, total: int | None = None) -> str:
    """'a, b and c', or 'a, b and 7 more'. `total` is for a list that was already cut short."""
    shown = list(items[:most])
    rest = (len(items) if total is None else total) - len(shown)
    if rest:
        shown.append(f"{rest:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
