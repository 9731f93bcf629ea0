"""Write a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import IO

from mahaviz.errors import DataError


def checked_target(output: str | PathLike[str], *sources: str | PathLike[str]) -> Path:
    """The file behind any links. It is to be replaced, so it must be ordinary, and no source."""
    output, target = Path(output), Path(os.path.realpath(output))
    for source in map(Path, sources):
        if target.exists() and source.exists() and target.samefile(source):
            raise DataError(f"Writing {output} would overwrite {source}. Choose another name.")
    if output.exists() and not output.is_file():
        raise DataError(f"{output} is not a file. Give the name of the file to write.")
    if not target.parent.is_dir():
        raise DataError(f"There is no folder {target.parent}. Create it, or choose another name.")
    return target


def sync_folder(folder: Path) -> None:
    """Make a new name in a folder outlast a power cut, on the systems that allow it."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


@contextmanager
def replacing(output: str | PathLike[str], *sources: str | PathLike[str]) -> Iterator[IO[bytes]]:
    """A file that takes the place of `output` once the block has ended without an error."""
    target = checked_target(output, *sources)
    partial = target.with_name(f".mahaviz-{secrets.token_hex(8)}.partial")
    try:
        with partial.open("xb") as file:
            if target.exists():
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise DataError(
            f"Cannot write {output}: {error.strerror}. Choose another place."
        ) from error
    finally:
        partial.unlink(missing_ok=True)
