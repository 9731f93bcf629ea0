"""Nothing that is typed or decided is lost: to another cell, to a colleague, or with the window."""

from playwright.sync_api import expect

from benchmarks.browser import settle
from tests.browser.review_page import upload, wait_decided


def test_a_typed_value_and_note_stay_with_their_cell(visit):
    page = visit("/review?dataset=hbk", plots=[])
    first, value, note = (
        page.inner_text("#item"),
        page.locator("#correction"),
        page.locator("#note"),
    )
    page.keyboard.type("c2.5")
    page.keyboard.press("Escape")
    page.keyboard.type("nfrom the form")
    page.keyboard.press("Escape")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("k")
    wait_decided(page, 1)
    expect(page.locator("#decisions")).not_to_contain_text("from the form")
    expect(value).to_have_value("")
    page.locator("#queue li button").first.click()
    expect(page.locator("#item")).to_have_text(first, use_inner_text=True)
    expect(value).to_have_value("2.5")
    note.press("Enter")
    wait_decided(page, 2)
    expect(page.locator("#decisions tbody tr").first).to_contain_text("2.5correctedfrom the form")

    page.keyboard.press("ArrowUp")
    expect(page.locator("#item-outcome")).to_contain_text("kept")
    settle(page)
    page.keyboard.type("nasked again\n")
    expect(page.locator("#decisions tbody tr").first).to_contain_text("keptasked again")


def test_two_people_on_one_link(visit, server, hbk_path):
    one = visit("/review?n=20", plots=[], expected=["409"])
    upload(one, hbk_path)
    start = one.inner_text("#item")
    two = visit(one.url.removeprefix(server.url), plots=[], expected=["409"])
    expect(two.locator("#item")).not_to_have_text(start, use_inner_text=True)
    two.get_by_role("button", name="Go there too").click()
    expect(two.locator("#item")).to_have_text(start, use_inner_text=True)
    expect(one.locator("#shared-row")).to_be_visible()

    two.keyboard.type("nmeasured twice\nk")
    expect(one.locator("#item-outcome")).to_contain_text("measured twice")
    assert one.inner_text("#item") == start
    expect(one.get_by_role("button", name="Undo")).to_be_disabled()
    one.keyboard.press("m")
    expect(one.locator("#question")).to_contain_text("measured twice")
    one.keyboard.press("Enter")
    expect(one.locator("#question")).to_have_count(0)
    expect(one.locator("#decided")).to_contain_text("1 cell kept.")
    one.keyboard.press("m")
    one.get_by_role("button", name="Go on and replace").click()
    expect(two.locator("#decided")).to_contain_text("1 cell set to missing.")

    two.keyboard.press("k")
    wait_decided(two, 2)
    one.keyboard.press("u")
    expect(two.locator("#decided")).to_contain_text("2 cells kept.")


def test_a_new_window_lists_the_review_and_the_same_file_offers_it(visit, server, hbk_path):
    page = visit("/review?n=20", plots=[])
    upload(page, hbk_path)
    page.keyboard.press("k")
    wait_decided(page, 1)
    address = page.url
    page.evaluate("sessionStorage.clear()")
    page.goto(f"{server.url}review?n=20")
    expect(page.locator("#recent")).to_contain_text("1 of")
    upload(page, hbk_path)
    wait_decided(page, 0)
    expect(page.locator("#set-dataset option", has_text="hbk.csv · ")).to_have_count(2)
    page.get_by_role("button", name="Go on with that review").click()
    wait_decided(page, 1)
    assert page.url == address
    expect(page.locator("#set-dataset option", has_text="hbk.csv")).to_have_count(1)
