"""What monitoring found, in sentences."""

import numpy as np

from mahaviz.analysis import Analysis
from mahaviz.analysis.alarms import Alarm, accumulates, analysis_timeline
from mahaviz.analysis.monitoring import Track, Watched
from mahaviz.analysis.shifts import BAND, judges_by_others
from mahaviz.findings.tables import TextTable
from mahaviz.model.autocorrelation import is_calibrated_in_time
from mahaviz.model.timeline import Timeline
from mahaviz.notices.phrases import (
    about,
    amount,
    capital,
    counted,
    listed,
    number,
    percent,
    shortened,
)
from mahaviz.spec.monitor_page import INTERVAL, RUN
from mahaviz.stats.episodes import Episode

# A smaller shift, in standard deviations, is within a column's everyday range.
CLEAR_SHIFT = 2
# A column has moved one way if its mean shift is this share of its root mean square.
_ONE_WAY = 0.7
FAILURES = {
    "stuck": "was stuck at one value",
    "blank": "was blank",
    "unreadable": "read text, and no number",
    "changed": "left the constant that it had in the reference",
}
_SHORT_FAILURES = {"unreadable": "read text", "stuck": "was stuck", "changed": "left its constant"}
_UNITS = {"year": 31_557_600, "month": 2_629_800, "week": 604_800, "day": 86_400}
_UNITS |= {"hour": 3600, "minute": 60, "second": 1}


