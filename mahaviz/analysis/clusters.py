"""The rows that form clouds of their own, beside the largest."""

from dataclasses import dataclass

import numpy as np

from mahaviz.analysis.scored import ScoredTable
from mahaviz.notices import Notice, Remedy, RowList
from mahaviz.notices.context import Clusters
from mahaviz.spec import ESTIMATORS
from mahaviz.stats.clusters import MOST_COLUMNS, find_clusters, nearest_cluster
from mahaviz.stats.estimates import Estimate
from mahaviz.stats.laws import ScaledFLaw
from mahaviz.stats.sampling import Rows, sample_among, stable_shuffle

_ROWS = 30_000
_MEMBER = 10, 0.005  # a member is no rarer in its cloud than this, under a t law of that freedom
_TRAITS = 2


@dataclass(frozen=True, eq=False)
class Clouds:
    codes: Rows  # each row's cloud, from 0 for the largest; -1 for a row in none
    sizes: tuple[int, ...]
    traits: tuple[str, ...]


def clouds_of(scored: ScoredTable) -> Clouds | None:
    """None for one cloud, and for rows that are measured against their own group already."""
    return scored.remember("clouds", lambda: _find(scored))


def cluster_notice(scored: ScoredTable) -> Notice | None:
    if not (clouds := clouds_of(scored)):
        return None
    remedy = Remedy("Measure each row against its own cloud", {"clusters": "apart"})
    rows = RowList(np.flatnonzero(clouds.codes > 0))
    return Clusters(clouds.sizes[1:], clouds.traits[1:], rows, remedies=(remedy,))


def _find(scored: ScoredTable) -> Clouds | None:
    model, values = scored.model, scored.inputs.values
    if not scored.training or model.grouping or model.ellipses.coarse:
        return None
    if len(model.columns) > MOST_COLUMNS or ESTIMATORS[model.method.method].wide:
        return None
    sample = values[sample_among(scored.training.counted | scored.scored, _ROWS)]
    if not (clouds := find_clusters(sample[stable_shuffle(sample)])):
        return None
    codes, distances = nearest_cluster(clouds, values)
    limit = ScaledFLaw(len(model.columns), _MEMBER[0]).cutoff(_MEMBER[1])
    codes[~(distances <= limit) | ~scored.scored] = -1
    sizes = np.bincount(codes + 1, minlength=len(clouds) + 1)[1:].tolist()
    return Clouds(codes, tuple(sizes), tuple(_traits(model.columns, clouds[0], c) for c in clouds))


def _traits(columns: list[str], main: Estimate, cloud: Estimate) -> str:
    """The columns in which a cloud lies farthest from the main one: "low depth and high mass"."""
    gaps = (cloud.location - main.location) / np.hypot(cloud.spread, main.spread)
    far = [j for j in np.argsort(-np.abs(gaps))[:_TRAITS] if abs(gaps[j]) >= np.abs(gaps).max() / 2]
    return " and ".join(f"{'high' if gaps[j] > 0 else 'low'} {columns[j]}" for j in far)
