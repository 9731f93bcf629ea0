from urllib.parse import parse_qs, urlsplit

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import mahaviz
from benchmarks.browser import PHONE, PROJECTOR, settle, upload
from benchmarks.dragging import LESSON, pixels, ringed

PLOT = "#first-plot"


def edits(page):
    return parse_qs(urlsplit(page.url).query).get("edits", [""])[0].split("*")[1:]


def place(entry):
    return [float(number) for number in entry.lstrip("am").split("_")[-2:]]


def press(page, name):
    page.locator("#editor").get_by_text(name, exact=True).click()
    settle(page)


def download(page):
    with page.expect_download() as started:
        press(page, "Download")
    return pd.read_csv(started.value.path())


def test_both_fits_follow_a_drag_and_back_undoes_it(visit):
    page = visit(LESSON)
    title = page.locator(f"{PLOT} h3")
    before = title.inner_text()
    page.mouse.move(*pixels(page, PLOT, *ringed(page, PLOT)))
    page.mouse.down()
    page.mouse.move(*pixels(page, PLOT, 20, -9), steps=6)
    expect(page.locator("#now")).to_contain_text("classical correlation is −")
    assert edits(page) == []
    page.mouse.up()
    settle(page)
    assert place(*edits(page)) == pytest.approx([20, -9], abs=0.1)
    assert title.inner_text() != before
    page.go_back()
    expect(title).to_have_text(before)


def test_points_are_added_removed_and_reset(visit):
    page = visit(LESSON, plots=["first-plot"])
    for x in (10, 13, 16):  # faster than the frames come
        page.mouse.click(*pixels(page, PLOT, x, -5))
    expect(page.locator("#now")).to_contain_text("203 points")
    assert "row=203" in page.url
    settle(page)
    page.mouse.click(*pixels(page, PLOT, 13, -5))
    press(page, "Remove")
    page.get_by_role("link", name="Open this in Explore").click()
    settle(page)
    assert download(page)["x1"].tolist()[200:] == pytest.approx([10, 16], abs=0.1)
    press(page, "Reset")
    assert len(download(page)) == 200


def test_a_finger_drags_a_point_and_scrolls_elsewhere(visit):
    page = visit(LESSON, viewport=PHONE, has_touch=True, is_mobile=True)
    page.locator(PLOT).scroll_into_view_if_needed()
    session = page.context.new_cdp_session(page)

    def swipe(start, end):
        for k, kind in enumerate(["touchStart", *["touchMove"] * 6]):
            x, y = (a + (b - a) * k / 6 for a, b in zip(start, end, strict=True))
            session.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]}
            )
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        settle(page)

    scrolled = page.evaluate("scrollY")
    swipe(pixels(page, PLOT, *ringed(page, PLOT)), pixels(page, PLOT, 15, -8))
    assert place(*edits(page)) == pytest.approx([15, -8], abs=0.2)
    assert page.evaluate("scrollY") == scrolled
    swipe(pixels(page, PLOT, 20, 3), pixels(page, PLOT, 20, -9))
    assert len(edits(page)) == 1
    assert page.evaluate("scrollY") < scrolled


def test_the_keyboard_moves_chooses_adds_and_removes(visit):
    page = visit(LESSON)
    x, y = ringed(page, PLOT)
    page.locator("[data-moves]").focus()
    expect(page.locator("#key-hint")).to_be_visible()
    for key in ["Shift+ArrowRight"] * 4 + ["ArrowDown"]:
        page.keyboard.press(key)
    settle(page)
    moved = pixels(page, PLOT, *place(*edits(page)))
    assert [a - b for a, b in zip(moved, pixels(page, PLOT, x, y), strict=True)] == pytest.approx(
        [200, 10], abs=2
    )
    page.keyboard.press("PageUp")
    settle(page)
    assert ringed(page, PLOT)[0] < 4
    # Add hands the focus back to the keys that move a point.
    for keys, rows in [("Tab Enter", 201), ("Tab Tab Enter", 200), ("Enter", 199)]:
        for key in keys.split():
            page.keyboard.press(key)
        settle(page)
        expect(page.locator("#now")).to_contain_text(f"{rows} points")


