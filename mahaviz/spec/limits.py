"""How large a table may be."""

import os
from dataclasses import dataclass, fields
from typing import Self

from mahaviz.errors import DataError


@dataclass(frozen=True)
class Limits:
    """Each limit is set by the environment variable MAHAVIZ_ plus its name in capitals."""

    max_file_mb: int = 250
    max_unpacked_mb: int = 1000
    max_rows: int = 5_000_000
    max_columns: int = 200

    @classmethod
    def from_environment(cls) -> Self:
        return cls(**{f.name: environment_number(f.name, f.default) for f in fields(cls)})


def environment_number(name: str, default: object) -> int:
    """The positive whole number that the environment gives for a setting, or its default."""
    variable = f"MAHAVIZ_{name.upper()}"
    text = os.environ.get(variable, str(default))
    if not text.isdecimal() or int(text) == 0:
        raise DataError(f"{variable} is {text!r}. Set it to a positive whole number, or unset it.")
    return int(text)
