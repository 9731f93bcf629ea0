"""The library's functions, and the model and result that they return."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, fields, replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from mahaviz import model as models
from mahaviz.analysis import Analysis, fit_table, judge, score_table
from mahaviz.analysis.alarms import alarm_fields, as_frame, find_alarms
from mahaviz.analysis.explain import column_parts, outside_parts
from mahaviz.analysis.export import table_account, with_results
from mahaviz.analysis.stream import Stream
from mahaviz.caching import cached_property
from mahaviz.data.read import read_table
from mahaviz.data.schema.records import Schema
from mahaviz.data.table import Table, table_from
from mahaviz.errors import DataError
from mahaviz.findings.summary import summary_lines
from mahaviz.model.storage import model_to_json, read_model
from mahaviz.saving import replacing
from mahaviz.spec import Alarming, Method, ReadOptions, Selection, Threshold
from mahaviz.stats.estimates import Floats

Columns = Iterable[Hashable] | Hashable | None
FilePath = str | PathLike[str]


class Model(models.Model):
    """What was learnt from a reference table. It holds none of its rows."""

    @classmethod
    def of(cls, model: models.Model) -> Self:
        return cls(**{entry.name: getattr(model, entry.name) for entry in fields(model)})

    def score(self, data: Any, **reading: Any) -> "Result":
        """Score the rows of a DataFrame, an array or a file.

        Columns are matched by name, in any letter case, and read as those of the reference were.

        Args:
            data: The new rows.
            **reading: Corrections to how they are read, as for `analyze`.
        """
        table = as_table(data, self.schema, **reading)
        return Result.of(judge(score_table(self, table), self.threshold), data)

    def monitor(self) -> "Monitor":
        """For batches that follow one another in time."""
        return Monitor(self)

    def save(self, path: FilePath) -> None:
        """Write the model as JSON, for `mahaviz.load` or `mahaviz score`."""
        with replacing(path) as file:
            file.write(model_to_json(self))


class Monitor:
    """Scores batch after batch, with the results that they would have as one table."""

    def __init__(self, model: Model) -> None:
        self._stream = Stream(model)
        self._last: Analysis | None = None

    def score(self, data: Any, **reading: Any) -> "Result":
        """As `Model.score`, for the next rows in time."""
        self._last = self._stream.feed(as_table(data, self._stream.model.schema, **reading))
        return Result.of(self._last, data)

    def alarms(self) -> pd.DataFrame:
        """As `Result.alarms`, over all batches so far."""
        if self._last is None:
            return pd.DataFrame(columns=alarm_fields(self._stream.model))
        return as_frame(self._stream.watch.alarms, self._last)


@dataclass(frozen=True, eq=False, repr=False)
class Result(Analysis):
    """Every row's classical and robust scores. docs/library.md lists the attributes."""

    _frame: pd.DataFrame | None = None  # the caller's own, with its index and types
    _path: Path | None = None

    @classmethod
    def of(cls, analysis: Analysis, data: Any) -> Self:
        if isinstance(data, pd.Series):
            data = data.to_frame(
                analysis.table.frame.columns[-1] if data.name is None else data.name
            )
        frame = data.copy(deep=False) if isinstance(data, pd.DataFrame) else None
        path = Path(data).absolute() if isinstance(data, str | PathLike) else None
        sides = analysis.classical, analysis.robust
        return cls(
            analysis.scored_table,
            analysis.threshold,
            *sides,
            frame,
            path,
            alarming=analysis.alarming,
        )

    @cached_property
    def model(self) -> Model:
        """The model behind this result, to score other tables or to save."""
        return Model.of(super().model)

    @cached_property
    def account(self) -> dict[str, Any]:
        """Every column with its roles or why it was left out, and the lines that were skipped."""
        return table_account(self).to_json()

    def __repr__(self) -> str:
        return "\n".join([super().__repr__(), *summary_lines(self)])

    def contributions(self, row: int) -> Floats:
        """Each column's part of a row's squared robust distance. A part may be negative.

        There is one for each of `columns`, and then one for each other column whose check the row
        fails.
        """
        row = range(len(self.scored))[row]
        return np.append(column_parts(self, row), list(outside_parts(self, row).values()))

    def to_frame(self) -> pd.DataFrame:
        """The table's own columns, then each row's distances, p-values, verdict and reason.

        Then come `flagged`, `rank` (1 is the worst) and `q_value`, by the robust distance.
        A DataFrame keeps its index and its columns' types.
        """
        return with_results(self, self._frame)

    def cells(self) -> pd.DataFrame:
        """The suspect cells: row (its position from 0), column, value, expected and residual."""
        from mahaviz.analysis.cells import suspect_cells

        return suspect_cells(self).to_frame()

    def coefficients(self) -> pd.DataFrame:
        """Of the regression on the `given` columns, with all rows and without the flagged ones."""
        from mahaviz.analysis.leverage import coefficients

        return coefficients(self)

    def alarms(self, run: int | None = None, interval: int | None = None) -> pd.DataFrame:
        """The alarms in time order: each one's start, end, rows, column and kind.

        Args:
            run: Raise an alarm at so many flagged rows in a row, and accumulate no evidence.
            interval: The sound rows to one false alarm, at least; 5,000 by default.
        """
        analysis = replace(self, alarming=Alarming(run, interval).over(self.alarming))
        return as_frame(find_alarms(analysis), self)

    def plot(self, kind: str = "contours", row: int | None = None) -> Any:
        """A plotly Figure with its title. `row` is the position of a row to mark or explain."""
        from mahaviz.report.plots import plot

        return plot(self, kind, row)

    def report(self, path: FilePath) -> None:
        """Write an HTML report that opens offline."""
        from mahaviz.report import render_report

        with replacing(path, *filter(None, [self._path])) as file:
            file.write(render_report(self, self._path).encode())

    def _repr_html_(self) -> str:
        from mahaviz.report.notebook import summary_html

        return summary_html(self)


