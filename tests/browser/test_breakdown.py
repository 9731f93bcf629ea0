from playwright.sync_api import expect

from benchmarks.browser import settle


def test_a_quota_from_threshold_is_explained_and_can_be_dropped(visit, barriers):
    page = visit("/threshold?repeats=5&contamination=0.03", plots=[], slow=True)
    page.get_by_role("button", name="Rows to review").click()
    settle(page)
    page.get_by_role("link", name="Breakdown").click()
    expect(page.locator("#notices")).to_contain_text("quota")
    settle(page)
    expect(page.locator("#subline")).not_to_contain_text("defeat")
    expect(page.locator("#location-error h3")).to_contain_text("Location error at 3%")
    assert barriers(page) == []
    headline = page.locator("#headline").inner_text()
    page.get_by_role("button", name="Drop the quota").click()
    expect(page.locator("#set-threshold")).to_be_visible()
    settle(page)
    expect(page.locator("#headline")).to_have_text(headline)
