"""Fill the report's template from the pages' own figures and sentences."""

import hashlib
from os import PathLike
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from mahaviz.analysis import Analysis
from mahaviz.analysis.planes import plane_for
from mahaviz.figures.contours import Scene, contours, projection_note
from mahaviz.figures.distance_distance import distance_distance
from mahaviz.figures.points import drawn_points
from mahaviz.figures.style import CONFIG, to_json
from mahaviz.findings import chance, headline, table_test
from mahaviz.findings.headline import scope
from mahaviz.findings.methods import methods_paragraph, references
from mahaviz.findings.tables import rows_table
from mahaviz.report.command import command
from mahaviz.resources import ASSETS
from mahaviz.spec import ReadOptions
from mahaviz.stats.sampling import largest

MOST_ROWS = 2000
_TEMPLATES = Environment(
    loader=PackageLoader("mahaviz.report", ""), autoescape=True, undefined=StrictUndefined
)


def render_report(
    analysis: Analysis,
    path: str | PathLike[str],
    options: ReadOptions,
    *,
    name: str | None = None,
    origin: str = "",
    scene: Scene | None = None,
) -> str:
    """`path` is the file that was analysed, `name` what its user calls it, and `origin` says where
    to get it. `scene` is a page's own view of the table."""
    name = name or Path(path).name
    scene = scene or Scene(drawn_points(analysis), plane_for(analysis))
    charts = {
        "classical-contours": contours(scene, "classical"),
        "robust-contours": contours(scene, "robust"),
        "distance-distance": distance_distance(scene.points),
    }
    listed = largest(analysis.robust.distances, min(analysis.robust.count, MOST_ROWS))
    methods = methods_paragraph(analysis)
    with Path(path).open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    figures = to_json({key: chart.figure for key, chart in charts.items()})
    return _TEMPLATES.get_template("report.html").render(
        name=name,
        origin=origin,
        scope=scope(analysis),
        headline=headline(analysis),
        chance=chance(analysis),
        verdict=table_test(analysis),
        notices=analysis.notices,
        charts=charts,
        projection=projection_note(scene),
        table=rows_table(analysis, listed),
        labelled=analysis.labels is not None,
        flagged=analysis.robust.count,
        methods=methods,
        references=references(methods),
        digest=digest,
        command=command(analysis, name, options),
        figures=figures.replace("<", "\\u003c"),  # so that no text can close its script element
        config=CONFIG | {"displayModeBar": False},
        styles=_assets("base.css", "plots.css"),
        scripts=_assets("base.js", "save.js"),
        plotly=get_plotlyjs(),
    )


def _assets(*names: str) -> str:
    return "\n".join((ASSETS / name).read_text("utf-8") for name in names)
