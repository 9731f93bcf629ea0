"""Record a release's answers, which `test_released.py` holds every later release to.

Run it once for a release, in a checkout of that release: `python tests/released/record.py FOLDER`.
"""

import contextlib
import io
import json
import sys
from pathlib import Path

import numpy as np

import mahaviz
from mahaviz.cli import main
from mahaviz.spec import ServerConfig
from mahaviz.web.shared.view import View
from mahaviz.web.shared.workbench import Workbench

ROOT = Path(__file__).parents[2]
BUNDLED = ["animals", "cultivars", "hbk", "height_weight", "penguins", "stars", "wine"]
AWKWARD = [
    "constant_column",
    "likert_ceiling",
    "missing_cells",
    "repeated_rows",
    "rounded_ties",
    "total_with_typos",
    "zero_filled_column",
]
PATHS = [f"datasets/{n}.csv" for n in BUNDLED] + [f"tests/tables/awkward/{n}.csv" for n in AWKWARD]
OPTIONS = [
    {},
    {"rule": "chi2"},
    {"method": "deterministic", "alpha": 0.01},
    {"rule": "share", "alpha": 0.1, "support_fraction": 0.75},
]
COMMANDS = [[f"datasets/{name}.csv"] for name in BUNDLED] + [
    ["datasets/animals.csv", "--log", "body_kg,brain_g"],
    ["datasets/penguins.csv", "--group", "species", "--level", "Gentoo"],
    ["datasets/stars.csv", "--cutoff", "4", "--assume-centered"],
]
LINKS = [f"?dataset={name}" for name in BUNDLED] + [
    "",
    "?n=500&p=5&kind=tight&rule=chi2",
    "?dataset=penguins&level=Gentoo",
]
FLAGS = ["--model", "gaussian", "--format", "json"]


def numbers(values):
    return [None if np.isnan(v) else float(f"{v:.9g}") for v in np.ravel(values)]


def rows(mask):
    return (np.flatnonzero(mask) + 1).tolist()


def answer(result):
    sides = {
        name: {
            "location": numbers(side.location),
            "variances": numbers(np.diag(side.covariance)),
            "cutoff": side.cutoff,
            "distances": numbers(side.distances[:20]),
            "flagged": rows(side.flagged),
        }
        for name, side in {"classical": result.classical, "robust": result.robust}.items()
    }
    codes = [notice.code for notice in result.notices]
    return {"columns": result.columns, "has_outliers": result.has_outliers, "codes": codes} | sides


def library(path, options):
    return answer(mahaviz.analyze(ROOT / path, model="gaussian", **options))


def command(arguments):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        assert main(["analyze", str(ROOT / arguments[0]), *arguments[1:], *FLAGS]) == 0
    record = json.loads(output.getvalue())
    record["codes"] = [notice["code"] for notice in record.pop("notices")]
    return record


def link(query, **settings):
    query += f"{'&' if query else '?'}model=gaussian"
    return answer(View.of(Workbench(ServerConfig(**settings)), query).analysis)


def detector(path):
    table = np.loadtxt(ROOT / path, delimiter=",", skiprows=1)
    fitted = mahaviz.MCDOutlierDetector(novelty=True, model="gaussian").fit(table)
    return {
        "offset": fitted.offset_,
        "support": rows(fitted.support_),
        "raw_support": rows(fitted.raw_support_),
        "raw_location": numbers(fitted.raw_location_),
        "distances": numbers(fitted.mahalanobis(table[:20] + 1)),
    }


def record(folder):
    uploads = Workbench(ServerConfig(upload_dir=folder / "uploads")).uploads

    def save(file):
        file.write((ROOT / "datasets/hbk.csv").read_bytes())
        return "hbk.csv"

    with uploads.receive(save):
        pass
    cases = [("library", [path, options]) for path in PATHS for options in OPTIONS]
    cases += [("command", [arguments]) for arguments in COMMANDS]
    cases += [("link", [query]) for query in LINKS]
    cases += [("detector", [f"datasets/{name}.csv"]) for name in ("hbk", "stars")]
    lines = (json.dumps([face, given, globals()[face](*given)]) + "\n" for face, given in cases)
    (folder / "answers.jsonl").write_text("".join(lines))


if __name__ == "__main__":
    record(Path(sys.argv[1]))
