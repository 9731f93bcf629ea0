"""Take the steps that judge a row in its context: its given columns, categories and cloud."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mahaviz.data.table import Table
from mahaviz.errors import DataError
from mahaviz.model.draft import Draft
from mahaviz.model.groups import Membership
from mahaviz.model.series import FEWEST_TIMES, long_series
from mahaviz.model.steps.choosing_categories import category_step
from mahaviz.model.steps.given import given_step
from mahaviz.model.surveys import is_survey
from mahaviz.spec import ESTIMATORS, Selection
from mahaviz.stats.clusters import MOST_COLUMNS, find_clusters, nearest_cluster

_FEWEST_SUBJECTS = 5


def has_subjects(table: Table, selection: Selection) -> bool:
    """Whether the groups are subjects with a few visits each, and not long series."""
    if selection.group is None or selection.time is None or selection.level is not None:
        return False
    sizes = table.frame[selection.group].value_counts()
    return len(sizes) >= _FEWEST_SUBJECTS and sizes.median() < FEWEST_TIMES


def numeric_given(table: Table, selection: Selection) -> list[str]:
    """The given columns that are regressed on. The others hold categories."""
    roles = table.roles
    numbers = (name for name in selection.given if name in roles.numeric)
    return [name for name in numbers if roles.kinds[name] not in ("category", "id")]


def take_context(draft: Draft, coded: Sequence[str] | None) -> bool:
    """Whether anything was taken. `coded` are measurements that may be categories all the same.

    If it is None, only what the user asked for is taken.
    """
    selection, table, before = draft.selection, draft.table, len(draft.steps)
    if numbers := numeric_given(table, selection):
        draft.take(given_step(draft, numbers))
    named, offered = [name for name in selection.given if name not in numbers], []
    if coded is not None and not draft.groups.levels and not draft.method.assume_centered:
        if has_subjects(table, selection):
            named.insert(0, str(selection.group))
        if not long_series(draft.walk) and not is_survey(draft):
            periods = [n for n in table.roles.numeric if table.roles.kinds[n] == "date"]
            others = dict.fromkeys([*table.context, *periods, *coded])
            offered = [name for name in others if name not in (*draft.columns, *numbers)]
    if step := category_step(draft, offered, named):
        draft.take(step)
    return _take_clouds(draft) or len(draft.steps) > before


def _take_clouds(draft: Draft) -> bool:
    """Make each cloud a group, if the user accepts clouds as normal and there are several."""
    if draft.method.clusters != "apart":
        return False
    if draft.groups.levels:
        raise DataError("Both a group column and clusters='apart' sort the rows. Choose one.")
    if len(draft.columns) > MOST_COLUMNS or ESTIMATORS[draft.method.method].wide:
        raise DataError(
            f"Clusters are sought in up to {MOST_COLUMNS} columns, and not with robust PCA. Choose"
            " fewer columns, or leave clusters at 'flag'."
        )
    if not (clouds := find_clusters(draft.values[draft.sample])):
        return False
    levels = tuple(f"cloud {k + 1}" for k in range(len(clouds)))
    codes = nearest_cluster(clouds, draft.values)[0]
    draft.groups = replace(Membership(levels, np.asarray(codes)), by_nearest=True)
    return True
