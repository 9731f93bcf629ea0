import html
import re
import shlex
import shutil

import pytest


@pytest.fixture
def table(root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return shutil.copy(root / "datasets/penguins.csv", tmp_path / "my table.csv")


def command_in(path):
    page = path.read_text(encoding="utf-8")
    return html.unescape(re.search(r">(mahaviz report [^<]+)<", page)[1])


def test_the_command_in_a_report_reproduces_it(run, table, tmp_path):
    flags = "--group species --level Gentoo --log body_mass_g --seed 3 --cutoff 3 --decimal point"
    run("report", table, "-o", "first.html", *flags.split())
    command = command_in(tmp_path / "first.html")
    assert set(flags.split()) <= set(shlex.split(command))
    run(*shlex.split(command)[1:])
    assert command_in(tmp_path / "report.html") == command


def test_the_table_is_never_overwritten(refusal, table, tmp_path):
    before = table.read_bytes()
    (tmp_path / "soft.html").symlink_to(table)
    (tmp_path / "hard.html").hardlink_to(table)
    for output in ("./my table.csv", "soft.html", "hard.html"):
        assert "overwrite" in refusal("report", table, "-o", output)
    assert table.read_bytes() == before


@pytest.mark.parametrize(("output", "cause"), [(".", "not a file"), ("no/out.html", "no folder")])
def test_places_that_cannot_be_written(refusal, table, output, cause):
    assert cause in refusal("report", table, "-o", output)


def test_a_refusal_leaves_the_last_report(refusal, table, tmp_path):
    (tmp_path / "out.html").write_text("last")
    refusal("report", table, "-o", "out.html", "--columns", "absent")
    assert (tmp_path / "out.html").read_text() == "last"
    assert len(list(tmp_path.iterdir())) == 2
