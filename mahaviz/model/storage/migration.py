"""Turn the JSON of a model in format 1 into that of format 2."""

from typing import Any

_RENAMED = {"Metric": "CalibratedEstimate", "Metrics": "EstimatePair"}
_ARRAYS = "float64", "int64", "bool"


def from_format_1(content: Any) -> dict[str, Any]:
    """Format 1 had the ellipses' and the checks' fields side by side in the model."""
    model: dict[str, Any] = _plain(content)
    transformations, least = model.pop("transformations"), model.pop("gross_distance")
    logged = {name for name, each in transformations.items() if each["type"] == "Logarithm"}
    varying = [name for name in model["inputs"] if name not in model["constants"]]
    axes = [f"log {name}" if name in logged else name for name in varying]
    relations = [
        {"type": "RelationCheck", "columns": varying, "axes": axes, "strict": strict}
        for strict in model.pop("dependent")
    ]
    ranges = [{**each, "column": n, "least": least} for n, each in model.pop("checked").items()]
    ellipses = {
        key: model.pop(key) for key in ("pairs", "h", "gap_law", "tail", "grouping", "coarse")
    }
    steps = [{"type": "Transformed", "by_column": transformations}] if transformations else []
    schema = _schema(model["inputs"], model.pop("missing_codes"), model["selection"]["group"])
    parts = {"bounds": {}, "steps": steps, "ellipses": ellipses, "checks": relations + ranges}
    return model | parts | {"schema": schema}


def _schema(inputs: list[str], codes: dict[str, Any], group: str | None) -> dict[str, Any]:
    """Of how its table was read, format 1 kept the missing codes alone."""
    roles = dict.fromkeys(filter(None, [group]), "category") | dict.fromkeys(inputs, "measurement")
    columns = {
        name: {"name": name, "type": "unknown", "role": role, "missing_codes": codes.get(name, [])}
        for name, role in roles.items()
    }
    return {"columns": columns}


def _plain(value: Any) -> Any:
    """With format 2's names, and its way of writing arrays, mappings and infinite numbers."""
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if not isinstance(value, dict):
        return value
    fields = {"pairs" if key == "metrics" else key: _plain(item) for key, item in value.items()}
    kind = fields.pop("type")
    if kind == "number":
        return fields["text"]
    if kind == "mapping":
        return dict(fields["items"])
    if kind in _ARRAYS:
        return fields | {"whole": kind != "float64"}
    return fields | {"type": _RENAMED.get(kind, kind)}
