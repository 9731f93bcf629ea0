"""The step that compares each row with the others of its categories."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mahaviz.caching import cached_property
from mahaviz.data.table import Levels, Table
from mahaviz.model.parts import ALL, Adjustment, OtherLevels, Step, Where
from mahaviz.model.walk import Walk
from mahaviz.notices import Adaptation, Notice, Remedy, RowList
from mahaviz.notices.adaptation import with_names, without_name
from mahaviz.notices.context import UnknownLevels
from mahaviz.notices.phrases import listed, names, quoted, shortened
from mahaviz.spec import Selection
from mahaviz.stats.estimates import Floats
from mahaviz.stats.sampling import Rows

_LEAST_VARIANCE = 0.25
_NAMED, _MINOR = 2, 0.01  # the factors that are named, and the least share of the largest effect
_MOST_TRIED = 200  # levels, as the one that a row really belongs to


@dataclass(frozen=True, eq=False)
class Factor:
    """One column of categories, or two crossed. The arrays are those of `stats.effects.Effects`."""

    keys: tuple[str, ...]
    levels: tuple[tuple[str, ...], ...]  # for each key, its text in every level
    means: Floats
    variances: Floats

    def codes(self, labels: Mapping[str, Levels]) -> Rows:
        """Each row's level; -1 for one that the reference did not have."""
        own: Rows = np.zeros(len(self.levels[0]), np.intp)
        theirs: Rows = np.zeros(1, np.intp)
        for key, texts in zip(self.keys, self.levels, strict=True):
            places = {text: k for k, text in enumerate(dict.fromkeys(texts))}
            known = np.array([*(places.get(text, -1) for text in labels[key].names), -1])
            own = own * len(places) + np.array([places[text] for text in texts], np.intp)
            found = known[labels[key].codes]
            theirs = np.where((found < 0) | (theirs < 0), -1, theirs * len(places) + found)
        return theirs if len(self.keys) == 1 else pd.Index(own).get_indexer(pd.Index(theirs))


@dataclass(frozen=True, eq=False)
class Categories(Step):
    """A cell keeps its gap from what its levels predict, and is moved to the column's centre."""

    columns: tuple[str, ...]
    centre: Floats
    factors: tuple[Factor, ...]
    scales: Floats  # of the residuals, by level of the first factor

    @property
    def reads(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(key for factor in self.factors for key in factor.keys))

    @property
    def subjects(self) -> tuple[str, ...]:
        single = (factor for factor in self.factors if len(factor.keys) == 1)
        return tuple(f.keys[0] for f in sorted(single, key=lambda f: -len(f.means)))

    @cached_property
    def keys_of(self) -> dict[str, list[str]]:
        """The columns that it changes, each with the categories that bear most on it."""
        found = {}
        for j, name in enumerate(self.columns):
            sizes = [np.abs(factor.means[:, j]).mean() for factor in self.factors]
            largest = sorted(np.argsort(sizes)[-_NAMED:])
            main = (self.factors[k] for k in largest if sizes[k] > _MINOR * max(sizes))
            found[name] = list(dict.fromkeys(key for factor in main for key in factor.keys))
        return {name: keys for name, keys in found.items() if keys}

    def on(self, walk: Walk) -> Adjustment:
        table, blank = walk.table, Levels(np.full(len(walk.table.frame), -1), ())
        labels = {key: table.levels(key) if key in table.frame else blank for key in self.reads}
        return _ByLevel(self, labels, [factor.codes(labels) for factor in self.factors])

    def axis_name(self, column: str, name: str) -> str:
        keys = self.keys_of.get(column)
        return f"{name} adjusted for {listed(keys, len(keys))}" if keys else name

    def describe(self, table: Table, selection: Selection) -> Iterator[Adaptation]:
        for key in self.reads:
            columns = [name for name, keys in self.keys_of.items() if key in keys]
            sentence = f"Each row is compared with others of its {quoted(key)}"
            sentence += f", which explains part of {names(columns)}." if columns else "."
            undo: Mapping[str, object] = without_name(selection, "given", key)
            undo = undo or with_names(selection, "ignore", key)
            undo = {"group": None, **undo} if key == selection.group else undo
            yield Adaptation("context", sentence, (Remedy(f"Ignore {shortened(key)}", undo),))


