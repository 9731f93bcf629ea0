"""Run extract.py on a file in a process of its own, so that no file can end this one."""

import marshal
import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mahaviz.data.read.formats import damaged, has_password
from mahaviz.data.sizes import MB, too_much_unpacked
from mahaviz.spec import Limits

# The process gets room for an interpreter and its libraries, for a share of the limit (the rest is
# for the table that is built from its answer), and for what an honest file of its size needs.
_BASE_MB, _SHARE_OF_LIMIT, _BYTES_PER_BYTE = 250, 0.45, 4
_BASE_SECONDS, _SECONDS_PER_MB = 15, 2


class Extractor:
    """Asks the process for one thing at a time. `kind` is what messages call the file."""

    def __init__(
        self, process: "subprocess.Popen[bytes]", log: Path, kind: str, limits: Limits
    ) -> None:
        self._process, self._log, self._kind, self._limits = process, log, kind, limits

    def send(self, *request: Any) -> None:
        assert self._process.stdin
        with suppress(OSError):  # if the process has ended, `receive` says why
            self._process.stdin.write(marshal.dumps(request))
            self._process.stdin.flush()

    def receive(self) -> Any:
        assert self._process.stdout
        start = self._process.stdout.read(9)
        size = int.from_bytes(start[1:])
        body = self._process.stdout.read(size)
        if size and len(body) == size:
            status, result = marshal.loads(body) if start[:1] == b"m" else pickle.loads(body)
        else:
            self._process.wait()
            status = "damaged"
        if status == "ok":
            return result
        if status == "password":
            raise has_password()
        # A failed allocation ends in a panic or an abort, and only the log names its cause.
        if status == "too large" or b"memory" in self._log.read_bytes().lower():
            raise too_much_unpacked(self._limits, sheet=self._kind == "workbook")
        raise damaged(self._kind)

    def ask(self, *request: object) -> Any:
        self.send(*request)
        return self.receive()


@contextmanager
def extractor(
    data: bytes, suffix: str, kind: str, unpacked: int, limits: Limits
) -> Iterator[Extractor]:
    """`suffix` tells the libraries the format, and `unpacked` is the size of the content."""
    memory = (_BASE_MB + _SHARE_OF_LIMIT * limits.max_unpacked_mb) * MB + _BYTES_PER_BYTE * unpacked
    seconds = _BASE_SECONDS + _SECONDS_PER_MB * unpacked // MB
    environment = {
        "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
        "OPENBLAS_NUM_THREADS": "1",
    }
    with TemporaryDirectory(prefix="mahaviz-") as folder:
        path, log = Path(folder, f"table.{suffix}"), Path(folder, "log")
        path.write_bytes(data)
        script = Path(__file__).with_name("extract.py")
        command = [sys.executable, "-S", "-P", *map(str, (script, path, int(memory), seconds))]
        with log.open("wb") as errors:
            pipe = subprocess.PIPE
            process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=errors, env=os.environ | environment
            )
        try:
            yield Extractor(process, log, kind, limits)
        finally:
            process.kill()
            with suppress(OSError):
                process.communicate()
