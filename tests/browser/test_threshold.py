import re

import numpy as np
from playwright.sync_api import expect

from benchmarks.browser import settle
from mahaviz import analyze
from mahaviz.data.generate import generate
from mahaviz.spec import Recipe


def test_the_page_follows_the_drag_and_agrees_with_analyze(visit):
    page, table = visit("/threshold?n=1000"), generate(Recipe(n=1000)).table.frame
    slider, count = page.locator("#set-threshold"), page.locator("#robust-count")
    box = slider.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 10)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"], box["y"] + 10, steps=5)
    expect(slider).to_have_attribute("aria-valuetext", "1 false alarm in 4 normal rows")
    flagged = analyze(table, alpha=0.25).robust.flagged
    expect(count).to_have_text(str(flagged.sum()))
    expect(page.locator("#robust-contours canvas.sketch")).to_be_visible()
    assert "alpha" not in page.url

    page.mouse.up()
    page.wait_for_url("**alpha=0.25")
    expect(page.locator("canvas.sketch")).to_have_count(0)
    drawn = page.locator("#robust-contours .js-plotly-plot").evaluate(
        "(plot) => plot.data.find((t) => t.name === 'flagged').customdata.map(([row]) => row - 1)"
    )
    assert drawn == np.flatnonzero(flagged).tolist()
    page.go_back()
    expect(count).to_have_text(str(analyze(table).robust.flagged.sum()))


def test_rows_to_review_and_the_pin(visit):
    page = visit("/threshold?dataset=hbk")
    page.get_by_role("button", name="Pin this setting").click()
    expect(page.get_by_role("button", name="Unpin")).to_be_visible()
    page.get_by_role("button", name="Rows to review").click()
    page.get_by_label("Rows", exact=True).fill("15")
    page.keyboard.press("Enter")
    expect(page.locator("#robust-count")).to_have_text("15")
    expect(page.locator("#robust-words")).to_contain_text("1 row entered: ")


def test_presenting_and_copying_the_link(visit, hbk_path):
    page = visit("/threshold", permissions=["clipboard-read", "clipboard-write"])
    page.set_input_files("input[type=file]", hbk_path)
    expect(page.locator("#robust-count")).to_have_text("14")
    page.get_by_role("button", name="Copy link").click()
    expect(page.locator("#status")).to_contain_text("depends on an upload held by this server")
    assert page.evaluate("navigator.clipboard.readText()") == page.url

    small = page.locator("h1").bounding_box()["height"]
    page.get_by_label("Present").check()
    expect(page.locator("#sidebar")).to_be_hidden()
    settle(page)
    assert page.locator("h1").bounding_box()["height"] > 1.2 * small
    expect(page.locator("#contours")).to_be_in_viewport(ratio=0.99)


def test_long_curves_show_progress_and_can_be_cancelled(visit):
    page = visit("/breakdown?kind=tight&p=5")
    expect(page.locator("h1")).to_contain_text(re.compile("fail at|lose most"))
    page.locator("#set-repeats").press("End")
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#slow-words")).to_contain_text("Cancelled")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.wait_for_timeout(1000)
    assert asked == []
