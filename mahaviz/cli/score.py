"""The command `mahaviz score`. It holds one batch of rows at a time, whatever the file's size."""

import heapq
import shutil
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np
import orjson

from mahaviz.analysis import Analysis
from mahaviz.analysis.alarms import Alarm
from mahaviz.analysis.result import SIDES
from mahaviz.analysis.stream import Stream
from mahaviz.cli import output
from mahaviz.cli.arguments import limits_from, settings_from
from mahaviz.cli.terminal import printable, say, warn
from mahaviz.data.read.batches import read_batches
from mahaviz.findings.threshold import cutoff_text
from mahaviz.model import Model
from mahaviz.model.storage import read_model
from mahaviz.notices import Notice, RowList
from mahaviz.notices.phrases import counted
from mahaviz.spec import Alarming, ReadOptions, Threshold
from mahaviz.spec.monitor_page import RUN
from mahaviz.stats.verdict import Evidence

ALARM = 3  # the exit status under --fail-on-alarm
_MOST_NOTICES = 30


def score(flags: Namespace) -> int:
    model, limits = read_model(flags.model_file), limits_from(flags)
    threshold, alarming = _threshold(model, flags), settings_from(flags, Alarming)
    cutoffs = model.share_cutoffs if threshold == model.threshold else None
    model = replace(
        model, threshold=threshold, share_cutoffs=cutoffs, alarming=alarming.over(model.alarming)
    )
    source, stream = "-" if str(flags.file) == "-" else flags.file, Stream(model, limits)
    with ExitStack() as files:
        totals, told = _Totals(files if flags.format == "json" else None), set[tuple[Any, ...]]()
        for read in read_batches(source, settings_from(flags, ReadOptions), limits, model.schema):
            batch = stream.feed(read.table)
            if flags.format == "csv":
                output.print_csv(batch, flags.own_dialect, header=not totals.rows, whole=False)
            elif flags.format == "text" and read.live:
                say(*_arrivals(batch, totals.rows), *_raised(stream, batch, told))
            totals.add(batch)
            sys.stdout.flush()
        alarms = stream.watch.alarms
        if flags.format == "json":
            totals.print_json(alarms)
        elif flags.format == "text":
            say(*totals.lines(alarms), *totals.notice_lines())
        else:
            warn(*totals.notice_lines())
    if flags.fail_on_alarm and not alarms and totals.unjudged:
        warn(f"Only {totals.scored:,} of {counted(totals.wanted)} could be judged.")
    return ALARM if flags.fail_on_alarm and (alarms or totals.unjudged) else 0


def _raised(stream: Stream, batch: Analysis, told: set[tuple[Any, ...]]) -> Iterator[str]:
    """A line for each alarm that is not among those `told`, to which it is added."""
    for alarm in stream.watch.alarms:
        key = alarm.first, alarm.group, alarm.episode is None and alarm.column
        if key not in told:
            told.add(key)
            yield f"ALARM: {output.alarm_line(alarm, batch.selection.time)}"


def _arrivals(batch: Analysis, before: int) -> list[str]:
    """A line for each row that has just come, or for the worst of very many."""
    rows, lines = np.arange(len(batch.scored)), []
    if len(rows) > output.LISTED_ROWS:
        lines = [f"Rows {before + 1:,} to {before + len(rows):,}: {batch.robust.count:,} flagged"]
        rows = np.sort(output.worst_first(batch)[: output.LISTED_ROWS])
    heading = [f"{'robust':>9} {'classical':>9}  rows, as they arrive"] * (not before)
    return [*heading, *lines, *output.row_lines(batch, rows, before)]


def _threshold(model: Model, flags: Namespace) -> Threshold:
    """The model's own, but for the flags given. `--alpha` alone asks for a false-alarm rate."""
    own = model.threshold
    if flags.rule is None and flags.alpha is None:
        return own
    rule = flags.rule or ("chi2" if own.rule == "chi2" else "calibrated")
    return Threshold(rule, flags.alpha or own.alpha, flags.cutoff)


class _JsonList:
    """A JSON array that grows in a temporary file."""

    def __init__(self, file: IO[str]) -> None:
        self._file, self._separator = file, ""

    def extend(self, items: Any) -> None:
        if len(items):
            self._file.write(self._separator + printable(output.to_json(items, indent=False)[1:-1]))
            self._separator = ","

    def print(self) -> None:
        self._file.seek(0)
        sys.stdout.write("[")
        shutil.copyfileobj(self._file, sys.stdout)
        sys.stdout.write("]")


