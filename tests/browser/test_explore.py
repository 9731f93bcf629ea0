import re

import pytest
from playwright.sync_api import expect

from benchmarks.browser import PHONE, settle, upload
from mahaviz import analyze
from mahaviz.findings import answer

VIEWS = "classical-contours", "robust-contours", "distance-distance", "location-error"
MARKED = """(plot) => plot.data.filter((trace) => trace.meta === "rows")
    .flatMap((trace) => (trace.selectedpoints ?? []).map((k) => trace.customdata[k][0]))"""


def counts(page):
    return [int(page.inner_text(f"#{side}-count")) for side in ("classical", "robust")]


def centre(locator):
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_the_three_views_share_the_first_screen_and_follow_a_drag(visit):
    page = visit("/?repeats=5", viewport={"width": 1440, "height": 900})
    classical, robust = counts(page)
    assert robust >= 40 > 4 * classical
    expect(page.locator("h1")).to_contain_text(f"Robust distances flag {robust} rows")
    for part in ("#contours", "#distance-distance", "#error-curves"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
        assert page.locator(f"{part} .scatterlayer .trace").count() >= 3
    titles = [page.locator(f"#{name}-title") for name in VIEWS]
    before = [title.inner_text() for title in titles]
    page.mouse.move(*centre(page.locator("#set-contamination")))
    page.mouse.down()
    for title, words in zip(titles, before, strict=True):
        expect(title).not_to_have_text(words)
    page.mouse.up()


def test_an_upload_opens_with_its_worst_rows_and_both_fits(visit, root, barriers, flaws):
    page = visit(plots=["robust-contours", "robust-quantiles"])
    upload(page, root / "datasets/topgear.csv")
    expect(page.locator("h1")).to_have_text(answer(analyze(root / "datasets/topgear.csv")))
    expect(page.locator("#worst tr")).to_have_count(5)
    for part in "#worst", "#contours .dash-graph >> nth=0", "#contours .dash-graph >> nth=1":
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    page.locator("#worst button").nth(1).click()
    expect(page.locator("#row-values h3")).to_contain_text(page.inner_text("#worst .chosen th"))
    page.get_by_text("Download", exact=True).click()
    expect(page.get_by_role("link", name="All rows as Excel")).to_be_in_viewport()
    assert barriers(page) + flaws(page, ".menu") == []
    page.keyboard.press("Escape")
    expect(page.locator("#downloads")).to_be_hidden()
    assert page.text_content("#robust-quantiles-title") == "…"
    page.get_by_role("heading", name="Diagnostics").click()
    expect(page.locator("#robust-quantiles .scatterlayer .trace").first).to_be_visible()
    page.set_viewport_size(PHONE)
    page.wait_for_function("document.documentElement.scrollWidth <= innerWidth")
    assert flaws(page, "#worst") == []


def test_generating_then_reloading_then_going_back(visit):
    page = visit(plots=[])
    first = counts(page)
    page.locator("#set-contamination").fill("35")
    page.select_option("#set-kind", label="Wide scatter")
    settle(page)
    changed = counts(page)
    assert page.url.endswith("?contamination=0.35&kind=wide")
    assert changed != first
    page.reload()
    settle(page)
    assert counts(page) == changed
    page.go_back()
    page.go_back()
    settle(page)
    assert counts(page) == first
    expect(page.locator("#set-contamination")).to_have_value("20")


def test_hbk_is_exposed_and_a_bad_file_leaves_it_on_show(visit, hbk_path, tmp_path):
    page = visit(expected=["422"], plots=[])
    upload(page, hbk_path)
    assert counts(page) == [2, 14]
    expect(page.locator("#robust-words")).to_contain_text("Rows 1–14")
    (tmp_path / "blank.csv").touch()
    page.set_input_files("input[type=file]", tmp_path / "blank.csv")
    expect(page.locator("#status")).to_contain_text("blank.csv. The file is empty")
    assert counts(page) == [2, 14]
    page.get_by_text("Columns and groups").click()
    page.locator("#set-columns").get_by_label("X2").uncheck()
    expect(page.locator("#subline")).to_contain_text("2 columns")


def test_a_dropped_file_pasted_cells_and_deleting(visit, hbk_path):
    page, text = visit(plots=[]), hbk_path.read_text()
    files = page.evaluate_handle("new DataTransfer()")
    files.evaluate("(files, text) => files.items.add(new File([text], 'a.csv'))", text)
    page.dispatch_event("main", "drop", {"dataTransfer": files})
    expect(page.locator("#subline")).to_contain_text("a.csv: 75 rows")
    page.get_by_role("button", name="Paste").click()
    page.fill("#cells", text.replace(",", "\t"))
    page.get_by_role("button", name="Use these cells").click()
    expect(page.locator("#subline")).to_contain_text("pasted cells.tsv: 75 rows")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete this upload").click()
    expect(page.locator("#status")).to_contain_text("deleted")
    page.go_back()
    expect(page.get_by_role("button", name="Upload the file again")).to_be_visible()


def test_the_reading_can_be_corrected(visit, hbk_path):
    page = visit(plots=[])
    upload(page, hbk_path)
    page.locator("#reading > summary").click()
    expect(page.locator("#reading-preview")).to_contain_text("75 rows and 3 columns")
    page.select_option("#set-header_row", label="names in line 2")
    expect(page.locator("#reading-preview")).to_contain_text("74 rows and 3 columns")


def test_a_remedy_is_one_click(visit, root):
    page = visit(plots=[])
    upload(page, root / "tests/tables/awkward/three_cultivars.csv")
    page.evaluate("mahaviz.set({ model: 'gaussian' })")
    page.locator(".note-subgroup button").first.click()
    expect(page.locator("#subline")).to_contain_text(re.compile(r"cultivar = "))


def test_hover_click_and_table_are_linked(visit):
    page = visit("/?dataset=animals&repeats=5", plots=["distance-distance"])
    point = page.locator("#distance-distance .scatterlayer .trace").last.locator(".point").first
    page.mouse.move(*centre(point), steps=3)
    hover = page.locator("#distance-distance .hovertext")
    expect(hover).to_contain_text(re.compile(r"Row \d+ \(.+\)classical distance .+robust distance"))
    row = re.match(r"Row (\d+)", hover.text_content())[1]
    page.mouse.down()
    page.mouse.up()
    page.wait_for_url(f"**row={row}")
    expect(page.locator("#rows .chosen th")).to_have_text(row)
    other = page.locator("#rows tbody th button").last
    name = other.inner_text()
    other.click()
    expect(page.locator("#contributions-title")).to_contain_text(f"Row {name} (")


def test_a_selection_marks_the_same_rows_everywhere(visit):
    plots = ["robust-contours", "classical-contours", "distance-distance", "robust-by-row"]
    page = visit("/?repeats=5", plots=plots)
    page.evaluate("document.getElementById('diagnostics').open = true")
    settle(page)
    box = page.locator("#robust-contours .nsewdrag").bounding_box()
    page.mouse.move(box["x"] + 0.7 * box["width"], box["y"] + 20)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] - 5, box["y"] + box["height"] - 20, steps=4)
    page.mouse.up()
    expect(page.locator(".pager")).to_contain_text("selected rows")
    settle(page)
    first, *others = (
        sorted(page.locator(f"#{name} .js-plotly-plot").evaluate(MARKED)) for name in plots
    )
    assert len(first) > 20
    assert others == [first] * 3
    expect(page.locator(".pager")).to_contain_text(f"{len(first)} selected rows")


