"""The command `mahaviz clean`."""

import sys
from argparse import Namespace

from mahaviz.analysis.decisions import cleaned_table, left_out
from mahaviz.cleaning import open_log, save_cleaned
from mahaviz.cli.arguments import limits_from, settings_from
from mahaviz.cli.terminal import printable, typed
from mahaviz.data.read import read_table
from mahaviz.notices.phrases import counted
from mahaviz.spec import ReadOptions


def clean(flags: Namespace) -> None:
    log = open_log(flags.decisions)
    options = log.options(settings_from(flags, ReadOptions))
    table = read_table(flags.file, options, limits_from(flags), typed(flags.file.name))
    decisions = log.decisions_on(table)
    cleaned = cleaned_table(table, decisions)
    notices = save_cleaned(cleaned, flags.output, flags.file, flags.decisions)
    for notice in (*left_out(table), *notices):
        print(printable(notice.message), file=sys.stderr)
    rows, made = counted(len(cleaned.frame), "row"), decisions.in_words() or "no decisions"
    print(printable(f"Wrote {typed(str(flags.output))}: {rows}, with {made}."))
