"""What release 0.1.0 answered and stored, from `record.py`."""

import json
import shutil
from pathlib import Path

import pytest

from tests.released import record

RELEASE = Path(__file__).with_name("0.1.0")
CASES = [json.loads(line) for line in (RELEASE / "answers.jsonl").read_text().splitlines()]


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
