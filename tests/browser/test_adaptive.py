"""What was done to the table, and overruling it."""

from benchmarks.browser import PHONE, settle


def test_a_step_is_overruled_and_the_link_keeps_it(visit, barriers):
    page = visit("/?dataset=countries&repeats=5", plots=[])
    page.click("#reading-summary")
    step = page.locator("#steps li", has_text='Column "gdp_per_person"')
    assert "log scale" in step.inner_text()
    heights = step.locator(".before i").evaluate_all("bars => bars.map(b => b.offsetHeight)")
    assert heights[0] == max(heights) > 5 * heights[-1]
    assert barriers(page) == []
    step.get_by_role("button").click()
    settle(page)
    assert "untransformed=gdp_per_person" in page.url
    page.reload()
    settle(page)
    page.click("#reading-summary")
    assert "left as it is" in step.inner_text()
    step.get_by_role("button").press("Enter")
    settle(page)
    assert "untransformed" not in page.url and "log scale" in step.inner_text()


def test_the_gaussian_model_takes_no_steps(visit):
    page = visit("/?dataset=countries&model=gaussian&repeats=5", plots=[])
    assert page.locator("#steps li").count() == 0
    assert page.locator(".note-not_gaussian").count() == 1


def test_it_fits_a_phone(visit):
    page = visit("/?dataset=topgear&repeats=5", viewport=PHONE, plots=[])
    page.click("#reading-summary")
    box = page.locator("#steps").evaluate("e => [e.scrollWidth, e.clientWidth]")
    assert 0 < box[0] <= box[1] <= PHONE["width"]
