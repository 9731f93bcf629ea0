import json
import re
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect

import mahaviz
from benchmarks.browser import settle


def choose(page, button, path):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name=button).click()
    before = page.url
    chooser.value.set_files(path)
    page.wait_for_url(lambda url: url != before)
    settle(page)


def download(page, words):
    with page.expect_download() as started:
        page.get_by_role("link", name=words).click()
    return started.value.path()


def test_dragging_the_reference_off_its_bad_rows_mends_the_classical_distance(visit):
    # Far from UTC, where a time read in the local zone would land on other rows.
    page = visit("/monitor", timezone_id="Asia/Seoul")
    expect(page.locator("h1")).to_contain_text(
        "2 alarms in 580 rows. The classical distance misses 13"
    )
    expect(page.locator("#robust-over-time")).to_be_in_viewport(ratio=1)
    box = page.locator("#classical-over-time .nsewdrag").bounding_box()
    y = box["y"] + box["height"] / 3
    page.mouse.move(box["x"] + box["width"] * 280 / 980, y)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * 580 / 980, y, steps=4)
    page.mouse.up()
    page.wait_for_url("**reference_from**")
    settle(page)
    keys = parse_qs(urlsplit(page.url).query)
    assert int(keys["reference_from"][0]) == pytest.approx(280, abs=4)
    assert int(keys["reference_to"][0]) == pytest.approx(580, abs=4)
    expect(page.locator("#subline")).not_to_contain_text("far out")
    expect(page.locator("#alarm-list tbody tr")).to_have_count(3)
    for share in page.locator("#alarm-list tbody td:last-child").all_inner_texts():
        assert float(share.removesuffix("%")) > 90


def test_an_alarm_is_chosen_by_keyboard_or_on_the_plot(visit):
    page = visit("/monitor", plots=["evidence-over-time"])
    page.get_by_role("button", name="Alarm 2").press("Enter")
    expect(page.locator("#moved-ranking-title")).to_contain_text("Alarm 2: A feed rose")
    expect(page.locator("#moved-bands-title")).to_contain_text("A feed is outside")
    settle(page)
    page.locator("#evidence-over-time .annotation-text-g", has_text=re.compile(r"^\s1\s$")).click()
    expect(page.locator("#moved-ranking-title")).to_contain_text("Cooling water flow rose")


def test_from_a_reference_file_to_a_saved_model_and_the_next_batch(visit, root, tmp_path):
    plant = root / "tests/tables/plant"
    page = visit("/monitor?alpha=0.01", plots=[])
    choose(page, "Upload a reference or a model", plant / "reference.csv")
    expect(page.locator("h1")).to_contain_text("Now upload the rows to check")
    choose(page, "Upload the rows to check", plant / "fault_4.csv")
    expect(page.locator("#moved-ranking-title")).to_contain_text("XMV10 rose")
    assert pd.read_csv(download(page, "Alarms as CSV")).column.iloc[-1] == "XMV10"
    assert "XMV10 rose" in download(page, "Report").read_text("utf-8")
    saved, title = tmp_path / "plant.json", page.locator("#robust-over-time-title").inner_text()
    saved.write_bytes(download(page, "Save the model").read_bytes())
    assert json.loads(saved.read_text())["format"] == 2
    flagged = mahaviz.load(saved).score(plant / "fault_4.csv").robust.count
    assert f"{flagged} of 960 rows" in title
    choose(page, "Upload a reference or a model", saved)
    expect(page.locator("#subline")).to_contain_text("plant.json")
    expect(page.locator("#robust-over-time-title")).to_have_text(title)


def test_dates_choose_the_reference_and_a_model_is_one_at_any_button(visit, root, tmp_path):
    page = visit(
        "/monitor?interval=20000&columns=A+feed&columns=Reactor+level&dataset=plant", plots=[]
    )
    page.get_by_label("To", exact=True).fill("2026-01-05T09:57")
    page.get_by_label("To", exact=True).press("Enter")
    expect(page.locator("#subline")).to_contain_text("200 rows")
    saved = tmp_path / "saved.json"
    saved.write_bytes(download(page, "Save the model").read_bytes())
    assert mahaviz.load(saved).alarming.interval == 20000
    choose(page, "Upload a table", root / "datasets/plant.csv")
    keys = parse_qs(urlsplit(page.url).query)
    assert (keys["interval"], keys["columns"]) == (["20000"], ["A feed", "Reactor level"])
    choose(page, "Upload a table", saved)
    expect(page.locator("#subline")).to_contain_text("saved.json")
