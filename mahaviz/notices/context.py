"""Notices about categories, clusters and respondents."""

from dataclasses import dataclass

from mahaviz.notices.notice import Notice, RowList
from mahaviz.notices.phrases import counted, listed, names, quoted


@dataclass(frozen=True)
class LevelsApart(Notice):
    """Levels whose rows would all be flagged, were they not compared with each other."""

    code = "subgroup"
    column: str
    levels: tuple[str, ...]
    rows: RowList

    @property
    def message(self) -> str:
        return (
            f"The {counted(len(self.rows), 'row')} where {quoted(self.column)} is"
            f" {names(self.levels)} lie wholly apart from the rest: {self.rows}. They are compared"
            " with each other, and so are not flagged for that. Check that the difference is real."
        )


@dataclass(frozen=True)
class UnknownLevels(Notice):
    code = "unseen_group"
    column: str
    levels: tuple[str, ...]  # "" for a blank
    rows: RowList

    @property
    def message(self) -> str:
        named = tuple(filter(None, self.levels))
        causes = [f"the reference had too few rows of {names(named)}"] * bool(named)
        causes += ["some cells are blank or missing"] * ("" in self.levels)
        return (
            f"In {quoted(self.column)}, {', and '.join(causes)}: {self.rows}. Such rows are"
            " compared with all the reference's."
        )


@dataclass(frozen=True)
class Clusters(Notice):
    """The clouds beside the largest one."""

    code = "clusters"
    sizes: tuple[int, ...]
    traits: tuple[str, ...]  # what sets each apart, such as "low depth and high mass"
    rows: RowList

    @property
    def message(self) -> str:
        pairs = zip(self.sizes, self.traits, strict=True)
        clouds = [f"{counted(size, 'row')} with {trait}" for size, trait in pairs]
        told = f"{listed(clouds, len(clouds))} form {'a cloud' if len(clouds) == 1 else 'clouds'}"
        return (
            f"{told} of their own. That is one finding: they may share one mistake, or be another"
            " kind of row. If so, measure each row against its own cloud."
        )


@dataclass(frozen=True)
class UniformRespondents(Notice):
    code = "straight_lining"
    rows: RowList

    @property
    def message(self) -> str:
        return f"Flagged for giving one answer to all or nearly all rating items: {self.rows}."
