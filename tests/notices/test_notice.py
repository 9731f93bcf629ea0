from dataclasses import dataclass

import numpy as np

from mahaviz.notices import Notice, RowList
from mahaviz.notices.phrases import names


@dataclass(frozen=True, eq=False, repr=False)
class TwoLists(Notice):
    code = "two_lists"
    rows: RowList
    columns: tuple[str, ...]
    unmentioned: tuple[int, ...]

    @property
    def message(self):
        return f"In {names(self.columns)}: {self.rows}."


def test_each_list_that_is_cut_short_is_known_by_its_parameter_whatever_the_words():
    notice = TwoLists(RowList(np.arange(8)), ("and 3 more", *"bcdefgh"), tuple(range(8)))
    rests = [part for part in notice.parts if not isinstance(part, str)]
    assert [(key, rest.shown, rest.count) for key, rest in rests] == [
        ("columns", 5, 8),
        ("rows", 5, 8),
    ]
    words = (part if isinstance(part, str) else str(part[1]) for part in notice.parts)
    assert "".join(words) == notice.message
