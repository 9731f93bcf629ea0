"""The standing decisions that a step would replace, which its author is asked about first."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mahaviz.analysis.decisions import CORRECT, EXCLUDE
from mahaviz.caching import cached_property
from mahaviz.data.table import Table
from mahaviz.findings.decisions_made import decision_in_words
from mahaviz.notices.phrases import counted, quoted
from mahaviz.web.shared.placed_decisions import REOPEN, Ledger

_LISTED = 12
_CELL = ["row", "column"]


@dataclass(eq=False)
class QuestionError(Exception):
    """Nothing was stored. To go on, send the request again with `confirmed` set to `step`."""

    question: str
    decisions: list[str]
    step: int


@dataclass(frozen=True, eq=False)
class Conflicts:
    table: Table
    label: str | None
    author: str
    now: Ledger
    new: pd.DataFrame  # the step's decisions

    def ask_if_changed(self, seen: Ledger) -> None:
        """Raises QuestionError if the step's cells have other decisions than they had in `seen`."""
        if seen.revision == self.now.revision:
            return
        before, after = self._concerned(seen), self._concerned(self.now)
        added = after[~_keys(after, "step").isin(_keys(before, "step"))]
        gone = before[~_keys(before).isin(_keys(after))].assign(decision=REOPEN, note="", author="")
        if len(added) or len(gone):
            question = "This has changed since it was shown to you. Apply your decision anyway?"
            self._ask(question, pd.concat([added, gone]))

    def ask_if_replacing(self, shown: tuple[int, str] | None) -> None:
        """Raises QuestionError if the step replaces a decision, other than that on the cell which
        is `shown` with it. Even there, only Reopen brings a row back unasked."""
        replaced = self.replaced
        if shown and len(replaced):
            on_show = (replaced["row"] == shown[0]) & (replaced["column"] == shown[1])
            meant = (replaced["decision"] != EXCLUDE) | replaced["by"].isin([REOPEN, EXCLUDE])
            replaced = replaced[~(on_show & meant)]
        if len(replaced):
            self._ask(f"This replaces {counted(len(replaced), 'decision')}. Go on?", replaced)

    @cached_property
    def replaced(self) -> pd.DataFrame:
        """The standing decisions of which something is lost, and the kind that it is lost `by`."""
        if not np.isin(self.now.decisions.frame["row"], self.new["row"]).any():
            return self.new[:0]
        new = self.new.set_index(_CELL)[["decision", "new", "note"]]
        pairs = _standing(self.now).join(
            new.set_axis(["by", "by_new", "by_note"], axis=1), on=_CELL, how="inner"
        )
        other_value = (pairs["decision"] == CORRECT) & (pairs["new"] != pairs["by_new"])
        other_note = (pairs["note"] != "") & (pairs["note"] != pairs["by_note"])
        return pairs[(pairs["decision"] != pairs["by"]) | other_value | other_note]

    def _concerned(self, ledger: Ledger) -> pd.DataFrame:
        """The decisions on the step's cells. An exclusion concerns every cell of its row."""
        made, new = _standing(ledger), self.new
        excluding = made["row"].isin(new["row"][new["decision"] == EXCLUDE])
        excluded = (made["decision"] == EXCLUDE) & made["row"].isin(new["row"])
        return made[_keys(made).isin(_keys(new)) | excluding | excluded]

    def _ask(self, question: str, decisions: pd.DataFrame) -> None:
        lines = []
        for _, made in decisions.iloc[:_LISTED].iterrows():
            words = decision_in_words(self.table, self.label, made)
            words += ", by someone else" * (made["author"] not in ("", self.author))
            lines.append(words + f": {quoted(made['note'])}" * bool(made["note"]))
        if len(decisions) > _LISTED:
            lines.append(f"and {len(decisions) - _LISTED:,} more")
        raise QuestionError(question, lines, self.now.revision.number)


def _standing(ledger: Ledger) -> pd.DataFrame:
    frame = ledger.decisions.frame.astype({"row": np.intp})
    return frame.assign(author=ledger.authors, step=ledger.steps)


def _keys(decisions: pd.DataFrame, *more: str) -> pd.MultiIndex:
    return pd.MultiIndex.from_frame(decisions[[*_CELL, *more]])
