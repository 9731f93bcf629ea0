"""The command line, or the Python call, that repeats an analysis."""

from collections.abc import Iterator
from dataclasses import fields

from mahaviz.analysis import Analysis
from mahaviz.spec import ReadOptions
from mahaviz.spec.fields import Settings
from mahaviz.spec.flags import flag_words
from mahaviz.spec.threshold_page import Costs

_ALWAYS = {
    "method",
    "model",
    "search_seed",
    "rule",
    "alpha",
}  # stated in case a default ever changes


def command_words(
    analysis: Analysis, file_name: str, options: ReadOptions, costs: Costs | None
) -> list[str]:
    """The words of `mahaviz report` or, under a saved model, `score`. None is quoted yet."""
    file = f"./{file_name}" if file_name.startswith("-") else file_name
    if analysis.scored_table.training is None:
        stated = _stated(options, analysis.model.alarming)
        flags = [word for name, value in stated for word in flag_words(name, value)]
        return ["mahaviz", "score", "MODEL.json", file, *flags]
    settings = dict(_stated(options, *_groups(analysis)))
    if costs is not None:
        settings |= {entry.name: getattr(costs, entry.name) for entry in fields(Costs)}
    flags = [word for name, value in settings.items() for word in flag_words(name, value)]
    return ["mahaviz", "report", file, "-o", "report.html", *flags]


def python_call(analysis: Analysis) -> str:
    """For data that came from no file."""
    if analysis.scored_table.training is None:
        return "mahaviz.load('MODEL.json').score(data).report('report.html')"
    arguments = [
        f"    {name}={list(value) if isinstance(value, tuple) else value!r},\n"
        for name, value in _stated(*_groups(analysis), analysis.table.options)
    ]
    return f"mahaviz.analyze(\n    data,\n{''.join(arguments)}).report('report.html')"


def _groups(analysis: Analysis) -> tuple[Settings, ...]:
    """The settings as they were given: naming every column that was chosen would add nothing."""
    training = analysis.scored_table.training
    return (
        training.requested if training else analysis.selection,
        analysis.method,
        analysis.threshold,
        analysis.model.alarming,
    )


def _stated(*groups: Settings) -> Iterator[tuple[str, object]]:
    """The settings to write out, under the names of their arguments."""
    for group in groups:
        for entry in fields(group):
            value = getattr(group, entry.name)
            if value != entry.default or entry.name in _ALWAYS:
                yield entry.name.removeprefix("search_"), value