def test_the_overlay_has_both_cutoffs_in_one_panel(visit):
    page = visit(plots=["robust-contours"])
    page.get_by_label("Overlay").check()
    expect(page.locator("#classical-contours")).to_be_hidden()
    for side in "classical", "robust":
        expect(page.locator("#robust-contours .js-plotly-plot")).to_contain_text(
            re.compile(rf"{side} \d")
        )


def test_users_text_stays_text(visit, odd_path, odd_names):
    page = visit("/?repeats=5", plots=["robust-contours", "distance-distance"])
    label = "<i>%{y}</i> $x$ &amp; 0"
    upload(page, odd_path)
    assert page.locator("#robust-contours .xtitle").text_content() == odd_names[0]
    assert page.locator("#robust-contours .ytitle").text_content() == odd_names[1]
    expect(page.locator("#rows thead")).to_contain_text(odd_names[2])
    expect(page.locator("#rows tbody td").first).to_have_text(label)
    expect(page.locator("#subline")).to_contain_text(odd_path.name)
    point = page.locator("#distance-distance .scatterlayer .trace").last.locator(".point").first
    page.mouse.move(*centre(point), steps=3)
    expect(page.locator("#distance-distance .hovertext")).to_contain_text(label)

    page.get_by_text("Download", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Report").click()
    report = odd_path.with_name("report.html")
    download.value.save_as(report)
    page.context.set_offline(True)
    page.goto(report.as_uri())
    assert page.locator("#robust-contours .xtitle").text_content() == odd_names[0]
    assert page.locator("#robust-contours .ytitle").text_content() == odd_names[1]
    expect(page.locator("#flagged-rows")).to_contain_text(label)
    expect(page.locator("#methods")).to_contain_text(odd_names[0])
    flags = page.locator(".on-paper b").all_text_contents()  # the report's own bold words
    assert all(re.fullmatch("[a-z-]+", flag) and flag != "a" for flag in flags)
    assert page.locator("img, main b").count() == len(flags)


@pytest.mark.parametrize(("kind", "start"), [("SVG", b"<svg"), ("PNG", b"\x89PNG")])
def test_a_plot_downloads(visit, kind, start):
    page = visit("/?dataset=stars&repeats=5", plots=["robust-contours"])
    with page.expect_download() as download:
        page.locator("#robust-contours").get_by_role("button", name=kind).click()
    assert download.value.path().read_bytes().startswith(start)
