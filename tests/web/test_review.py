"""The Review page and its routes, asked as the page's script asks them."""

import io
import json
import os
import re
import time

import numpy as np
import pandas as pd
import pytest

import mahaviz
from tests.web.reviewer import Reviewer


@pytest.fixture(scope="module")
def frame():
    """Row 5 has a misplaced decimal point, row 9 a swap, and rows 21 to 23 a 0 in `c`."""
    rng = np.random.default_rng(0)
    values = (rng.normal(size=(120, 1)) + 0.4 * rng.normal(size=(120, 4)) + [20, 40, 60, 80]).round(
        2
    )
    values[4, 0] = round(10 * values[4, 0], 1)
    values[8, [1, 3]] = values[8, [3, 1]]
    values[20:23, 2] = 0
    frame = pd.DataFrame(values, columns=list("abcd"))
    frame.insert(0, "name", [f"part {k + 1}" for k in range(120)])
    return frame


@pytest.fixture
def path(frame, tmp_path):
    frame.to_csv(tmp_path / "parts.csv", index=False)
    return tmp_path / "parts.csv"


@pytest.fixture
def reviewer(dashboard, path):
    return Reviewer(dashboard, dashboard.upload(path))


@pytest.mark.parametrize("settings", ["", "model=adaptive", "method=cellmcd"])
def test_the_planted_errors_lead_the_queue(reviewer, settings):
    items = reviewer.under(settings).desk()["queue"]["items"]
    planted = {"5:a", "9:b", "9:d", "21:c", "22:c", "23:c"}
    assert {item["cell"] for item in items[:6]} == planted


def test_an_item_has_its_suggestion_and_the_nearest_ordinary_rows(reviewer, frame, path):
    item = reviewer.under("cell=5").desk()["item"]
    assert item["suggestion"] == {
        "value": f"{frame.a[4] / 10:g}",
        "slip": "misplaced decimal point",
    }
    result, others = mahaviz.analyze(path), frame[list("bd")]  # its c is suspect too
    squares = (
        ((others - others.iloc[4]) / (others.quantile(0.75) - others.quantile(0.25))) ** 2
    ).sum(axis=1)
    ordinary = ~result.robust.flagged & ~frame.index.isin(result.cells().row)
    nearest = squares[ordinary].nsmallest(3).index
    assert [row["label"] for row in item["comparison"]["similar"]] == list(frame.name[nearest])


def test_each_kind_of_decision_reaches_the_file_and_replays(reviewer, frame, path, tmp_path):
    assert reviewer.download("cleaned.csv") == path.read_bytes()
    assert reviewer.decide("suggest", "9:b")["words"] == "2 cells corrected"
    reviewer.decide("correct", "5:a", value=" 1,019.5 ")
    reviewer.decide("exclude", "23:c")
    reviewer.decide("missing", "21:c", scope="value")
    reviewer.decide("keep", "1:a", "2:a", note="=checked")
    due = frame.copy()
    due.loc[8, ["b", "d"]] = frame.loc[8, ["d", "b"]].to_numpy(float)
    due.loc[4, "a"], due.loc[20:21, "c"] = 1019.5, np.nan
    cleaned = pd.read_csv(io.BytesIO(reviewer.download("cleaned.csv")))
    pd.testing.assert_frame_equal(cleaned, due.drop(22).reset_index(drop=True))
    (tmp_path / "log.csv").write_bytes(reviewer.download("decisions.csv"))
    for kind in ("cleaned.csv", "cleaned.xlsx"):
        mahaviz.clean(path, tmp_path / "log.csv", tmp_path / kind)
        assert (tmp_path / kind).read_bytes() == reviewer.download(kind)


def test_undo_takes_back_one_action_and_only_the_one_that_was_seen(reviewer):
    first = reviewer.decide("keep", "21:c", note="real")["step"]
    second = reviewer.decide("missing", "21:c", "22:c", confirmed=first)["step"]
    assert reviewer.post("decisions/undo", step=first).status_code == 409
    assert reviewer.post("decisions/undo", step=second).json["cell"] == "21:c"
    assert reviewer.log()[["decision", "note"]].values.tolist() == [["keep", "real"]]
    assert reviewer.desk()["undo"][""]["step"] == first


