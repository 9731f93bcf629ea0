"""From a link to a watched table: find the reference, fit or load its model, and score."""

from collections.abc import Hashable
from dataclasses import dataclass, fields, replace
from functools import partial
from urllib.parse import parse_qsl, urlencode

import numpy as np

from mahaviz.analysis import judge
from mahaviz.analysis.machines import machine_column
from mahaviz.analysis.monitoring import Reference, Track, Watched, far_out
from mahaviz.analysis.scored import ScoredTable, score_table
from mahaviz.caching import cached_property
from mahaviz.data.table import Table
from mahaviz.errors import DataError
from mahaviz.model import Model
from mahaviz.model.timeline import Timeline, timeline_of
from mahaviz.notices import Notice
from mahaviz.notices.links import bad_setting
from mahaviz.spec import ReadOptions, Selection, Threshold
from mahaviz.spec.view import GENERATED
from mahaviz.web.shared import costs
from mahaviz.web.shared.uploads import GoneError, Upload
from mahaviz.web.shared.view import View
from mahaviz.web.shared.workbench import Loaded, is_model

EXAMPLE = "plant"
# Keys that were chosen for the generated table, and mean nothing for the example.
_OF_GENERATED = {"dataset", "edits", "cleaned", *(entry.name for entry in fields(Selection))}
_ROWS_PER_COLUMN = 5


@dataclass(frozen=True, eq=False)
class Learnt:
    """A model with its threshold, and the fit of its reference unless it came from a file."""

    key: tuple[Hashable, ...]
    model: Model
    scored_table: ScoredTable | None = None


