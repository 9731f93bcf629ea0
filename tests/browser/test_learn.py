import re

import pytest
from playwright.sync_api import expect

from benchmarks.browser import PHONE, settle
from benchmarks.dragging import pixels, ringed
from mahaviz.web.learn.lessons import STEPS

# One step of each layout, as axe-core is slow.
DISTINCT = ("distance", "one-point", "masking", "c-steps", "two-modes", "wrong-cells")


def turn(page, key="ArrowRight"):
    page.keyboard.press(key)
    settle(page)


def table_row(page, name):
    return [
        float(t) for t in page.locator("#readout tr", has_text=name).locator("td").all_inner_texts()
    ]


def test_a_class_on_a_projector_needs_the_right_arrow_and_no_scrolling(visit, barriers, flaws):
    page = visit("/learn", viewport={"width": 1366, "height": 657})
    for step in STEPS:
        assert step is STEPS[0] or page.url.endswith(step.path)
        assert page.locator(".note").count() == 0
        assert page.locator("#lesson-plots .scatterlayer .trace").count() > 1
        assert page.evaluate("document.documentElement.scrollHeight") <= 657, step.name
        assert flaws(page) == [], step.name
        if step.name in DISTINCT:
            assert barriers(page) == [], step.name
        turn(page)
    assert "/review?n=300" in page.url


def test_open_formulas_need_no_scrolling_and_a_control_is_one_tab_away(visit):
    page = visit("/learn", viewport={"width": 1366, "height": 657}, plots=[])
    page.evaluate("document.getElementById('formulas').open = true")
    for step in STEPS:
        expect(page.locator("#formulas svg").first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollHeight") <= 657, step.name
        page.keyboard.press("Tab")
        expect(page.locator(".touch :focus")).to_have_count(1)
        page.keyboard.press("Escape")
        turn(page)


@pytest.mark.parametrize("button", ["Reset", "Remove"])
def test_the_right_arrow_turns_the_page_after_a_button_that_ends_an_edit(visit, button):
    page = visit("/learn/one-point?edits=0_1*a9_9&row=201")
    page.get_by_role("button", name=button).click()
    settle(page)
    turn(page)
    assert page.url.endswith("/learn/masking")


def test_every_step_fits_a_phone_in_the_dark(visit, barriers, flaws):
    page = visit("/learn", viewport=PHONE, color_scheme="dark", has_touch=True)
    page.locator("#formulas summary").tap()  # once open, they stay open
    for step in STEPS:
        expect(page.locator("#formulas svg").first).to_be_visible()
        assert page.locator("#formulas [data-mjx-error]").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], step.name
        assert flaws(page) == [], step.name
        if step.name in DISTINCT:
            assert barriers(page) == [], step.name
        page.locator("#next").tap()
        settle(page)


def test_a_step_has_its_own_formulas_however_it_was_reached(visit):
    page = visit("/learn/distance", plots=[])
    formulas = page.locator("#formulas math")
    expect(formulas).to_have_count(5)
    turn(page)
    expect(formulas).to_have_count(6)
    turned = formulas.all_text_contents()
    page.reload()
    expect(formulas).to_have_text(turned, timeout=30_000)


def test_arrow_keys_go_back_but_leave_a_slider_alone(visit):
    page = visit("/learn/masking", plots=[])
    page.locator("#set-contamination").focus()
    turn(page)
    assert page.url.endswith("/learn/masking?contamination=0.015")
    expect(page.locator("#now")).to_contain_text("Of 3 outliers")
    page.locator("h1").click()
    turn(page, "ArrowLeft")
    assert page.url.endswith("/learn/one-point")


def test_next_keeps_the_focus_from_step_to_step(visit):
    page = visit("/learn", plots=[])
    page.locator("#next").focus()
    for _ in range(3):
        turn(page, "Enter")
        expect(page.locator("#next")).to_be_focused()
    assert page.url.endswith("/learn/masking")


def test_dragging_one_probe_keeps_both_on_one_circle(visit):
    page = visit("/learn/distance")
    before = table_row(page, "Classical")
    page.mouse.move(*pixels(page, "#second-plot", 138.3, 97.8))
    page.mouse.down()
    page.mouse.move(*pixels(page, "#second-plot", 166.5, 58.8), steps=5)
    page.mouse.up()
    settle(page)
    assert table_row(page, "Ruler")[:2] == pytest.approx([20, 20], abs=1)
    assert table_row(page, "Classical")[1] < before[1] / 2


def test_a_probe_moves_by_keys(visit):
    page = visit("/learn/distance")
    page.locator("[data-moves=a]").focus()
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    settle(page)
    assert "/learn/distance?" in page.url
    assert 38 < table_row(page, "Ruler")[0] < 43


def test_an_arrow_after_add_moves_the_new_point_and_turning_back_keeps_it(visit):
    page = visit("/learn/one-point")
    page.get_by_role("button", name="Add").click()
    settle(page)
    added = ringed(page, "#first-plot")
    turn(page)
    assert ringed(page, "#first-plot")[0] > added[0]
    page.mouse.click(*pixels(page, "#first-plot", 15, -8))
    settle(page)
    turn(page)
    expect(page.locator("#now")).to_contain_text("202 points")
    page.keyboard.press("Escape")
    turn(page)
    assert page.url.endswith("/learn/masking")
    turn(page, "ArrowLeft")
    expect(page.locator("#now")).to_contain_text("202 points")


def test_the_cut_off_line_follows_a_drag(visit):
    page = visit("/learn/cut-off", plots=["second-plot"])

    def cutoff():
        return float(re.search(r"cut-off of ([\d.]+)", page.locator("#now").inner_text())[1])

    for target in (4, 2):
        page.mouse.move(*pixels(page, "#second-plot", cutoff(), 10))
        page.mouse.down()
        page.mouse.move(*pixels(page, "#second-plot", target, 12), steps=5)
        page.mouse.up()
        settle(page)
        assert cutoff() == pytest.approx(target, abs=0.05)
    expect(page.locator("#set-alpha")).to_have_attribute("aria-valuetext", re.compile(r"in \d "))


def test_the_search_steps_and_plays_to_its_end(visit):
    page = visit("/learn/c-steps")
    entries = page.evaluate("history.length")
    page.get_by_role("button", name="One step").click()
    expect(page.locator("#first-plot h3")).to_contain_text("C-step 1")
    page.get_by_role("button", name="Play").click()
    expect(page.locator("#play")).to_have_text("Pause")
    expect(page.locator("#first-plot h3")).to_contain_text("Reweighting", timeout=30_000)
    expect(page.locator("#play")).to_have_text("Play")
    assert page.evaluate("history.length") == entries


def test_turning_the_page_stops_the_player(visit):
    page = visit("/learn/c-steps")
    page.get_by_role("button", name="Play").click()
    turn(page)
    page.wait_for_timeout(1500)
    assert page.url.endswith("/learn/unlucky-start")
    expect(page.locator("#play")).to_have_text("Play")


def test_a_step_opens_in_explore_as_it_was_left(visit):
    page = visit("/learn/masking-hbk?planted=9", plots=[])
    page.get_by_role("link", name="Open this in Explore").click()
    expect(page.locator("#robust-count")).to_have_text("9")


def test_the_users_table_is_still_there_after_a_lesson(visit):
    page = visit("/?dataset=stars", plots=[])
    page.get_by_role("link", name="Learn").click()
    expect(page.locator("h1")).to_contain_text("Same distance")
    turn(page)
    page.get_by_role("link", name="Compare").click()
    expect(page).to_have_url(re.compile(r"/compare\?dataset=stars$"))
