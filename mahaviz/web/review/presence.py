"""Who else has a review open, and at which cell.

Each reviewer's page writes a small file every few seconds, in a folder beside the decisions, so
that every process of the server knows. Nothing here needs to outlast a restart.
"""

import re
import secrets
import time
from contextlib import suppress
from pathlib import Path

from mahaviz.web.shared.uploads import Upload

AUTHOR = re.compile(r"[0-9a-z]{1,40}")
_SECONDS = 8  # a page that has been silent for so long is closed, or out of sight
_MOST = 50


def other_cells(entry: Upload, author: str) -> list[str]:
    """The names of the cells that the other reviewers are looking at."""
    cells = []
    for path in _folder(entry).glob("*"):
        with suppress(OSError, ValueError):  # another process may be tidying too
            if time.time() - path.stat().st_mtime > _SECONDS:
                path.unlink()
            elif path.name != author and AUTHOR.fullmatch(path.name):
                cells.append(path.read_text("utf-8"))
    return cells


def announce(entry: Upload, author: str, cell: str | None) -> None:
    """Say where a reviewer is or, with None, that they have left."""
    folder = _folder(entry)
    with suppress(OSError, ValueError):  # the review goes on without it
        if not AUTHOR.fullmatch(author):
            return
        if cell is None:
            (folder / author).unlink()
        elif (folder / author).exists() or len(other_cells(entry, author)) < _MOST:
            folder.mkdir(mode=0o700, exist_ok=True)
            partial = folder / f".{secrets.token_hex(8)}"
            partial.touch(mode=0o600)
            partial.write_text(cell[:1000], "utf-8")
            partial.replace(folder / author)


def _folder(entry: Upload) -> Path:
    return entry.path.with_name("present")
