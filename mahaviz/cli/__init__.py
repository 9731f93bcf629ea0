"""The `mahaviz` command. Heavy imports wait until the arguments are known to be good."""

import atexit
import gc
import io
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from importlib import import_module

from mahaviz.cli.arguments import limits_from, parse, server_flags
from mahaviz.cli.terminal import warn
from mahaviz.errors import DataError
from mahaviz.spec import ServerConfig

_REFUSED, _INTERRUPTED = 2, 130


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    atexit.register(gc.freeze)  # spares the last collections a walk through every loaded library
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        status = _run(parse(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except DataError as error:
        return _refuse(str(error))
    except MemoryError:
        return _refuse("There is not enough memory for this table. Use fewer rows or columns.")
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as error:
        # Python flushes once more as it exits, which must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0 if isinstance(error, BrokenPipeError) else _refuse(f"Cannot go on: {error}.")
    return status


def _run(flags: Namespace) -> int:
    if flags.command == "serve":
        config = ServerConfig.from_environment(limits=limits_from(flags), **server_flags(flags))
        from mahaviz.web.server.serving import serve

        serve(config, not flags.no_browser)
        return 0
    module = flags.command if flags.command in ("score", "clean") else "commands"
    return getattr(import_module(f"mahaviz.cli.{module}"), flags.command)(flags) or 0


def _refuse(message: str) -> int:
    warn(f"mahaviz: {message}")
    return _REFUSED
