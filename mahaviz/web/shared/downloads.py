"""The files that a view can be downloaded as."""

import hashlib
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from tempfile import TemporaryFile
from typing import IO
from urllib.parse import quote

import pandas as pd
from dash import html
from flask import Response, send_file

from mahaviz.analysis.export import result_columns
from mahaviz.analysis.wide import is_wide
from mahaviz.data.export import has_own_dialect, write_table
from mahaviz.data.table import Table
from mahaviz.model.storage import model_to_json
from mahaviz.report import render_report
from mahaviz.report.render import file_digest
from mahaviz.report.sections import Section
from mahaviz.spec import ReadOptions
from mahaviz.spec.threshold_page import Costs
from mahaviz.spec.view import UPLOAD
from mahaviz.web.shared.elements import data
from mahaviz.web.shared.uploads import GoneError
from mahaviz.web.shared.view import View

_OWN_DIALECT = "distances-own-format.csv"
FILES = {
    "report.html": "Report",
    "distances.csv": "All rows as CSV",
    _OWN_DIALECT: "All rows in the file's own format",
    "distances.xlsx": "All rows as Excel",
    "table.csv": "The table alone",
    "model.json": "The model, for new data",
}


def send_download(write: Callable[[IO[bytes]], str]) -> Response:
    """The reply with a file. `write` fills it, and returns its name.

    The file is finished first and its length is stated, so a client can tell if it is cut short.
    """
    file = TemporaryFile()  # noqa: SIM115 (the response closes it)
    try:
        name = write(file)
        length = file.seek(0, os.SEEK_END)
        file.seek(0)
    except BaseException:
        with suppress(OSError):  # a write that failed fails again on closing
            file.close()
        raise
    response = send_file(file, as_attachment=True, download_name=name)
    response.content_length = length
    response.headers["X-File-Name"] = quote(name)  # for the page's script, which saves it
    return response


def download_link(view: View, kind: str, words: str = "") -> html.A:
    href = view.link(f"download/{kind}")
    return html.A(words or FILES[kind], href=href, className="button", **data(action="download"))


def download_menu() -> html.Details:
    """An update fills #downloads with `download_links`."""
    return html.Details([html.Summary("Download"), html.Div(id="downloads")], className="menu")


def download_links(view: View) -> list[html.A]:
    words = dict(FILES)
    if has_own_dialect(view.table):
        words[_OWN_DIALECT] = f"All rows as CSV, like your file ({_dialect(view.table)})"
    else:
        del words[_OWN_DIALECT]
    return [download_link(view, kind, label) for kind, label in words.items()]


def _dialect(table: Table) -> str:
    """'semicolons, decimal commas, cp1252'."""
    reading = table.reading
    assert reading is not None
    parts = [
        reading.separator not in (None, "comma") and f"{reading.separator}s",
        reading.decimal == "comma" and "decimal commas",
        reading.encoding not in ("utf-8", "utf-8-sig") and reading.encoding,
    ]
    return ", ".join(part for part in parts if part) or "decimal commas"


def file_name(view: View, kind: str) -> str:
    """'claims-report.html', or 'claims-edited-report.html' after points were edited."""
    source = view.spec.source
    stem = PurePosixPath(view.table.name).stem if source.dataset == UPLOAD else source.dataset
    return "".join(c for c in "-".join([stem, *_alterations(view), kind]) if c.isprintable())


def write_file(view: View, kind: str, file: IO[bytes], sections: Sequence[Section] = ()) -> None:
    """Write one of `FILES`. `sections` are a page's own additions to the report."""
    if kind == "report.html":
        file.write(_report(view, sections).encode())
    elif kind == "model.json":
        file.write(model_to_json(view.analysis.model))
    elif kind == "table.csv":
        write_table(view.table, file)
    else:
        results, format = pd.DataFrame(result_columns(view.analysis)), kind.rpartition(".")[2]
        write_table(view.table, file, format, extra=results, own_dialect=kind == _OWN_DIALECT)


def _alterations(view: View) -> dict[str, str]:
    """How the table differs from its source: a word for file names, a sentence for the report."""
    found = {}
    if view.spec.source.cleaned:
        found["cleaned"] = (
            "This is a cleaned table, not the original: the decisions of a review were applied."
        )
    if view.edited:
        found["edited"] = (
            "This is an edited table, not the original: points were moved, added or removed."
        )
    return found


def _report(view: View, sections: Sequence[Section]) -> str:
    source, altered = view.spec.source, " ".join(_alterations(view).values())
    if source.dataset == UPLOAD and not altered:
        upload = view.bench.uploads.open(source.upload or "")
        try:
            digest = file_digest(upload.path)
        except FileNotFoundError as error:  # it was deleted just now
            raise GoneError from error
        name, options, origin = upload.name, view.spec.reading, ""
    else:
        with TemporaryFile() as file:
            write_file(view, "table.csv", file)
            file.seek(0)
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        name, options = file_name(view, "table.csv"), _options_of_download(view.spec.reading)
        # The keys of an upload and of a review are secrets, and a report is passed on.
        address = view.spec.changed(upload=None, review=None).to_query()
        origin = f"The table comes from the dashboard, where “{FILES['table.csv']}” downloads it"
        origin += (
            "." if source.upload or source.review else f" at the address that ends in /{address}"
        )
    return render_report(
        view.analysis,
        options=options,
        costs=_costs(view),
        sections=sections,
        name=name,
        digest=digest,
        origin=origin,
        altered=altered,
        scene=None if is_wide(view.analysis) or view.shows_all_columns else view.scene,
    )


def _options_of_download(options: ReadOptions) -> ReadOptions:
    """A downloaded table has a plain layout, but its cells are as they were written."""
    names = ("missing_codes", "suffixes", "durations", "ratings", "detection_limits")
    return ReadOptions(**{name: getattr(options, name) for name in names})


def _costs(view: View) -> Costs | None:
    """The Threshold page's costs, where there is a truth to weigh or the user has set them."""
    page = view.spec.threshold_page
    costs = Costs(page.review_cost, page.miss_cost)
    return costs if view.analysis.truth is not None or costs != Costs() else None
