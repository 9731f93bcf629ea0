"""Save models and decisions as users do, which `test_released.py` opens in every later release.

Run it once for each new format: `python tests/released/record_stored.py FOLDER`.
"""

import json
import sys
from pathlib import Path

import numpy as np

import mahaviz
from mahaviz.spec import ServerConfig
from mahaviz.web.server.app import create_app

ROOT = Path(__file__).parents[2]
MODELS = {
    "relation": ("tests/tables/awkward/total_with_typos.csv", {}),
    "tie": ("tests/tables/awkward/zero_filled_column.csv", {"rule": "chi2"}),
    "log": ("datasets/animals.csv", {"log": ["body_kg", "brain_g"], "rule": "share"}),
    "groups": ("datasets/penguins.csv", {"group": "species"}),
    "adaptive": ("datasets/countries.csv", {"model": "adaptive", "group": "region"}),
    "cellmcd": ("datasets/topgear.csv", {"model": "adaptive", "method": "cellmcd"}),
    "wide": ("datasets/octane.csv", {"model": "adaptive", "columns": list(range(0, 226, 5))}),
    "time": ("datasets/plant.csv", {"time": "time"}),
}
DECISIONS = [
    {"decision": "keep", "cells": ["1:X1"], "note": "=as measured, 확인"},
    {"decision": "correct", "cells": ["12:X2"], "value": "2.3"},
    {"decision": "missing", "cells": ["13:X1", "14:X2"]},
    {"decision": "exclude", "cells": ["11:X3"]},
]


def scores(folder, name):
    robust = mahaviz.load(folder / f"{name}.json").score(ROOT / MODELS[name][0]).robust
    distances, flagged = np.nan_to_num(robust.distances[:20]), np.flatnonzero(robust.flagged)
    return {"cutoff": robust.cutoff, "distances": distances.tolist(), "flagged": flagged.tolist()}


def client_and_query(uploads):
    (upload,) = (path for path in uploads.iterdir() if (path / "data").exists())
    app = create_app(ServerConfig(upload_dir=uploads, upload_hours=10**7))
    return app.test_client(), f"?dataset=upload&upload={upload.name}"


def downloads(uploads):
    http, query = client_and_query(uploads)
    found = {}
    for name in "cleaned.csv", "decisions.csv":
        with http.get(f"/download/{name}{query}") as response:
            found[name] = response.text
    return found


def record(folder):
    (folder / "models").mkdir(parents=True)
    for name, (path, options) in MODELS.items():
        mahaviz.fit(ROOT / path, **options).save(folder / "models" / f"{name}.json")
    uploads = folder / "uploads"
    with (ROOT / "datasets/hbk.csv").open("rb") as file:
        http = create_app(ServerConfig(upload_dir=uploads)).test_client()
        http.post("/uploads", data={"file": (file, "hbk.csv")})
    http, query = client_and_query(uploads)
    for body in DECISIONS:
        assert http.post(f"/decisions{query}", json=body).status_code == 200
    expected = {name: scores(folder / "models", name) for name in MODELS} | downloads(uploads)
    (folder / "expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    record(Path(sys.argv[1]))