@dataclass(frozen=True, eq=False)
class _ByLevel(Adjustment):
    step: Categories
    labels: Mapping[str, Levels]
    codes: Sequence[Rows]  # of each row, for each factor
    _whole_scales: dict[bytes, Floats] = field(default_factory=dict)

    def forward(self, column: str, cells: Floats, rows: Where) -> Floats:
        if column not in self.step.keys_of:
            return cells
        centre, mean, scale = self._moments(column, self._codes(rows))
        moved = cells - mean
        moved -= centre
        moved /= scale
        return np.add(moved, centre, out=moved)

    def inverse(self, column: str, cells: Floats, rows: Where) -> Floats:
        if column not in self.step.keys_of:
            return cells
        centre, mean, scale = self._moments(column, self._codes(rows))
        return np.asarray((cells - centre) * scale + centre + mean)

    def context(self, column: str, rows: Rows) -> list[str]:
        named = [
            [text and f"{key} {shortened(text)}" for text in self._texts(key, rows)]
            for key in self.step.keys_of.get(column, ())
        ]
        each_row = (
            list(filter(None, words)) for words in zip([""] * len(rows), *named, strict=True)
        )
        return [f"for {listed(words, len(words))}" if words else "" for words in each_row]

    def other_levels(self, values: Floats, rows: Rows) -> Iterator[OtherLevels]:
        changed = [(j, n) for j, n in enumerate(self.step.columns) if n in self.step.keys_of]
        plain = {name: self.inverse(name, values[:, j], rows) for j, name in changed}
        own_scales = {name: self._scales(j, self._codes(rows)) for j, name in changed}
        for factor in self.step.factors:
            key, texts = factor.keys[0], factor.levels[0]
            if len(factor.keys) > 1 or len(texts) > _MOST_TRIED:
                continue
            every = np.tile(rows, len(texts))
            labels = {k: Levels(own.codes[every], own.names) for k, own in self.labels.items()}
            labels[key] = Levels(np.arange(len(texts)).repeat(len(rows)), texts)
            codes = [each.codes(labels).reshape(len(texts), -1) for each in self.step.factors]
            moved = np.repeat(values[None], len(texts), axis=0)
            spreads = np.zeros(moved.shape[:2])
            for j, name in changed:
                centre, mean, scale = self._moments(name, codes)
                moved[:, :, j] = (plain[name] - centre - mean) / scale + centre
                spreads += np.log(scale / own_scales[name])
            yield OtherLevels(key, self._texts(key, rows), texts, moved, spreads)

    def notices(self) -> Iterator[Notice]:
        for factor, codes in zip(self.step.factors, self.codes, strict=True):
            if len(factor.keys) == 1 and len(rows := np.flatnonzero(codes < 0)):
                texts = tuple(dict.fromkeys(self._texts(factor.keys[0], rows[:1000])))
                yield UnknownLevels(factor.keys[0], texts, RowList(rows))

    def _moments(self, column: str, codes: Sequence[Rows]) -> tuple[float, Floats, Floats]:
        """The column's centre, and what these levels add to it and multiply its spread by."""
        step, j = self.step, self.step.columns.index(column)
        mean = sum(f.means[:, j].take(own) for f, own in zip(step.factors, codes, strict=True))
        if codes is not self.codes:
            return step.centre[j], np.asarray(mean), self._scales(j, codes)
        # Most columns share their scales, which for a whole table are worth finding just once.
        alike = b"".join(
            each[:, j].tobytes() for each in (step.scales, *(f.variances for f in step.factors))
        )
        if alike not in self._whole_scales:
            self._whole_scales[alike] = self._scales(j, codes)
        return step.centre[j], np.asarray(mean), self._whole_scales[alike]

    def _scales(self, j: int, codes: Sequence[Rows]) -> Floats:
        variance = (self.step.scales[:, j] ** 2).take(codes[0])
        for factor, own in zip(self.step.factors, codes, strict=True):
            added = factor.variances[:, j].take(own)
            variance = np.where(added < 0, variance * (1 + added), variance + added)
        least = _LEAST_VARIANCE * self.step.scales[:, j].min() ** 2
        return np.asarray(np.sqrt(np.maximum(variance, least)))

    def _codes(self, rows: Where) -> Sequence[Rows]:
        return self.codes if rows is ALL else [codes[rows] for codes in self.codes]

    def _texts(self, key: str, rows: Rows) -> list[str]:
        texts = (*self.labels[key].names, "")
        return [texts[code] for code in self.labels[key].codes[rows].tolist()]
