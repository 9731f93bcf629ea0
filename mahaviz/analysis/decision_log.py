"""The log of decisions: a CSV file that can be replayed on the table that it was made on.

docs/cleaning.md describes its format.
"""

import csv
import io
import re
from dataclasses import dataclass, fields
from typing import IO, Any
from urllib.parse import quote, unquote

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mahaviz.analysis.corrections import MOST_LETTERS, in_cell_unit
from mahaviz.analysis.decisions import CORRECT, FIELDS, KINDS, Decisions, Rows
from mahaviz.data.cells import cell_text
from mahaviz.data.export import write_csv
from mahaviz.data.table import Table
from mahaviz.errors import DataError
from mahaviz.notices.phrases import counted, listed, names, quoted
from mahaviz.spec import ReadOptions, Spec

FORMAT = 1
MOST_NOTE_LETTERS = 2000
_HEADER = ("row", "label", *FIELDS[1:-1], "reading", "format", "typed", "row_values")
_REQUIRED = ("row", "column", "old", "decision")
_LABEL_LETTERS = 200
_ROW_VALUES = 12  # columns that tell a row without a label of its own from its neighbours
_SINGLE_PRECISION = 1e-6
# Two parsers of one decimal number may differ in its last binary digits.
_ROUNDING = 4 * np.finfo(float).eps


@dataclass(frozen=True, eq=False)
class Log:
    """Decisions that have not yet been compared with a table, and how that table is to be read."""

    name: str
    frame: pd.DataFrame  # as in Decisions, with each row's label and values too
    reading: ReadOptions
    has_typed: bool  # without that column, a new number is in the unit of its old cell

    def options(self, given: ReadOptions) -> ReadOptions:
        """The log's reading options, except where others are given."""
        chosen = {f.name: v for f in fields(given) if (v := getattr(given, f.name)) != f.default}
        return Spec(reading=self.reading).changed(**chosen).reading

    def decisions_on(self, table: Table) -> Decisions:
        """Raises DataError unless every old value and label is found where the log has it."""
        rows, columns = self.frame["row"].to_numpy(np.intp), self.frame["column"].to_numpy(object)
        if unknown := [name for name in pd.unique(columns) if name not in table.frame]:
            raise self._mismatch(table, f"it has no column {names(unknown)}")
        if len(rows) and rows.max() >= len(table.frame):
            size = counted(len(table.frame), "row")
            raise self._mismatch(table, f"it has {size}, and the log names row {rows.max() + 1}")
        old, found = self.frame["old"].to_numpy(object), np.zeros(len(rows), bool)
        for name, at in pd.Series(rows).groupby(columns).indices.items():
            found[at] = _holds(table, str(name), rows[at], old[at])
        if len(wrong := np.flatnonzero(~found)):
            differences = (
                f"row {rows[i] + 1} has {columns[i]}"
                f" {quoted(table.written(columns[i], [rows[i]])[0])} and not {quoted(old[i])}"
                for i in wrong
            )
            raise self._mismatch(table, listed(differences, len(wrong)))
        self._check_labels(table, rows)
        self._check_row_values(table, rows)
        return Decisions(self._with_new_values(table)[list(FIELDS)])

    def _with_new_values(self, table: Table) -> pd.DataFrame:
        frame = self.frame if self.has_typed else with_cell_units(table, self.frame)
        entries = frame.loc[frame["typed"] != "", ["column", "typed", "new"]].drop_duplicates()
        for column, typed, new in entries.values:
            if not np.isclose(table.value_of(column, typed), new, rtol=1e-9, atol=0):
                raise DataError(
                    f"{self.name} corrects {column} to {quoted(typed)} under typed, and to"
                    f" {cell_text(new)} under new. Make them agree, or empty the cell under typed."
                )
        return frame

    def _check_row_values(self, table: Table, rows: Rows) -> None:
        """Where rows were added, removed or sorted, an old value often turns up by chance."""
        pairs = self.frame["row_values"].str.split("&").explode()
        if (pairs := pairs[pairs != ""]).empty:
            return
        parts, wrong = pairs.str.partition("="), set()
        for key, part in parts.groupby(0):
            if (name := unquote(str(key))) in table.frame and table.frame[name].dtype.kind in "iuf":
                at = rows[part.index]
                found = table.frame[name].to_numpy(float)[at]
                same = np.isclose(found, _numbers(part[2]), rtol=_SINGLE_PRECISION, atol=0)
                wrong.update(at[~same].tolist())
        if wrong:
            numbers = listed((f"{row + 1}" for row in sorted(wrong)), len(wrong))
            cause = f"the other cells of row {numbers} are not those that were reviewed"
            raise self._mismatch(table, cause)

    def _check_labels(self, table: Table, rows: Rows) -> None:
        """In a table that was sorted since, another row may hold the same old value."""
        labels = self.frame["label"].to_numpy(object)
        unseen = np.flatnonzero((labels != "") & (self.frame["label"].str.len() < _LABEL_LETTERS))
        for name in table.frame.columns:
            if len(unseen):
                unseen = unseen[~_holds(table, name, rows[unseen], labels[unseen])]
        if len(unseen):
            differences = (f"row {rows[i] + 1} is not {quoted(labels[i])}" for i in unseen)
            raise self._mismatch(table, listed(differences, len(unseen)))

    def _mismatch(self, table: Table, cause: str) -> DataError:
        return DataError(
            f"{self.name} does not match {table.name}: {cause}. Nothing was changed. Use the"
            " table as it was before cleaning, with its rows in the same order."
        )


