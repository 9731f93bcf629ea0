"""Read an SPSS or Stata file, with its labels and its declared missing values."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mahaviz.data.build import chosen_rows, typed_table
from mahaviz.data.cells import cell_text
from mahaviz.data.frames import frame_columns
from mahaviz.data.read.isolated import extractor
from mahaviz.data.read.stored_times import stored_times
from mahaviz.data.schema.ratings import find_scales
from mahaviz.data.schema.records import Schema
from mahaviz.data.sizes import check_rows, check_shape, most_letters
from mahaviz.data.table import Table
from mahaviz.errors import DataError
from mahaviz.notices.reading_values import declared_missing
from mahaviz.spec import Limits, ReadOptions

Labels = Mapping[Any, str]  # by code

_KINDS = {"spss": ("sav", "SPSS file"), "stata": ("dta", "Stata file")}


def read_labelled(
    data: bytes, kind: str, name: str, options: ReadOptions, limits: Limits, schema: Schema | None
) -> Table:
    # Each byte of a compressed file may become a Python float.
    with extractor(data, *_KINDS[kind], 8 * len(data), limits) as file:
        found = file.ask("labelled", limits.max_rows + 1, most_letters(limits), options.encoding)
    stored = pd.DataFrame(found.pop("columns")).infer_objects()
    check_rows(len(stored), limits)
    check_shape(*stored.shape, limits)
    if stored.empty:
        raise DataError("It has no rows of data. Save the table with its rows.")
    stored, origin, notices = chosen_rows(stored, options)
    stored = stored.reset_index(drop=True)
    declared = {c: _declared(stored[c], ranges) for c, ranges in found["missing"].items()}
    declared = {
        c: mask for c, mask in declared.items() if mask.any() and options.missing_codes != "numbers"
    }
    times = {
        column: found_times
        for column, form in found["formats"].items()
        if (
            found_times := stored_times(
                stored[column].mask(declared.get(column, stored[column].isna())), form, kind
            )
        )
        is not None
    }
    shared = Counter(tuple(labels.items()) for labels in found["labels"].values())
    known = schema.matched(stored.columns) if schema else {}
    codes, texts = {}, {}
    for column, labels in found["labels"].items():
        is_scale = found["measures"].get(column) == "ordinal" or shared[tuple(labels.items())] > 2
        if schema and column in known and schema.columns[known[column]].type != "unknown":
            own = schema.columns[known[column]]
            named = own.type != "number" or bool(own.levels)
        else:
            present = stored[column][~declared[column]] if column in declared else stored[column]
            named = _names_groups(present, labels, is_scale)
        if named and column not in times:
            names = stored[column].map(lambda code, known=labels: known.get(code, cell_text(code)))
            texts[column] = names.where(stored[column].notna())
            codes[column] = {t: float(c) for c, t in labels.items() if not isinstance(c, str)}
    if declared:
        notices.append(declared_missing({c: int(mask.sum()) for c, mask in declared.items()}))
    assert origin.lines is not None
    origin = replace(
        origin,
        descriptions={column: text for column, text in found["descriptions"].items() if text},
        codes=codes,
        gaps={column: origin.lines[mask.to_numpy()] for column, mask in declared.items()},
    )
    given = frame_columns(stored.assign(**times), origin, options, schema)
    given = replace(given, columns={**given.columns, **texts}, notices=(*notices, *given.notices))
    return typed_table(given, kind, name, options, schema)


def _declared(column: pd.Series, ranges: Sequence[Mapping[str, Any]]) -> pd.Series:
    """Which cells lie in one of the ranges that the file declares missing."""
    mask = pd.Series(False, column.index)
    for ends in ranges:
        ordered = column.dtype.kind in "iuf"
        mask |= column.between(ends["lo"], ends["hi"]) if ordered else column == ends["lo"]
    return mask


def _names_groups(column: pd.Series, labels: Labels, is_scale: bool) -> bool:
    """Whether nearly all values have labels, and these are not the steps of a rating scale."""
    present = column.dropna()
    if present.empty or np.mean(present.isin(list(labels))) < 0.95:
        return False
    used = [labels[code] for code in present.unique() if code in labels]
    if column.dtype.kind not in "iuf" or len(used) < 3:
        return True
    return not (find_scales({"": dict.fromkeys(used, 1)}) or (is_scale and len(used) > 3))
