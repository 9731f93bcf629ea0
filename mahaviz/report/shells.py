"""Quote a command for POSIX shells, PowerShell and the Windows Command Prompt."""

import re
import shlex
from collections.abc import Callable, Sequence

_BARE = re.compile(r"[\w./=+-]+", re.ASCII)
# Within double quotes, one shell or another still acts on these. PowerShell takes curly quotes too.
_ACTIVE = re.compile('["“”„$`\\\\!]|%\\w+[%:]')
_SINGLE_QUOTES = re.compile("['\u2018\u2019\u201a\u201b]")


def quoted_commands(words: Sequence[str]) -> dict[str, str]:
    """The command by the shells that take it: one for them all, wherever its words allow."""
    if not any(map(_ACTIVE.search, words)):
        return {"any shell": _joined(words, '"{}"'.format)}
    return {
        "macOS and Linux": shlex.join(words),
        "PowerShell 7": _joined(words, _for_powershell),
        "the Windows Command Prompt": _joined(words, _for_command_prompt),
    }


def _joined(words: Sequence[str], quote: Callable[[str], str]) -> str:
    return " ".join(word if _BARE.fullmatch(word) else quote(word) for word in words)


def _for_powershell(word: str) -> str:
    return "'" + _SINGLE_QUOTES.sub(r"\g<0>\g<0>", word) + "'"


def _for_command_prompt(word: str) -> str:
    """Quote for the program's own parser, and put each percent sign outside the quotes.

    Quotes are doubled, as are the backslashes before them. Outside them, ^ escapes a percent sign.
    """
    parts = (re.sub(r'(\\+)("|\Z)', r"\1\1\2", part) for part in word.split("%"))
    return "^%".join('"' + part.replace('"', '""') + '"' if part else "" for part in parts)
