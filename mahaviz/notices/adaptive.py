"""Notices about gaps, groups and transformations."""

from dataclasses import dataclass

from mahaviz.notices.notice import Notice, RowList
from mahaviz.notices.phrases import counted, names, quoted


@dataclass(frozen=True)
class TooWideForMCD(Notice):
    code = "wide_table"
    n: int
    p: int
    method: str  # its title

    @property
    def message(self) -> str:
        return (
            f"With {counted(self.n, 'row')} and {counted(self.p, 'column')}, the table is too wide"
            f" for the MCD. It was fitted with another method: {self.method}."
        )


@dataclass(frozen=True)
class ScoredWithGaps(Notice):
    code = "missing_values"
    rows: RowList
    total: int
    columns: tuple[str, ...]  # the one that lacks most comes first

    @property
    def message(self) -> str:
        one = len(self.rows) == 1
        return (
            f"{len(self.rows):,} of {self.total:,} rows {'lacks' if one else 'lack'} a value in"
            f" {names(self.columns)}, and {'is' if one else 'are'} scored on the other cells:"
            f" {self.rows}."
        )


@dataclass(frozen=True)
class EmptyRows(Notice):
    code = "missing_values"
    rows: RowList

    @property
    def message(self) -> str:
        return f"Not scored, for having no value in any analysed column: {self.rows}."


@dataclass(frozen=True)
class OutsideRange(Notice):
    code = "outside_range"
    column: str
    axis: str
    rows: RowList
    as_gaps: bool  # or else they were scored

    @property
    def message(self) -> str:
        outcome = "count as missing" if self.as_gaps else "are scored as very low values"
        return (
            f"Column {quoted(self.column)} is zero or negative in {self.rows}, outside the range"
            f" of its transformation, {quoted(self.axis)}. Such cells {outcome}."
        )


@dataclass(frozen=True)
class NoGroup(Notice):
    """Rows whose group is blank, too small for an estimate, or not in the reference."""

    code = "unseen_group"
    column: str
    levels: tuple[str, ...]  # "" for a blank
    rows: RowList
    new_rows: bool

    @property
    def message(self) -> str:
        named = tuple(filter(None, self.levels))
        lack = "the model has no group" if self.new_rows else "too few rows have"
        causes = [f"{lack} {names(named)}"] if named else []
        causes += ["some cells are blank"] * ("" in self.levels)
        return (
            f"In {quoted(self.column)}, {', and '.join(causes)}: {self.rows}. Such rows are"
            f" measured against the whole {'reference' if self.new_rows else 'table'}."
        )
