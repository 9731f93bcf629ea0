"""Score one batch after another, as if they were one table."""

from mahaviz.analysis.alarms import AlarmWatch
from mahaviz.analysis.result import Analysis, judge
from mahaviz.analysis.scored import score_table
from mahaviz.data.table import Table
from mahaviz.model import Model
from mahaviz.model.walk import Carried
from mahaviz.spec import Limits


class Stream:
    """Carries each followed level, each total and the accumulated evidence to the next batch."""

    def __init__(self, model: Model, limits: Limits | None = None) -> None:
        self.model, self.watch = model, AlarmWatch()
        self._limits = limits
        self._carried: Carried = {}

    def feed(self, table: Table) -> Analysis:
        scored = score_table(self.model, table, self._limits, self._carried)
        batch = judge(scored, self.model.threshold)
        self.watch.feed(batch)
        self._carried = scored.inputs.walk.carried
        return batch
