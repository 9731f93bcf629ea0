"""A model as JSON.

Format 1 is an object with `mahaviz` ("model"), `format`, `sha256` and `model`. The last is the
model's dataclasses, each as an object with its class's name under `type`; `sha256` is the digest of
its compact JSON with sorted keys. Loading builds only the dataclasses of this package's models.

The names of those classes and of their fields are part of the format: a new field needs a default,
and any other change a new format with a migration.
"""

import hashlib
import math
import sys
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from mahaviz.errors import DataError
from mahaviz.model.model import Model
from mahaviz.spec import ESTIMATORS
from mahaviz.stats.estimators import estimator_module

FORMAT = 1
_PACKAGES = "mahaviz.model.", "mahaviz.stats.", "mahaviz.spec."
_DTYPES = {"f": "float64", "i": "int64", "u": "int64", "b": "bool"}
_REMEDY = "Use another copy, or fit the model again."


def model_to_json(model: Model) -> bytes:
    content = _encode(model) | {"type": "Model"}
    header = {"mahaviz": "model", "format": FORMAT, "sha256": _digest(content)}
    return orjson.dumps(header | {"model": content}) + b"\n"


def read_model(path: Path, name: str | None = None) -> Model:
    """`name` is what a refusal calls the file."""
    name = name or path.name
    try:
        record = orjson.loads(path.read_bytes())
    except OSError as error:
        raise DataError(f"Cannot read {name}: {error.strerror}. Check the path.") from error
    except orjson.JSONDecodeError as error:
        raise DataError(
            f"{name} is not a saved model, or is damaged: it is not valid JSON. {_REMEDY}"
        ) from error
    if not isinstance(record, dict) or record.get("mahaviz") != "model":
        raise DataError(f"{name} is not a saved model. Make one with `mahaviz fit` or Model.save.")
    version = record.get("format")
    if isinstance(version, int) and version > FORMAT:
        raise DataError(
            f"{name} is in format {version}, from a later mahaviz; this one reads up to format"
            f" {FORMAT}. Upgrade mahaviz, or fit the model again."
        )
    damaged = DataError(f"{name} is damaged, or was changed after it was saved. {_REMEDY}")
    if version != FORMAT or record.get("sha256") != _digest(record.get("model")):
        raise damaged
    try:
        model = _decode(record["model"], _classes())
        if not isinstance(model, Model):
            raise TypeError(type(model))
        _try_out(model)
    except Exception as error:  # a file with a matching digest can still hold anything
        raise damaged from error
    return model


def _digest(content: Any) -> str:
    return hashlib.sha256(orjson.dumps(content, option=orjson.OPT_SORT_KEYS)).hexdigest()


def _encode(value: Any) -> Any:
    if isinstance(value, np.generic):
        return _encode(value.item())
    if isinstance(value, np.ndarray):
        cells = value.ravel().tolist()
        cells = cells if np.isfinite(value).all() else [_encode(cell) for cell in cells]
        return {"type": _DTYPES[value.dtype.kind], "shape": list(value.shape), "cells": cells}
    if isinstance(value, float) and not math.isfinite(value):
        return {"type": "number", "text": repr(value)}
    if isinstance(value, tuple | list):
        return [_encode(item) for item in value]
    if isinstance(value, Mapping):
        return {"type": "mapping", "items": _encode(list(value.items()))}
    if is_dataclass(value):
        given = {f.name: _encode(getattr(value, f.name)) for f in fields(value) if f.init}
        return {"type": type(value).__name__, **given}
    return value


def _decode(value: Any, classes: Mapping[str, type]) -> Any:
    if isinstance(value, list):
        return tuple(_decode(v, classes) if isinstance(v, list | dict) else v for v in value)
    if not isinstance(value, dict):
        return value
    given = {key: _decode(item, classes) for key, item in value.items()}
    kind = given.pop("type")
    if kind == "number":
        return float(given["text"])
    if kind == "mapping":
        return dict(given["items"])
    if kind in _DTYPES.values():
        return np.array(given["cells"], dtype=kind).reshape(given["shape"])
    return classes[kind](**given)


def _classes() -> dict[str, type]:
    """The dataclasses that a model may hold, by name."""
    for method in ESTIMATORS:
        estimator_module(method)
    return {
        value.__name__: value
        for name, module in list(sys.modules.items())
        if name.startswith(_PACKAGES)
        for value in vars(module).values()
        if isinstance(value, type) and is_dataclass(value) and value.__module__ == name
    }


def _try_out(model: Model) -> None:
    """Raise if the parts do not fit together, so that it is the loading that fails."""
    if not set(model.columns) <= set(model.inputs):
        raise ValueError("columns")
    for metrics in model.metrics.values():
        for metric in metrics.classical, metrics.robust:
            metric.new_row_law.p_values(metric.estimate.distances(metric.estimate.location[None]))
