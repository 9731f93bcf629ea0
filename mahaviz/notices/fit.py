"""Notices that cast doubt on a fit."""

from dataclasses import dataclass

from mahaviz.notices.notice import Notice, RowList
from mahaviz.notices.phrases import counted, names, quoted

_LOG_HINT = " A log scale may help."
_SHAPES = {
    "heavy_tails": "they crowd the centre and have heavy tails",
    "hollow": "too few lie near the centre, as in a ring or in separate groups",
    "curved": "their cloud is curved or lopsided",
}


@dataclass(frozen=True)
class FewRows(Notice):
    code = "few_rows"
    n: int
    p: int
    needed: int  # for the calibrated rule to keep its rate

    @property
    def message(self) -> str:
        n, p = self.n, self.p
        size = f"{counted(n, 'row')} are few for {counted(p, 'column')}."
        advice = f" The usual advice is more rows than the square of the columns, here {p * p:,}."
        remedy = " Add rows" + (", or choose fewer columns." if p > 1 else ".")
        if n >= self.needed:
            return f"{size}{advice} Mild outliers may be missed.{remedy}"
        return (
            f"{size} Below {self.needed:,} rows the fit is unsteady: the calibrated rule errs"
            " toward flagging too few, and the textbook rule flags far too many."
            f"{advice * (n <= p * p)}{remedy}"
        )


@dataclass(frozen=True)
class HugeDistance(Notice):
    code = "huge_distance"
    rows: RowList
    largest: float
    worst: RowList
    column: str | None  # None if no single cell of the worst row explains it
    cell: str

    @property
    def message(self) -> str:
        start = f"The robust distance is huge in {self.rows}, up to {self.largest:.2g}."
        if self.column is None:
            return (
                f"{start} The other rows lie very close to a plane, so one column nearly follows"
                " from the others, and a small step off that plane counts for much."
            )
        return (
            f"{start} Row {self.worst.names(1)[0]} has {self.cell} in {quoted(self.column)}: look"
            " for a typo, another unit, or a code for a missing value."
            f"{_LOG_HINT * bool(self.remedies)}"
        )


@dataclass(frozen=True)
class SharedValue(Notice):
    code = "common_value"
    column: str
    cell: str
    rows: RowList

    @property
    def message(self) -> str:
        return (
            f"Many flagged rows have the same value, {self.cell}, in {quoted(self.column)}:"
            f" {self.rows}. Does {self.cell} mean missing? If so, empty those cells or leave the"
            " column out."
        )


@dataclass(frozen=True)
class RivalFit(Notice):
    code = "rival_fit"
    own: str  # the title of each method
    rival: str
    only_own: int
    only_rival: int
    sample: int | None  # the number of rows compared, if not all

    @property
    def message(self) -> str:
        among = f"In a sample of {self.sample:,} rows, " if self.sample else ""
        return (
            f"Two searches disagree. {among}{self.own} flags {counted(self.only_own, 'row')} that"
            f" {self.rival} does not, and {self.rival} flags {self.only_rival:,} that it does not."
            " A tight cluster of outliers can draw in the subset of lowest determinant, and the"
            " deterministic search often resists it. Compare the two."
        )


@dataclass(frozen=True)
class NotGaussian(Notice):
    code = "not_gaussian"
    skewed: tuple[str, ...]
    flat: tuple[str, ...]
    shape: str | None  # of the whole cloud: "heavy_tails", "hollow" or "curved"

    @property
    def message(self) -> str:
        states = (self.skewed, "skewed"), (self.flat, "flat or split into groups")
        causes = [f"{names(c)} {'are' if c[1:] else 'is'} {state}" for c, state in states if c]
        return (
            "The unflagged rows are far from Gaussian:"
            f" {'; '.join(causes) or _SHAPES[str(self.shape)]}. The promised false-alarm rate does"
            f" not hold, so read the distances as a ranking.{_LOG_HINT * bool(self.remedies)}"
        )


@dataclass(frozen=True)
class ManyFlagged(Notice):
    code = "many_flagged"
    flagged: int
    total: int

    @property
    def message(self) -> str:
        return (
            f"{self.flagged:,} of {self.total:,} rows are flagged. So many are seldom errors: look"
            " in the plots for separate groups, and fit each apart, or for skewed columns."
        )


@dataclass(frozen=True)
class Subgroup(Notice):
    code = "subgroup"
    column: str
    levels: tuple[str, ...]
    size: int  # of those levels together
    flagged_inside: int
    flagged: int
    sample: int | None

    @property
    def message(self) -> str:
        start = f"In a sample of {self.sample:,} rows, most" if self.sample else "Most"
        return (
            f"{start} flagged rows ({self.flagged_inside:,} of {self.flagged:,}) have"
            f" {quoted(self.column)} equal to {' or '.join(map(quoted, self.levels))}, and"
            f" {self.flagged_inside / self.size:.0%} of such rows are flagged. They may be a group"
            " of their own, and not errors. Look at one group at a time, or fit each apart."
        )