class _Totals:
    """What the batches so far add up to. Lists of any length are kept only for JSON, on disk."""

    last: Analysis

    def __init__(self, files: ExitStack | None) -> None:
        self.rows = self.scored = self.wanted = self.batches = self._notices_left_out = 0
        self._flagged = dict.fromkeys(SIDES, 0)
        self._evidence = Evidence()
        self._worst: list[tuple[float, int, str]] = []
        self._notices: list[tuple[str, str, str]] = []  # the batch's rows, the code, the message
        self._lists = {
            name: _JsonList(files.enter_context(TemporaryFile("w+", encoding="utf-8")))  # noqa: SIM115
            for name in (*SIDES, "not_scored")
            if files
        }

    def add(self, batch: Analysis) -> None:
        before, self.last = self.rows, batch
        self.rows, self.batches = before + len(batch.scored), self.batches + 1
        self.scored += int(np.count_nonzero(batch.scored))
        self._evidence += batch.evidence
        self.wanted += int(np.count_nonzero(batch.scored_table.inputs.wanted))
        masks = {side: batch.side(side).flagged for side in SIDES} | {"not_scored": ~batch.scored}
        for side in SIDES:
            self._flagged[side] += batch.side(side).count
        for name in self._lists.keys() & masks.keys():
            self._lists[name].extend(np.flatnonzero(masks[name]) + before + 1)
        rows = output.worst_first(batch)[: output.LISTED_ROWS]
        lines = output.row_lines(batch, rows, before)
        found = zip(-batch.robust.distances[rows], before + rows, lines, strict=True)
        self._worst = heapq.nsmallest(output.LISTED_ROWS, [*self._worst, *found])
        self._add_notices(batch.notices, before)

    @property
    def unjudged(self) -> bool:
        """Whether no row was scored, or most of more than a few were not."""
        lost = self.wanted - self.scored
        return not self.scored or (lost >= RUN and lost > self.scored)

    def lines(self, alarms: list[Alarm]) -> Iterator[str]:
        last, robust, classical = self.last, self._flagged["robust"], self._flagged["classical"]
        by_chance = self.scored * float(last.robust.law.p_values(last.robust.cutoff))
        yield (
            f"{last.table.name}: {self.scored:,} of {counted(self.rows, 'row')} scored against a"
            f" reference of {last.model.row_count:,}\n"
        )
        yield (
            f"Robust distances flag {counted(robust, 'row')}, and classical distances"
            f" {classical:,}. About {by_chance:,.0f} would be flagged by chance."
        )
        yield (
            f"Cut-offs: robust {cutoff_text(last.robust)}, classical {cutoff_text(last.classical)}"
        )
        yield from output.alarm_lines(alarms, last.selection.time)
        yield from output.listing([line for *_, line in self._worst], max(robust, classical))

    def notice_lines(self) -> Iterator[str]:
        for place, (_, message) in enumerate(self._told_notices()):
            yield "\n" * (place == 0) + f"Notice: {message}"
        if self._notices_left_out:
            yield f"Later rows have {counted(self._notices_left_out, 'more notice')}."

    def print_json(self, alarms: list[Alarm]) -> None:
        """The keys of `analyze`. Each long list takes the place of a marker."""
        marker = {name: f"\0{name}\0" for name in self._lists}
        record: dict[str, Any] = output.record(self.last) | {
            "rows": self.rows,
            "not_scored": marker["not_scored"],
            "table_p_value": self.last.deciding_p_value(self._evidence),
            "notices": [{"code": code, "message": text} for code, text in self._told_notices()],
            "alarms": output.alarm_records(alarms, self.last),
        }
        for side in SIDES:
            record[side]["flagged"] = marker[side]
        rest = output.to_json(record)
        for name in "classical", "robust", "not_scored":
            start, _, rest = rest.partition(orjson.dumps(marker[name]).decode())
            sys.stdout.write(printable(start))
            self._lists[name].print()
        say(rest)

    def _add_notices(self, notices: list[Notice], before: int) -> None:
        room = _MOST_NOTICES - len(self._notices)
        self._notices_left_out += max(len(notices) - room, 0)
        span = f"In rows {before + 1:,} to {self.rows:,}: "
        for notice in notices[:room]:
            self._notices.append((span, notice.code, _renumbered(notice, before).message))

    def _told_notices(self) -> list[tuple[str, str]]:
        return [(code, span * (self.batches > 1) + text) for span, code, text in self._notices]


def _renumbered(notice: Notice, before: int) -> Notice:
    """A batch's notice, with the row numbers of the whole file."""
    if not before:
        return notice
    lists: dict[str, Any] = {
        name: RowList(np.asarray(value.positions) + before)
        for name, value in notice.parameters.items()
        if isinstance(value, RowList)
    }
    return replace(notice, **lists)