def test_explore_edits_a_log_scale_table_and_downloads_what_it_analysed(visit, barriers):
    page, plot = visit("/?dataset=animals&repeats=5", plots=["robust-contours"]), "#robust-contours"
    page.get_by_role("switch", name="Edit points").check()
    settle(page)
    start, end = pixels(page, plot, *ringed(page, plot)), pixels(page, plot, 0, 8)
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=8)
    page.wait_for_timeout(300)
    assert pixels(page, plot, 0, 8) == pytest.approx(end, abs=1)
    page.mouse.up()
    settle(page)
    assert ringed(page, plot) == pytest.approx([0, 8], abs=0.1)
    table, columns = download(page), ["body_kg", "brain_g"]
    assert place(*edits(page)) in table[columns].to_numpy().tolist()
    expected = mahaviz.analyze(table, log=columns).robust.flagged.sum()
    expect(page.locator("#robust-count")).to_have_text(str(expected))
    assert barriers(page) == []


def test_a_files_row_with_a_gap_moves_along_one_axis_and_a_point_is_added(visit, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(50, 5, (80, 2)).round(1), columns=[*"ab"])
    frame.loc[[2, 30, 60], "b"] = -999  # a code, so only the page knows it for a gap
    frame.loc[5, "b"] = np.nan
    frame.to_csv(tmp_path / "gaps.csv", index=False)
    page, plot = visit("/?repeats=5", plots=["robust-contours"]), "#robust-contours"
    upload(page, tmp_path / "gaps.csv")
    for row in 3, 6:
        page.evaluate("(row) => mahaviz.set({ edit: true, row })", row)
        settle(page)
        page.locator(plot).scroll_into_view_if_needed()
        page.mouse.move(*pixels(page, plot, *ringed(page, plot)))
        page.mouse.down()
        page.mouse.move(*pixels(page, plot, 60, 55), steps=4)
        page.mouse.up()
        settle(page)
    press(page, "Add")
    edited = download(page)
    assert edited.a[[2, 5]].tolist() == pytest.approx([60, 60], abs=0.3)
    np.testing.assert_array_equal(edited.b[:80], frame.b)
    assert len(edited) == 81


@pytest.mark.parametrize("viewport", [PROJECTOR, PHONE], ids=["projector", "phone"])
@pytest.mark.parametrize(
    ("path", "plot", "to"),
    [("/?dataset=animals&edit=1&repeats=5", "#robust-contours", (0, 8)), (LESSON, PLOT, (20, -9))],
    ids=["explore", "lesson"],
)
def test_a_plot_stays_under_the_pointer_when_words_above_it_wrap(visit, path, plot, to, viewport):
    page = visit(path, viewport=viewport, plots=[plot[1:]])
    page.locator(plot).scroll_into_view_if_needed()
    settle(page)
    end = pixels(page, plot, *to)
    page.mouse.move(*pixels(page, plot, *ringed(page, plot)))
    page.mouse.down()
    page.mouse.move(*end, steps=4)
    title = page.locator(f"{plot} h3")
    height = title.bounding_box()["height"]
    title.evaluate("(title) => (title.style.lineHeight = 4)")
    assert pixels(page, plot, *to) == pytest.approx(end, abs=1)
    page.mouse.up()
    assert title.bounding_box()["height"] > height


@pytest.mark.parametrize("query", ["p=3", "n=5000"])
def test_only_small_tables_of_two_columns_can_be_edited(visit, query):
    page = visit(f"/?edit=1&repeats=5&{query}", plots=[])
    assert page.get_by_role("switch", name="Edit points").count() == 0
    expect(page.locator("#editor")).to_be_hidden()


def test_edits_that_do_not_fit_are_named_and_can_be_dropped(visit):
    page = visit(f"{LESSON}?edits=0_1*r999", plots=[])
    expect(page.locator("#problems")).to_contain_text("r999")
    page.locator("#problems button").click()
    expect(page.locator("#problems")).to_be_empty()


def test_a_full_link_says_so(visit):
    page = visit(f"{LESSON}?edits=0_1" + "*a1.25_1.5" * 299 + "*r1*r1")
    page.mouse.click(*pixels(page, PLOT, 15, -5))
    expect(page.locator("#status")).to_contain_text("no more edits")
    expect(page.locator("#now")).to_contain_text("497 points")
