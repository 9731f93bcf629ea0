"""A step's words, from its Markdown file.

A file has a title, an introduction, then the sections "Now" and "Formulas". In the first two
parts, {name} stands for a number of the live result.
"""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).with_name("text")


@dataclass(frozen=True)
class StepText:
    title: str
    introduction: str
    now: str
    formulas: str


@cache
def step_text(name: str) -> StepText:
    title, body = (_FOLDER / f"{name}.md").read_text("utf-8").split("\n", 1)
    parts = re.split(r"^## (?:Now|Formulas)$", body, flags=re.MULTILINE)
    return StepText(title.removeprefix("# "), *(part.strip() for part in parts))
