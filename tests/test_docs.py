"""The examples in the docs run, and their links lead somewhere."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import nbformat
import pytest

import mahaviz
from mahaviz.cli import main
from mahaviz.spec.query import FIELDS

ROOT = Path(__file__).parents[1]
PAGES = {p.name: p.read_text("utf-8") for p in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}


def blocks(language):
    found = {name: re.findall(f"```{language}\n(.*?)```", t, re.S) for name, t in PAGES.items()}
    return [pytest.param(texts, id=name) for name, texts in sorted(found.items()) if texts]


@pytest.fixture(autouse=True)
def beside_the_datasets(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "datasets", tmp_path / "datasets")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("examples", blocks("python"))
def test_python_examples(examples, capsys):
    """The comment after a `print(...)` is what it prints."""
    names = {}
    for example in examples:
        exec(example, names)
        printed = capsys.readouterr().out
        for promised in re.findall(r"^print\(.*\)  # (.*)$", example, re.M):
            assert promised in printed


@pytest.mark.parametrize("examples", blocks("console"))
def test_command_examples(examples, capsys):
    """The lines under a command are part of what it prints."""
    for step in re.split(r"^\$ ", "".join(examples), flags=re.M)[1:]:
        command, *promised = step.splitlines()
        program, *arguments = shlex.split(command.split(" > ")[0], comments=True)
        assert program == "mahaviz"
        assert not main(arguments)
        printed = " ".join(capsys.readouterr().out.split())
        for line in promised:
            assert " ".join(line.split()).removesuffix("...") in printed


@pytest.mark.parametrize("name", sorted(PAGES))
def test_links(name):
    folder = ROOT if name == "README.md" else ROOT / "docs"
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", PAGES[name]):
        assert (folder / target).exists()
        if anchor:
            headings = re.findall("^#+ (.*)", PAGES[Path(target).name or name], re.M)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("name", ["analyze", "fit", "fit_mcd", "load", "MCDOutlierDetector"])
def test_docstring_examples(name):
    text = getattr(mahaviz, name).__doc__
    result = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, name, "", 0))
    assert result.attempted and not result.failed


def test_every_query_key_is_documented():
    assert [key for key in FIELDS if f"`{key}`" not in "".join(PAGES.values())] == []


def test_the_example_notebook(tmp_path, monkeypatch):
    notebook = nbformat.read(ROOT / "docs/example.ipynb", as_version=4)
    nbformat.validate(notebook)
    (tmp_path / "docs").mkdir()
    monkeypatch.chdir(tmp_path / "docs")
    names = {}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            exec(cell.source, names)
    assert "Equatorial Guinea" in names["countries"].distance.nlargest(3).index
    assert names["result"].model.score(names["typo"]).robust.flagged.all()
    assert "Equatorial Guinea" in Path("countries.html").read_text("utf-8")
