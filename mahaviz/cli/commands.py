"""The commands that work on a file."""

import io
import os
import secrets
import shutil
import sys
from argparse import Namespace
from pathlib import Path

from mahaviz.analysis import Analysis, fit_table, judge
from mahaviz.cli.arguments import limits_from, settings_from
from mahaviz.cli.output import as_json, as_text, notice_lines
from mahaviz.cli.terminal import printable, typed
from mahaviz.data.export import write_csv
from mahaviz.data.read import read_table
from mahaviz.errors import DataError
from mahaviz.spec import Method, ReadOptions, Selection, Threshold


def analyze(flags: Namespace) -> None:
    analysis = _analysis(flags)
    if flags.format != "csv":
        print(printable((as_json if flags.format == "json" else as_text)(analysis)))
        return
    for line in notice_lines(analysis):
        print(printable(line), file=sys.stderr)
    if sys.stdout.isatty():
        write_csv(analysis.to_frame(), text := io.BytesIO())
        print(printable(text.getvalue().decode("utf-8-sig")), end="")
    else:
        write_csv(analysis.to_frame(), sys.stdout.buffer, mark_ascii=False)


def report(flags: Namespace) -> None:
    from mahaviz.report import render_report  # plotly takes a while to load

    target = _checked_target(flags.output, flags.file)
    page = render_report(_analysis(flags), flags.file, settings_from(flags, ReadOptions))
    try:
        _write_whole(target, page.encode())
    except OSError as error:
        raise DataError(
            f"Cannot write {flags.output}: {error.strerror}. Choose another place with -o."
        ) from error
    print(printable(f"Wrote {typed(str(flags.output))}"))


def _analysis(flags: Namespace) -> Analysis:
    limits, options = limits_from(flags), settings_from(flags, ReadOptions)
    table = read_table(flags.file, options, limits, typed(flags.file.name))
    fitted = fit_table(table, settings_from(flags, Selection), settings_from(flags, Method), limits)
    return judge(fitted, settings_from(flags, Threshold))


def _checked_target(output: Path, source: Path) -> Path:
    """The file behind any links. The report replaces it, so it must be an ordinary one."""
    target = Path(os.path.realpath(output))
    if source.exists() and not source.is_file():
        raise DataError(f"{source} is not a file. A report needs a saved table.")
    if target.exists() and source.exists() and target.samefile(source):
        raise DataError(f"The report would overwrite its table, {source}. Give -o another name.")
    if output.exists() and not output.is_file():
        raise DataError(f"{output} is not a file. Give -o a name such as report.html.")
    if not target.parent.is_dir():
        raise DataError(f"There is no folder {target.parent}. Create it, or give -o another name.")
    return target


def _write_whole(target: Path, content: bytes) -> None:
    partial = target.with_name(f".mahaviz-{secrets.token_hex(8)}.partial")
    try:
        with partial.open("xb") as file:
            if target.exists():
                shutil.copymode(target, partial)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