@dataclass(eq=False)
class MonitorView:
    """One request to the Monitor page. Each part is made when first asked for."""

    view: View

    @classmethod
    def of(cls, view: View) -> "MonitorView":
        """Generated rows have no time order, so the bundled example stands in for them."""
        if view.spec.source.dataset != GENERATED:
            return cls(view)
        pairs = parse_qsl(view.query.removeprefix("?"))
        kept = [(key, value) for key, value in pairs if key not in _OF_GENERATED]
        example = View.of(view.bench, "?" + urlencode([("dataset", EXAMPLE), *kept]))
        state = {"client": view.client, "live": view.live, "refused": view.refused}
        return cls(replace(example, link_notices=view.link_notices, **state))  # type: ignore[arg-type]

    @cached_property
    def upload(self) -> Upload | None:
        """The second file: a table or a saved model."""
        token = self.view.spec.monitoring.reference
        try:
            return None if token is None else self.view.bench.uploads.open(token)
        except GoneError as error:
            raise DataError(
                "The reference behind this link has expired, is damaged or was deleted. Upload it"
                " again, or use a stretch of this table."
            ) from error

    @cached_property
    def saved(self) -> Model | None:
        upload = self.upload
        return self.view.bench.read_model(upload) if upload and is_model(upload) else None

    @cached_property
    def table(self) -> Table:
        """The rows to check, read as those of a second file's reference were."""
        loaded, upload = self.view.loaded, self.upload
        if upload is None:
            return loaded.table
        schema = self.saved.schema if self.saved else self._reference.table.schema
        key, cache = (*loaded.key, "under", upload.id), self.view.bench.cache
        return cache.get(key, lambda: loaded.table.under(schema), lambda made: made.nbytes)

    @cached_property
    def time(self) -> str | None:
        """The column that the link, the saved model or else the table itself suggests."""
        view = self.view
        if view.spec.monitoring.file_order:
            return None
        named = view.selection.time, self.saved and self.saved.selection.time
        offered = (n for n in self.table.roles.times if n not in view.selection.columns)
        return next((n for n in (*named, *offered) if n and n in self.table.frame), None)

    @cached_property
    def group(self) -> str | None:
        """The column of machines that the link names, or else that the reference suggests."""
        view = self.view
        if self.saved or view.selection.group or view.spec.monitoring.no_group:
            return (self.saved or view).selection.group
        loaded = self._reference if self.upload else view.loaded
        if self.time is None or self.time not in loaded.table.frame:
            return None
        find = partial(machine_column, loaded.table, self.time, view.selection.columns)
        return view.bench.cache.get(
            (*loaded.key, "machines", *find.args[1:]), lambda: [find()], len
        )[0]

    @cached_property
    def timeline(self) -> Timeline:
        loaded, bench = self.view.loaded, self.view.bench

        def make() -> Timeline:
            bench.charge(1e-6 * len(loaded.table.frame))
            return timeline_of(self.table, self.time)

        key = (*loaded.key, "timeline", self.time, self.upload and self.upload.id)
        return bench.cache.get(key, make, lambda made: 2 * made.order.nbytes)

    @cached_property
    def stretch(self) -> range:
        """The places of the reference, if it is a part of the table. At first, about a third."""
        if self.view.spec.monitoring.reference is not None:
            return range(0)
        asked, table = self.view.spec.monitoring, self.view.table
        n, p = len(table.frame), len(self.view.selection.columns or table.roles.measurements)
        first = min(self._place("reference_start") or asked.reference_from or 1, n)
        usual = max(n // 3, min(_ROWS_PER_COLUMN * p, 2 * n // 3), 1)
        last = min(self._place("reference_end") or asked.reference_to or first - 1 + usual, n)
        return range(min(first, last) - 1, max(first, last))

    def _place(self, key: str) -> int | None:
        """From 1, of the first row from a typed start on, or of the last up to a typed end."""
        text, times = self.view.spec[key], self.timeline.times
        if text is None:
            return None
        try:
            moment = np.datetime64(text) if self.timeline.has_dates and text[:1].isdigit() else None
        except ValueError:
            moment = None
        if moment is None:
            wanted = "a date such as 2026-03-01 or 2026-03-01T14:00, for a table with dates"
            self.view.link_notices.append(bad_setting(key, text, wanted))
            return None
        # An end takes in the whole of the day, or the minute, that it names.
        times = times.astype(moment.dtype)
        if key == "reference_start":
            return int(np.count_nonzero(times < moment)) + 1
        return max(int(np.count_nonzero(times <= moment)), 1)

    @cached_property
    def threshold(self) -> Threshold:
        """A saved model's own, unless the link sets one."""
        asked, keys = self.view.spec.threshold, dict(parse_qsl(self.view.query.removeprefix("?")))
        if self.saved and not keys.keys() & {"rule", "alpha", "cutoff"}:
            return self.saved.threshold
        if asked.rule == "distance" and asked.cutoff is not None:
            return asked
        return Threshold("calibrated" if asked.rule == "distance" else asked.rule, asked.alpha)

    @cached_property
    def learnt(self) -> Learnt:
        view, upload = self.view, self.upload
        if upload and self.saved:
            return Learnt((upload.id,), self.saved)
        reference = self._reference
        asked, frame = view.selection, reference.table.frame
        selection = replace(
            asked,
            time=self.time if self.time in frame else None,
            group=self.group,
            label=asked.label if asked.label in frame else None,
            truth=None,
            outlier_value=None,
        )
        if not upload and not asked.columns:  # a short stretch may look like other columns
            others = (self.time, asked.label, self.group, asked.truth)
            columns = tuple(n for n in view.table.roles.measurements if n not in others)
            selection = replace(selection, columns=columns)
        try:
            scored_table = view.bench.fit(reference, selection, view.spec.fitting)
        except DataError as error:
            raise DataError(f"The reference cannot be fitted. {error}") from error
        key = (*reference.key, selection, view.spec.fitting)
        return Learnt(key, judge(scored_table, self.threshold).model, scored_table)

    @property
    def model(self) -> Model:
        """With the page's threshold and alarm settings, to be saved."""
        alarming = self.view.spec.alarming.over(self.learnt.model.alarming)
        return replace(self.learnt.model, threshold=self.threshold, alarming=alarming)

    @property
    def awaits_table(self) -> bool:
        """Whether a reference has come, and the table on show is still the example."""
        if self.view.spec.source.dataset != EXAMPLE or self.upload is None:
            return False
        return not set(self.learnt.model.inputs) <= set(self.table.frame.columns)

    @cached_property
    def watched(self) -> Watched:
        view, learnt, bench = self.view, self.learnt, self.view.bench
        key = (*view.loaded.key, "watched", learnt.key, self.time, learnt.model.share_cutoffs)

        def score() -> ScoredTable:
            bench.charge(2 * costs.passing(*view.table.frame.shape))
            model = replace(learnt.model, selection=replace(learnt.model.selection, time=self.time))
            return score_table(model, view.table, bench.config.limits)

        scored = bench.cache.get(key, score, lambda made: made.nbytes)
        outliers = far_out(judge(learnt.scored_table, Threshold())) if learnt.scored_table else None
        reference = Reference(self.upload.name if self.upload else "", self.stretch, outliers)
        return Watched(judge(scored, self.threshold, view.spec.alarming), reference)

    @cached_property
    def chosen(self) -> int | None:
        """The number, from 0, of the alarm that the link names, or else of the longest."""
        asked, total = self.view.spec.monitoring.alarm, len(self.watched.alarms)
        if asked is not None and asked <= total:
            return asked - 1
        if asked is not None:
            self.view.link_notices.append(bad_setting("alarm", str(asked), f"at most {total:,}"))
        machine = self.view.spec.monitoring.machine
        longest = self.watched.longest(1, machine if machine in self.watched.tracks else None)
        return longest[0] if longest else None

    @cached_property
    def track(self) -> Track:
        """The machine to draw: that of the chosen alarm, else of the link, else the first."""
        if self.chosen is not None:
            return self.watched.track_of(self.chosen)
        tracks = self.watched.tracks
        return tracks.get(self.view.spec.monitoring.machine or "") or next(iter(tracks.values()))

    def reference_notices(self) -> list[Notice]:
        """Doubts about the fit of the reference."""
        scored_table = self.learnt.scored_table
        if scored_table is None:
            return []
        # A stretch has the notices of its table's reading, which the page shows already.
        shown = () if self.upload else scored_table.table.notices
        return [
            n
            for n in judge(scored_table, Threshold()).notices
            if n.code not in {s.code for s in shown}
        ]

    @cached_property
    def _reference(self) -> Loaded:
        if self.upload:
            return self.view.bench.read(self.upload, ReadOptions())
        loaded, places = self.view.loaded, self.stretch
        key = (*loaded.key, "stretch", self.time, places)

        def make() -> Loaded:
            return Loaded(key, loaded.table.take(self.timeline.order[places.start : places.stop]))

        return self.view.bench.cache.get(key, make, lambda made: made.table.nbytes)
