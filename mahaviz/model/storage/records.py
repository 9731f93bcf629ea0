"""The schema of a saved model, in the current format.

Each record stands for one class of the model, and has the fields that the class is built from. The
names of records and fields are the format: a new field needs a default, and any other change a new
format with a migration. The same holds for the groups of settings and the schema of the
table, which are stored as they are.
"""

from collections.abc import Callable
from typing import TypeVar

from msgspec import Struct

from mahaviz.data.schema.records import Schema
from mahaviz.model import model, series, transformations, watch
from mahaviz.model.components import (
    course,
    ellipses,
    leap_check,
    range_check,
    relation_check,
    respondents,
)
from mahaviz.model.exact_fit import estimate as exact_fit
from mahaviz.model.exact_fit import relation
from mahaviz.model.steps import (
    angles,
    categories,
    censored,
    cycle,
    daily_spread,
    followed,
    given,
    increments,
    states,
    transformed,
)
from mahaviz.spec import Alarming, Method, Selection, Threshold
from mahaviz.stats import autocorrelation, calibrated, classical, estimates, laws, regression
from mahaviz.stats.pca import estimate as pca
from mahaviz.stats.pca import law as pca_law
from mahaviz.stats.pca import subspace
from mahaviz.stats.series import chart, drift, failures
from mahaviz.stats.series import states as state_estimates


class Record(Struct, tag_field="type", forbid_unknown_fields=True, kw_only=True):
    pass


R = TypeVar("R", bound=type[Record])
RECORDS: dict[type, type[Record]] = {}


def stores(kind: type) -> Callable[[R], R]:
    """Declare the class of the model that a record stands for."""

    def register(record: R) -> R:
        RECORDS[kind] = record
        return record

    return register


class Array(Record):
    shape: tuple[int, ...]
    cells: list[float]
    whole: bool = False


# Laws


@stores(laws.ChiSquareLaw)
class ChiSquareLaw(Record):
    p: int


@stores(laws.InSampleLaw)
class InSampleLaw(Record):
    p: int
    n: int
    centred: bool


@stores(laws.OutOfSampleLaw)
class OutOfSampleLaw(InSampleLaw):
    pass


@stores(laws.ScaledFLaw)
class ScaledFLaw(Record):
    p: int
    freedom: float
    scale: float


@stores(laws.StretchedLaw)
class StretchedLaw(Record):
    p: int
    base: "Law"
    sources: tuple[float, ...]
    targets: tuple[float, ...]


@stores(autocorrelation.BlockedLaw)
class BlockedLaw(StretchedLaw):
    pass


@stores(pca_law.OrthogonalLaw)
class OrthogonalLaw(Record):
    floor: float
    centre: float
    spread: float
    freedom: float


@stores(pca_law.Rescaling)
class Rescaling(Record):
    floor: float
    offset: float
    slope: float


@stores(pca_law.LargerDistanceLaw)
class LargerDistanceLaw(Record):
    p: int
    scores: "Law"
    orthogonal: OrthogonalLaw
    rescaling: Rescaling


Law = (
    ChiSquareLaw
    | InSampleLaw
    | OutOfSampleLaw
    | ScaledFLaw
    | StretchedLaw
    | BlockedLaw
    | LargerDistanceLaw
)

# Estimates


@stores(relation.Relation)
class Relation(Record):
    target: int
    slopes: Array
    constant: float
    centre: Array
    spread: Array
    tolerance: float
    tolerance_per_spread: float
    rounded: bool


@stores(relation.StrictRelation)
class StrictRelation(Record):
    relation: Relation
    unit: float
    least: float


@stores(estimates.Estimate)
class Estimate(Record):
    location: Array
    covariance: Array


@stores(classical.FactoredEstimate)
class FactoredEstimate(Estimate):
    origin: Array
    scale: Array
    centred: bool
    triangle: Array
    pivots: Array


@stores(exact_fit.ExactFitEstimate)
class ExactFitEstimate(Estimate):
    free: tuple[int, ...]
    ties: tuple[Relation, ...]
    strict: tuple[StrictRelation, ...]
    core: "AnyEstimate"


@stores(subspace.Subspace)
class Subspace(Record):
    centre: Array
    scale: Array
    loadings: Array
    variances: Array
    rows: int
    spike: float
    floor: float
    spike_units: Array | None = None


@stores(pca.PCAEstimate)
class PCAEstimate(Record):
    location: Array
    subspace: Subspace
    noise: Array
    rescaling: Rescaling


AnyEstimate = Estimate | FactoredEstimate | ExactFitEstimate | PCAEstimate

# Ellipses


@stores(calibrated.CalibratedEstimate)
class CalibratedEstimate(Record):
    estimate: AnyEstimate
    law: Law
    new_row_law: Law


@stores(ellipses.EstimatePair)
class EstimatePair(Record):
    classical: CalibratedEstimate
    robust: CalibratedEstimate


@stores(ellipses.Group)
class Group(Record):
    level: str
    row_count: int
    pairs: dict[str, EstimatePair]


@stores(ellipses.Grouping)
class Grouping(Record):
    groups: tuple[Group, ...]
    whole: dict[str, EstimatePair]
    common: dict[str, EstimatePair]
    by_nearest: bool = False


@stores(ellipses.Ellipses)
class Ellipses(Record):
    pairs: dict[str, EstimatePair]
    h: int
    gap_law: ScaledFLaw | None
    tail: ScaledFLaw | None
    grouping: Grouping | None
    coarse: tuple[str, ...]


