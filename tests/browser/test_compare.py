from playwright.sync_api import expect

DRAWN = "images => images.filter((image) => image.naturalWidth && !image.hidden).length"


def test_the_grid_fills_in_and_follows_the_slider(visit):
    page = visit("/compare?dataset=stars")
    assert page.eval_on_selector_all(".cells img", DRAWN) == 42
    expect(page.locator("#own-notice")).to_contain_text("Stars of CYG OB1")
    before = page.locator("#moons-svm").get_attribute("src")
    page.locator("#set-share").press("Home")
    expect(page.locator("#noise-finding")).to_contain_text("Each flags 3 rows")
    expect(page.locator("#blob-robust-words")).to_contain_text("precision 100%, recall 5%")
    assert page.locator("#moons-svm").get_attribute("src") != before


def test_the_users_table_comes_first_with_a_choice_of_columns(visit):
    page = visit("/compare?dataset=hbk&x=X1&y=X2")
    expect(page.locator("#own-robust")).to_be_in_viewport(ratio=1)
    page.get_by_label("Across").select_option("X2")
    expect(page.locator("#own-notice")).to_contain_text("X1 against X2")
    page.get_by_label("Up", exact=True).select_option("X3")
    expect(page.locator("#own-notice")).to_contain_text("X3 against X2")
