"""A model as JSON.

The file is an object with `mahaviz` ("model"), `format`, `sha256` and `model`. `records` has the
schema of the last, and `sha256` is the digest of its compact JSON with sorted keys.
"""

import hashlib
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import orjson

from mahaviz.errors import DataError
from mahaviz.model.model import Model
from mahaviz.model.storage import records
from mahaviz.model.storage.migration import from_format_1
from mahaviz.stats.reweighting import REWEIGHTINGS

FORMAT = 2
_CLASSES = {record: kind for kind, record in records.RECORDS.items()}
_REMEDY = "Use another copy, or fit the model again."


def model_to_json(model: Model) -> bytes:
    content = msgspec.to_builtins(_record(model, records.Model), enc_hook=lambda v: v.item())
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
    content = record.get("model")
    if version not in (1, FORMAT) or record.get("sha256") != _digest(content):
        raise damaged
    try:
        content = from_format_1(content) if version == 1 else content
        # Not strict, so that a number may be the text "inf", which JSON cannot write otherwise.
        model: Model = _built(msgspec.convert(content, records.Model, strict=False))
        _try_out(model)
    except Exception as error:  # a file with a matching digest can still hold anything
        raise damaged from error
    return model


def _digest(content: Any) -> str:
    return hashlib.sha256(orjson.dumps(content, option=orjson.OPT_SORT_KEYS)).hexdigest()


def _record(value: Any, record: type[records.Record] | None = None) -> Any:
    """The record that stands for a part of a model."""
    if record := record or records.RECORDS.get(type(value)):
        return record(**{name: _record(getattr(value, name)) for name in record.__struct_fields__})
    if isinstance(value, np.ndarray):
        cells = value.ravel().tolist()
        cells = cells if np.isfinite(value).all() else list(map(_record, cells))
        return records.Array(shape=value.shape, cells=cells, whole=value.dtype.kind != "f")
    if isinstance(value, Mapping):
        return {key: _record(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return tuple(map(_record, value))
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else str(value)
    return value


def _built(value: Any) -> Any:
    """The part of a model that a record stands for."""
    if isinstance(value, records.Array):
        return np.array(value.cells, np.intp if value.whole else float).reshape(value.shape)
    if isinstance(value, records.Record):
        return _CLASSES[type(value)](**_built(msgspec.structs.asdict(value)))
    if isinstance(value, dict):
        return {key: _built(item) for key, item in value.items()}
    return tuple(map(_built, value)) if isinstance(value, tuple) else value


def _try_out(model: Model) -> None:
    """Raise if the parts do not fit together, so that it is the loading that fails."""
    if not set(model.columns) <= set(model.inputs):
        raise ValueError("columns")
    for machine in model.watch.machines.values() if model.watch else ():
        if chart := machine.chart:  # its compiled loop checks no bounds
            p = len(machine.charted)
            if (chart.centre.shape, chart.weights.shape, chart.whitening.shape) != (
                (p,),
                (p,),
                (p, p),
            ):
                raise ValueError("chart")
    for reweighting in REWEIGHTINGS:
        for side in "classical", "robust":
            each = model.ellipses.side(side, reweighting)
            each.new_row_law.p_values(each.estimate.distances(np.zeros((1, len(model.columns)))))