def analyze(
    data: Any,
    columns: Columns = None,
    alpha: float = 0.025,
    rule: str = "calibrated",
    support_fraction: float | None = None,
    method: str = "fast",
    seed: int = 0,
    assume_centered: bool = False,
    cutoff: float | None = None,
    *,
    log: Columns = None,
    model: str | None = None,
    group: Hashable | None = None,
    level: object = None,
    label: Hashable | None = None,
    time: Hashable | None = None,
    truth: Hashable | None = None,
    outlier_value: object = None,
    given: Columns = None,
    clusters: str = "flag",
    ignore: Columns = None,
    untransformed: Columns = None,
    in_ellipse: Columns = None,
    checked_only: Columns = None,
    tails: str = "fitted",
    gaps: str = "score",
    uniform_answers: str = "aside",
    run: int | None = None,
    interval: int | None = None,
    **reading: Any,
) -> Result:
    """Score every row by its classical and its robust Mahalanobis distance.

    Args:
        data: A DataFrame, an array of rows, or the path of a table.
        columns: Names, ranges such as "A1:O5", or positions from 0. By default, the measurements.
        alpha: The share of clean rows to flag by chance; under rule "fdr", the expected share of
            false flags among the flags; under rule "share", the share of all rows to flag.
        rule: "calibrated", "fdr", "chi2" (the textbook pipeline), "share" or "distance".
        support_fraction: The share of rows in the MCD's subset. By default just over half or,
            where the bulk is not Gaussian, three quarters.
        method: The robust estimator; docs/methods.md lists them.
        seed: Of the search's random starts.
        assume_centered: Fix the centre at zero.
        cutoff: The distance beyond which rule "distance" flags a row.
        log: Columns to analyse as natural logarithms.
        model: "adaptive", which allows for skew, heavy tails, codes and gaps where the table has
            them, or "gaussian" for the textbook MCD outright. Rule "chi2" implies the second.
        group: A column of groups. Each row is then measured against its own group.
        level: Analyse only the rows with this value of `group`.
        label: The column that names the rows. By default, the best candidate.
        time: The column that puts the rows in time order.
        truth: The column that says which rows really are outliers.
        outlier_value: The value of `truth` that marks an outlier, if that is not plain.
        given: Columns that explain the others, as numbers or categories, and are never blamed.
        clusters: "flag", or "apart" to measure each row against the cloud nearest to it.
        ignore, untransformed, in_ellipse, checked_only, tails, gaps, uniform_answers: These
            overrule the adaptive model's choices; see docs/model.md.
        run, interval: What raises an alarm; see `Result.alarms`. The model keeps them.
        **reading: Corrections to how the table is read, such as `sheet`, `header_row` or
            `missing_codes`; docs/files.md lists them.

    Raises:
        DataError: The input cannot be analysed. The message gives the cause and the remedy.

    Examples:
        >>> import numpy as np, mahaviz
        >>> rows = np.random.default_rng(0).normal(50, 5, (200, 3))
        >>> rows[7, 1] = 500
        >>> np.flatnonzero(mahaviz.analyze(rows).stands_out)
        array([7])
    """
    threshold, alarming = Threshold(rule, alpha, cutoff), Alarming(run, interval)
    if (rule == "distance") != (cutoff is not None):
        raise DataError("rule='distance' and cutoff go together. Give both or neither.")
    search = Method(
        method,
        support_fraction,
        assume_centered,
        seed,
        model,
        tails,
        gaps,
        uniform_answers,
        clusters,
    )
    table = as_table(data, **reading)
    selection = Selection(
        columns=_names(table, columns),
        log=_names(table, log),
        label=_name(table, label),
        group=_name(table, group),
        level=None if level is None else str(level),
        time=_name(table, time),
        truth=_name(table, truth),
        outlier_value=None if outlier_value is None else str(outlier_value),
        given=_names(table, given),
        ignore=_names(table, ignore),
        untransformed=_names(table, untransformed),
        in_ellipse=_names(table, in_ellipse),
        checked_only=_names(table, checked_only),
    )
    if columns is not None and not selection.columns:
        raise DataError("The list of columns is empty. Name at least one, or leave it out.")
    return Result.of(
        judge(fit_table(table, selection, search.under(threshold)), threshold, alarming), data
    )


