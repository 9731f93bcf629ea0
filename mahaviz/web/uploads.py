"""Uploaded files, kept as they came in a private folder that several processes may share.

Format 1: a folder named by the upload's id, holding `data` (the file's bytes) and `about.json`
(`format`, `name`, and `uploaded` in seconds since 1970).
"""

import json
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

FORMAT = 1
_ID = re.compile(r"[0-9a-f]{32}")
_OURS = re.compile(r"[0-9a-f]{32}(\.partial)?")
_ABANDONED_AFTER = 3600
_SWEEP_EVERY = 600


class GoneError(DataError):
    """An upload that has expired, was deleted or never existed: these look alike on purpose."""


@dataclass(frozen=True)
class Upload:
    id: str
    name: str
    path: Path
    expires: float

    @property
    def hours_left(self) -> float:
        return (self.expires - time.time()) / 3600


class UploadStore:
    def __init__(self, folder: Path, hours: float, max_bytes: int) -> None:
        self._folder = folder
        self._seconds = hours * 3600
        self._max_bytes = max_bytes

    @contextmanager
    def receive(self, save: Callable[[IO[bytes]], str]) -> Iterator[Upload]:
        """Write a file aside for the caller to try. It is kept only if the caller succeeds.

        `save` writes the content, and returns the name that its user knows it by.
        """
        token, now = secrets.token_hex(16), time.time()
        partial = self._folder / f"{token}.partial"
        try:
            self._prepare_folder()
            partial.mkdir(mode=0o700)
            with _durable(partial / "data") as file:
                name = save(file)
                if file.seek(0, SEEK_END) > self._max_bytes:
                    raise DataError(
                        f"{name} is larger than the {self._max_bytes / 1e6:,.0f} MB that this"
                        " server keeps for uploads. Upload less, or raise MAHAVIZ_UPLOAD_DISK_MB."
                    )
            with _durable(partial / "about.json") as file:
                file.write(json.dumps({"format": FORMAT, "name": name, "uploaded": now}).encode())
            yield Upload(token, name, partial / "data", now + self._seconds)
            partial.rename(self._folder / token)
        except OSError as error:
            raise DataError(
                f"The server could not store the file: {error.strerror}."
                " Free some space or choose another upload folder, then try again."
            ) from error
        finally:
            shutil.rmtree(partial, ignore_errors=True)
        self.sweep()

    def open(self, token: str) -> Upload:
        gone = GoneError(
            "The upload behind this link has expired or was deleted. Upload the file again."
        )
        if not _ID.fullmatch(token):
            raise gone
        try:
            about = json.loads((self._folder / token / "about.json").read_bytes())
            version = about["format"]
        except (FileNotFoundError, ValueError) as error:
            raise gone from error
        if version != FORMAT:
            raise DataError(
                f"This upload is stored in format {version}, from a newer mahaviz."
                " Upgrade mahaviz, or upload the file again."
            )
        expires = about["uploaded"] + self._seconds
        if expires < time.time():
            self.delete(token)
            raise gone
        return Upload(token, about["name"], self._folder / token / "data", expires)

    def delete(self, token: str) -> None:
        if _ID.fullmatch(token):
            # Renamed first, so that no other process finds half of it.
            with suppress(FileNotFoundError):
                shutil.rmtree((self._folder / token).rename(self._folder / f"{token}.partial"))

    def sweep(self) -> None:
        """Remove what has expired or was left half-written, then the oldest past the disk cap."""
        kept = []
        for entry in self._folder.glob("*"):
            # Another process may be sweeping too, and a newer release's uploads are left alone.
            with suppress(FileNotFoundError, DataError):
                if _ID.fullmatch(entry.name):
                    upload = self.open(entry.name)
                    kept.append((upload.expires, upload.id, upload.path.stat().st_size))
                elif _OURS.fullmatch(entry.name) and _age(entry) > _ABANDONED_AFTER:
                    shutil.rmtree(entry)
        used = 0
        for _, token, size in sorted(kept, reverse=True):
            used += size
            if used > self._max_bytes:
                self.delete(token)

    def keep_swept(self) -> None:
        """Sweep now and from time to time, so that uploads expire on an idle server too."""

        def sweep_for_ever() -> None:
            while True:
                with suppress(OSError):  # the next upload reports a folder that cannot be used
                    self.sweep()
                time.sleep(_SWEEP_EVERY)

        Thread(target=sweep_for_ever, daemon=True).start()

    def _prepare_folder(self) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Closing a folder that holds other things, such as /tmp, would lock their owners out.
        if all(_OURS.fullmatch(entry.name) for entry in self._folder.iterdir()):
            self._folder.chmod(0o700)
        elif self._folder.stat().st_mode & 0o077:
            raise DataError(
                "The upload folder holds other files and is open to other users."
                " Give mahaviz a folder of its own with MAHAVIZ_UPLOAD_DIR."
            )


@contextmanager
def _durable(path: Path) -> Iterator[IO[bytes]]:
    path.touch(mode=0o600)
    with path.open("wb") as file:
        yield file
        file.flush()
        fsync(file.fileno())


def _age(path: Path) -> float:
    return time.time() - path.stat().st_mtime
