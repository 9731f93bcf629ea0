"""Notices about a link's query string."""

from dataclasses import dataclass

from mahaviz.errors import DataError
from mahaviz.notices.notice import Notice, Remedy


@dataclass(frozen=True)
class BadSetting(Notice):
    """A query value that was replaced by its default."""

    code = "bad_setting"
    key: str
    text: str
    allowed: str

    @property
    def message(self) -> str:
        return (
            f"The link sets {self.key} to “{self.text[:60]}”, but it must be {self.allowed}."
            " The default is used."
        )


def bad_setting(key: str, text: str, allowed: str) -> BadSetting:
    return BadSetting(
        key, text, allowed, remedies=(Remedy("Take it out of the link", {key: None}),)
    )


@dataclass(frozen=True)
class BadEdits(Notice):
    """Point edits that do not suit the table, and were not applied."""

    code = "bad_setting"
    refusal: DataError

    @property
    def message(self) -> str:
        return str(self.refusal)
