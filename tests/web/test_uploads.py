import errno
import io
import json
import mimetypes
import os
import re
import time

import pytest

from mahaviz.errors import DataError
from mahaviz.spec import Limits
from mahaviz.web.shared import uploads


@pytest.fixture
def content(hbk_path):
    return hbk_path.read_bytes()


def stored(dashboard):
    return sorted(entry.name for entry in dashboard.config.upload_dir.glob("*"))


def shown(dashboard, token):
    frame = dashboard.frame(f"?dataset=upload&upload={token}")
    return frame["robust-count"]["children"] if "robust-count" in frame else str(frame["problems"])


def test_an_upload_is_private_and_survives_a_restart(start, content):
    first = start()
    token = first.post(content, "../../escape.csv").json["id"]
    folder = first.config.upload_dir
    assert len(token) == 32
    assert {entry.name for entry in folder.parent.rglob("*")} == {
        *("uploads", token, "data", "about.json")
    }
    assert all(entry.stat().st_mode & 0o077 == 0 for entry in [folder, *folder.rglob("*")])
    assert token not in first.http.get("/uploads").text
    assert shown(start(), token) == "14"


@pytest.mark.parametrize(("version", "expected"), [(1, "14"), (2, "from a newer mahaviz")])
def test_stored_formats(dashboard, content, version, expected):
    folder = dashboard.config.upload_dir / ("a" * 32)
    folder.mkdir(parents=True)
    (folder / "data").write_bytes(content)
    about = {"format": version, "name": "hbk.csv", "uploaded": time.time()}
    (folder / "about.json").write_text(json.dumps(about))
    assert expected in shown(dashboard, folder.name)


def test_an_upload_expires_even_from_the_cache(start, content, monkeypatch):
    dashboard = start(upload_hours=1)
    token, now = dashboard.post(content).json["id"], time.time()
    assert shown(dashboard, token) == "14"
    monkeypatch.setattr(time, "time", lambda: now + 3700)
    assert "has expired" in shown(dashboard, token)
    assert "Upload the file again" in shown(dashboard, token)
    assert stored(dashboard) == []


def test_deleting_reaches_another_process(start, content):
    one, other = start(), start()
    token = one.post(content).json["id"]
    assert shown(other, token) == "14"
    assert one.http.delete(f"/uploads/{token}").status_code == 204
    assert "was deleted" in shown(other, token)
    assert stored(one) == []


def test_the_oldest_upload_goes_past_the_disk_cap(start, content):
    dashboard, rows = start(upload_disk_mb=1), content.split(b"\n", 1)[1]
    large = content + rows * (400_000 // len(rows))
    tokens = [dashboard.post(large).json["id"] for _ in range(3)]
    assert stored(dashboard) == sorted(tokens[1:])


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [(b"", 422, "empty"), (b"%PDF-1.7\n\0\1", 422, "PDF"), (b"1,2\n" * 300_000, 413, "1 MB")],
    ids=["empty", "pdf", "large"],
)
def test_a_refusal_names_the_cause_and_keeps_nothing(start, body, status, cause):
    dashboard = start(limits=Limits(max_file_mb=1))
    response = dashboard.post(body)
    assert (response.status_code, response.mimetype) == (status, "text/plain")
    assert cause in response.text
    assert stored(dashboard) == []


@pytest.mark.parametrize("fields", [[], ["other"], ["file", "second"]])
def test_a_request_must_hold_one_file(dashboard, content, fields):
    form = {name: (io.BytesIO(content), "a.csv") for name in fields}
    assert "exactly one file" in dashboard.http.post("/uploads", data=form).text
    assert stored(dashboard) == []


def test_a_full_disk_harms_no_other_upload(dashboard, content, monkeypatch):
    token = dashboard.post(content).json["id"]

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(uploads, "fsync", full)
    assert "No space left" in dashboard.post(content).text
    assert stored(dashboard) == [token]
    assert shown(dashboard, token) == "14"


