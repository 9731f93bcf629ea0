"""Users' text on its way from and to a terminal."""

import os
import re
import sys

# Control codes, and the marks that reverse the direction of the text after them.
_COMMANDS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Spell out, as JSON would, every character that a terminal would obey and not show."""
    return _COMMANDS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line))


def warn(*lines: str) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr)


def typed(argument: str) -> str:
    """An argument as UTF-8, also under a locale that knows only ASCII."""
    undecoded = re.search("[\udc80-\udcff]", argument)
    return os.fsencode(argument).decode(errors="replace") if undecoded else argument
