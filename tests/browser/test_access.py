import re

from playwright.sync_api import expect

from benchmarks.browser import served, settle


def test_the_keyboard_keeps_its_place(visit):
    page = visit(plots=[])
    for _ in range(12):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.id") == "set-contamination":
            break
    for _ in range(2):
        page.keyboard.press("ArrowRight")
        settle(page)
    assert page.url.endswith("contamination=0.22")
    page.get_by_role("button", name="Next").focus()
    for number in (2, 3):
        page.keyboard.press("Enter")
        expect(page.locator(".pager")).to_contain_text(f"Page {number} ")
        expect(page.get_by_role("button", name="Next")).to_be_focused()


def test_a_url_prefix_and_a_server_that_goes_away(visit, hbk_path):
    with served("--url-prefix", "/tools/maha") as prefixed:
        page = visit(at=prefixed, plots=[], expected=["ERR_", "did not respond", "Failed to fetch"])
        page.set_input_files("input[type=file]", hbk_path)
        expect(page.locator("#robust-count")).to_have_text("14")
        page.get_by_role("link", name="Threshold").click()
        settle(page)
        assert "/tools/maha/threshold?dataset=upload" in page.url
    page.locator("#set-threshold").press("ArrowRight")
    expect(page.locator("#status")).to_contain_text("The server is not answering")


def test_a_change_that_fails_says_so_once_and_offers_the_last_view(visit):
    page, failed = visit("/?dataset=stars&repeats=5", plots=[], expected=["500", "Callback"]), []
    good, count = page.url, page.inner_text("#robust-count")

    def fail_on_edits(route):
        if "edits=" not in route.request.post_data:
            return route.continue_()
        failed.append(route.request.url)
        return route.fulfill(status=500)

    page.route(re.compile("_dash-update-component"), fail_on_edits)
    page.evaluate("mahaviz.set({ edits: '0_1*a4_4' })")
    expect(page.locator("#status")).to_contain_text("This change failed")
    page.wait_for_timeout(2500)  # past the pause between two tries to reach a server
    assert len(failed) == 1
    page.get_by_role("button", name="Back to the last view that worked").click()
    settle(page)
    assert (page.url, page.inner_text("#robust-count")) == (good, count)
    expect(page.locator("#page")).to_have_css("opacity", "1")
    expect(page.locator("#status")).to_be_empty()


def test_a_download_that_breaks_off_saves_nothing(visit):
    cut = "Response.prototype.blob = () => Promise.reject(new TypeError('network error'))"
    page, saved = visit("/?dataset=stars&repeats=5", plots=[]), []
    page.evaluate(f"void ({cut})")
    page.on("download", lambda download: saved.append(download))
    page.locator(".menu > summary").click()
    page.get_by_role("link", name="All rows as CSV").click()
    expect(page.locator("#status.error")).to_contain_text("nothing was saved")
    assert saved == []