def with_cell_units(table: Table, decisions: pd.DataFrame) -> pd.DataFrame:
    """Decisions that were recorded without `typed`, in the terms of those that have it."""
    with_unit = [name for name in decisions["column"].unique() if table.unit(name)]
    chosen = (decisions["decision"] == CORRECT) & decisions["column"].isin(with_unit)
    if not chosen.any():
        return decisions
    entries = decisions.loc[chosen, ["column", "old", "new"]].values
    new, typed = zip(*(in_cell_unit(table, *entry) for entry in entries), strict=True)
    decisions = decisions.copy()
    decisions.loc[chosen, "new"], decisions.loc[chosen, "typed"] = list(new), list(typed)
    return decisions


def reading_query(options: ReadOptions) -> str:
    """The options that are not defaults, as in "sheet=2024&decimal=comma"."""
    return Spec(reading=options).to_query().removeprefix("?")


def write_log(table: Table, decisions: Decisions, label: str | None, file: IO[bytes]) -> None:
    """`label` is the column that names the table's rows."""
    frame = decisions.frame
    rows = frame["row"].to_numpy(np.intp)
    labels = table.written(label, rows) if label else [""] * len(rows)
    texts = frame.assign(
        row=rows + 1,
        label=[text[:_LABEL_LETTERS] for text in labels],
        new=[cell_text(value) for value in frame["new"].tolist()],
        reading=reading_query(table.options),
        format=FORMAT,
        row_values=_row_values(table, label, rows),
    )[list(_HEADER)].astype(str)
    # The writer puts an apostrophe before a formula. Doubling a text's own makes that reversible.
    write_csv(texts.replace("^'", "''", regex=True), file, mark_ascii=False)


def _row_values(table: Table, label: str | None, rows: Rows) -> list[str]:
    """As in "a=1.5&b=2", at the first entry of each row that no label names beyond doubt."""
    frame, wanted = table.frame, ~pd.Index(rows).duplicated()
    if label:
        wanted &= (frame[label].duplicated(keep=False) | frame[label].isna()).to_numpy()[rows]
    variety = frame.iloc[:1000].select_dtypes("number").nunique()
    chosen = variety.sort_values(ascending=False, kind="stable").index[:_ROW_VALUES]
    keys, texts = [quote(name, safe="") for name in chosen], [""] * len(rows)
    values = frame[chosen].iloc[rows[wanted]].to_numpy(float).tolist()
    for at, row in zip(np.flatnonzero(wanted).tolist(), values, strict=True):
        pairs = zip(keys, row, strict=True)
        texts[at] = "&".join(f"{key}={value:.9g}" for key, value in pairs if value == value)
    return texts


