"""What monitoring found, in sentences."""

import numpy as np

from mahaviz.analysis.alarms import BAND
from mahaviz.analysis.monitoring import Watched
from mahaviz.findings.tables import TextTable
from mahaviz.model.autocorrelation import is_calibrated_in_time
from mahaviz.model.timeline import Timeline
from mahaviz.notices.phrases import about, amount, capital, counted, listed, number, percent
from mahaviz.stats.episodes import Episode

# A smaller shift, in standard deviations, is within a column's everyday range.
CLEAR_SHIFT = 2
# A column has moved one way if its mean shift is this share of its root mean square.
_ONE_WAY = 0.7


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
        return "No row is left to check against the reference."
    if not alarms:
        return f"No alarm in {counted(checked)}."
    flagged = sum(alarm.flagged for alarm in alarms)
    missed = flagged - int(watched.classical_hits.sum())
    found = f"{capital(counted(len(alarms), 'alarm'))} in {counted(checked)}."
    their = f"{'their' if len(alarms) > 1 else 'its'} {counted(flagged, 'flagged row')}"
    if not missed:
        return f"{found} Both distances agree on {their}."
    return f"{found} The classical distance misses {missed:,} of {their}."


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


def side_title(watched: Watched, side: str) -> str:
    scores, checked = watched.analysis.side(side), int(np.count_nonzero(watched.checked))
    flagged = int(np.count_nonzero(watched.flagged(side)))
    by_chance = about(checked * float(scores.law.p_values(scores.cutoff)))
    return (
        f"{capital(side)} distance: {flagged:,} of {counted(checked)} above the limit"
        f" ({by_chance} by chance)"
    )


def rule_words(run: int) -> str:
    if run == 1:
        return "Each flagged row raises an alarm, which ends at the next unflagged row."
    return f"{amount(run)} flagged rows in a row raise an alarm, and as many unflagged end it."


def movement(alarm: Episode, column: int) -> str:
    """'rose', 'fell' or 'swung'."""
    mean = alarm.mean_shifts[column]
    if abs(mean) < _ONE_WAY * alarm.shift_sizes[column]:
        return "swung"
    return "rose" if mean > 0 else "fell"


def cause(watched: Watched, alarm: Episode) -> str:
    """The column that moved most in an alarm, and how far."""
    column = alarm.column
    name, size = watched.columns[column], alarm.shift_sizes[column]
    if size < CLEAR_SHIFT:
        return f"No column moved far, but their combination is unusual; {name} moved most"
    if name in watched.analysis.scored_table.model.checked:
        return f"{name} {movement(alarm, column)} {'beyond' if size > BAND else 'within'} its range"
    return f"{name} {movement(alarm, column)} by {number(size, 2)} standard deviations"


def band_title(watched: Watched, alarm: Episode) -> str:
    places, name = range(alarm.start, alarm.end + 1), watched.columns[alarm.column]
    cells, (low, high) = watched.cells(alarm.column, places), watched.bands(alarm.column, places).T
    outside = int(np.count_nonzero((cells < low) | (cells > high)))
    share = "all" if outside == alarm.rows > 1 else f"{outside:,} of"
    return f"{name} is outside its normal band in {share} the alarm’s {counted(alarm.rows)}"


def band_words(watched: Watched, columns: list[int]) -> str:
    """What the bands of some columns are."""
    model = watched.analysis.scored_table.model
    names = [watched.columns[j] for j in columns]
    words = f"A green band is {'each group’s' if model.grouping else 'the'} robust centre"
    words += f" ± {BAND} standard deviations"
    if any(name in model.transformations for name in names):
        words += ", on the model’s scale"
    if checked := [name for name in names if name in model.checked]:
        words += f"; for {listed(checked, most=8)}, the range that is checked"
    return f"{words}."


def alarms_table(watched: Watched, numbers: list[int]) -> TextTable:
    """Some alarms, by their numbers from 0."""
    rows = []
    for k in numbers:
        alarm = watched.alarms[k]
        rows.append(
            [
                f"{k + 1:,}",
                period(watched.timeline, alarm.start, alarm.end),
                f"{alarm.rows:,}",
                f"{watched.columns[alarm.column]} {movement(alarm, alarm.column)}",
                percent(round(watched.classical_hits[k] / alarm.flagged, 2)),
            ]
        )
    total = len(watched.alarms)
    caption = "Alarms" if len(numbers) == total else f"The longest of {total:,} alarms"
    return TextTable(caption, ["Alarm", "When", "Rows", "Moved most", "Classical flags"], rows)
