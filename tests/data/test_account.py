"""Every cell of a file that is not empty is in its table or in the account of it."""

import csv
import io

import numpy as np
import openpyxl
import pytest

from mahaviz.data.account import account
from mahaviz.data.read import read_table
from mahaviz.spec import ReadOptions, Selection

STRAYS = [
    "",
    "n.d.",
    "<0.1",
    "NA",
    "pending",
    "1.2K",
    "0:45",
    "(repeat)",
    "two\nlines",
    "-99",
    "Total",
]


def messy_rows(rng):
    """A table among titles, units, totals, gaps, notes and further tables, all at random."""
    width, count = rng.integers(2, 6), rng.integers(12, 30)
    names = ["id", *(f"v{j}" for j in range(width))]
    rows = [[f"S{i}", *(f"{v:.2f}" for v in rng.normal(50, 9, width))] for i in range(count)]
    for _ in range(rng.integers(4)):
        rows[rng.choice([0, -1, rng.integers(count)])][rng.integers(1, width + 1)] = str(
            rng.choice(STRAYS)
        )
    between = [[], names, ["Subtotal", *["100"] * width], ["North"], [*rows[3], "", "see note"]]
    above = [["Survey, 2024"], [], ["Year", "2024"], ["", "Before", "", "After"][: width + 1]]
    under = [["", *["kg"] * width], ["Total", *["999"] * width], ["x", *STRAYS[1 : width + 1]]]
    below = [["Mean", *["50"] * width], [], ["Source: us"], [], ["a", "b", "c"], ["1", "2", "3"]]
    for row in between:
        if rng.random() < 0.3:
            rows.insert(rng.integers(1, len(rows)), row)

    def some(choices):
        return [row for row in choices if rng.random() < 0.4]

    return [*some(above), *[names] * (rng.random() < 0.9), *some(under), *rows, *some(below)]


def save(rows, path, kind):
    """Write the rows, and return the line in which each starts."""
    if kind == "xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append([cell or None for cell in row])
        book.save(path)
        return range(1, len(rows) + 1)
    csv.writer(text := io.StringIO()).writerows(rows)
    path.write_bytes(text.getvalue().encode())
    return np.cumsum([1, *(1 + "".join(row).count("\n") for row in rows)]).tolist()


@pytest.mark.parametrize(("kind", "trials"), [("csv", 48), ("xlsx", 6)])
def test_no_cell_is_lost(tmp_path, kind, trials):
    rng = np.random.default_rng(0)
    choices = [{}, {}, {}, {"first_row": 7, "last_row": 13}, {"header_row": 0}, {"totals": "keep"}]
    for trial in range(trials):
        rows = messy_rows(rng)
        lines = save(rows, tmp_path / "table", kind)
        table = read_table(tmp_path / "table", ReadOptions(**choices[trial % len(choices)]))
        entries = account(table, Selection(columns=table.roles.measurements))
        found = set()
        for column in entries.columns:
            assert column.roles or column.reason
            texts = table.written(column.name, range(len(table.frame)))
            found |= {(line, text) for line, text in zip(table.lines.tolist(), texts, strict=True)}
        for part in entries.skipped:
            pairs = zip(part.lines.tolist(), part.cells(), strict=True)
            found |= {(line, text) for line, cells in pairs for text in cells}
        given = {
            (line, cell) for line, row in zip(lines, rows, strict=False) for cell in row if cell
        }
        assert given - found == set(), (trial, rows)


def test_the_brief_account(tmp_path):
    body = "".join(f"P{i},{i % 7}.5,{i * i},a note on {i % 2}\n" for i in range(20))
    (tmp_path / "t").write_text(f"Survey\n\nid,a,b,note\n{body}Total,70,2470,\nSource: us\n")
    entries = account(read_table(tmp_path / "t"), Selection(columns=("a",), label="id"))
    assert entries.sentences() == [
        'Also used: "id" as the label.',
        'Left out: "b" (not chosen); "note" (free text).',
        "Skipped: line 1 (above the table); line 24 (total); line 25 (below the table).",
    ]
    assert entries.to_json()["skipped_lines"][2] == {"reason": "total", "count": 1, "lines": [24]}
