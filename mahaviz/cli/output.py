"""An analysis as text for people, and as JSON for programs."""

import csv
import io
import shlex
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from mahaviz.analysis import Analysis, Scores, reasons, verdicts
from mahaviz.cli.arguments import flag_of
from mahaviz.data.table import Reading
from mahaviz.findings import chance, headline, table_test
from mahaviz.findings.headline import row_name, scope
from mahaviz.notices import Remedy

_LISTED_ROWS = 50


def as_text(analysis: Analysis) -> str:
    robust, classical = analysis.robust, analysis.classical
    lines = [f"{scope(analysis)} ({', '.join(analysis.axis_names)})"]
    if analysis.table.reading:
        lines.append(_reading_line(analysis.table.reading))
    lines += ["", headline(analysis), chance(analysis), table_test(analysis), ""]
    lines.append(f"Cut-offs: robust {robust.cutoff:.4g}, classical {classical.cutoff:.4g}")
    rows = _worst_first(analysis)
    if len(rows):
        lines += ["", f"{'robust':>9} {'classical':>9}  flagged rows, worst first"]
    shown = rows[:_LISTED_ROWS]
    for row, verdict, reason in zip(
        shown, verdicts(analysis, shown), reasons(analysis, shown), strict=True
    ):
        words = " ".join(f"{row_name(analysis, row)}, {verdict}: {reason}".split()).rstrip(":")
        lines.append(f"{robust.distances[row]:9.4g} {classical.distances[row]:9.4g}  {words}")
    if len(rows) > len(shown):
        lines.append(f"and {len(rows) - len(shown):,} more; --format csv gives every row")
    if analysis.notices:
        lines += ["", *notice_lines(analysis)]
    return "\n".join(lines)


def notice_lines(analysis: Analysis) -> Iterator[str]:
    for notice in analysis.notices:
        yield f"Notice: {notice.message}"
        for remedy in notice.remedies:
            if flags := _flags(remedy):
                yield f"  {remedy.label}: {flags}"


def as_json(analysis: Analysis) -> str:
    """Strict JSON, in which a number that is not finite is null."""
    reading = analysis.table.reading
    record = {
        "rows": len(analysis.scored),
        "columns": analysis.columns,
        "log": analysis.selection.log,
        "classical": _side(analysis.classical),
        "robust": _side(analysis.robust),
        "not_scored": _numbers(~analysis.scored),
        "table_p_value": analysis.table_p_value,
        "notices": [{"code": n.code, "message": n.message} for n in analysis.notices],
        "settings": asdict(analysis.threshold) | asdict(analysis.method) | {"h": analysis.h},
        "reading": reading and {k: v for k, v in vars(reading).items() if k != "preview"},
    }
    return orjson.dumps(record, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_INDENT_2).decode()


def _side(scores: Scores) -> dict[str, Any]:
    return {
        "location": scores.location.tolist(),
        "covariance": scores.covariance.tolist(),
        "cutoff": scores.cutoff,
        "flagged": _numbers(scores.flagged),
    }


def _numbers(chosen: NDArray[np.bool_]) -> NDArray[np.intp]:
    return np.flatnonzero(chosen) + 1


def _worst_first(analysis: Analysis) -> NDArray[np.intp]:
    rows = np.flatnonzero(analysis.robust.flagged | analysis.classical.flagged)
    return rows[np.argsort(-analysis.robust.distances[rows], kind="stable")]


def _reading_line(reading: Reading) -> str:
    header = f"header in line {reading.header_row}" if reading.header_row else "no header"
    parts = [
        reading.format,
        reading.sheet and f'sheet "{reading.sheet}"',
        reading.encoding,
        reading.separator and f"{reading.separator}-separated",
        reading.decimal and f"decimal {reading.decimal}",
        reading.header_row is not None and header,
    ]
    return f"Read as {', '.join(part for part in parts if part)}"


def _flags(remedy: Remedy) -> str:
    """The flags that do what a remedy's button does."""
    words = []
    for key, value in remedy.settings.items():
        if value is True:
            words.append(flag_of(key))
        elif value not in (None, (), []) and value is not False:
            line = io.StringIO()
            if isinstance(value, tuple | list):
                csv.writer(line, lineterminator="").writerow(value)
            words.append(f"{flag_of(key)}={shlex.quote(line.getvalue() or str(value))}")
    return " ".join(words)
