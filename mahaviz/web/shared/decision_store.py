"""The decisions on one table, in an SQLite file that several processes may share.

Format 1 (`PRAGMA user_version`): a table `steps`, to which rows are only ever added. A step is
one action of a reviewer. It either holds entries, or names the earlier step that it undoes. So the
decisions as they stood after any step can be worked out again, and a link can name them by that
step's number.

`entries` is a JSON object of equally long lists, one for each of FIELDS, and the step's
`author`. The first release wrote neither `typed` nor `author`. It is compressed with zlib, whose
checksum shows damage that SQLite would not notice.
"""

import os
import sqlite3
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

import orjson

from mahaviz.errors import DataError
from mahaviz.saving import sync_folder

FORMAT = 1
FIELDS = ("line", "place", "old", "new", "decision", "note", "time", "typed")
MOST_BYTES = 200 * 10**6  # of entries before compression: about three million decisions
_LOCK_SECONDS = 20
_SCHEMA = f"""
    CREATE TABLE steps (
        number INTEGER PRIMARY KEY,
        stamp INTEGER NOT NULL,  -- nanoseconds since 1970
        undoes INTEGER,
        words TEXT NOT NULL DEFAULT '',  -- what the step did
        part TEXT NOT NULL DEFAULT '',  -- the sheet, or other part of the file, that has the lines
        reading TEXT NOT NULL DEFAULT '',  -- the reading options, as a query string
        size INTEGER NOT NULL DEFAULT 0,
        entries BLOB
    );
    PRAGMA user_version = {FORMAT};
"""


class DamagedError(DataError):
    """A file of decisions that cannot be read."""

    def __init__(self) -> None:
        super().__init__(
            "The decisions stored for this table are damaged, and cannot be read. The table itself"
            " is unharmed. Start again on the Review page, and resume from a log if you have one."
        )


class OvertakenError(Exception):
    """Another step was stored first."""


@dataclass(frozen=True, eq=False)
class StoredAction:
    number: int
    words: str
    part: str
    reading: str
    entries: Mapping[str, Any]

    @property
    def author(self) -> str:
        """The id that a browser has given itself; empty if the step came without one."""
        return str(self.entries.get("author", ""))


@dataclass(frozen=True)
class Revision:
    """A step's number, 0 before the first. The stamp tells it from that of an earlier file."""

    number: int = 0
    stamp: int = 0


