import re
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from benchmarks.browser import PHONE, settle, upload
from mahaviz import analyze
from mahaviz.data.generate import generate
from mahaviz.resources import DATASETS
from mahaviz.spec import Recipe

CLAIMS = Path(__file__).parents[1] / "tables" / "claims"
_WORDS = """() => [...document.querySelectorAll("h1, .count, .chart h3, figcaption p, .legend")]
    .filter((element) => {
        const box = element.getBoundingClientRect();
        const hidden = getComputedStyle(element).visibility === "hidden";
        return box.width && box.top < innerHeight && box.bottom > 0 && !hidden;
    })
    .map((element) => (element.innerText ?? element.textContent).replace(/\\s+/g, " ").trim())"""


def grip(page, place):
    """Move the mouse to a place on the slider, from 0 to 1."""
    box = page.locator("#set-threshold").bounding_box()
    page.mouse.move(box["x"] + place * box["width"], box["y"] + 10, steps=3)


def with_claims(visit, name="claims.csv", **options):
    page = visit("/threshold?dataset=hbk", plots=["robust-outcome"], **options)
    upload(page, CLAIMS / name)
    page.evaluate("mahaviz.set({ truth: 'fraud', model: 'gaussian' })")
    expect(page.locator("#truth-section")).to_be_visible()
    settle(page)
    return page


def test_a_drag_needs_no_server_and_agrees_with_analyze(visit):
    page, table = visit("/threshold?n=1000"), generate(Recipe(n=1000)).table.frame
    slider, count = page.locator("#set-threshold"), page.locator("#robust-count")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.evaluate("addEventListener('mahaviz-sketch', (event) => (window.last = event.detail))")
    grip(page, 0.5)
    page.mouse.down()
    grip(page, 1)
    expect(slider).to_have_attribute("aria-valuetext", "1 false alarm in 4 normal rows")
    flagged = analyze(table, alpha=0.25).robust.flagged
    expect(count).to_have_text(str(flagged.sum()))
    expect(page.locator("#unit-controls input")).to_have_value("4")
    expect(page.locator("#robust-contours canvas.sketch")).to_be_visible()
    painted = page.evaluate("last.data.find((trace) => trace.marker?.symbol === 'diamond').x")
    np.testing.assert_allclose(painted, table.x1[flagged], atol=1e-3)
    assert asked == []
    assert "alpha" not in page.url

    during = page.evaluate(_WORDS)
    page.mouse.up()
    page.wait_for_url("**alpha=0.25")
    expect(page.locator("canvas.sketch")).to_have_count(0)
    settle(page)
    assert [w for w in page.evaluate(_WORDS) if re.search(r"\d", w)] == [
        w for w in during if re.search(r"\d", w)
    ]
    drawn = page.locator("#robust-contours .js-plotly-plot").evaluate(
        "(plot) => plot.data.find((t) => t.name === 'flagged').customdata.map(([row]) => row - 1)"
    )
    assert drawn == np.flatnonzero(flagged).tolist()
    page.go_back()
    expect(count).to_have_text(str(analyze(table).robust.flagged.sum()))


def test_plots_further_down_follow_a_drag_or_hide(visit):
    page = visit("/threshold", viewport={"width": 1366, "height": 1100})
    page.evaluate("scrollTo(0, document.getElementById('cost-curve').offsetTop - 300)")
    page.wait_for_timeout(300)
    settle(page)
    before = page.locator("#cost-curve-title").inner_text()
    grip(page, 0.5)
    page.mouse.down()
    grip(page, 0.97)
    page.wait_for_timeout(300)
    expect(page.locator("#cost-curve-title")).not_to_have_text(before)
    expect(page.locator("#stability-title")).to_be_hidden()
    during = page.evaluate(_WORDS)
    page.mouse.up()
    settle(page)
    assert set(during) <= set(page.evaluate(_WORDS))
    expect(page.locator("#stability-title")).to_be_visible()


def test_a_large_table_follows_a_drag_through_the_server(visit):
    page = visit("/threshold?n=20000&rule=share&alpha=0.1", plots=["robust-contours"])
    grip(page, 0.5)
    page.mouse.down()
    grip(page, 1)
    expect(page.locator("#robust-count")).to_have_text("10000")


def test_the_cheapest_cutoff_gives_its_cost_by_typing_and_by_its_button(visit):
    page = with_claims(visit)
    title = page.locator("#cost-curve-title")
    cutoff = re.search(r"one of ([\d.]+) would cost 880$", title.inner_text())[1]
    page.get_by_role("button", name=f"Use the cheapest cut-off {cutoff}").click()
    expect(title).to_have_text("This robust cut-off costs 880, the lowest possible")
    box = page.get_by_label("Distance", exact=True)
    expect(box).to_have_value(cutoff)
    for typed, words in (("2.74", "costs 1,070"), (cutoff, "costs 880")):
        box.fill(typed)
        box.press("Enter")
        expect(title).to_contain_text(words)

    flagged = page.locator("#robust-count").inner_text()
    for unit in ("False alarms", "Share of rows", "Rows to review", "Distance"):
        page.get_by_role("button", name=unit).click()
        expect(page.get_by_role("button", name=unit)).to_have_attribute("aria-pressed", "true")
        expect(page.locator("#robust-count")).to_have_text(flagged)


