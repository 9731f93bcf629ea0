"""Notices about exact fits: relations between columns, ties and repeated rows."""

from collections.abc import Sequence
from dataclasses import dataclass

from mahaviz.notices.notice import Notice, RowList
from mahaviz.notices.phrases import LISTED, choices, counted, listed, names, quoted, significant


@dataclass(frozen=True)
class Equation:
    """A relation in column names. As text: "total = x1 + 2 × x2 - 5"."""

    target: str
    terms: tuple[tuple[float, str], ...]  # each slope with its column
    constant: float
    rounded: bool

    def __str__(self) -> str:
        parts = []
        for slope, name in self.terms:
            size = significant(abs(slope), 4)
            parts.append((slope, name if size == "1" else f"{size} × {name}"))
        if self.constant or not parts:
            parts.append((self.constant, significant(abs(self.constant), 6 if parts else 12)))
        right = "".join(f" {'-' if sign < 0 else '+'} {text}" for sign, text in parts)
        return f"{self.target} = {'-' * (right[1] == '-')}{right[3:]}"


@dataclass(frozen=True)
class DependentColumn(Notice):
    code = "dependent_column"
    equation: Equation

    @property
    def message(self) -> str:
        return (
            f"Column {quoted(self.equation.target)} is left out, as it adds nothing:"
            f" {self.equation} in every row{_up_to(self.equation)}."
        )


class NearlyConstant(DependentColumn):
    """A column that varies only by the errors of arithmetic."""

    code = "constant_column"


@dataclass(frozen=True)
class DependentColumns(Notice):
    code = "dependent_column"
    columns: tuple[str, ...]

    @property
    def message(self) -> str:
        return (
            f"{len(self.columns)} columns are left out, as they copy or sum others:"
            f" {choices(self.columns)}."
        )


@dataclass(frozen=True)
class BrokenRelation(Notice):
    code = "exact_fit"
    equation: Equation
    total: int
    rows: RowList

    @property
    def message(self) -> str:
        return (
            f"{_obeyed(self.equation, self.total, len(self.rows))} Only {self.rows}"
            f" break{'s' * (len(self.rows) == 1)} that rule, which is enough to be flagged: check"
            " for typos. The size of a break sets the row's distance, which can be very large."
            " Other rows are judged by their distance as usual."
        )


@dataclass(frozen=True)
class BrokenInNewRows(Notice):
    code = "exact_fit"
    equation: Equation
    rows: RowList

    @property
    def message(self) -> str:
        return (
            f"In the reference, {self.equation}{_up_to(self.equation)}. Here {self.rows}"
            f" break{'s' * (len(self.rows) == 1)} that rule, which is enough to be flagged."
        )


@dataclass(frozen=True)
class Tie(Notice):
    """A relation that at least h rows obey, and too many others do not."""

    code = "exact_fit"
    equation: Equation
    total: int
    differing: int
    others_fitted: bool  # some columns are free of ties

    @property
    def message(self) -> str:
        return (
            f"{_obeyed(self.equation, self.total, self.differing)} That leaves"
            f" {counted(self.differing, 'row')}, too large a share to be errors, so none is flagged"
            f" merely for differing.{_treatment([self.equation], self.others_fitted)}"
        )


class MinorityTie(Tie):
    """A tie of fewer than h rows, onto which the fit collapsed all the same."""

    code = "common_value"


@dataclass(frozen=True)
class Ties(Notice):
    code = "exact_fit"
    equations: tuple[Equation, ...]
    shares: tuple[float, ...]
    others_fitted: bool

    @property
    def message(self) -> str:
        pairs, count = zip(self.equations, self.shares, strict=True), len(self.equations)
        told = listed((f"{equation} in {share:.0%}" for equation, share in pairs), count)
        treatment = _treatment(self.equations, self.others_fitted)
        return f"{count} columns are tied in many rows: {told}.{treatment}"


@dataclass(frozen=True)
class RepeatedRows(Notice):
    code = "repeated_rows"
    rows: RowList  # the first of each set of equal rows
    counts: tuple[int, ...]
    total: int

    @property
    def message(self) -> str:
        pairs = zip(self.rows.names(LISTED), self.counts, strict=False)
        told = listed(
            (f"row {row} appears {count:,} times" for row, count in pairs), len(self.rows)
        )
        return (
            f"{sum(self.counts):,} of {self.total:,} rows are repeated, identical copies of"
            f" {counted(len(self.rows), 'row')}: {told}. The MCD would collapse onto them, so it"
            " counts each once, and then scores every row. If the copies are mistakes, such as"
            " defaults or a faulty join, remove the duplicates."
        )


class RepeatedOnPlane(RepeatedRows):
    """Copies of so few rows that h rows lie on a plane."""

    code = "exact_fit"


def _up_to(equation: Equation) -> str:
    return ", up to rounding" if equation.rounded else ""


def _obeyed(equation: Equation, total: int, off: int) -> str:
    return f"In {total - off:,} of {total:,} rows, {equation}{_up_to(equation)}."


def _treatment(ties: Sequence[Equation], others_fitted: bool) -> str:
    if not others_fitted:
        return (
            f"{_question(ties)} The MCD cannot be fitted to such ties, so the robust estimate comes"
            " from the rows that are not far out, with a spread wide enough for the usual other"
            " values."
        )
    return (
        f"{_question(ties)} The MCD is fitted without {names([tie.target for tie in ties])}, and"
        " then extended by regression, with a spread wide enough for the usual other values. The"
        " false-alarm rate is approximate."
    )


def _question(ties: Sequence[Equation]) -> str:
    values = {significant(tie.constant, 12) for tie in ties if not tie.terms}
    if len(values) != 1:
        return ""
    value = values.pop()
    if value in ("0", "-1") or "99" in value:
        return f" Does {value} mean missing? If so, empty those cells or leave the column out."
    return f" Is {value} a limit of the scale, an effect of rounding, or a filler for missing?"