class DecisionStore:
    def __init__(self, path: Path) -> None:
        self._path = path

    def revision(self, at_most: int | None = None) -> Revision:
        """The newest step, or the newest up to a number."""
        if not self._path.exists():
            return Revision()
        with self._connection() as database:
            found = database.execute(
                "SELECT number, stamp FROM steps WHERE ?1 IS NULL OR number <= ?1"
                " ORDER BY number DESC LIMIT 1",
                (at_most,),
            ).fetchone()
        return Revision(*found or ())

    def steps(self, revision: Revision) -> list[StoredAction]:
        """The steps that had been made and not undone by then, oldest first."""
        if not revision.number:
            return []
        with self._connection() as database:
            rows = database.execute(
                "SELECT number, words, part, reading, entries FROM steps"
                " WHERE number <= ?1 AND undoes IS NULL AND number NOT IN"
                " (SELECT undoes FROM steps WHERE number <= ?1 AND undoes IS NOT NULL)"
                " ORDER BY number",
                (revision.number,),
            ).fetchall()
        try:
            return [
                StoredAction(number, words, part, reading, orjson.loads(zlib.decompress(entries)))
                for number, words, part, reading, entries in rows
            ]
        except (zlib.error, TypeError) as error:
            raise DamagedError from error

    def add(
        self,
        entries: Mapping[str, Any],
        words: str,
        part: str,
        reading: str,
        after: int | None = None,
    ) -> int:
        """Store a step, and return its number once it is on the disk.

        Raises OvertakenError if `after` is given, and is no longer the newest step.
        """
        text = orjson.dumps(entries)
        packed = zlib.compress(text, 1)
        self._create()
        with self._connection() as database:
            database.execute("BEGIN IMMEDIATE")
            size, newest = database.execute("SELECT total(size), max(number) FROM steps").fetchone()
            if after is not None and after != (newest or 0):
                raise OvertakenError
            if size + len(text) > MOST_BYTES:
                raise too_many()
            added = database.execute(
                "INSERT INTO steps (stamp, words, part, reading, size, entries)"
                " VALUES (?, ?, ?, ?, ?, ?)",
                (time.time_ns(), words, part, reading, len(text), packed),
            )
            return added.lastrowid or 0

    def undo(self, number: int) -> int:
        """Take a step back, and return the number of the step that does so."""
        with self._connection() as database:
            added = database.execute(
                "INSERT INTO steps (stamp, undoes) VALUES (?, ?)", (time.time_ns(), number)
            )
            return added.lastrowid or 0

    def set_aside_if_damaged(self) -> None:
        """Make room for a new file. The damaged one stays beside it until the upload goes."""
        if self._path.exists():
            with self._alone():
                try:
                    self.steps(self.revision())
                except DamagedError:
                    self._path.replace(self._path.with_suffix(".damaged"))

    def _create(self) -> None:
        """The file appears whole or not at all, so an empty one is known to be damaged."""
        if self._path.exists():
            return
        with self._alone():
            if self._path.exists():  # another process came first
                return
            partial = self._path.with_suffix(".new")
            for leftover in (partial, partial.with_suffix(".new-journal")):
                leftover.unlink(missing_ok=True)
            partial.touch(mode=0o600)
            with closing(sqlite3.connect(partial)) as database:
                database.executescript(_SCHEMA)
            partial.replace(self._path)
            sync_folder(self._path.parent)

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """Keep other processes from making or replacing the file. SQLite's lock on an empty file
        works wherever SQLite does, which hard links do not."""
        lock = self._path.with_suffix(".lock")
        try:
            with closing(sqlite3.connect(lock, _LOCK_SECONDS)) as database:
                database.execute("BEGIN EXCLUSIVE")
                with suppress(OSError):  # on a file system without owners
                    lock.chmod(0o600)
                yield
        except (OSError, sqlite3.Error) as error:
            raise _unusable(getattr(error, "strerror", error)) from error

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        """One transaction."""
        address = f"{file_address(self._path.absolute())}?mode=rw"
        try:
            with closing(sqlite3.connect(address, _LOCK_SECONDS, uri=True)) as database, database:
                version = database.execute("PRAGMA user_version").fetchone()[0]
                if version > FORMAT:
                    raise DataError(
                        f"The decisions on this table are stored in format {version}, from a newer"
                        " mahaviz. Upgrade mahaviz to go on with them."
                    )
                if version != FORMAT:
                    raise DamagedError
                # A step is stored once its journal is deleted, and only this waits for that.
                database.execute("PRAGMA synchronous = EXTRA")
                yield database
        except sqlite3.DatabaseError as error:
            name = getattr(error, "sqlite_errorname", "SQLITE_ERROR")
            if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
                raise DamagedError from error
            raise _unusable(error) from error


def file_address(path: PurePath) -> str:
    """A URI without a host, which SQLite refuses: a network share is file:////server/share."""
    name = path.as_posix()
    return f"file://{'/' * (not name.startswith('/'))}{quote(os.fsencode(name), safe='/:')}"


def too_many() -> DataError:
    return DataError(
        f"The decisions on one table may take {MOST_BYTES // 10**6} MB, and this one would pass"
        " that. Decide on fewer cells, or download the cleaned file and go on with that."
    )


def _unusable(cause: object) -> DataError:
    return DataError(
        f"The server could not use its file of decisions: {cause}. Earlier decisions are kept."
        " Check the space in its upload folder, then try again."
    )
