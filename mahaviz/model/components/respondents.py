"""The check for respondents who give one answer to all or nearly all rating items."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from mahaviz.model.draft import Draft
from mahaviz.model.parts import Check, CheckedRows
from mahaviz.model.surveys import is_survey, one_scale_items
from mahaviz.notices import Adaptation, Notice, Remedy, RowList
from mahaviz.notices.context import UniformRespondents
from mahaviz.spec import Selection
from mahaviz.stats.estimates import Floats, Mask

_FEWEST_ANSWERS = 5
_NEARLY = 0.1  # the share of a row's answers that may differ
_RARE = 0.01  # honest rows hardly ever come close if no more than this share do


@dataclass(frozen=True)
class RespondentCheck(Check):
    items: tuple[str, ...]  # in the table's order
    least: float  # the distance that failing adds; 0 where honest rows answer so too

    @property
    def reads(self) -> tuple[str, ...]:
        return self.items

    @property
    def judges_respondents(self) -> bool:
        return True

    def distances(self, rows: CheckedRows) -> Floats:
        given, _, most = _counts(self._answers(rows))
        uniform = _within(given, most, len(self.items), np.floor(_NEARLY * given))
        return np.where(uniform, self.least, 0.0)

    def ranges(self, rows: CheckedRows) -> None:
        return None

    def reasons(self, rows: CheckedRows, column: str) -> list[str]:
        counts = zip(*_counts(self._answers(rows)), strict=True)
        shares = [(one, f"{most} of {n}" if most < n else f"all {n}") for n, one, most in counts]
        return [f"gives one answer, {answer:g}, to {share} items" for answer, share in shares]

    def measures(self, rows: CheckedRows) -> Mapping[str, Floats]:
        answers = self._answers(rows)
        run, longest = np.zeros((2, len(answers)), dtype=int)
        for before, column in zip([np.nan, *answers.T[:-1]], answers.T, strict=True):
            run = np.where(column == before, run + 1, ~np.isnan(column))
            np.maximum(longest, run, out=longest)
        spread = np.ma.masked_invalid(answers).std(axis=1, ddof=1).filled(np.nan)
        return {"longest_run": longest, "answer_spread": spread}

    def notices(self, rows: CheckedRows, failed: RowList) -> Iterator[Notice]:
        yield UniformRespondents(failed)

    def describe(self, selection: Selection) -> Iterator[Adaptation]:
        if self.least:
            sentence = "A row that gives one answer to all or nearly all rating items is flagged."
            undo = Remedy("Treat them as any other", {"uniform_answers": "fit"})
            yield Adaptation("uniform", sentence, (undo,))

    def _answers(self, rows: CheckedRows) -> Floats:
        return np.array([rows[name] for name in self.items]).T


def respondent_check(draft: Draft, least: float) -> RespondentCheck | None:
    """For a survey. It flags nothing where a ceiling makes uniform answers honest and common."""
    if not is_survey(draft):
        return None
    items = {draft.columns[j] for j in one_scale_items(draft.values[draft.sample])}
    check = RespondentCheck(
        tuple(name for name in draft.table.frame.columns if name in items), least
    )
    rows = CheckedRows(draft.table, draft.logs, seen=True)
    given, _, most = _counts(check._answers(rows))
    allowed = np.floor(_NEARLY * given)
    uniform = _within(given, most, len(items), allowed)
    # Among honest answers, those that come close outnumber those that are uniform.
    close = np.mean(_within(given, most, len(items), 2 * allowed + 1) & ~uniform)
    if draft.method.uniform_answers == "fit" or close > max(_RARE, uniform.mean() / 2):
        return replace(check, least=0)
    if uniform.any() and not any(each.code == UniformRespondents.code for each in draft.notices):
        draft.notices += check.notices(rows, RowList(np.flatnonzero(uniform)))
    return check


def _counts(answers: Floats) -> tuple[Floats, Floats, Floats]:
    """Each row's number of answers, its most common one, and how often it gives that."""
    given, ordered = np.count_nonzero(~np.isnan(answers), axis=1), np.sort(answers, axis=1)
    common = ordered[np.arange(len(answers)), np.maximum(given - 1, 0) // 2]  # if it has a majority
    return given, common, np.count_nonzero(answers == common[:, None], axis=1)


def _within(given: Floats, most: Floats, items: int, allowed: Floats) -> Mask:
    return np.asarray((given >= max(_FEWEST_ANSWERS, items / 2)) & (given - most <= allowed))