def test_what_a_killed_server_left_is_never_opened_and_is_swept(dashboard, content):
    left = dashboard.config.upload_dir / ("b" * 32 + ".partial")
    left.mkdir(parents=True)
    (left / "data").write_bytes(content[:100])
    os.utime(left, (0, 0))
    assert "has expired" in shown(dashboard, left.name)
    token = dashboard.post(content).json["id"]
    assert stored(dashboard) == [token]


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.example"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_origin_can_neither_upload_nor_delete(dashboard, content, headers):
    token = dashboard.post(content, headers={"Origin": "http://localhost"}).json["id"]
    assert dashboard.post(content, headers=headers).status_code == 403
    assert dashboard.http.delete(f"/uploads/{token}", headers=headers).status_code == 403
    assert stored(dashboard) == [token]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("about.json", "{}"),
        ("about.json", "[1]"),
        ("about.json", '{"format": 1, "name": "a", "uploaded": "today"}'),
        ("about.json", '{"format": 1, "name": "a", "uploaded": NaN}'),
        ("about.json", "\0\0"),
        ("about.json", None),
        ("data", None),
    ],
)
def test_a_damaged_upload_costs_only_its_own_link(dashboard, content, name, text):
    damaged, sound = (dashboard.post(content).json["id"] for _ in range(2))
    path = dashboard.config.upload_dir / damaged / name
    path.unlink() if text is None else path.write_text(text)
    assert "is damaged" in shown(dashboard, damaged)
    download = dashboard.http.get(f"/download/distances.csv?dataset=upload&upload={damaged}")
    assert (download.status_code, "is damaged" in download.text) == (410, True)
    assert shown(dashboard, dashboard.post(content).json["id"]) == shown(dashboard, sound) == "14"


def keep(store, size):
    with store.receive(lambda file: file.write(b"x" * size) and "a.csv") as upload:
        return upload.id


def test_a_damaged_upload_expires_like_any_other(tmp_path, monkeypatch):
    store, now = uploads.UploadStore(tmp_path, 1, 1000), time.time()
    (tmp_path / keep(store, 10) / "about.json").write_text("{}")
    store.sweep()
    assert len(list(tmp_path.iterdir())) == 1
    monkeypatch.setattr(time, "time", lambda: now + 3700)
    store.sweep()
    assert list(tmp_path.iterdir()) == []


def test_decisions_renew_an_upload_and_keep_it_from_the_disk_cap(tmp_path, monkeypatch):
    store, now = uploads.UploadStore(tmp_path, 1, 1000), time.time()
    reviewed = keep(store, 500)
    decisions = store.open(reviewed).path.with_name(uploads.DECISIONS)
    decisions.write_bytes(b"x" * 100)
    os.utime(decisions, (now + 3000, now + 3000))
    monkeypatch.setattr(time, "time", lambda: now + 3700)
    keep(store, 300)
    with pytest.raises(DataError, match="under review"):
        keep(store, 450)
    assert store.open(reviewed).hours_left == pytest.approx(2900 / 3600)


@pytest.mark.parametrize("name", [uploads.DECISIONS, "decisions.damaged"])
def test_by_default_only_uploads_without_decisions_expire(tmp_path, monkeypatch, name):
    store, now = uploads.UploadStore(tmp_path, None, 1000), time.time()
    reviewed, damaged, plain = (keep(store, 300) for _ in range(3))
    for token in (reviewed, damaged):
        (tmp_path / token / name).write_bytes(b"x")
    (tmp_path / damaged / "about.json").write_text("{}")
    monkeypatch.setattr(time, "time", lambda: now + 6 * 86400)
    assert store.open(plain).hours_left == pytest.approx(24, abs=0.1)
    monkeypatch.setattr(time, "time", lambda: now + 3650 * 86400)
    store.sweep()
    assert {path.name for path in tmp_path.iterdir()} == {reviewed, damaged}
    with pytest.raises(DataError, match="--upload-disk-mb"):
        keep(store, 500)
    store.delete(reviewed)
    assert store.open(keep(store, 500)).size == 500


def test_a_reserved_entry_is_made_once(tmp_path):
    store = uploads.UploadStore(tmp_path, 1, 1000)
    assert store.reserve("c" * 32, "first") == store.reserve("c" * 32, "second")


def test_scripts_load_where_the_system_calls_them_plain_text(start, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    http = start().http
    for source in re.findall(r'<script src="([^"]+)"', http.get("/").text):
        with http.get(source) as script:
            assert script.mimetype.endswith("/javascript")
