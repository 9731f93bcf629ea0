"""The flags, made from the fields of the settings so that their ranges are stated once."""

import argparse
import csv
from collections.abc import Sequence
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from mahaviz.cli.terminal import typed
from mahaviz.errors import DataError
from mahaviz.spec import Alarming, Limits, Method, ReadOptions, Selection, ServerConfig, Threshold
from mahaviz.spec.fields import Choice, Kind, Names, Number, Settings, Switch
from mahaviz.spec.flags import flag_of
from mahaviz.spec.threshold_page import Costs
from mahaviz.version import __version__

S = TypeVar("S", bound=Settings)

_TITLES = {
    Selection: "what to analyse",
    Threshold: "cut-off",
    Alarming: "alarms",
    Method: "model",
    Costs: "costs of a cut-off, with --truth",
    ReadOptions: "reading the file (worked out from the file unless given)",
}
_FITTING = Selection, Threshold, Method, Alarming, ReadOptions
# Command -> its help, and the groups of settings that are its flags.
_COMMANDS: dict[str, tuple[str, tuple[type[Settings], ...]]] = {
    "serve": ("open the dashboard", ()),
    "analyze": ("print the outliers of a table", (*_FITTING, Costs)),
    "report": ("write an HTML report that opens offline", (*_FITTING, Costs)),
    "fit": ("learn a model from a reference table, and save it", _FITTING),
    "score": ("check new rows against a saved model", (Threshold, Alarming, ReadOptions)),
    "clean": ("apply a log of decisions from the Review page to a table", (ReadOptions,)),
}
_OUTPUTS = {"report": "OUT.html", "fit": "MODEL.json", "clean": "OUT"}
_SERVER = [entry for entry in fields(ServerConfig) if entry.name != "limits"]
# Setting of the server or a limit -> the name of its value, and its help.
_HELP = {
    "host": ("HOST", "the address to listen on"),
    "port": ("PORT", "the port to listen on; 0 picks a free one"),
    "url_prefix": ("PATH", "the path under which a proxy serves the dashboard"),
    "upload_dir": ("FOLDER", "where uploads are kept (default: in the user's data folder)"),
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
    if "rule" in flags:
        if flags.cutoff is not None:
            flags.rule = flags.rule or "distance"
        if (flags.rule == "distance") != (flags.cutoff is not None):
            raise DataError("--rule distance and --cutoff go together. Give both or neither.")
    return flags


def settings_from(flags: argparse.Namespace, group: type[S]) -> S:
    return group(**_given(flags, fields(group)))


def costs_from(flags: argparse.Namespace) -> Costs | None:
    """None unless one of the costs is given."""
    return settings_from(flags, Costs) if _given(flags, fields(Costs)) else None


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
    for name, (text, groups) in _COMMANDS.items():
        command = commands.add_parser(name, help=text, description=f"{text[0].upper()}{text[1:]}.")
        (_add_server_flags if name == "serve" else _add_file_flags)(command, name)
        for settings in groups:
            group = command.add_argument_group(_TITLES[settings])
            for entry in fields(settings):
                _add(group, entry, entry.metadata["kind"], default_shown=name != "score")
        group = command.add_argument_group("limits")
        for entry in fields(Limits):
            _add(group, entry, _POSITIVE)
    return parser


def _add_server_flags(command: argparse.ArgumentParser, _: str) -> None:
    command.add_argument("--no-browser", action="store_true", help="do not open a browser")
    for entry in _SERVER:
        kind = _POSITIVE if entry.type in (int, int | None) else None
        _add(command, entry, Number(0, 65535, whole=True) if entry.name == "port" else kind)


def _add_file_flags(command: argparse.ArgumentParser, name: str) -> None:
    add, table = command.add_argument, "CSV or other text, a workbook, Parquet, SPSS or Stata"
    if name == "score":
        add("model_file", type=Path, metavar="MODEL.json", help="as `mahaviz fit` wrote it")
        piped = f"{table}; - or none for standard input"
        add("file", type=Path, metavar="FILE", nargs="?", default="-", help=piped)
        failing = "exit with status 3 if there is an alarm, or the rows could not be judged"
        add("--fail-on-alarm", action="store_true", help=failing)
    else:
        add("file", type=Path, metavar="FILE", help=table)
    if name == "clean":
        add("--decisions", type=Path, required=True, metavar="LOG.csv", help="the log to apply")
    if output := _OUTPUTS.get(name):
        add("-o", "--output", type=Path, required=True, metavar=output, help="the file to write")
        return
    add("--format", choices=("text", "json", "csv"), default="text", help="(default: text)")
    dialect = "write CSV with the file's own separator, decimal mark and encoding"
    add("--own-dialect", action="store_true", help=dialect)


def _add(
    parser: argparse._ActionsContainer, entry: Any, kind: Kind | None, default_shown: bool = True
) -> None:
    """A flag that is not given is None, which leaves the setting to its default."""
    value, text = entry.metadata.get("help") or _HELP[entry.name]
    how: dict[str, Any] = {"metavar": value, "type": kind and partial(_value, kind)}
    if isinstance(kind, Switch):
        how = {"action": "store_true"}
    elif default_shown and isinstance(entry.default, str | int | float):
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
