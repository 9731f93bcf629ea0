import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from mahaviz.errors import DataError
from mahaviz.web.shared import decision_store
from mahaviz.web.shared.decision_store import FIELDS, DamagedError, DecisionStore, OvertakenError

ENTRIES = {name: [1] for name in FIELDS}
# Prints each step's number once it is stored. The module is run by its path, to spare loading Dash.
WRITER = """
import pathlib, runpy, sys
module = runpy.run_path(sys.argv[1])
store = module["DecisionStore"](pathlib.Path(sys.argv[2]))
entries = {name: [1] * 500 for name in module["FIELDS"]}
while True:
    print(store.add(entries, sys.argv[3], "", ""), flush=True)
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "decisions.sqlite"


def test_any_earlier_state_can_be_had_again(path):
    store = DecisionStore(path)
    first, second = (store.add(ENTRIES, words, "", "") for words in "ab")
    store.undo(second)
    store.add(ENTRIES, "c", "", "")
    states = ["".join(s.words for s in store.steps(store.revision(k))) for k in range(first, 6)]
    assert states == ["a", "ab", "a", "ac", "ac"]


def test_two_processes_that_are_killed_lose_no_stored_step(path):
    command = [sys.executable, "-c", WRITER, decision_store.__file__, path]
    writers = {n: subprocess.Popen([*command, n], stdout=subprocess.PIPE, text=True) for n in "ab"}
    stored = {}
    for name, writer in writers.items():
        with writer:
            lines = [writer.stdout.readline() for _ in range(20)]
            writer.kill()
            stored |= {int(line): name for line in [*lines, *writer.stdout]}
    store = DecisionStore(path)
    found = {step.number: step.words for step in store.steps(store.revision())}
    assert len(stored) >= 40
    assert stored.items() <= found.items()


@pytest.mark.parametrize("kind", ["emptied", "cut", "overwritten", "one byte"])
def test_damage_is_never_read_as_fewer_decisions(path, kind):
    store = DecisionStore(path)
    store.add(ENTRIES, "a", "", "")
    good = path.read_bytes()
    damaged = {
        "emptied": b"",
        "cut": good[: len(good) // 2],
        "overwritten": b"x" * len(good),
        "one byte": good[:-20] + bytes([good[-20] ^ 1]) + good[-19:],
    }
    path.write_bytes(damaged[kind])
    with pytest.raises(DamagedError):
        store.steps(store.revision())
    store.set_aside_if_damaged()
    assert store.add(ENTRIES, "b", "", "") == 1
    store.set_aside_if_damaged()
    assert store.revision().number == 1


def test_a_newer_format_is_left_alone(path):
    store = DecisionStore(path)
    store.add(ENTRIES, "a", "", "")
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 2")
    for act in (store.revision, store.set_aside_if_damaged):
        with pytest.raises(DataError, match="newer"):
            act()
    assert path.exists()


def test_the_size_limit_refuses_a_step_whole(path, monkeypatch):
    monkeypatch.setattr(decision_store, "MOST_BYTES", 150)
    store = DecisionStore(path)
    store.add(ENTRIES, "a", "", "")
    with pytest.raises(DataError, match="fewer cells"):
        store.add(ENTRIES, "b", "", "")
    assert store.revision().number == 1


def test_a_step_is_stored_only_after_the_one_that_it_was_checked_against(path):
    store = DecisionStore(path)
    first = store.add(ENTRIES, "a", "", "", after=0)
    with pytest.raises(OvertakenError):
        store.add(ENTRIES, "b", "", "", after=0)
    assert store.add(ENTRIES, "b", "", "", after=first) == first + 1


def test_the_store_needs_no_hard_links_and_waits_for_the_disk(tmp_path, monkeypatch):
    statements, connect = [], sqlite3.connect

    def traced(*arguments, **options):
        database = connect(*arguments, **options)
        database.set_trace_callback(statements.append)
        return database

    monkeypatch.delattr(os, "link")
    monkeypatch.setattr(sqlite3, "connect", traced)
    (folder := tmp_path / "50% #1? é").mkdir()
    assert DecisionStore(folder / "decisions.sqlite").add(ENTRIES, "a", "", "") == 1
    assert statements.index("PRAGMA synchronous = EXTRA") < statements.index("BEGIN IMMEDIATE")


@pytest.mark.parametrize(
    ("path", "address"),
    [
        (PureWindowsPath(r"\\server\share\a b.sqlite"), "file:////server/share/a%20b.sqlite"),
        (PureWindowsPath(r"C:\data\a.sqlite"), "file:///C:/data/a.sqlite"),
        (PurePosixPath("/srv/a?.sqlite"), "file:///srv/a%3F.sqlite"),
    ],
)
def test_an_address_names_no_host(path, address):
    assert decision_store.file_address(path) == address
