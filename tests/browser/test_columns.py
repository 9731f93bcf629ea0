"""The panel that accounts for every column and line."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from benchmarks.browser import PHONE, settle, upload

KEPT = Path(__file__).parents[1] / "tables" / "kept"


def opened(visit, path, **options):
    page = visit("/review", plots=[], **options)
    upload(page, path)
    page.locator("#reading-summary").click()
    return page


def give(page, column, role):
    page.get_by_label(f"Role of {column}", exact=True).select_option(label=role)
    settle(page)


def test_any_column_takes_any_role(visit, barriers):
    page = opened(visit, KEPT / "id_numbers.csv")
    summary = page.locator("#reading-summary")
    expect(summary).to_contain_text("3 of 6 columns analysed; left out: barcode and drawn_at")
    expect(page.locator("#column-list tr", has_text="barcode")).to_contain_text("record numbers")
    give(page, "drawn_at", "Time")
    give(page, "barcode", "Row label")
    give(page, "MRN", "Measurement")
    give(page, "glucose", "Left out")
    expect(summary).to_contain_text("3 of 6 columns analysed; left out: glucose")
    assert all(part in page.url for part in ("time=drawn_at", "label=barcode", "MRN%3Achloride"))
    assert barriers(page) == []


def test_skipped_lines_come_back_and_rows_are_set_by_hand(visit, barriers):
    page = opened(visit, KEPT / "total_first.csv", viewport=PHONE, color_scheme="dark")
    expect(page.locator("#reading-skipped tr", has_text="합계").locator("th")).to_have_text("2")
    assert barriers(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.get_by_role("button", name="Keep totals").click()
    expect(page.locator("#reading-preview")).to_contain_text("121 rows")
    page.get_by_label("Last row: line").fill("100")
    page.keyboard.press("Enter")
    expect(page.locator("#reading-preview")).to_contain_text("99 rows")
    page.get_by_role("button", name="Undo my settings").click()
    expect(page.locator("#reading-preview")).to_contain_text("120 rows")


def test_a_thousand_columns_make_a_short_link(visit, tmp_path):
    values = np.random.default_rng(0).normal(size=(30, 1000)).round(3)
    pd.DataFrame(values).add_prefix("파장 ").to_csv(path := tmp_path / "wide.csv", index=False)
    page = opened(visit, path)
    page.get_by_label("Find columns").fill("장 50")
    give(page, "파장 500", "Left out")
    expect(page.locator("#reading-summary")).to_contain_text("999 of 1,000 columns")
    page.get_by_role("button", name="Only these").click()
    expect(page.locator("#reading-summary")).to_contain_text("11 of 1,000 columns")
    assert len(page.url) < 300


def test_notes_on_reading_wait_in_the_fold_and_a_checked_column_stays_ticked(visit, tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(50, 5, (100, 2)).round(2), columns=["width", "depth"])
    frame.loc[[3, 40, 70], "depth"] = -99
    frame["lead"] = [f"{v:.2f}" if v > 0.3 else "<0.3" for v in rng.lognormal(size=100)]
    frame["lap"] = [f"1:{k // 60:02}:{k % 60:02}" for k in rng.integers(600, 1800, 100)]
    frame["mood"] = rng.choice(["Agree", "Neutral", "Disagree"], 100)
    frame.to_csv(tmp_path / "messy.csv", index=False)
    page = visit("/?repeats=5", plots=[])
    upload(page, tmp_path / "messy.csv")
    expect(page.locator("#set-columns").get_by_label("mood")).to_be_checked()
    expect(page.locator("#notices .note:visible")).to_have_count(0)
    page.click("#reading-summary")
    page.get_by_role("button", name="Keep them as numbers").click()
    expect(page).to_have_url(re.compile("missing_codes=numbers"))