def test_a_decision_leads_to_the_next_open_cell_and_reopening_brings_a_row_back(reviewer):
    order = [item["cell"] for item in reviewer.desk()["queue"]["items"]]
    first, second = sorted(["9:b", "9:d"], key=order.index)
    after = [cell for cell in order[order.index(first) + 1 :] if cell != second]
    assert reviewer.decide("exclude", first)["cell"] == after[0]
    assert reviewer.desk()["decided"] == 2
    reviewer.decide("reopen", second, confirmed=1)
    assert reviewer.decided() == []


@pytest.mark.parametrize(
    "body",
    [
        {"decision": "correct", "cells": ["5:a"], "value": "about 20"},
        {"decision": "correct", "cells": ["5:a"], "value": "inf"},
        {"decision": "correct", "cells": ["5:a", "9:b"], "value": "1"},
        {"decision": "keep", "cells": ["121:a"]},
        {"decision": "keep", "cells": ["5:name"]},
        {"decision": "keep", "cells": "5:a"},
        {"decision": "keep", "cells": ["5:a"], "scope": "none"},
        {"decision": "keep", "cells": ["5:a"], "note": "x" * 2001},
        {"decision": ["keep"], "cells": ["5:a"]},
    ],
)
def test_a_bad_decision_is_refused_and_stores_nothing(reviewer, body):
    assert reviewer.post("decisions", **body).status_code == 422
    assert reviewer.desk()["step"] == 0


def test_two_servers_on_one_folder_see_each_other(reviewer, start):
    other = Reviewer(start(), reviewer.query)
    assert other.desk()["decided"] == 0
    reviewer.decide("keep", "5:a")
    other.decide("missing", "21:c")
    assert reviewer.decided() == other.decided() == [(5, "a", "keep"), (21, "c", "missing")]


