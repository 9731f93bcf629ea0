"""The files that a view can be downloaded as."""

from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO

from dash import html

from mahaviz.data.export import write_csv, write_xlsx
from mahaviz.report import render_report
from mahaviz.spec import ReadOptions
from mahaviz.spec.view import UPLOAD
from mahaviz.web.elements import data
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
    source = view.spec.source
    stem = PurePosixPath(view.table.name).stem if source.dataset == UPLOAD else source.dataset
    return "".join(c for c in f"{stem}-{kind}" if c.isprintable())


def write_file(view: View, kind: str, file: IO[bytes]) -> None:
    if kind == "report.html":
        file.write(_report(view).encode())
    elif kind == "table.csv":
        write_csv(view.table.frame, file)
    else:
        (write_csv if kind.endswith("csv") else write_xlsx)(view.analysis.to_frame(), file)


def _report(view: View) -> str:
    analysis, source = view.analysis, view.spec.source
    if source.dataset == UPLOAD and not source.edits:
        upload = view.bench.uploads.open(source.upload or "")
        return render_report(
            analysis, upload.path, view.spec.reading, name=upload.name, scene=view.scene
        )
    origin = (
        f"The table comes from the dashboard, where “{FILES['table.csv']}” downloads it"
        f" at the address that ends in /{view.spec.changed(upload=None).to_query()}"
    )
    with TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        with path.open("wb") as file:
            write_file(view, "table.csv", file)
        name = file_name(view, "table.csv")
        return render_report(
            analysis, path, ReadOptions(), name=name, origin=origin, scene=view.scene
        )
