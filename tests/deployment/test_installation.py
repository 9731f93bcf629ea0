"""Install into a new environment, away from the checkout, and use what was installed."""

import json
import re
import shutil
import subprocess
import sys
from urllib.parse import urljoin
from urllib.request import urlopen

import pytest

from benchmarks.browser import served
from benchmarks.client import Tab, has_error
from mahaviz.data.catalog import CATALOG
from mahaviz.web.server.pages import PAGES

pytestmark = pytest.mark.system


def run(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def fetch(url):
    with urlopen(url) as response:
        return response.read().decode()


@pytest.fixture(scope="module")
def wheel(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, root)  # by way of the sdist
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def environment(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", folder)
    run(folder / "bin/pip", "install", "--quiet", "--no-compile", wheel)
    yield folder
    shutil.rmtree(folder)


def use(environment, hbk_path, folder):
    program = environment / "bin/mahaviz"
    result = json.loads(run(program, "analyze", hbk_path, "--format", "json", cwd=folder))
    assert result["robust"]["flagged"] == list(range(1, 15))
    run(program, "report", hbk_path, "-o", "report.html", cwd=folder)
    assert "flag 14 rows" in (folder / "report.html").read_text("utf-8")
    with served(command=[program], cwd=folder) as server:
        assets = re.findall(r'"(/assets/[^"]+)"', fetch(server.url))
        assert "--robust" in "".join(fetch(urljoin(server.url, path)) for path in assets)
        for path, query in [*((p, "") for p in PAGES), *(("/", f"?dataset={n}") for n in CATALOG)]:
            assert not has_error(Tab(server.url).frame(path, query)), path + query


def test_the_wheel_works_from_a_read_only_folder(environment, hbk_path, tmp_path, monkeypatch):
    (package,) = environment.glob("lib/*/site-packages/mahaviz")
    folders = [package, *(entry for entry in package.rglob("*") if entry.is_dir())]
    # Permissions do not bind root, so a file also stands where a cache folder would be made.
    blocks = [folder / "__pycache__" for folder in folders]
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for block in blocks:
        block.touch()
        block.parent.chmod(0o555)
    try:
        before = sorted(package.rglob("*"))
        use(environment, hbk_path, tmp_path)
        assert sorted(package.rglob("*")) == before
    finally:
        for block in blocks:
            block.parent.chmod(0o755)
            block.unlink()


def test_a_git_url_installs(environment, root, hbk_path, tmp_path):
    repository, pip = tmp_path / "repository", environment / "bin/pip"
    shutil.copytree(root, repository, ignore=shutil.ignore_patterns(".?*", "__pycache__", "tests"))
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "test"]):
        run("git", *words, cwd=repository)
    run(pip, "uninstall", "--quiet", "--yes", "mahaviz")
    run(pip, "install", "--quiet", f"git+{repository.as_uri()}")
    use(environment, hbk_path, tmp_path)
