"""What a correction means, and the cells and rows that are queued without being suspect."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

import mahaviz
from mahaviz.web.shared.decision_store import DecisionStore
from tests.web.reviewer import Reviewer


@pytest.fixture
def review(shared_dashboard):
    def upload(content, name="table.csv"):
        reply = shared_dashboard.post(content, name).json
        return Reviewer(shared_dashboard, f"?dataset=upload&upload={reply['id']}")

    return upload


def table(form="{:.1f}", first=(), sep=","):
    """Column `a` lies near 170, and starts with the given cells."""
    rng = np.random.default_rng(0)
    a = 170 + 8 * rng.normal(size=80)
    frame = pd.DataFrame({"id": [f"p{k}" for k in range(80)], "a": list(map(form.format, a))})
    if sep == ";":
        frame["a"] = frame["a"].str.replace(".", ",")
    frame.loc[: len(first) - 1, "a"] = list(first)
    frame["b"], frame["c"] = (a / 2 + 3 * rng.normal(size=(2, 80))).round(1)
    return frame.to_csv(index=False, sep=sep, decimal="," if sep == ";" else ".").encode()


@pytest.mark.parametrize(
    ("form", "old", "typed", "written", "value"),
    [
        ("{:.1f} kg", "171000 g", "171.5 kg", "171.5 kg", 171.5),
        ("{:.1f} kg", "171000 g", "171.5", "171.5 kg", 171.5),
        ("{:.1f} g", "17.1 g", "0.171 kg", "0.171 kg", 171),
        ("{:.1f} kg", "-99", "171.5", "171.5 kg", 171.5),
        ("{:.1f}%", "17.1%", "171.5%", "171.5%", 171.5),
        ("{:.1f}%", "17.1%", "171.5", "171.5%", 171.5),
        ("${:.2f}", "$17.10", "171.5", "$171.5", 171.5),
        ("{:.1f}", "17.1", "<170", "<170", 85),
        ("{:.1f}", "17.1", " 1,710.50 ", "1710.5", 1710.5),
    ],
)
def test_a_correction_means_what_was_typed(review, tmp_path, form, old, typed, written, value):
    reviewer = review(original := table(form, [old]))
    assert reviewer.decide("correct", "1:a", value=typed)["words"].endswith(written)
    assert reviewer.download("cleaned.csv") == table(form, [written])
    (source := tmp_path / "t.csv").write_bytes(original)
    (log := tmp_path / "log.csv").write_bytes(reviewer.download("decisions.csv"))
    assert mahaviz.clean(source, log, out := tmp_path / "out.csv").a[0] == value
    assert out.read_bytes() == table(form, [written])


@pytest.mark.parametrize(
    ("form", "typed"),
    [
        ("{:.1f} kg", "171 cm"),
        ("{:.1f}", "171 kg"),
        ("{:.1f}", "17%"),
        ("{:.1f}", "17 p"),
        ("{:.1f}", "=170+1"),
    ],
)
def test_a_unit_is_never_dropped(review, form, typed):
    refusal = review(table(form)).post("decisions", decision="correct", cells=["1:a"], value=typed)
    assert refusal.status_code == 422


def test_a_step_of_the_first_release_corrects_in_the_unit_of_its_cell(review, shared_dashboard):
    reviewer = review(table("{:.1f} kg", ["17100 g"]))
    entry = {"line": 2, "place": 2, "old": "17100 g", "new": 171000, "decision": "correct"}
    entries = {name: [value] for name, value in (entry | {"note": "", "time": ""}).items()}
    path = shared_dashboard.config.upload_dir / reviewer.query[-32:] / "decisions.sqlite"
    DecisionStore(path).add(entries, "corrected", "rows of ", "")
    assert reviewer.download("cleaned.csv") == table("{:.1f} kg", ["171000 g"])
    assert reviewer.log()[["new", "typed"]].values.tolist() == [["171", "171000 g"]]
    reviewer.author = "anyone"
    assert reviewer.post("decisions/undo", step=1).status_code == 200


def test_a_column_of_bare_numbers_stays_so_in_the_unit_of_its_name(review):
    reviewer = review(table().replace(b"id,a,", b"id,a (cm),"))
    reviewer.decide("correct", "1:a (cm)", value="1.715 m")
    assert b"\np0,171.5," in reviewer.download("cleaned.csv")


def test_a_percentage_in_a_workbook_is_stored_as_its_fraction(review, root):
    reviewer = review((root / "tests/tables/review/clinic.xlsx").read_bytes(), "clinic.xlsx")
    reviewer.decide("correct", "85:Body fat", value="21.4%")
    cell = openpyxl.load_workbook(io.BytesIO(reviewer.download("cleaned.xlsx"))).active["J88"]
    assert (cell.value, cell.number_format) == (0.214, "0.0%")


@pytest.mark.parametrize(
    ("text", "suggested", "sep"),
    [
        ("17O.2", "170.2", ","),
        ("l68.5", "168.5", ","),
        ("171..5", "171.5", ","),
        ("171,5", "171.5", ","),
        ("17 1.5", "171.5", ","),
        ("~172", "172", ","),
        ("17O,2", "170,2", ";"),
        ("lost", None, ","),
        ("see p. 4", None, ","),
        ("-999", None, ","),
    ],
)
def test_a_plain_error_leads_the_queue_with_its_likely_reading(review, text, suggested, sep):
    reviewer = review(table(first=[text], sep=sep))
    assert next(iter(reviewer.queue().items())) == (
        "1:a",
        "code" if text == "-999" else "unreadable",
    )
    assert reviewer.desk()["item"]["suggestion"]["value"] == suggested
    reviewer.decide("suggest", "1:a")
    cleaned = reviewer.download("cleaned.csv").replace(b'"', b"")  # a cell keeps its quotes
    assert cleaned == table(first=[suggested or ""], sep=sep)


def test_a_code_in_many_cells_follows_the_gross_errors_and_is_decided_at_once(review):
    reviewer = review(table(first=[*["-999"] * 8, "1702.5", "l70"]))
    assert list(reviewer.queue().values())[:2] == ["unreadable", "suspect"]
    assert list(reviewer.queue().values()).count("code") == 8
    reviewer.decide("missing", "3:a", scope="value")
    assert reviewer.decided() == [(row, "a", "missing") for row in range(1, 9)]


@pytest.fixture(scope="module")
def survey():
    """Rows 1 to 3 answer at random, rows 4 to 23 give one answer, and row 30 has two slips."""
    rng = np.random.default_rng(0)
    keys = np.resize([1, -1], 16)
    answers = 3 + rng.normal(size=(200, 1)) * keys + 0.6 * rng.normal(size=(200, 16))
    answers = answers.round().clip(1, 5).astype(int)
    answers[:3], answers[3:23] = rng.choice([1, 5], (3, 16)), 5
    frame = pd.DataFrame(answers, columns=[f"Q{j + 1}" for j in range(16)])
    frame["age"] = rng.integers(20, 60, 200)
    frame.loc[29, ["Q2", "age"]] = 44, 340
    frame.insert(0, "id", [f"R{k + 1}" for k in range(200)])
    return frame.to_csv(index=False).encode()


def test_a_survey_queues_respondents_and_offers_no_other_opinion(review, survey):
    reviewer = review(survey)
    queue = reviewer.queue()
    rows = {reason: [] for reason in queue.values()}
    for cell, reason in queue.items():
        rows[reason].append(int(cell.split(":")[0]))
    assert set(rows["uniform"]) == set(range(4, 24))
    assert {1, 2, 3} <= set(rows["flagged"])
    assert list(queue.values())[:3] == ["off_scale", "suspect", "uniform"]
    assert len(people := rows["uniform"] + rows["flagged"]) == len(set(people))
    assert (queue["30:Q2"], queue["30:age"]) == ("off_scale", "suspect")
    assert {cell.split(":")[1] for cell in queue if queue[cell] == "suspect"} == {"age"}
    assert reviewer.under("cell=30:Q2").desk()["item"]["suggestion"]["value"] == "4"

    item = reviewer.under("cell=1").desk()["item"]
    assert (item["respondent"], item["suggestion"]) == (True, None)
    assert reviewer.post("decisions", decision="suggest", cells=[item["cell"]]).status_code == 422
    reviewer.decide("missing", "30:age", scope="all")
    assert {column for _, column, _ in reviewer.decided()} == {"Q2", "age"}

    assert [row for row, column, _ in reviewer.decided() if column == "Q2"] == [30]

    reviewer.decide("keep", "1")
    step = reviewer.decide("exclude", "4", scope="alike")["step"]
    assert len(pd.read_csv(io.BytesIO(reviewer.download("cleaned.csv")))) == 180
    assert reviewer.under(f"cleaned={step}&cell=1").desk()["item"]["outcome"]["kind"] == "keep"
    assert "We screened 200 respondents" in reviewer.download("report.html").decode()
