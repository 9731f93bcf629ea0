"""Two people on one review, each at their own process of the server."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from tests.web.reviewer import Reviewer


@pytest.fixture
def pair(start):
    """Row 5 has two wrong cells, row 9 a swap, and rows 21 to 23 a 0 in `c`."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(120, 1)) + 0.4 * rng.normal(size=(120, 5)) + [20, 40, 60, 80, 100]
    values[4, :2] = 200, 7
    values[8, [1, 3]] = values[8, [3, 1]]
    values[20:23, 2] = 0
    content = pd.DataFrame(values.round(2), columns=list("abcde")).to_csv(index=False).encode()
    one = start()
    query = f"?dataset=upload&upload={one.post(content).json['id']}"
    return Reviewer(one, query, "one"), Reviewer(start(), query, "two")


def test_each_learns_of_the_other_and_is_sent_elsewhere(pair, monkeypatch):
    one, two = pair
    cells = list(one.queue())
    first = cells[0]
    following = next(cell for cell in cells if cell.split(":")[0] != first.split(":")[0])
    two.post("decisions/here", cell=following)
    reply = one.decide("exclude", first)
    assert reply["cell"].split(":")[0] != following.split(":")[0]
    assert two.post("decisions/here", cell=following).json == {"step": 1, "others": [reply["cell"]]}
    two.post("decisions/here")
    assert one.post("decisions/here", cell=first).json["others"] == []
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 60)
    assert two.post("decisions/here", cell=first).json["others"] == []


@pytest.mark.parametrize(
    ("theirs", "mine"),
    [
        (("keep", "5:a"), ("missing", "5:a")),
        (("keep", "5:a"), ("keep", "5:a")),
        (("exclude", "5:b"), ("missing", "5:a")),
        (("missing", "5:b"), ("exclude", "5:a")),
    ],
)
def test_a_decision_on_what_has_changed_since_it_was_shown_asks_first(pair, theirs, mine):
    one, two = pair
    two.decide(*theirs, note="measured again")
    question = one.asked(*mine, seen=0)
    assert "measured again" in question["decisions"][0]
    assert len(one.decided()) == 1
    two.decide("note", theirs[1], note="and again")
    question = one.asked(*mine, seen=0, confirmed=question["step"])
    one.decide(*mine, seen=0, confirmed=question["step"])
    assert one.decided()[-1] == (5, "a", mine[0])


def test_decisions_on_other_cells_and_those_that_were_shown_ask_nothing(pair):
    one, two = pair
    step = two.decide("keep", "5:b")["step"]
    one.decide("missing", "5:a", seen=0)
    one.decide("missing", "5:b", seen=step)
    assert [kind for *_, kind in two.decided()] == ["missing", "missing"]


def test_of_two_at_one_moment_one_is_asked(pair):
    def decide(reviewer, cell):
        return reviewer.post("decisions", decision="keep", cells=[cell], seen=0).status_code

    with ThreadPoolExecutor(2) as pool:
        for row in range(1, 9):
            assert sorted(pool.map(decide, pair, [f"{row}:e"] * 2)) == [200, 409]


def test_undo_takes_back_ones_own(pair):
    one, two = pair
    mine, theirs = one.decide("missing", "21:c")["step"], two.decide("keep", "22:c")["step"]
    assert {who: own["step"] for who, own in one.desk()["undo"].items()} == {"one": 1, "two": 2}
    assert one.post("decisions/undo", step=theirs).status_code == 409
    assert one.post("decisions/undo", step=mine).json["cell"] == "21:c"
    assert one.decided() == [(22, "c", "keep")]
    assert one.post("decisions/undo", step=theirs).status_code == 409


def test_a_swap_names_the_decision_on_its_other_cell(pair):
    one, _ = pair
    one.decide("correct", "9:d", value="81.5")
    (named,) = one.asked("suggest", "9:b", seen=1)["decisions"]
    assert "81.5" in named
    assert one.log()["new"].tolist() == ["81.5"]


def test_a_row_comes_back_with_its_corrections(pair):
    one, _ = pair
    one.decide("correct", "5:a", value="20")
    one.decide("exclude", "5:a", note="withdrew")
    (named,) = one.asked("reopen", "5:a", seen=2)["decisions"]
    assert "withdrew" in named
    one.decide("reopen", "5:a", confirmed=2)
    assert one.decided() == [(5, "a", "correct")]


def test_another_decision_brings_no_row_back_unasked(pair):
    one, _ = pair
    one.decide("exclude", "5:a")
    assert len(one.asked("keep", "5:a", seen=1)["decisions"]) == 1
    one.decide("reopen", "5:a", seen=1)
    assert one.decided() == []


def test_a_log_names_the_decisions_that_it_would_replace(pair):
    one, two = pair
    one.decide("missing", "21:c", "22:c")
    log = one.download("decisions.csv")
    assert one.resume(log).status_code == 200
    two.decide("correct", "22:c", value="61.25")
    question = one.resume(log)
    assert (question.status_code, len(question.json["decisions"])) == (409, 1)
    assert "61.25" in question.json["decisions"][0]
    assert one.resume(log, confirmed=question.json["step"]).status_code == 200
    assert one.download("decisions.csv") == log
