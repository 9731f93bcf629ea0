"""What release 0.1.0 answered and stored, and models and decisions in format 1."""

import json
import shutil
from pathlib import Path

import pytest

import mahaviz
from tests.released import record, record_stored

RELEASE = Path(__file__).with_name("0.1.0")
CASES = [json.loads(line) for line in (RELEASE / "answers.jsonl").read_text().splitlines()]
STORED = Path(__file__).with_name("format-1")
EXPECTED = json.loads((STORED / "expected.json").read_text())


def assert_holds(now, released, key=""):
    """Later releases may add keys and notices, and change nothing else."""
    if key == "codes":
        assert set(released) <= set(now)
    elif isinstance(released, dict):
        for name, value in released.items():
            assert_holds(now[name], value, name)
    elif isinstance(released, list):
        assert len(now) == len(released), key
        for new, old in zip(now, released, strict=True):
            assert_holds(new, old, key)
    elif isinstance(released, float):
        assert now == pytest.approx(released, rel=1e-6, abs=1e-9), key
    else:
        assert now == released, key


@pytest.mark.parametrize(("face", "given", "released"), CASES, ids=[str(c[:2]) for c in CASES])
def test_the_answer_is_the_released_one(face, given, released):
    assert_holds(getattr(record, face)(*given), released)


def test_a_stored_upload_still_opens(tmp_path):
    folder = shutil.copytree(RELEASE / "uploads", tmp_path / "uploads")
    (upload,) = folder.iterdir()
    query = f"?dataset=upload&upload={upload.name}"
    answer = record.link(query, upload_dir=folder, upload_hours=10**7)
    assert answer["robust"]["flagged"] == list(range(1, 15))
    assert answer["classical"]["flagged"] == [12, 14]


@pytest.mark.parametrize("name", record_stored.MODELS)
def test_a_saved_model_scores_as_it_did(name):
    assert_holds(record_stored.scores(STORED / "models", name), EXPECTED[name])


def test_stored_decisions_give_the_same_file_and_log(tmp_path):
    found = record_stored.downloads(shutil.copytree(STORED / "uploads", tmp_path / "uploads"))
    assert found["cleaned.csv"] == EXPECTED["cleaned.csv"]
    lines = (text["decisions.csv"].splitlines() for text in (found, EXPECTED))
    for now, released in zip(*lines, strict=True):
        assert now.startswith(f"{released},")  # later columns follow the released ones


def test_a_downloaded_log_replays(tmp_path, root):
    (tmp_path / "log.csv").write_bytes(EXPECTED["decisions.csv"].encode())
    mahaviz.clean(root / "datasets/hbk.csv", tmp_path / "log.csv", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == EXPECTED["cleaned.csv"].encode()
