"""Whether a row with words in it is a row of data all the same."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

# What people write in place of a value.
_NO_RESULT = re.compile(
    r"[<>≤≥].*|\W*(n\.? ?[/.]? ?[dtmrsq]|lo[dq]|bdl|bql|tb[adc]|dn[fsq]|pending|absent|lost|broken"
    r"|fail(ed)?|err(or)?|invalid|unknown|refused|trace|void|sick|withdrawn|cancell?ed|x"
    r"|(not|no|below|above) \w+"
    r"|불검출|미검출|미측정|미응답|결석|보류|오류|대기|fehlt|offen|k\.? ?a)\W*",
    re.IGNORECASE,
)


def stands_for_a_value(text: str) -> bool:
    """Whether a word such as "n.d." or "pending" takes the place of a number."""
    return bool(_NO_RESULT.fullmatch(text))


def is_like_labels(text: str, labels: Sequence[str]) -> bool:
    """Whether a text is one of a column's labels, or numbered as they are: S60 among S1, S2..."""
    return bool(text) and (text in labels or _pattern(text) == serial_pattern(labels))


def serial_pattern(labels: Iterable[str]) -> str | None:
    """What most labels are once their numbers are masked, if they have numbers."""
    patterns = Counter(_pattern(label) for label in labels if label)
    for pattern, count in patterns.most_common(1):
        if "0" in pattern and 2 * count > patterns.total():
            return pattern
    return None


def _pattern(text: str) -> str:
    return re.sub(r"\d+", "0", text[:200])