def moment(timeline: Timeline, place: int) -> str:
    """The time of a row: '2026-01-05 08:00', '12.5' or 'row 161'."""
    time = timeline.times[place]
    if timeline.column is None:
        return f"row {place + 1:,}"
    if not timeline.has_dates:
        return f"{time:.12g}"
    sample = np.append(timeline.times[:: len(timeline.times) // 50 + 1], time)
    units = (u for u in ("D", "m", "s") if (sample.astype(f"M8[{u}]") == sample).all())
    return str(time.astype(f"M8[{next(units, 'ms')}]")).replace("T", " ")


def period(timeline: Timeline, first: int, last: int) -> str:
    """'2026-01-05 08:00 to 09:30' or 'rows 161 to 200'."""
    start, end = moment(timeline, first), moment(timeline, last)
    if start == end:
        return start
    if timeline.column is None:
        return f"rows {first + 1:,} to {last + 1:,}"
    if not timeline.has_dates:
        return f"{timeline.column} {start} to {end}"
    return f"{start} to {end.removeprefix(start[:11])}"


def alarms_headline(watched: Watched) -> str:
    alarms, checked = watched.alarms, int(np.count_nonzero(watched.checked))
    if not checked:
        rest = len(watched.checked) - len(watched.stretch)
        return (
            "No row could be judged." if rest else "No row is left to check against the reference."
        )
    if not alarms:
        return f"No alarm in {counted(checked)}."
    flagged, both = watched.flags.sum(axis=0).tolist()
    found = f"{capital(counted(len(alarms), 'alarm'))} in {counted(checked)}."
    if both == flagged:
        which = "In the longest, " * (len(alarms) > 1)
        return f"{found} {which}{_in_short(alarms[watched.longest(1)[0]])}."
    their = f"{'their' if len(alarms) > 1 else 'its'} {counted(flagged, 'flagged row')}"
    return f"{found} The classical distance misses {flagged - both:,} of {their}."


def reference_words(watched: Watched) -> str:
    """What the rows are compared with, and how the limits were set."""
    reference, model, timeline = watched.reference, watched.analysis.model, watched.timeline
    rows = counted(model.row_count)
    if reference is None:
        own = watched.analysis.scored_table.training
        words = f"Normal is learnt from {'the table’s own' if own else 'a reference of'} {rows}."
    elif reference.name:
        words = f"Normal is learnt from {reference.name} ({rows})."
    else:
        places = reference.places
        words = f"Normal is learnt from {rows}, {period(timeline, places[0], places[-1])}."
    if reference and reference.outliers:
        words += (
            f" {reference.outliers:,} of them are far out: they stretch the classical estimate,"
            " and the robust one sets them aside."
        )
    if is_calibrated_in_time(model) and watched.analysis.threshold.rule == "calibrated":
        words += " The limits allow for rows that resemble their neighbours."
    if timeline.undated:
        words += f" Rows with no time ({timeline.undated:,}) take that of the row before them."
    return words


def side_title(track: Track, side: str) -> str:
    watched, scores = track.watched, track.watched.analysis.side(side)
    checked = int(np.count_nonzero(watched.checked[track.places]))
    flagged = int(np.count_nonzero(watched.flagged(side)[track.places]))
    by_chance = about(checked * float(scores.law.p_values(scores.cutoff)))
    return (
        f"{capital(side)} distance{_on(track.name)}: {flagged:,} of {counted(checked)} above the"
        f" limit ({by_chance} by chance)"
    )


def evidence_title(track: Track) -> str:
    count = sum(bool(a.episode) and a.group == track.name for a in track.watched.alarms)
    return f"Accumulated evidence{_on(track.name)}: {counted(count, 'lasting shift')}"


def _on(machine: str) -> str:
    return f" on {shortened(machine)}" * bool(machine)


def interval_words(analysis: Analysis, rows: int) -> str:
    """So many rows in the table's own time: '2 months', or else '5,000 rows'."""
    watch, dated = analysis.scored_table.model.watch, analysis_timeline(analysis).has_dates
    if not (watch and watch.row_time and dated) or (seconds := rows * watch.row_time) < 2:
        return counted(rows)
    unit = next(unit for unit, length in _UNITS.items() if seconds >= 1.75 * length)
    return counted(round(seconds / _UNITS[unit]), unit)


def rule_words(analysis: Analysis) -> str:
    """What raises an alarm."""
    settings = analysis.model.alarming
    if accumulates(analysis):
        interval = interval_words(analysis, settings.interval or INTERVAL)
        return (
            "Evidence of a shift accumulates from row to row, and a sound process raises about one"
            f" false alarm in {interval}, or fewer."
        )
    if settings.run == 1:
        return "Each flagged row raises an alarm, which ends at the next unflagged row."
    run = amount(settings.run or RUN)
    return f"{run} flagged rows in a row raise an alarm, and as many unflagged end it."


def movement(alarm: Episode, column: int) -> str:
    """'rose', 'fell' or 'swung'."""
    mean = alarm.mean_shifts[column]
    if abs(mean) < _ONE_WAY * alarm.shift_sizes[column]:
        return "swung"
    return "rose" if mean > 0 else "fell"


def _in_short(alarm: Alarm) -> str:
    failure = _SHORT_FAILURES.get(alarm.kind) or FAILURES.get(alarm.kind)
    what = movement(alarm.episode, alarm.episode.column) if alarm.episode else failure
    return f"{shortened(alarm.column)}{_on(alarm.group)} {what}"


def cause(watched: Watched, alarm: Alarm) -> str:
    """The sensor that failed in an alarm, or the one that moved most and how far."""
    name, episode, model = alarm.column, alarm.episode, watched.analysis.scored_table.model
    if episode is None:
        return f"{name}{_on(alarm.group)} {FAILURES[alarm.kind]}"
    size, moved = episode.shift_sizes[episode.column], movement(episode, episode.column)
    moved = f"{name}{_on(alarm.group)} {moved}"
    if name in model.checked:
        return f"{moved} {'beyond' if size > BAND else 'within'} its range"
    if judges_by_others(model):
        return f"{moved} by {number(size, 2)} standard deviations from what was expected"
    if size < CLEAR_SHIFT:
        return f"No column moved far, but their combination is unusual; {name} moved most"
    return f"{moved} by {number(size, 2)} standard deviations"


def band_title(watched: Watched, k: int) -> str:
    alarm, track = watched.alarms[k], watched.track_of(k)
    if alarm.episode is None:
        return f"Alarm {k + 1:,}: {cause(watched, alarm)}, for {counted(alarm.rows)}"
    name, span = alarm.column, track.span(alarm)
    cells, (low, middle, high) = (
        track.cells(name, span),
        track.expected(name, np.array(span), name).T,
    )
    count, where = np.count_nonzero((cells < low) | (cells > high)), "outside its normal band"
    if 2 * count < alarm.rows and movement(alarm.episode, alarm.episode.column) != "swung":
        above, below = np.count_nonzero(cells > middle), np.count_nonzero(cells < middle)
        count, where = (
            max(above, below),
            f"{'above' if above > below else 'below'} what was expected",
        )
    share = "all" if count == alarm.rows > 1 else f"{count:,} of"
    return f"{name} is {where} in {share} the alarm’s {counted(alarm.rows)}"


def band_words(watched: Watched, names: list[str]) -> str:
    """What the bands of some columns are."""
    model = watched.analysis.scored_table.model
    centre = f"{'each group’s' if model.grouping else 'the'} robust centre"
    if names[0] in model.constants:
        return "Grey is what the sensor read, and green what it read throughout the reference."
    if judges_by_others(model):
        centre = "what was expected of it" + ", given the others" * (len(model.columns) > 1)
    words = f"Grey is what a sensor read. Green is {centre}, ± {BAND} standard deviations"
    if any(name in model.transformations for name in names):
        words += " on the model’s scale"
    if checked := [name for name in names if name in model.checked]:
        words += f"; for {listed(checked, most=8)}, the range that is checked"
    return f"{words}."


def alarms_table(watched: Watched, numbers: list[int]) -> TextTable:
    """Some alarms, by their numbers from 0."""
    rows = []
    for k in numbers:
        alarm, (flagged, both) = watched.alarms[k], watched.flags[k].tolist()
        rows.append(
            [
                f"{k + 1:,}",
                period(watched.timeline, alarm.first, alarm.last),
                f"{alarm.rows:,}",
                _in_short(alarm),
                percent(round(both / flagged, 2)) if flagged else "–",
            ]
        )
    total = len(watched.alarms)
    caption = "Alarms" if len(numbers) == total else f"The longest of {total:,} alarms"
    return TextTable(caption, ["Alarm", "When", "Rows", "Sensor", "Classical flags"], rows)