# Steps


@stores(transformations.Logarithm)
class Logarithm(Record):
    pass


@stores(transformations.BoxCox)
class BoxCox(Record):
    power: float
    floor: float
    shift: float


@stores(transformations.ShiftedLog)
class ShiftedLog(BoxCox):
    pass


@stores(transformations.YeoJohnson)
class YeoJohnson(Record):
    power: float
    centre: float
    scale: float


@stores(transformed.Transformed)
class Transformed(Record):
    by_column: dict[str, Logarithm | BoxCox | ShiftedLog | YeoJohnson]


@stores(censored.Detection)
class Detection(Record):
    others: tuple[str, ...]
    logged: tuple[bool, ...]
    centre: Array
    slopes: Array
    least: float


@stores(censored.Censored)
class Censored(Record):
    by_column: dict[str, Detection]


@stores(series.Pace)
class Pace(Record):
    step: float
    regular: bool
    first: float
    last: float


@stores(increments.Meters)
class Meters(Record):
    pace: Pace
    usual: dict[str, float]
    last: dict[str, float]


@stores(increments.Increments)
class Increments(Record):
    time: str
    columns: tuple[str, ...]
    by_machine: dict[str, Meters]


@stores(state_estimates.States)
class States(Record):
    centres: Array
    scales: Array
    telling: Array
    timetable: Array
    mixing: Array
    optimism: float


@stores(states.WithinStates)
class WithinStates(Record):
    time: str
    columns: tuple[str, ...]
    by_machine: dict[str, States]


@stores(cycle.Profile)
class Profile(Record):
    days: int
    phase: float
    offsets: dict[str, Array]


@stores(cycle.Cycle)
class Cycle(Record):
    time: str
    by_machine: dict[str, Profile]
    wider: float


@stores(daily_spread.Spread)
class Spread(Record):
    centres: dict[str, float]
    factors: Array


@stores(daily_spread.DailySpread)
class DailySpread(Record):
    time: str
    by_machine: dict[str, Spread]


@stores(drift.Drift)
class Drift(Record):
    centre: float
    spread: float
    first: float
    last: float


@stores(followed.Drifts)
class Drifts(Record):
    pace: Pace
    by_column: dict[str, Drift]


@stores(followed.Followed)
class Followed(Record):
    time: str
    by_machine: dict[str, Drifts]


@stores(angles.Angles)
class Angles(Record):
    lowest: dict[str, float]
    usual: dict[str, float]


@stores(categories.Factor)
class Factor(Record):
    keys: tuple[str, ...]
    levels: tuple[tuple[str, ...], ...]
    means: Array
    variances: Array


@stores(categories.Categories)
class Categories(Record):
    columns: tuple[str, ...]
    centre: Array
    factors: tuple[Factor, ...]
    scales: Array


@stores(regression.LinearFit)
class LinearFit(Record):
    centre: Array
    intercepts: Array
    slopes: Array
    spread: Array
    rows: int


@stores(given.Given)
class Given(Record):
    given: tuple[str, ...]
    logged: tuple[str, ...]
    columns: tuple[str, ...]
    fit: LinearFit
    residual_spread: Array


Step = (
    Angles
    | Categories
    | Given
    | Transformed
    | Censored
    | Increments
    | WithinStates
    | Cycle
    | Followed
    | DailySpread
)

# Checks


@stores(range_check.RangeCheck)
class RangeCheck(Record):
    column: str
    cause: str
    centre: float
    reach: float
    least: float


@stores(leap_check.LeapCheck)
class LeapCheck(Record):
    column: str
    centre: float
    reach: float
    least: float


@stores(relation_check.RelationCheck)
class RelationCheck(Record):
    columns: tuple[str, ...]
    axes: tuple[str, ...]
    strict: StrictRelation
    allowed: int = 0


@stores(course.CourseCheck)
class CourseCheck(Record):
    column: str
    subject: str
    time: str
    transformation: Logarithm | BoxCox | ShiftedLog | YeoJohnson | None
    limit: float
    least: float
    first: bool


@stores(respondents.RespondentCheck)
class RespondentCheck(Record):
    items: tuple[str, ...]
    least: float


Check = CourseCheck | RespondentCheck | RangeCheck | LeapCheck | RelationCheck


# Alarms


@stores(failures.Sensor)
class Sensor(Record):
    blank: int | None
    stuck: int | None
    rests: tuple[float, ...]


@stores(chart.Chart)
class Chart(Record):
    gain: float
    centre: Array
    whitening: Array
    weights: Array
    law: ScaledFLaw
    correlation: float


@stores(watch.Machine)
class Machine(Record):
    sensors: dict[str, Sensor]
    chart: Chart | None
    charted: tuple[str, ...]


@stores(watch.Watch)
class Watch(Record):
    machines: dict[str, Machine]
    in_series: bool
    row_time: float | None


@stores(model.Model)
class Model(Record):
    selection: Selection
    method: Method
    inputs: tuple[str, ...]
    constants: dict[str, float]
    schema: Schema
    steps: tuple[Step, ...]
    ellipses: Ellipses
    checks: tuple[Check, ...]
    row_count: int
    threshold: Threshold
    share_cutoffs: tuple[float, float] | None
    bounds: dict[str, tuple[float, float]]
    watch: Watch | None = None
    alarming: Alarming = Alarming()
