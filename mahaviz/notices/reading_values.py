"""Notices about how the cells of a table were read as values."""

from dataclasses import dataclass

from mahaviz.notices.notice import Notice, RowList
from mahaviz.notices.phrases import counted, listed, names, significant


@dataclass(frozen=True)
class MissingCodes(Notice):
    """Numbers such as -99 that seem to stand for missing."""

    code = "missing_codes"
    found: tuple[tuple[float, str, int], ...]  # a code, its column, and its number of cells
    taken: bool  # as missing

    @property
    def message(self) -> str:
        places: dict[float, dict[str, int]] = {}
        for code, column, count in self.found:
            places.setdefault(code, {})[column] = count
        parts = (
            f"{significant(code, 12)} ({counted(sum(counts.values()), 'cell')} of "
            f"{names(list(counts))})"
            for code, counts in places.items()
        )
        codes, one = listed(parts, len(places)), len(places) == 1
        look = f"{codes} {'looks like a code' if one else 'look like codes'} for a missing value"
        if self.taken:
            return f"{look}, so those cells count as missing."
        return f"{look}. Those cells were analysed as numbers all the same."


@dataclass(frozen=True)
class LongTexts(Notice):
    """Texts that are too long for a cell of a workbook."""

    code = "long_text"
    columns: tuple[str, ...]
    count: int
    limit: int

    @property
    def message(self) -> str:
        return (
            f"In {names(self.columns)}, Excel's limit of {self.limit:,} characters is passed by "
            f"{counted(self.count, 'cell')}. In a workbook such a text is cut; a CSV file keeps "
            "all of it."
        )


@dataclass(frozen=True)
class StraightLining(Notice):
    """Respondents who give one answer to every rating item."""

    code = "straight_lining"
    rows: RowList

    @property
    def message(self) -> str:
        return (
            f"{counted(len(self.rows), 'row')} give one answer to every rating item: {self.rows}. "
            "They were scored but left out of the fit, which they would bend. A distance rarely "
            "flags such rows, so check them yourself."
        )
