"""The commands that fit a model to a file: `analyze`, `report` and `fit`."""

from argparse import Namespace

from mahaviz.analysis import Analysis, fit_table, judge
from mahaviz.cli.arguments import costs_from, limits_from, settings_from
from mahaviz.cli.output import adaptation_lines, as_json, as_text, notice_lines, print_csv
from mahaviz.cli.terminal import say, typed, warn
from mahaviz.data.read import read_table
from mahaviz.errors import DataError
from mahaviz.findings import headline
from mahaviz.findings.headline import scope
from mahaviz.saving import checked_target, replacing
from mahaviz.spec import Alarming, Method, ReadOptions, Selection, Threshold


def analyze(flags: Namespace) -> None:
    analysis = _analysis(flags)
    if flags.format == "csv":
        warn(*notice_lines(analysis.notices))
        print_csv(analysis, flags.own_dialect)
    else:
        say((as_json if flags.format == "json" else as_text)(analysis, costs_from(flags)))


def report(flags: Namespace) -> None:
    from mahaviz.report import render_report  # plotly takes a while to load

    if flags.file.exists() and not flags.file.is_file():
        raise DataError(f"{flags.file} is not a file. A report needs a saved table.")
    checked_target(flags.output, flags.file)
    options = settings_from(flags, ReadOptions)
    page = render_report(_analysis(flags), flags.file, options, costs=costs_from(flags))
    with replacing(flags.output, flags.file) as file:
        file.write(page.encode())
    say(f"Wrote {typed(str(flags.output))}")


def fit(flags: Namespace) -> None:
    from mahaviz.model.storage import model_to_json

    checked_target(flags.output, flags.file)
    analysis = _analysis(flags)
    with replacing(flags.output, flags.file) as file:
        file.write(model_to_json(analysis.model))
    say(scope(analysis), *adaptation_lines(analysis), "", headline(analysis))
    say(*notice_lines(analysis.notices))
    say(f"Wrote {typed(str(flags.output))}")


def _analysis(flags: Namespace) -> Analysis:
    limits, options = limits_from(flags), settings_from(flags, ReadOptions)
    table = read_table(flags.file, options, limits, typed(flags.file.name))
    threshold = settings_from(flags, Threshold)
    method = settings_from(flags, Method).under(threshold)
    scored = fit_table(table, settings_from(flags, Selection), method, limits)
    return judge(scored, threshold, settings_from(flags, Alarming))
