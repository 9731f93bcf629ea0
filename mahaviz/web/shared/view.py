"""One request's settings, and what follows from them. Each part is made when first asked for."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Self
from urllib.parse import parse_qs, urlencode

from mahaviz.analysis import Analysis, judge
from mahaviz.analysis.planes import law_in_plane, pair_shows_flags, plane_for
from mahaviz.analysis.scored import ScoredTable
from mahaviz.caching import cached_property
from mahaviz.data.catalog import CATALOG
from mahaviz.data.table import Table
from mahaviz.errors import DataError
from mahaviz.figures.points import Points, drawn_points
from mahaviz.figures.regions import Region, Selected
from mahaviz.figures.scene import Scene
from mahaviz.figures.style import Chart
from mahaviz.model.selecting import expand_ranges
from mahaviz.notices import Notice, Remedy
from mahaviz.notices.links import BadEdits, bad_setting
from mahaviz.spec import Selection, Spec, Threshold
from mahaviz.spec.view import GENERATED, UPLOAD
from mahaviz.web.shared.placed_decisions import cleaned, cleaning_notice
from mahaviz.web.shared.workbench import Loaded, Workbench

_COLUMN_LISTS = ("columns", "log", "untransformed", "in_ellipse", "checked_only", "given", "ignore")
_PLANTED = Selection(truth="truth", outlier_value="outlier")


@dataclass(eq=False)
class View:
    bench: Workbench
    spec: Spec
    query: str = ""
    client: str = ""  # one browser tab, for its place in a queue
    live: bool = False  # a drag is under way, so what it cannot change is left out
    refused: bool = False  # these settings gave no result, so `analysis` is not to be had
    link_notices: list[Notice] = field(default_factory=list)

    @classmethod
    def of(cls, bench: Workbench, query: str) -> Self:
        spec, notices = Spec.from_query(query)
        names = [GENERATED, *CATALOG]
        if spec.source.dataset not in [*names, UPLOAD]:
            notices.append(bad_setting("dataset", spec.source.dataset, _one_of(names)))
            spec = spec.changed(dataset=GENERATED)
        given = parse_qs(query.removeprefix("?"))
        spec = spec.changed(**{k: v for k, v in _opening_settings(spec).items() if k not in given})
        return cls(bench, spec, query, link_notices=notices)

    def link(self, path: str, spec: Spec | None = None) -> str:
        """The address of a page or route, with these settings or others."""
        query = self._own_query if spec is None else _query(spec)
        return self.bench.config.root + path.lstrip("/") + query

    @cached_property
    def _own_query(self) -> str:
        return _query(self.spec)

    @cached_property
    def _loading(self) -> Loaded | DataError:
        try:
            loaded = self.bench.load(self.spec)
        except DataError as error:
            return error  # kept, so that a large bad file is not read again for every control
        source = self.spec.source
        if source.cleaned:
            loaded = self._changed(loaded, "cleaned", partial(cleaned, self.bench, self.spec))
        if source.edits:
            loaded = self._changed(loaded, "edits", partial(self.bench.edit, edits=source.edits))
        return loaded

    def _changed(self, loaded: Loaded, key: str, change: Callable[[Loaded], Loaded]) -> Loaded:
        """The table with the changes that a key names or, if they do not suit it, as it was."""
        try:
            return change(loaded)
        except DataError as error:
            undo = Remedy("Take them out of the link", {key: None})
            self.link_notices.append(BadEdits(error, remedies=(undo,)))
            return loaded

    @property
    def load_error(self) -> DataError | None:
        return self._loading if isinstance(self._loading, DataError) else None

    @property
    def loaded(self) -> Loaded:
        if isinstance(self._loading, DataError):
            raise self._loading
        return self._loading

    @property
    def table(self) -> Table:
        return self.loaded.table

    @property
    def edited(self) -> bool:
        """Whether points of the table were moved, added or removed by hand."""
        edits = self.spec.source.edits
        return bool(edits) and not self.load_error and edits in self.loaded.key

    @cached_property
    def cleaning(self) -> Notice | None:
        """What a reviewer's decisions have changed in the table, if the link applies any."""
        return None if self.load_error else cleaning_notice(self.bench, self.spec)

    @cached_property
    def selection(self) -> Selection:
        """The link's choices, less the names that the table lacks, over the table's defaults."""
        asked, name = self.spec.selection, self.spec.source.dataset
        usual = _PLANTED if name == GENERATED else Selection()
        if name in CATALOG:
            usual = CATALOG[name].default_selection(asked)
        if asked.columns:  # the only way for a link to say that no column is logged
            usual = replace(usual, log=())
        if asked.truth:
            usual = replace(usual, outlier_value=None)
        given = {f.name: getattr(asked, f.name) for f in fields(asked) if getattr(asked, f.name)}
        for key in given.keys() & {*_COLUMN_LISTS, "label", "group", "time", "truth"}:
            several = key in _COLUMN_LISTS
            names = expand_ranges(given[key], self.table) if several else (given[key],)
            given[key] = names if several else given[key]
            if not self._has_columns(key, names, list(self.table.frame.columns)):
                del given[key]
        selection = replace(usual, **given)
        if self.edited:  # a moved or added row is of no known class
            selection = replace(selection, truth=None, outlier_value=None)
        return selection if selection.group else replace(selection, level=None)

    def _has_columns(self, key: str, names: Sequence[str], known: Sequence[str]) -> bool:
        present = set(known)
        unknown = [name for name in names if name not in present]
        if unknown:
            self.link_notices.append(bad_setting(key, unknown[0], _one_of(known)))
        return not unknown

    @cached_property
    def scored_table(self) -> ScoredTable:
        return self.bench.fit(self.loaded, self.selection, self.spec.fitting)

    @property
    def fit_key(self) -> tuple[Hashable, ...]:
        """The start of the cache key of anything that is computed from this fit."""
        return (*self.loaded.key, self.selection, self.spec.fitting)

    @cached_property
    def threshold(self) -> Threshold:
        """A distance that has not been typed yet starts at the calibrated cut-off."""
        asked = self.spec.threshold
        if asked.rule != "distance":
            return replace(asked, cutoff=None)
        if asked.cutoff is not None:
            return asked
        return replace(asked, cutoff=round(judge(self.scored_table, Threshold()).robust.cutoff, 2))

    @cached_property
    def analysis(self) -> Analysis:
        return judge(self.scored_table, self.threshold)

    @cached_property
    def named_row(self) -> int | None:
        """The position of the row that the link names."""
        row, rows = self.spec.display.row, len(self.table.frame)
        if row is not None and row > rows:
            self.link_notices.append(bad_setting("row", str(row), f"at most {rows:,}"))
        return row - 1 if row is not None and row <= rows else None

    @property
    def chosen(self) -> int | None:
        """The named row, if it is scored and so has a place in the plots."""
        row = self.named_row
        return row if row is not None and self.analysis.scored[row] else None

    @cached_property
    def region(self) -> Selected | None:
        """The box or lasso that the link holds, with the rows inside it."""
        text, analysis = self.spec.display.region, self.analysis
        if text is None:
            return None
        try:
            region = Region.parse(text)
            return Selected(region, region.rows(analysis))
        except ValueError:
            self.link_notices.append(bad_setting("region", text, "a part of one of these plots"))
            return None

    def marked(self, chart: Chart) -> Chart:
        """The chart with the selected rows marked."""
        return self.region.mark(chart) if self.region else chart

    @cached_property
    def points(self) -> Points:
        return drawn_points(self.analysis, self.chosen)

    @cached_property
    def scene(self) -> Scene:
        analysis, display = self.analysis, self.spec.display
        pair = [
            name if name and self._has_columns(key, [name], analysis.columns) else None
            for key, name in (("x", display.x), ("y", display.y))
        ]
        # The plane is chosen at the default threshold, so that it holds still during a drag.
        plane = plane_for(judge(self.scored_table, Threshold()), display.axes, self.chosen, *pair)
        truth = self.loaded.truth if display.true_ellipse and self.has_true_ellipse else None
        if truth is not None:
            truth = law_in_plane(truth, analysis, plane)
        straight = display.straight and not display.edit  # an edit is written in own units
        return Scene(
            self.points, plane, self.chosen, truth, display.subset, display.zoom, straight=straight
        )

    @cached_property
    def shows_all_columns(self) -> bool:
        """By choice, or because no pair of a real table's columns shows the flagged rows."""
        display, scored = self.spec.display, self.scored_table
        if len(self.analysis.columns) <= 2 or display.axes != "flagged":
            return len(self.analysis.columns) > 2 and display.axes == "all"
        of_a_plane = display.overlay or display.subset or display.zoom or display.straight
        if of_a_plane or self.spec.source.dataset == GENERATED:
            return False
        return not scored.remember("pair", lambda: pair_shows_flags(judge(scored, Threshold())))

    @property
    def has_true_ellipse(self) -> bool:
        """Whether the inliers' distribution is known, on the scale of the fit."""
        return self.loaded.truth is not None and not self.scored_table.model.transformations


def _query(spec: Spec) -> str:
    """A query leaves defaults out, but one that overrules the table's own setting must stay."""
    kept = {k: spec[k] for k in _opening_settings(spec) if spec[k] == Spec()[k]}
    return "&".join(filter(None, [spec.to_query(), urlencode(kept)]))


def _opening_settings(spec: Spec) -> Mapping[str, object]:
    dataset = CATALOG.get(spec.source.dataset)
    return dataset.settings if dataset else {}


def _one_of(names: Sequence[str]) -> str:
    return "one of " + ", ".join(names[:12]) + (", …" if len(names) > 12 else "")