def test_another_reading_never_moves_a_decision(reviewer, path, tmp_path):
    reviewer.decide("missing", "22:c")  # the rows before and after it hold the same value
    reviewer.decide("keep", "1:a")
    later = reviewer.under("first_row=3")
    assert later.log()[["row", "label"]].values.tolist() == [["21", "part 22"]]
    assert "Set aside: 1 decision" in json.dumps(later.page()["set-aside"])
    assert len(reviewer.decided()) == 2

    log = later.download("decisions.csv")
    (tmp_path / "log.csv").write_bytes(log)
    mahaviz.clean(path, tmp_path / "log.csv", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == later.download("cleaned.csv")
    fresh = Reviewer(reviewer.dashboard, reviewer.dashboard.upload(path))
    assert fresh.resume(log).status_code == 200
    assert fresh.decided() == [(22, "c", "missing")]


def test_a_decision_stays_on_its_sheet(dashboard, frame, tmp_path):
    with pd.ExcelWriter(tmp_path / "two.xlsx") as book:
        for name in ("one", "two"):
            frame.to_excel(book, sheet_name=name, index=False)
    reviewer = Reviewer(dashboard, dashboard.upload(tmp_path / "two.xlsx"))
    reviewer.decide("missing", "5:a")
    assert reviewer.under("sheet=two").decided() == []
    assert reviewer.under("sheet=one").decided() == [(5, "a", "missing")]


def test_a_decision_is_set_aside_when_the_file_is_transposed(dashboard, tmp_path):
    values = np.random.default_rng(0).integers(10, 99, size=(20, 20))
    np.savetxt(tmp_path / "square.csv", values + values.T, "%d", ",")  # symmetric
    reviewer = Reviewer(dashboard, dashboard.upload(tmp_path / "square.csv")).under(
        "header_row=0&columns=x5&columns=x6"
    )
    reviewer.decide("missing", "3:x5")
    assert reviewer.under("transpose=1").decided() == []


def test_a_log_resumes_as_it_was_or_is_refused_whole(reviewer, dashboard, path):
    reviewer.decide("correct", "5:a", value="20.5", note="'=x\n<b>")
    reviewer.decide("exclude", "21:c")
    log, fresh = reviewer.download("decisions.csv"), Reviewer(dashboard, dashboard.upload(path))
    refusal = fresh.resume(log.replace(b",0.0,", b",0.5,"))
    assert (refusal.status_code, fresh.decided()) == (422, [])
    assert fresh.resume(log).status_code == 200
    assert fresh.download("decisions.csv") == log


def test_visitors_and_generated_tables_do_not_share_decisions(dashboard, tmp_path):
    nobody = Reviewer(dashboard, "?n=20")
    assert nobody.post("decisions", decision="keep", cells=["1:x1"]).status_code == 422
    mine = nobody.under("review=mine")
    mine.decide("correct", "1:x1", value="0.25")
    assert mine.decided() == [(1, "x1", "correct")]
    for other in (nobody, nobody.under("review=yours"), mine.under("seed=5")):
        assert other.decided() == []
    for kind in ("table.csv", "decisions.csv"):
        (tmp_path / kind).write_bytes(mine.download(kind))
    replayed = mahaviz.clean(tmp_path / "table.csv", tmp_path / "decisions.csv")
    assert replayed.x1[0] == 0.25


def test_the_refit_is_of_the_cleaned_file_and_says_so_everywhere(reviewer, tmp_path):
    reviewer.decide("exclude", "5:a")
    refitted = reviewer.under(f"cleaned={reviewer.decide('suggest', '21:c', scope='all')['step']}")
    (tmp_path / "cleaned.csv").write_bytes(reviewer.download("cleaned.csv"))
    due = mahaviz.analyze(tmp_path / "cleaned.csv")
    assert refitted.page("/")["robust-count"]["children"] == str(due.robust.count)
    changes = json.dumps(refitted.page()["refit"])
    assert "No longer flagged: row 9 (part 9), row 21 (part 21)" in changes
    for path in ("/", "/threshold", "/review"):
        assert "This is a cleaned table" in json.dumps(refitted.page(path))
    assert "cleaned table" not in json.dumps(reviewer.page("/"))
    assert not refitted.desk()["refit"]
    refitted.decide("missing", "30:b")
    assert refitted.log()["label"].iloc[-1] == "part 30"
    assert refitted.desk()["refit"]
    assert "Later decisions are not applied" in json.dumps(refitted.page("/"))
    assert "expired or were deleted" in json.dumps(reviewer.under("cleaned=99").page("/"))


def test_the_report_has_a_paragraph_and_keeps_a_note_as_text(reviewer):
    assert "We checked" not in reviewer.download("report.html").decode()
    reviewer.decide("missing", "21:c", scope="value", note="<script>x</script>")
    report = reviewer.download("report.html").decode()
    assert "We checked 120 rows on 4 variables" in report
    assert "recorded on 3 suspect cells, with 3 cells set to missing" in report
    assert "&lt;script&gt;x&lt;/script&gt;" in report


def test_the_report_counts_the_decisions_made_since_the_refit(reviewer):
    refitted = reviewer.under(f"cleaned={reviewer.decide('missing', '21:c')['step']}")
    refitted.decide("exclude", "5:a", note="weighed twice")
    report = refitted.download("report.html").decode()
    for words in ("1 cell set to missing and 1 row excluded", "has 119 rows", "weighed twice"):
        assert words in report
    links = re.findall(
        r"download/(report.html|model.json)[^\"]*cleaned=2", json.dumps(refitted.page())
    )
    assert links == ["report.html", "model.json"]


def test_the_flagged_rows_are_excluded_in_one_step_but_for_those_decided(reviewer, path):
    reviewer.decide("suggest", "5:a")
    reviewer.decide("keep", "21:c")
    step = reviewer.decide("exclude", "9:b", scope="flagged")["step"]
    flagged = set(np.flatnonzero(mahaviz.analyze(path).robust.flagged) + 1)
    assert {9, 22, 23} <= flagged
    assert {row for row, _, kind in reviewer.decided() if kind == "exclude"} == flagged - {5, 21}
    assert not reviewer.desk()["flagged"]
    reviewer.post("decisions/undo", step=step)
    assert len(reviewer.decided()) == 2


def test_a_review_of_a_bundled_table_can_be_deleted(dashboard):
    reviewer = Reviewer(dashboard, "?dataset=hbk&review=mine")
    reviewer.decide("keep", "1:X1")
    reviewer.post("decisions/delete")
    assert (reviewer.decided(), list(dashboard.config.upload_dir.iterdir())) == ([], [])


def test_a_damaged_store_costs_only_its_own_link(reviewer, dashboard, path):
    other = Reviewer(dashboard, dashboard.upload(path))
    for each in (reviewer, other):
        each.decide("keep", "5:a")
    (dashboard.config.upload_dir / reviewer.query[-32:] / "decisions.sqlite").write_bytes(b"?")
    assert "are damaged" in json.dumps(reviewer.page()["damaged"])
    assert "robust-count" in reviewer.under("cleaned=1").page("/")
    assert other.decided() == [(5, "a", "keep")]
    reviewer.post("decisions/restart")
    reviewer.decide("missing", "21:c")
    assert reviewer.decided() == [(21, "c", "missing")]


def test_explore_leads_to_the_same_row_after_a_refit(reviewer):
    step = reviewer.decide("exclude", "2:a", "3:a")["step"]
    shown = json.dumps(reviewer.under(f"cleaned={step}&row=7").page("/"))
    assert "part 9" in shown
    assert re.findall(r"/review\?[^\"]*cell=(\d+)", shown) == ["9"]


def test_the_page_gives_the_day_on_which_decisions_expire(start, path):
    dashboard = start(upload_hours=168)
    reviewer = Reviewer(dashboard, dashboard.upload(path))
    reviewer.decide("keep", "5:a")
    later = time.time() + 3 * 86400
    os.utime(
        dashboard.config.upload_dir / reviewer.query[-32:] / "decisions.sqlite", (later, later)
    )
    day = time.strftime("%d %b %Y", time.gmtime(later + 7 * 86400)).lstrip("0")
    assert day in reviewer.desk()["expiry"]


def test_the_cell_map_marks_the_suspect_cells_worst_rows_first():
    values = np.random.default_rng(1).normal(size=(3000, 5))
    values[7, 2], values[3, 0] = -30, 20
    result = mahaviz.analyze(values)
    cells, (grid, high, low) = result.cells(), result.plot("cells").data
    assert [row[0] for row in grid.customdata[:2]] == ["8:x1", "4:x1"]
    assert (grid.text[0][2], grid.text[1][0]) == ("▼<span> -30</span>", "▲<span> 20</span>")
    assert grid.z[0][2] < 0 < grid.z[1][0]
    counts = [
        sum(int(t.split(" in ")[1].split()[0]) for t in side.hovertext) for side in (high, low)
    ]
    assert counts == [(cells.residual > 0).sum(), (cells.residual < 0).sum()]


def test_a_cell_reached_along_its_row_keeps_the_place_in_the_queue(reviewer):
    order = [item["cell"] for item in reviewer.desk()["queue"]["items"]]
    assert order.index("22:c") > 0
    assert reviewer.under("cell=22:a").desk()["queue"]["next"] == "22:c"
    assert reviewer.decide("keep", "22:a")["cell"] == "22:c"


def test_errors_come_before_the_extreme_rows_of_a_skewed_table(dashboard):
    reviewer = Reviewer(dashboard, "?dataset=topgear&model=gaussian&method=fast")
    errors = {"199:Weight", *(f"{row}:Acceleration" for row in (70, 96, 146, 220, 235))}
    for order, found in (("urgency", errors), ("residual", set())):
        items = reviewer.under(f"queue_order={order}").desk()["queue"]["items"]
        assert {item["cell"] for item in items[:15]} & errors == found


def test_the_cellwise_mcd_is_offered_where_scattered_errors_break_the_fit(dashboard):
    scattered = Reviewer(dashboard, "?n=300&p=10&kind=cells")
    assert "Use the cellwise MCD" in json.dumps(scattered.page()["advice"])
    assert Reviewer(dashboard, "?n=300&p=10&contamination=0").page()["advice"] == {"children": []}


def test_the_paragraph_names_what_the_adaptive_model_did(dashboard):
    reviewer = Reviewer(dashboard, "?dataset=topgear&review=mine&group=Origin&method=fast")
    reviewer.decide("missing", "199:Weight")
    report = reviewer.download("report.html").decode()
    assert re.search(r"after transforming \d+ variables?, within each level of Origin", report)
