"""The flags, made from the fields of the settings so that their ranges are stated once."""

import argparse
import csv
from collections.abc import Sequence
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from mahaviz import __version__
from mahaviz.cli.terminal import typed
from mahaviz.errors import DataError
from mahaviz.spec import Limits, Method, ReadOptions, Selection, ServerConfig, Threshold
from mahaviz.spec.fields import Choice, Kind, Names, Number, Settings, Switch
from mahaviz.spec.threshold_page import Costs

S = TypeVar("S", bound=Settings)

_GROUPS = {
    "what to analyse": Selection,
    "cut-off": Threshold,
    "costs of a cut-off, with --truth": Costs,
    "robust fit": Method,
    "reading the file (worked out from the file unless given)": ReadOptions,
}
_SERVER = [entry for entry in fields(ServerConfig) if entry.name != "limits"]
# Setting of the server or a limit -> the name of its value, and its help.
_HELP = {
    "host": ("HOST", "the address to listen on"),
    "port": ("PORT", "the port to listen on; 0 picks a free one"),
    "url_prefix": ("PATH", "the path under which a proxy serves the dashboard"),
    "upload_dir": ("FOLDER", "where uploads are kept (default: in the user's data folder)"),
    "upload_hours": ("N", "how long an upload is kept"),
    "upload_disk_mb": ("N", "the disk space for uploads"),
    "cache_mb": ("N", "the memory for tables and fits"),
    "max_file_mb": ("N", "the size of a file"),
    "max_unpacked_mb": ("N", "what a file unpacks to"),
    "max_rows": ("N", "the rows of a table"),
    "max_columns": ("N", "the columns of an analysis"),
}
_POSITIVE = Number(1, 10**12, whole=True)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(allow_abbrev=False, **settings)  # a later flag must break no script

    def error(self, message: str) -> NoReturn:
        raise DataError(f"{message}. See '{self.prog} --help'.")


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """With no command, serve."""
    if not argv or (argv[0].startswith("-") and argv[0] not in ("-h", "--help", "--version")):
        argv = ["serve", *argv]
    flags = _parser().parse_args(argv)
    if flags.command != "serve":
        if flags.cutoff is not None:
            flags.rule = flags.rule or "distance"
        if (flags.rule == "distance") != (flags.cutoff is not None):
            raise DataError("--rule distance and --cutoff go together. Give both or neither.")
    return flags


def flag_of(setting: str) -> str:
    return "--" + setting.removeprefix("search_").replace("_", "-")


def settings_from(flags: argparse.Namespace, group: type[S]) -> S:
    return group(**_given(flags, fields(group)))


def limits_from(flags: argparse.Namespace) -> Limits:
    return replace(Limits.from_environment(), **_given(flags, fields(Limits)))


def server_flags(flags: argparse.Namespace) -> dict[str, Any]:
    return _given(flags, _SERVER)


def _given(flags: argparse.Namespace, entries: Sequence[Any]) -> dict[str, Any]:
    return {e.name: value for e in entries if (value := getattr(flags, e.name)) is not None}


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="mahaviz",
        description="Find outliers by classical and robust Mahalanobis distances.",
        epilog="With no command, mahaviz opens the dashboard.",
    )
    parser.add_argument("--version", action="version", version=f"mahaviz {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, title="commands")
    serve, analyze, report = (
        commands.add_parser(name, help=text, description=f"{text[0].upper()}{text[1:]}.")
        for name, text in {
            "serve": "open the dashboard",
            "analyze": "print the outliers of a table",
            "report": "write an HTML report that opens offline",
        }.items()
    )
    serve.add_argument("--no-browser", action="store_true", help="do not open a browser")
    for entry in _SERVER:
        kind = _POSITIVE if isinstance(entry.default, int) else None
        _add(serve, entry, Number(0, 65535, whole=True) if entry.name == "port" else kind)
    analyze.add_argument(
        "--format", choices=("text", "json", "csv"), default="text", help="(default: text)"
    )
    report.add_argument(
        "-o", "--output", type=Path, required=True, metavar="OUT.html", help="the file to write"
    )
    for command in (analyze, report):
        command.add_argument(
            "file", type=Path, metavar="FILE", help="CSV or other text, xlsx, xls, ods or Parquet"
        )
        for title, settings in _GROUPS.items():
            group = command.add_argument_group(title)
            for entry in fields(settings):
                _add(group, entry, entry.metadata["kind"])
    for command in (serve, analyze, report):
        group = command.add_argument_group("limits")
        for entry in fields(Limits):
            _add(group, entry, _POSITIVE)
    return parser


def _add(parser: argparse._ActionsContainer, entry: Any, kind: Kind | None) -> None:
    """A flag that is not given is None, which leaves the setting to its default."""
    value, text = entry.metadata.get("help") or _HELP[entry.name]
    how: dict[str, Any] = {"metavar": value, "type": kind and partial(_value, kind)}
    if isinstance(kind, Switch):
        how = {"action": "store_true"}
    elif isinstance(entry.default, str | int | float):
        text += f" (default: {entry.default})"
    if isinstance(kind, Choice):
        how["metavar"] = "|".join(kind.options)
    parser.add_argument(flag_of(entry.name), dest=entry.name, help=text, **how)


def _value(kind: Kind, argument: str) -> Any:
    texts = [typed(argument)]
    try:
        if isinstance(kind, Names):
            texts = [n.strip() for n in next(csv.reader(texts, skipinitialspace=True)) if n.strip()]
        if texts and kind.allows(value := kind.parse(texts)):
            return value
    except (ValueError, csv.Error):
        pass
    raise argparse.ArgumentTypeError(f"must be {kind.describe()}, not {argument!r}")
