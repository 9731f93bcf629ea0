"""The command line that repeats an analysis."""

import csv
import io
import shlex
from dataclasses import fields

from mahaviz.analysis import Analysis
from mahaviz.spec import ReadOptions

_ALWAYS = {"method", "search_seed", "rule", "alpha"}  # stated in case a default ever changes
_FLAGS = {"search_seed": "seed"}


def command(analysis: Analysis, file_name: str, options: ReadOptions) -> str:
    """Quoted for a POSIX shell."""
    file = f"./{file_name}" if file_name.startswith("-") else file_name
    words = ["mahaviz", "report", file, "-o", "report.html"]
    for group in (options, analysis.selection, analysis.method, analysis.threshold):
        for entry in fields(group):
            value = getattr(group, entry.name)
            if value != entry.default or entry.name in _ALWAYS:
                words += _option(_FLAGS.get(entry.name, entry.name).replace("_", "-"), value)
    return shlex.join(words)


def _option(name: str, value: object) -> list[str]:
    if value is True:
        return [f"--{name}"]
    if isinstance(value, tuple):
        line = io.StringIO()
        csv.writer(line).writerow(value)
        value = line.getvalue().removesuffix("\r\n")
    return [f"--{name}={value}"] if str(value).startswith("-") else [f"--{name}", str(value)]