def fit(reference: Any, *arguments: Any, **options: Any) -> Model:
    """Learn a model from a table, by which to score other tables.

    Args:
        reference: A DataFrame, an array of rows, or the path of a table. It may hold outliers.
        *arguments, **options: As for `analyze`.

    Examples:
        >>> import numpy as np, mahaviz
        >>> model = mahaviz.fit(np.random.default_rng(0).normal(50, 5, (200, 2)))
        >>> model.score([[51, 49], [50, 90]]).robust.flagged
        array([False,  True])
    """
    return analyze(reference, *arguments, **options).model


def load(path: FilePath) -> Model:
    """Read a model that `Model.save` or `mahaviz fit` wrote. No code in the file is run.

    Args:
        path: The model's JSON file, from this release or an earlier one.

    Raises:
        DataError: The file is no model, is damaged, or comes from a later release.

    Examples:
        >>> import numpy as np, mahaviz
        >>> mahaviz.fit(np.random.default_rng(0).normal(size=(200, 2))).save("model.json")
        >>> mahaviz.load("model.json").columns
        ['x1', 'x2']
    """
    return Model.of(read_model(Path(path)))


def as_table(data: Any, schema: Schema | None = None, /, **reading: Any) -> Table:
    """The table in a file, a DataFrame or an array."""
    if unknown := reading.keys() - {entry.name for entry in fields(ReadOptions)}:
        raise TypeError(f"There is no argument called {min(unknown)!r}.")
    read = read_table if isinstance(data, str | PathLike) else table_from
    return read(data, ReadOptions(**reading), schema=schema)


def _names(table: Table, columns: Columns) -> tuple[str, ...]:
    """A whole number is a position, unless a column has it as its name."""
    if columns is None:
        return ()
    given = columns if isinstance(columns, Iterable) and not isinstance(columns, str) else [columns]
    known = table.frame.columns
    by_position = {j: name for j, name in enumerate(known) if str(j) not in known}
    return tuple(by_position.get(int(c), str(c)) if _is_whole(c) else str(c) for c in given)  # type: ignore[call-overload]


def _name(table: Table, column: Hashable | None) -> str | None:
    return None if column is None else _names(table, [column])[0]


def _is_whole(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)
