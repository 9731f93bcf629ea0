"""Notices about the rows and columns that a model cannot use."""

from collections.abc import Sequence
from dataclasses import dataclass

from mahaviz.notices.notice import Notice, Remedy, RowList
from mahaviz.notices.phrases import choices, listed, names, quoted

TOLD_APART = 3  # more columns than this with one fault share a notice


def leave_out(unwanted: Sequence[str], columns: Sequence[str]) -> tuple[Remedy, ...]:
    """The remedy that drops some columns, unless none would be left."""
    rest = tuple(name for name in columns if name not in unwanted)
    label = f"Leave out {listed(unwanted, len(unwanted))}"
    return (Remedy(label, {"columns": rest}),) if rest else ()


def use_logs(columns: Sequence[str], logged: Sequence[str]) -> tuple[Remedy, ...]:
    """The remedy that puts some columns on a log scale, beside those that are already."""
    if not columns:
        return ()
    label = f"Use a log scale for {listed(columns, len(columns))}"
    return (Remedy(label, {"log": (*logged, *columns)}),)


def no_log(column: str, logged: Sequence[str]) -> tuple[Remedy, ...]:
    rest = tuple(name for name in logged if name != column)
    return (Remedy(f"No log scale for {column}", {"log": rest}),)


@dataclass(frozen=True)
class ConstantColumn(Notice):
    code = "constant_column"
    column: str
    value: float

    @property
    def message(self) -> str:
        return f"Column {quoted(self.column)} is {self.value:.12g} in every row, so it is left out."


@dataclass(frozen=True)
class ConstantColumns(Notice):
    code = "constant_column"
    columns: tuple[str, ...]

    @property
    def message(self) -> str:
        count = len(self.columns)
        return f"{count} columns are left out, as they never vary: {choices(self.columns)}."


@dataclass(frozen=True)
class ConstantChanged(Notice):
    code = "constant_column"
    column: str
    value: float
    rows: RowList

    @property
    def message(self) -> str:
        return (
            f"Column {quoted(self.column)} was {self.value:.12g} throughout the reference, and"
            f" differs in {self.rows}. The model leaves it out, so that flags no row."
        )


@dataclass(frozen=True)
class EmptyColumns(Notice):
    code = "missing_values"
    columns: tuple[str, ...]

    @property
    def message(self) -> str:
        return f"Left out for being empty: {choices(self.columns)}."


@dataclass(frozen=True)
class RowsWithGaps(Notice):
    code = "missing_values"
    rows: RowList
    total: int
    columns: tuple[str, ...]  # the one that lacks most comes first

    @property
    def message(self) -> str:
        count, worst = len(self.rows), quoted(self.columns[0])
        advice = f" Leave out {worst}, which lacks the most, to score more rows."
        return (
            f"{count:,} of {self.total:,} rows {'is' if count == 1 else 'are'} not scored, for a"
            f" missing value in {names(self.columns)}: {self.rows}.{advice * bool(self.remedies)}"
        )


@dataclass(frozen=True)
class NotPositive(Notice):
    code = "not_positive"
    column: str
    rows: RowList

    @property
    def message(self) -> str:
        return (
            f"Column {quoted(self.column)} is zero or negative in {self.rows}. Such values"
            " have no logarithm, so their rows are not scored."
        )
