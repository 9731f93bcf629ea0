"""Find the column that tells the machines in one file apart."""

from collections.abc import Collection

import pandas as pd

from mahaviz.data.table import Table
from mahaviz.model.series import FEWEST_TIMES

_MOST_TRIED = 10
_MOST_ROWS = 2_000_000


def machine_column(table: Table, time: str, measured: Collection[str] = ()) -> str | None:
    """One whose groups each have their own run of times, side by side with the others'.

    A state or a shift is none: its groups take turns, and last.
    """
    instants = pd.Series(table.instants(time)[:_MOST_ROWS])
    order = instants.to_numpy().argsort(kind="stable")
    for name in [n for n in table.roles.groups if n != time and n not in measured][:_MOST_TRIED]:
        codes = table.levels(name).codes[:_MOST_ROWS]
        distinct = instants.groupby(codes).nunique()
        if len(distinct) < 2 or distinct.median() < FEWEST_TIMES:
            continue
        own_times = distinct.sum() > 0.9 * len(instants)
        shared = instants.nunique() < 0.75 * len(instants)
        # Machines that take turns follow one another more often than labels at random do.
        chance = 1 - ((distinct / distinct.sum()) ** 2).sum()
        changes = (codes[order][1:] != codes[order][:-1]).mean()
        if own_times and (shared or changes > (1 + chance) / 2):
            return name
    return None
