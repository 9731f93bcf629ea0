"""The downloads of the Monitor page."""

from pathlib import PurePosixPath
from typing import IO

from dash import html

from mahaviz.data.export import write_csv
from mahaviz.model.storage import model_to_json
from mahaviz.report.alarm_section import monitoring_section
from mahaviz.web.monitor.watching import MonitorView
from mahaviz.web.review.report_section import review_sections
from mahaviz.web.shared import downloads
from mahaviz.web.shared.elements import data
from mahaviz.web.shared.view import View

FILES = {
    "model.json": "Save the model",
    "report.html": "Report",
    "alarms.csv": "Alarms as CSV",
    "distances.csv": "All rows as CSV",
}


def download_links(monitor: MonitorView, kinds: tuple[str, ...] = tuple(FILES)) -> list[html.A]:
    # The query as it came: with a saved model, a default that is spelt out differs from none.
    view = monitor.view
    route, query = f"{view.bench.config.root}download/monitor/", view.query.removeprefix("?")
    return [
        html.A(FILES[k], href=f"{route}{k}?{query}", className="button", **data(action="download"))
        for k in kinds
    ]


def write_file(view: View, kind: str, file: IO[bytes]) -> str:
    """Returns the file's name."""
    monitor = MonitorView.of(view)
    view = monitor.view
    if kind == "model.json":
        file.write(model_to_json(monitor.model))
        if monitor.upload:
            stem = PurePosixPath(monitor.upload.name).stem.removesuffix("-model")
            return "".join(filter(str.isprintable, f"{stem}-{kind}"))
    elif kind == "alarms.csv":
        write_csv(monitor.watched.to_frame(), file)
    else:
        view.analysis, sections = monitor.watched.analysis, []
        if kind == "report.html":
            sections = [monitoring_section(monitor.watched, monitor.chosen), *review_sections(view)]
        downloads.write_file(view, kind, file, sections)
    return downloads.file_name(view, kind)
