"""Uploaded files, kept as they came in a private folder that several processes may share.

Format 1: a folder named by the upload's id, holding `data` (the file's bytes) and `about.json`
(`format`, `name`, and `uploaded` in seconds since 1970). A reviewer's decisions lie beside them.
"""

import json
import logging
import math
import re
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from os import SEEK_END, fsync
from pathlib import Path
from threading import Thread
from typing import IO

from mahaviz.errors import DataError
from mahaviz.saving import sync_folder

FORMAT = 1
DECISIONS = "decisions.sqlite"
UNREVIEWED_HOURS = 168
_DECISION_FILES = (DECISIONS, "decisions.damaged")
_ID = re.compile(r"[0-9a-f]{32}")
_ABANDONED_AFTER = 3600
_SWEEP_EVERY = 600
_log = logging.getLogger(__name__)


class GoneError(DataError):
    """An upload that has expired, was deleted or never existed: these look alike on purpose."""

    def __init__(self, message: str = "") -> None:
        super().__init__(
            message
            or "The upload behind this link has expired or was deleted. Upload the file again."
        )


class DamagedError(GoneError):
    def __init__(self) -> None:
        super().__init__(
            "The upload behind this link is damaged on the server. Upload the file again."
        )


@dataclass(frozen=True)
class Upload:
    id: str
    name: str
    path: Path
    expires: float  # infinite if it stays until it is deleted
    size: int  # of the file, in bytes

    @property
    def hours_left(self) -> float:
        return (self.expires - time.time()) / 3600


@dataclass(frozen=True, order=True)
class _Entry:
    """A stored folder, as the disk cap sees it."""

    expires: float
    id: str
    size: int
    has_decisions: bool


