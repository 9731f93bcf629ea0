"""Cells that are wrong whatever the model: text that is no number, answers that a survey's
scale does not have, and codes for missing."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mahaviz.analysis.respondents import Survey
from mahaviz.data.table import Table
from mahaviz.spec import Selection
from mahaviz.stats.sampling import Rows

UNREADABLE, OFF_SCALE, CODE = PLAIN_KINDS = ("unreadable", "off_scale", "code")
_FEW = 5  # a text that occurs more often in its column is a habit, and no slip
_LOOKALIKES = str.maketrans("OoОоlI|SB", "000011158")  # noqa: RUF001 (Cyrillic letters too)
_STRAY_MARKS = r"[\s*?~≈`´'\"#!+/\\]|\bca\.|\bapprox\.?"  # noqa: RUF001


@dataclass(frozen=True, eq=False)
class PlainErrors:
    """One entry in each array for each cell: unreadable ones first, and equal texts together."""

    row: Rows
    column: Rows  # position in the table
    kind: NDArray[np.object_]
    repeated: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.row)

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in vars(self).values())

    def count(self, kind: str) -> int:
        return int(np.count_nonzero(self.kind == kind))


def plain_errors(table: Table, survey: Survey | None, selection: Selection) -> PlainErrors:
    """In every column of numbers that is not chosen as a label, a group or the truth."""
    labels = {selection.label, selection.group, selection.truth}
    none = np.empty(0, np.intp)

    def off_scale(name: str) -> Rows:
        if survey is None or name not in survey.scales:
            return none
        return np.flatnonzero(survey.is_off_scale(name, table.frame[name].to_numpy(float)))

    parts = [(none, none, np.empty(0, object), np.empty(0, bool))]
    for kind, find in ((UNREADABLE, table.unreadable), (OFF_SCALE, off_scale), (CODE, table.coded)):
        for j, name in enumerate(table.frame.columns):
            numeric = table.frame[name].dtype.kind in "iuf" and name not in labels
            if numeric and len(rows := find(name)):
                texts = pd.factorize(np.array(table.written(name, rows), object))[0]
                order = np.argsort(texts, kind="stable")
                repeated = np.bincount(texts)[texts[order]] > _FEW
                same = np.full(len(rows), j), np.full(len(rows), kind, object)
                parts.append((rows[order], *same, repeated))
    return PlainErrors(*map(np.concatenate, zip(*parts, strict=True)))


def likely_readings(table: Table, column: str, texts: list[str]) -> list[float]:
    """The number that each unreadable text was meant to be, such as 170.2 for 17O.2; NaN where no
    slip of the hand gives one near the column's other values."""
    low, high = table.frame[column].quantile([0.01, 0.99], interpolation="nearest")
    mark = "," if column in table.origin.decimal_commas else "."

    def reading(text: str) -> float:
        bare = re.sub(_STRAY_MARKS, "", text)
        # Only a letter beside a digit or a decimal mark stands for a digit: "lost" holds none.
        digits = re.sub(r"\S*\d\S*", lambda word: word[0].translate(_LOOKALIKES), text)
        for tried in (digits, bare, re.sub(_STRAY_MARKS, "", digits), text):
            marked = re.sub(r"(?<=\d)[.,;:·_]+(?=\d)", mark, tried.rstrip(".,;"))
            for value in (table.value_of(column, tried), table.value_of(column, marked)):
                if low - (high - low) <= value <= high + (high - low):
                    return value
        return np.nan

    found = {text: reading(text) if re.search(r"\d", text) else np.nan for text in set(texts)}
    return [found[text] for text in texts]