def test_blank_truths_and_unscored_outliers_are_shown_apart(visit):
    page = with_claims(visit, "claims_blank_truth.csv", slow=True)
    expect(page.locator("#robust-words")).to_contain_text("32 of 38 true outliers, with 10 false")
    expect(page.locator("#robust-outcome")).to_contain_text("10 of unknown truth")
    expect(page.locator("#robust-outcome-how")).to_contain_text("5 true outliers could not be")
    expect(page.locator("#stability-title")).to_contain_text("Of the 50 flagged rows")


def test_a_unit_that_cannot_keep_the_rows_says_so(visit):
    page = visit("/threshold?dataset=hbk&rule=distance&cutoff=100", plots=[])
    page.get_by_role("button", name="Rows to review").click()
    expect(page.locator("#status")).to_contain_text("cannot keep the same rows")


def test_rows_to_review_and_the_pin(visit):
    page = visit("/threshold?dataset=hbk", plots=[])
    page.get_by_role("button", name="Pin this setting").click()
    expect(page.get_by_role("button", name="Unpin")).to_be_visible()
    page.get_by_role("button", name="Rows to review").click()
    words = page.locator("#robust-words")
    for rows, said in (("15", "1 row entered: "), ("31", "17 rows entered: ")):
        page.get_by_label("Rows", exact=True).fill(rows)
        page.keyboard.press("Enter")
        expect(page.locator("#robust-count")).to_have_text(rows)
        expect(words).to_contain_text(said)
    words.get_by_role("button", name="and 12 more").click()
    named = words.inner_text().partition("entered: ")[2].replace("and 12 more", "")
    distances = analyze(DATASETS / "hbk.csv").robust.distances
    assert list(map(int, re.findall(r"\d+", named))) == list(np.argsort(-distances)[14:31] + 1)


def test_present_mode_keeps_counts_whole_and_the_slider_still(visit):
    page = visit("/threshold?n=1000&present=1", viewport={"width": 1024, "height": 768})
    slider, count = page.locator("#set-threshold"), page.locator("#robust-count")
    size = "(element) => parseFloat(getComputedStyle(element).fontSize)"
    assert count.bounding_box()["height"] < 1.5 * count.evaluate(size)
    for text in (".legendtext", ".xtick text", ".textpoint text"):
        assert page.locator(f"#robust-contours {text}").first.evaluate(size) >= 16
    place = slider.bounding_box()
    grip(page, 0.5)
    page.mouse.down()
    for stop in (0, 0.3, 1):
        grip(page, stop)
        page.wait_for_timeout(50)
        assert slider.bounding_box() == place
    page.mouse.up()
    page.keyboard.press("Escape")
    expect(page.locator("#sidebar")).to_be_visible()
    assert "present" not in page.url


def test_present_has_no_jargon_and_fits_a_phone(visit, flaws):
    page = visit("/threshold?dataset=wine&present=1&alpha=0.00001&subset=1", viewport=PHONE)
    assert not re.search("MLE|MCD|[Mm]asked", page.inner_text("body"))
    assert flaws(page) == []
    assert page.locator("#dial .value").evaluate("(e) => e.scrollWidth <= e.clientWidth")


def test_without_labels_a_cutoff_is_recommended_and_its_neighbours_are_shown(visit):
    page = visit("/threshold?dataset=hbk&rule=fdr&alpha=0.5&miss_cost=50", plots=[])
    expect(page.get_by_label("Percent of flags")).to_have_value("50")
    expect(page.locator("#recommendation")).to_contain_text("14 worst rows")
    page.evaluate("mahaviz.set({ rule: 'share', alpha: 0.4 })")
    page.get_by_role("button", name="Use that cut-off").click()
    page.wait_for_url("**cutoff=**")
    settle(page)
    assert page.inner_text("#robust-count") == "14"
    expect(page.get_by_role("button", name="Use that cut-off")).to_have_count(0)
    order = np.argsort(-analyze(DATASETS / "hbk.csv").robust.distances) + 1
    assert page.locator("#near-cutoff b").all_inner_texts() == [f"Row {k}" for k in order[10:18]]


def test_presenting_and_copying_the_link(visit, hbk_path):
    page = visit("/threshold", permissions=["clipboard-read", "clipboard-write"], plots=[])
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
    page = visit("/breakdown?kind=tight&p=5", plots=[], slow=True)
    expect(page.locator("h1")).to_contain_text(re.compile("fail at|lose most"))
    page.locator("#set-repeats").press("End")
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#slow-words")).to_contain_text("Cancelled")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.wait_for_timeout(1000)
    assert asked == []


def test_long_axis_names_fit_in_present(visit, flaws, tmp_path):
    birds = pd.read_csv(DATASETS / "penguins.csv").add_suffix(" as measured in the field")
    birds.to_csv(tmp_path / "birds.csv", index=False)
    page = visit("/threshold?dataset=hbk")
    upload(page, tmp_path / "birds.csv")
    page.get_by_label("Present").check()
    settle(page)
    plot = page.locator("#robust-contours .js-plotly-plot").bounding_box()
    name = page.locator("#robust-contours .g-ytitle").bounding_box()
    assert name["height"] < plot["height"] and flaws(page) == []