class UploadStore:
    """Without `hours`, an upload with decisions stays until it is deleted, and any other a week."""

    def __init__(self, folder: Path, hours: float | None, max_bytes: int) -> None:
        self._folder = folder
        self._seconds = (hours or UNREVIEWED_HOURS) * 3600
        self._reviewed_seconds = hours * 3600 if hours else math.inf
        self._max_bytes = max_bytes

    @contextmanager
    def receive(
        self, save: Callable[[IO[bytes]], str], token: str | None = None
    ) -> Iterator[Upload]:
        """Write a file aside for the caller to try. It is kept only if the caller succeeds.

        `save` writes the content, and returns the name that its user knows it by.
        """
        token, now = token or secrets.token_hex(16), time.time()
        partial = self._folder / f"{secrets.token_hex(16)}.partial"
        try:
            self._prepare_folder()
            partial.mkdir(mode=0o700)
            with _durable(partial / "data") as file:
                name = save(file)
                self._require_room(name, size := file.seek(0, SEEK_END))
            with _durable(partial / "about.json") as file:
                file.write(json.dumps({"format": FORMAT, "name": name, "uploaded": now}).encode())
            yield Upload(token, name, partial / "data", now + self._seconds, size)
            sync_folder(partial)
            partial.rename(self._folder / token)
            sync_folder(self._folder)
        except OSError as error:
            raise DataError(unstored(error)) from error
        finally:
            shutil.rmtree(partial, ignore_errors=True)
        self.sweep()

    def reserve(self, token: str, name: str) -> Upload:
        """The entry with this id, made with an empty file if need be, to hold decisions."""
        if _ID.fullmatch(token):
            with suppress(GoneError):
                return self.open(token)
            try:
                with self.receive(lambda _: name, token):
                    pass
            except DataError:
                if not (self._folder / token).exists():  # else another process came first
                    raise
        return self.open(token)

    def open(self, token: str) -> Upload:
        folder = self._folder / token
        if not _ID.fullmatch(token):
            raise GoneError
        try:
            name, uploaded = _read_about(folder / "about.json")
            size = (folder / "data").stat().st_size
            (folder / "data").open("rb").close()
            expires = self._expiry(folder, uploaded)
        except OSError as error:
            raise (DamagedError() if folder.exists() else GoneError()) from error
        if expires < time.time():
            self.delete(token)
            raise GoneError
        return Upload(token, name, folder / "data", expires, size)

    def _expiry(self, folder: Path, uploaded: float) -> float:
        """Each decision renews an upload. Damaged decisions count, as they may be repaired."""
        for name in _DECISION_FILES:
            with suppress(FileNotFoundError):
                return max(uploaded, (folder / name).stat().st_mtime) + self._reviewed_seconds
        return uploaded + self._seconds

    def delete(self, token: str) -> None:
        if _ID.fullmatch(token):
            # Renamed first, so that no other process finds half of it.
            aside = self._folder / f"{secrets.token_hex(16)}.partial"
            with suppress(FileNotFoundError):
                shutil.rmtree((self._folder / token).rename(aside), ignore_errors=True)

    def sweep(self) -> None:
        """Remove what has expired or was left half-written, then the oldest past the disk cap.

        An upload with decisions is never removed to make room.
        """
        for path in self._folder.glob("*.partial"):
            with suppress(OSError):
                if _ID.fullmatch(path.stem) and _age(path) > _ABANDONED_AFTER:
                    shutil.rmtree(path)
        entries = self._entries()
        used = sum(entry.size for entry in entries if entry.has_decisions)
        for entry in sorted(entries, reverse=True):
            if not entry.has_decisions and (used := used + entry.size) > self._max_bytes:
                with suppress(OSError):
                    self.delete(entry.id)

    def keep_swept(self) -> None:
        """Sweep now and from time to time, so that uploads expire on an idle server too."""

        def sweep_for_ever() -> None:
            while True:
                try:
                    self.sweep()
                except Exception:
                    _log.exception("Could not sweep the upload folder")
                time.sleep(_SWEEP_EVERY)

        Thread(target=sweep_for_ever, daemon=True).start()

    def _entries(self) -> list[_Entry]:
        """What is stored, once the expired uploads are removed."""
        entries = []
        for path in self._folder.glob("*"):
            # Another process may be sweeping too, and a newer release's uploads are left alone.
            with suppress(OSError, DataError):
                if _ID.fullmatch(path.name):
                    entries.append(self._entry(path))
        return entries

    def _entry(self, folder: Path) -> _Entry:
        files = {}
        for name in ("data", "about.json", *_DECISION_FILES):
            with suppress(FileNotFoundError):
                files[name] = (folder / name).stat()
        try:
            expires = self.open(folder.name).expires
        except DamagedError:  # kept for the usual time, as someone may yet repair it
            changes = [folder.stat().st_mtime, *(file.st_mtime for file in files.values())]
            if (expires := self._expiry(folder, max(changes))) < time.time():
                self.delete(folder.name)
                raise
        size = sum(files[name].st_size for name in files.keys() & {"data", *_DECISION_FILES})
        return _Entry(expires, folder.name, size, not files.keys().isdisjoint(_DECISION_FILES))

    def _require_room(self, name: str, size: int) -> None:
        cap = f"the {self._max_bytes / 1e6:,.0f} MB that this server keeps for uploads"
        if size > self._max_bytes:
            raise DataError(
                f"{name} is larger than {cap}. Upload less, or raise MAHAVIZ_UPLOAD_DISK_MB."
            )
        if size + sum(e.size for e in self._entries() if e.has_decisions) > self._max_bytes:
            raise DataError(
                f"There is no room for {name}: tables under review take up {cap}."
                " To make room, open a finished review under Data, download its log, and choose"
                " “Delete this upload”. Or start the server with a larger --upload-disk-mb"
                " (MAHAVIZ_UPLOAD_DISK_MB)."
            )

    def _prepare_folder(self) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Closing a folder that holds other things, such as /tmp, would lock their owners out.
        if all(
            _ID.fullmatch(path.name.removesuffix(".partial")) for path in self._folder.iterdir()
        ):
            self._folder.chmod(0o700)
        elif self._folder.stat().st_mode & 0o077:
            raise DataError(
                "The upload folder holds other files and is open to other users."
                " Give mahaviz a folder of its own with MAHAVIZ_UPLOAD_DIR."
            )


def unstored(error: OSError) -> str:
    """The message for a failed write to the server's disk."""
    return (
        f"The server could not store the file: {error.strerror}."
        " Free some space on the server, then try again."
    )


def _read_about(path: Path) -> tuple[str, float]:
    """An upload's name and time."""
    try:
        about = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise DamagedError from error
    match about:
        case {"format": int(version)} if version > FORMAT:
            raise DataError(
                f"This upload is stored in format {version}, from a newer mahaviz."
                " Upgrade mahaviz, or upload the file again."
            )
        case {"format": 1, "name": str(name), "uploaded": int(when) | float(when)}:
            if abs(when) < 1e12:  # not NaN or infinite
                return name, when
    raise DamagedError


@contextmanager
def _durable(path: Path) -> Iterator[IO[bytes]]:
    path.touch(mode=0o600)
    with path.open("wb") as file:
        yield file
        file.flush()
        fsync(file.fileno())


def _age(path: Path) -> float:
    return time.time() - path.stat().st_mtime
