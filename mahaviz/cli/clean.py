"""The command `mahaviz clean`."""

import sys
from argparse import Namespace

from mahaviz.analysis.cleaned_file import CleanedFile
from mahaviz.cleaning import open_log, open_table, output_format
from mahaviz.cli.arguments import limits_from, settings_from
from mahaviz.cli.terminal import printable, typed
from mahaviz.notices import Notice
from mahaviz.notices.phrases import counted
from mahaviz.saving import replacing
from mahaviz.spec import ReadOptions


def clean(flags: Namespace) -> None:
    log = open_log(flags.decisions)
    options = log.options(settings_from(flags, ReadOptions))
    table, source = open_table(flags.file, options, limits_from(flags), typed(flags.file.name))
    decisions = log.decisions_on(table)
    cleaned = CleanedFile(table, decisions, output_format(flags.output, flags.file), source)
    _tell(cleaned.notices())
    with replacing(flags.output, flags.file, flags.decisions) as file:
        _tell(cleaned.write(file))
    rows = counted(len(table.frame) - len(decisions.excluded))
    made = decisions.in_words() or "no decisions"
    print(printable(f"Wrote {typed(str(flags.output))}: {rows}, with {made}."))


def _tell(notices: list[Notice]) -> None:
    for notice in notices:
        print(printable(notice.message), file=sys.stderr)