def read_log(file: IO[bytes], name: str) -> Log:
    """Raises DataError for a file that is no log, naming the first entry at fault."""
    texts, header = _texts(file, name)

    def require(valid: Any, field: str, allowed: str) -> None:
        if len(wrong := np.flatnonzero(~np.asarray(valid, bool))):
            raise DataError(
                f"Entry {wrong[0] + 1:,} of {name} has {quoted(texts[field].iloc[wrong[0]])} under"
                f" {field}, which must be {allowed}. Correct the log, or download it again."
            )

    if not texts["format"].isin(["", str(FORMAT)]).all():
        raise DataError(f"{name} is not in format {FORMAT} of the log. Upgrade mahaviz to read it.")
    require(texts["row"].str.fullmatch("[1-9][0-9]{0,11}"), "row", "a row's number, from 1")
    require(texts["decision"].isin(KINDS), "decision", "one of " + ", ".join(KINDS))
    corrected, new = texts["decision"] == CORRECT, _numbers(texts["new"])
    require(~corrected | np.isfinite(new), "new", "a number with a decimal point")
    require(corrected | (texts["new"] == ""), "new", f"empty unless the decision is {CORRECT}")
    require(corrected | (texts["typed"] == ""), "typed", f"empty unless the decision is {CORRECT}")
    fits = texts["typed"].str.fullmatch(rf"[^\x00-\x1f]{{0,{MOST_LETTERS}}}")
    require(fits, "typed", f"one line of at most {MOST_LETTERS} characters")
    require(~texts.duplicated(["row", "column"]), "row", "listed only once for each column")
    short = texts["note"].str.len() <= MOST_NOTE_LETTERS
    require(short, "note", f"at most {MOST_NOTE_LETTERS:,} characters long")
    query = max(texts["reading"], default="")
    require(texts["reading"].isin(["", query]), "reading", "the same in every entry")
    spec, refused = Spec.from_query(query)
    require((texts["reading"] == "") | (not refused), "reading", "valid reading options")
    frame = texts.assign(row=texts["row"].astype(np.intp) - 1, new=new)
    return Log(name, frame, spec.reading, "typed" in header)


def _texts(file: IO[bytes], name: str) -> tuple[pd.DataFrame, list[str]]:
    """Every field of the log as text, empty where an optional column is absent; and its header."""
    remedy = "Give the log as the Review page downloads it."
    try:
        text = io.StringIO(file.read().decode("utf-8-sig"), newline="")
        header, *lines = [line for line in csv.reader(text, strict=True) if line] or [[]]
    except (UnicodeDecodeError, csv.Error) as error:
        raise DataError(f"{name} is not a whole CSV file in UTF-8. {remedy}") from error
    if absent := [field for field in _REQUIRED if field not in header]:
        raise DataError(
            f"{name} is no log of decisions: it has no column {names(absent)}. {remedy}"
        )
    for number, line in enumerate(lines, 1):
        if len(line) != len(header):
            cells = f"{counted(len(line), 'cell')}, and the header has {len(header)}"
            raise DataError(f"Entry {number:,} of {name} has {cells}. {remedy}")
    places = {field: header.index(field) for field in _HEADER if field in header}
    columns = {field: [line[j].removeprefix("'") for line in lines] for field, j in places.items()}
    return pd.DataFrame(dict.fromkeys(_HEADER, "") | columns, dtype=object), header


def _numbers(texts: Any) -> NDArray[np.float64]:
    """NaN for a text that is no number. Unlike pandas, Python's parser rounds correctly."""

    def number(text: str) -> float:
        try:
            return float(text or "nan")
        except ValueError:
            return np.nan

    return np.fromiter(map(number, texts), float, len(texts))


def _holds(table: Table, column: str, rows: Rows, texts: NDArray[Any]) -> NDArray[np.bool_]:
    """Whether each cell is that text, or that number: a spreadsheet saves 210.0 as 210."""
    same: NDArray[np.bool_] = np.array(table.written(column, rows), object) == texts
    if table.frame[column].dtype.kind in "iuf":
        values = table.frame[column].iloc[rows[~same]].to_numpy(float)
        codes = _numbers(table.written(column, rows[~same]))  # which the frame has as missing
        values = np.where(np.isnan(values), codes, values)
        same[~same] = np.isclose(_numbers(texts[~same]), values, rtol=_ROUNDING, atol=0)
    elif table.reading and table.reading.sheets:
        # The first release read a workbook's id without its format: 91, where it shows P-00091.
        digits = [re.sub(r"\D", "", text) for text in table.written(column, rows[~same])]
        pairs = zip(digits, texts[~same], strict=True)
        same[~same] = [bool(own) and (own.lstrip("0") or "0") == text for own, text in pairs]
    return same
