"""The files that a view can be downloaded as."""

import hashlib
from pathlib import PurePosixPath
from tempfile import TemporaryFile
from typing import IO

from dash import html

from mahaviz.data.export import write_csv, write_xlsx
from mahaviz.report import render_report
from mahaviz.report.render import file_digest
from mahaviz.spec import ReadOptions
from mahaviz.spec.threshold_page import Costs
from mahaviz.spec.view import UPLOAD
from mahaviz.web.elements import data
from mahaviz.web.uploads import GoneError
from mahaviz.web.view import View

FILES = {
    "report.html": "Report",
    "distances.csv": "All rows as CSV",
    "distances.xlsx": "All rows as Excel",
    "table.csv": "The table alone",
}


def download_link(view: View, kind: str, words: str = "") -> html.A:
    href = view.link(f"download/{kind}")
    return html.A(words or FILES[kind], href=href, className="button", **data(action="download"))


def download_links(view: View) -> list[html.A]:
    return [download_link(view, kind) for kind in FILES]


def file_name(view: View, kind: str) -> str:
    """'claims-report.html', or 'claims-edited-report.html' after points were edited."""
    source = view.spec.source
    stem = PurePosixPath(view.table.name).stem if source.dataset == UPLOAD else source.dataset
    return "".join(c for c in "-".join([stem, *_alterations(view), kind]) if c.isprintable())


def write_file(view: View, kind: str, file: IO[bytes]) -> None:
    if kind == "report.html":
        file.write(_report(view).encode())
    elif kind == "table.csv":
        write_csv(view.table.frame, file)
    else:
        (write_csv if kind.endswith("csv") else write_xlsx)(view.analysis.to_frame(), file)


def _alterations(view: View) -> dict[str, str]:
    """How the table differs from its source: a word for file names, a sentence for the report."""
    found = {}
    if view.edited:
        found["edited"] = (
            "This is an edited table, not the original: points were moved, added or removed."
        )
    return found


def _report(view: View) -> str:
    source, altered = view.spec.source, " ".join(_alterations(view).values())
    if source.dataset == UPLOAD and not altered:
        upload = view.bench.uploads.open(source.upload or "")
        try:
            digest = file_digest(upload.path)
        except FileNotFoundError as error:
            raise GoneError("The upload was deleted just now. Upload the file again.") from error
        name, options, origin = upload.name, view.spec.reading, ""
    else:
        with TemporaryFile() as file:
            write_file(view, "table.csv", file)
            file.seek(0)
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        name, options = file_name(view, "table.csv"), ReadOptions()
        origin = (
            f"The table comes from the dashboard, where “{FILES['table.csv']}” downloads it"
            f" at the address that ends in /{view.spec.changed(upload=None).to_query()}"
        )
    return render_report(
        view.analysis,
        options=options,
        costs=_costs(view),
        name=name,
        digest=digest,
        origin=origin,
        altered=altered,
        scene=view.scene,
    )


def _costs(view: View) -> Costs | None:
    """The Threshold page's costs, where there is a truth to weigh or the user has set them."""
    page = view.spec.threshold_page
    costs = Costs(page.review_cost, page.miss_cost)
    return costs if view.analysis.truth is not None or costs != Costs() else None
