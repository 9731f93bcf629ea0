"""An analysis as text for people, and as JSON for programs."""

import io
import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import orjson
import pandas as pd

from mahaviz.analysis import Analysis, Scores, reasons, verdicts
from mahaviz.analysis.alarms import Alarm, alarm_fields, find_alarms
from mahaviz.analysis.export import result_columns, table_account
from mahaviz.cli.terminal import printable
from mahaviz.data.table import Reading
from mahaviz.findings import answer, headline, table_test
from mahaviz.findings.adaptive import adaptations
from mahaviz.findings.alarms import FAILURES
from mahaviz.findings.answer import standings
from mahaviz.findings.evaluation import evaluation_lines, evaluation_record
from mahaviz.findings.headline import scope
from mahaviz.findings.threshold import cutoff_text
from mahaviz.notices import Notice, Remedy
from mahaviz.notices.phrases import counted, listed
from mahaviz.spec import ESTIMATORS
from mahaviz.spec.flags import flag_words
from mahaviz.spec.threshold_page import Costs
from mahaviz.stats.sampling import Rows

LISTED_ROWS = 50
_LISTED_COLUMNS = 30


def as_text(analysis: Analysis, costs: Costs | None) -> str:
    robust, classical, axes = analysis.robust, analysis.classical, analysis.axis_names
    named = ", ".join(axes) if len(axes) <= _LISTED_COLUMNS else listed(axes, len(axes))
    lines = [answer(analysis), headline(analysis), table_test(analysis)]
    lines += [*evaluation_lines(analysis, costs), ""]
    lines.append(f"Cut-offs: robust {cutoff_text(robust)}, classical {cutoff_text(classical)}")
    if time := analysis.selection.time:
        lines += alarm_lines(find_alarms(analysis), time)
    rows = worst_first(analysis)
    lines += listing(row_lines(analysis, rows[:LISTED_ROWS]), len(rows))
    if analysis.notices:
        lines += ["", *notice_lines(analysis.notices)]
    lines += ["", f"{scope(analysis)} ({named})"]
    if analysis.table.reading:
        lines.append(_reading_line(analysis.table.reading))
    return "\n".join([*lines, *table_account(analysis).sentences(), *adaptation_lines(analysis)])


def adaptation_lines(analysis: Analysis) -> list[str]:
    """What the model did to the table, with the flags that overrule each step."""
    lines = []
    for each in adaptations(analysis.scored_table):
        undo = "".join(f" [{flags}]" for flags in map(_flags, each.remedies) if flags)
        lines.append(f"  {each.sentence}{undo}")
    return ["", "What was done to the table [and how to overrule it]:", *lines] if lines else []


def worst_first(analysis: Analysis) -> Rows:
    """The rows that either distance flags."""
    rows = np.flatnonzero(analysis.robust.flagged | analysis.classical.flagged)
    return rows[np.argsort(-analysis.robust.distances[rows], kind="stable")]


def row_lines(analysis: Analysis, rows: Rows, before: int = 0) -> list[str]:
    """Each row's distances, name, verdict and reason. `before` rows came in earlier batches."""
    robust, classical, lines = analysis.robust.distances, analysis.classical.distances, []
    labels = analysis.scored_table.labels_of(rows.tolist())
    # Whether a row stands out depends on all the others, which a batch of new rows lacks.
    words_for = standings if analysis.scored_table.training else verdicts
    for row, label, verdict, reason in zip(
        rows, labels, words_for(analysis, rows), reasons(analysis, rows), strict=True
    ):
        name = f"Row {before + row + 1:,}" + f" ({label[:80]})" * bool(label)
        words = " ".join(f"{name}, {verdict}: {reason}".split()).rstrip(":")
        lines.append(f"{robust[row]:9.4g} {classical[row]:9.4g}  {words}")
    return lines


def listing(lines: Sequence[str], count: int) -> Iterator[str]:
    """The lines of the worst of `count` flagged rows, under a heading."""
    if lines:
        yield from ("", f"{'robust':>9} {'classical':>9}  flagged rows, worst first", *lines)
    if count > len(lines):
        yield f"and {count - len(lines):,} more; --format csv gives every row"


