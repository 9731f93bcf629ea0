"""Fill the report's template from the pages' own figures and sentences."""

import hashlib
from collections.abc import Iterator, Sequence
from os import PathLike
from pathlib import Path

from plotly.offline import get_plotlyjs

from mahaviz.analysis import Analysis, judge
from mahaviz.analysis.leverage import has_regression
from mahaviz.analysis.planes import pair_shows_flags, plane_for
from mahaviz.analysis.wide import is_wide
from mahaviz.figures.all_columns import all_columns
from mahaviz.figures.contours import contours, projection_note
from mahaviz.figures.distance_distance import distance_distance
from mahaviz.figures.leverage import residual_against_leverage
from mahaviz.figures.outlier_map import outlier_map
from mahaviz.figures.points import drawn_points
from mahaviz.figures.row_curves import curves_of, residual_curves, row_curves
from mahaviz.figures.scene import Scene
from mahaviz.figures.style import COLOURS, CONFIG, Chart, to_json
from mahaviz.findings import answer, headline, table_test
from mahaviz.findings.adaptive import decision_sentences
from mahaviz.findings.headline import scope
from mahaviz.findings.methods import methods_paragraph
from mahaviz.findings.papers import references
from mahaviz.findings.tables import coefficient_table, rows_table
from mahaviz.notices import Notice, RowList
from mahaviz.report.alarm_section import alarms_section
from mahaviz.report.command import command_words, python_call
from mahaviz.report.evaluation import evaluation_section
from mahaviz.report.sections import Section
from mahaviz.report.shells import quoted_commands
from mahaviz.report.templates import TEMPLATES
from mahaviz.resources import ASSETS
from mahaviz.spec import ReadOptions, Threshold
from mahaviz.spec.threshold_page import Costs
from mahaviz.stats.sampling import largest

MOST_ROWS = 2000


def render_report(
    analysis: Analysis,
    path: str | PathLike[str] | None = None,
    options: ReadOptions | None = None,
    *,
    costs: Costs | None = None,
    sections: Sequence[Section] = (),
    name: str | None = None,
    digest: str | None = None,
    origin: str = "",
    altered: str = "",
    scene: Scene | None = None,
) -> str:
    """The report as one HTML page that needs no network.

    Args:
        path: The file that was analysed. None for data that came from no file.
        options: How to read that file, if not as the table was read.
        costs: Adds what this cut-off and the cheapest one cost.
        sections: More sections, to follow the flagged rows. That of the alarms comes first.
        name: What the user calls the file, in place of the name in `path`.
        digest: The file's SHA-256 digest, in place of `path`.
        origin: A sentence on where to get the file.
        altered: A sentence that says how the table differs from the user's own.
        scene: A page's own view of the table.
    """
    if path is not None:
        name, digest = name or Path(path).name, file_digest(Path(path))
    name = name or analysis.table.name
    first = [section for section in [evaluation_section(analysis, costs)] if section]
    opening = next((s for s in sections if s.id == "monitoring"), None) or alarms_section(analysis)
    sections = [section for section in sections if section is not opening]
    charts, projection = _comparison(analysis, scene)
    if steps := decision_sentences(analysis):
        first.insert(0, Section("steps", "What was done to the table", steps))
    if has_regression(analysis):
        maps = [
            residual_against_leverage(drawn_points(analysis), side)
            for side in ("classical", "robust")
        ]
        first.insert(
            0,
            Section(
                "regression", "Residual against leverage", [*maps, coefficient_table(analysis)]
            ),
        )
    if is_wide(analysis):
        curves = curves_of(analysis)
        plots = row_curves(curves), residual_curves(curves)
        first.insert(0, Section("curves", "Where the rows differ", plots))
    for section in filter(None, [opening, *first, *sections]):
        parts = enumerate(section.parts)
        charts |= {f"{section.id}-{k}": part for k, part in parts if isinstance(part, Chart)}
    listed = largest(analysis.robust.distances, min(analysis.robust.count, MOST_ROWS))
    methods = methods_paragraph(analysis)
    figures = to_json({key: chart.figure for key, chart in charts.items()})
    words = command_words(analysis, name, options or analysis.table.options, costs)
    return TEMPLATES.get_template("report.html").render(
        name=name,
        origin=origin,
        altered=altered,
        scope=scope(analysis),
        headline=headline(analysis),
        answer=answer(analysis),
        table_test=table_test(analysis),
        notices=[(notice.message, _full_lists(notice)) for notice in analysis.notices],
        charts=charts,
        projection=projection,
        opening=opening,
        first_sections=first,
        last_sections=sections,
        table=rows_table(analysis, listed),
        labelled=analysis.labels is not None,
        flagged=analysis.robust.count,
        methods=methods,
        references=references(methods),
        digest=digest,
        commands=quoted_commands(words),
        words=words,
        by_saved_model=analysis.scored_table.training is None,
        call=python_call(analysis),
        figures=figures.replace("<", "\\u003c"),  # so that no text can close its script element
        config=CONFIG | {"displayModeBar": False},
        styles=_assets("base.css", "plots.css"),
        scripts=_assets("base.js", "save.js"),
        plotly=get_plotlyjs(),
    )


def _comparison(analysis: Analysis, scene: Scene | None) -> tuple[dict[str, Chart], str]:
    """The plots of classical against robust, and a note on what they leave out."""
    points, note = scene.points if scene else drawn_points(analysis), ""
    usual = judge(analysis.scored_table, Threshold())
    if is_wide(analysis):
        charts = {f"{side}-contours": outlier_map(points, side) for side in COLOURS}
    elif not scene and not pair_shows_flags(usual):
        charts = {f"{side}-contours": all_columns(points, side) for side in COLOURS}
    else:
        scene = scene or Scene(points, plane_for(usual))
        charts = {f"{side}-contours": contours(scene, side) for side in COLOURS}
        note = projection_note(scene)
    return charts | {"distance-distance": distance_distance(points)}, note


def _full_lists(notice: Notice) -> Iterator[tuple[str, str]]:
    """A heading and the items of each list that the notice's message cuts short."""
    for key in dict.fromkeys(part[0] for part in notice.parts if not isinstance(part, str)):
        items = notice.parameters[key]
        names = items.names(MOST_ROWS) if isinstance(items, RowList) else items[:MOST_ROWS]
        which = "All" if len(names) == len(items) else f"The first {len(names):,} of"
        yield f"{which} {len(items):,}", ", ".join(map(str, names))


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _assets(*names: str) -> str:
    return "\n".join((ASSETS / name).read_text("utf-8") for name in names)