def alarm_lines(alarms: Sequence[Alarm], time: str | None) -> Iterator[str]:
    yield from ("", f"{counted(len(alarms), 'alarm')}:" if alarms else "No alarm.")
    yield from (f"  {alarm_line(alarm, time)}" for alarm in alarms[:LISTED_ROWS])
    if len(alarms) > LISTED_ROWS:
        yield f"  and {len(alarms) - LISTED_ROWS:,} more; --format json gives every alarm"


def alarm_line(alarm: Alarm, time: str | None) -> str:
    alarm, what = as_printed(alarm, time), FAILURES.get(alarm.kind, "moved most")
    span = f"{'' if time else 'rows '}{alarm.start} to {alarm.end}"
    machine = f"{alarm.group}: " * bool(alarm.group)
    return f"{machine}{span}, {counted(alarm.rows, 'row')}; {alarm.column} {what}"


def alarm_records(alarms: Sequence[Alarm], analysis: Analysis) -> list[dict[str, Any]]:
    printed = (as_printed(alarm, analysis.selection.time) for alarm in alarms)
    names = alarm_fields(analysis.scored_table.model)
    return [{name: getattr(alarm, name) for name in names} for alarm in printed]


def as_printed(alarm: Alarm, time: str | None) -> Alarm:
    """With dates as ISO text and, where there is no time column, rows numbered from 1."""
    if isinstance(alarm.start, pd.Timestamp):
        return replace(alarm, start=alarm.start.isoformat(), end=alarm.end.isoformat())
    return alarm if time else replace(alarm, start=int(alarm.start) + 1, end=int(alarm.end) + 1)


def notice_lines(notices: Iterable[Notice]) -> Iterator[str]:
    for notice in notices:
        yield f"Notice: {notice.message}"
        for remedy in notice.remedies:
            if flags := _flags(remedy):
                yield f"  {remedy.label}: {flags}"


def print_csv(
    analysis: Analysis, own_dialect: bool, header: bool = True, whole: bool = True
) -> None:
    """The table as it came, with the columns of results. `whole` is false for a stream's batch."""
    from mahaviz.data.export import write_table  # its libraries take a while to load

    shown = io.BytesIO() if sys.stdout.isatty() else None
    write_table(
        analysis.table,
        shown or sys.stdout.buffer,
        extra=pd.DataFrame(result_columns(analysis, whole), copy=False),
        own_dialect=own_dialect and not shown,
        mark_ascii=False,
        header=header,
    )
    if shown:
        print(printable(shown.getvalue().decode("utf-8-sig")), end="")


def as_json(analysis: Analysis, costs: Costs | None) -> str:
    extra: dict[str, Any] = {
        "stands_out": np.flatnonzero(analysis.stands_out) + 1,
        "account": table_account(analysis).to_json(),
        "adaptations": [each.sentence for each in adaptations(analysis.scored_table)],
        "evaluation": evaluation_record(analysis, costs),
    }
    if analysis.selection.time:
        extra["alarms"] = alarm_records(find_alarms(analysis), analysis)
    return to_json(record(analysis) | extra)


def to_json(value: Any, indent: bool = True) -> str:
    """Strict JSON, in which a number that is not finite is null."""
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_INDENT_2 * indent
    return orjson.dumps(value, option=options).decode()


def record(analysis: Analysis) -> dict[str, Any]:
    """The JSON keys that `analyze` and `score` share."""
    reading, wide = analysis.table.reading, ESTIMATORS[analysis.method.method].wide
    return {
        "rows": len(analysis.scored),
        "columns": analysis.columns,
        "axes": analysis.axis_names,
        "log": analysis.selection.log,
        "classical": _side(analysis.classical, wide),
        "robust": _side(analysis.robust, wide),
        "not_scored": np.flatnonzero(~analysis.scored) + 1,
        "table_p_value": analysis.table_p_value,
        "notices": [{"code": n.code, "message": n.message} for n in analysis.notices],
        "settings": asdict(analysis.threshold) | asdict(analysis.method) | {"h": analysis.h},
        "reading": reading and {k: v for k, v in vars(reading).items() if k != "preview"},
    }


def _side(scores: Scores, wide: bool) -> dict[str, Any]:
    return {
        "location": scores.location.tolist(),
        "covariance": None if wide else scores.covariance.tolist(),
        "cutoff": scores.cutoff,
        "flagged": np.flatnonzero(scores.flagged) + 1,
    }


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
    return shlex.join(
        word
        for key, value in remedy.settings.items()
        if value is not False and value not in (None, (), [])
        for word in flag_words(key, value)
    )
