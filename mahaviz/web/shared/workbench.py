"""The slow stages from settings to results, each cached under the settings that it depends on."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

from mahaviz.analysis import ScoredTable, fit_table
from mahaviz.data import catalog
from mahaviz.data.edits import edit_table
from mahaviz.data.generate import generate
from mahaviz.data.read import read_table
from mahaviz.data.table import Table
from mahaviz.model import Model
from mahaviz.model.storage import read_model
from mahaviz.spec import Method, ReadOptions, Selection, ServerConfig, Spec
from mahaviz.spec.view import GENERATED, UPLOAD
from mahaviz.stats.estimates import Estimate
from mahaviz.web.shared import costs
from mahaviz.web.shared.cache import Cache
from mahaviz.web.shared.queues import Scheduler, WorkQueue
from mahaviz.web.shared.uploads import Upload, UploadStore

_SMALL_CELLS = 10_000


@dataclass(frozen=True, eq=False)
class Loaded:
    """A table, with the key of everything cached from it. `truth` is a generated table's law."""

    key: tuple[Hashable, ...]
    table: Table
    truth: Estimate | None = None


class Workbench:
    """`most_waiting` uploads and downloads may wait for each queue, each in a server thread."""

    def __init__(self, config: ServerConfig, most_waiting: int = 2) -> None:
        self.config = config
        self.uploads = UploadStore(
            config.upload_dir, config.upload_hours, config.upload_disk_mb * 10**6
        )
        self.cache = Cache(config.cache_mb * 10**6)
        self.scheduler = Scheduler(most_waiting)
        self.experiments = WorkQueue()  # repeated fits, a fraction of a second at a time
        self.priority = self.scheduler.quick

    def charge(self, seconds: float) -> None:
        """Call before work of this rough cost. Raises BusyError if others like it come first."""
        self.scheduler.charge(seconds)

    def load(self, spec: Spec) -> Loaded:
        name = spec.source.dataset
        if name == UPLOAD:
            return self.read(self.uploads.open(spec.source.upload or ""), spec.reading)
        key = (name, spec.recipe) if name == GENERATED else (name,)

        def make() -> Loaded:
            if name != GENERATED:
                return Loaded(key, catalog.load(name))
            self.charge(costs.passing(spec.recipe.n, spec.recipe.p))
            made = generate(spec.recipe)
            return Loaded(key, made.table, Estimate(made.location, made.covariance))

        return self._table(key, make)

    def read(self, upload: Upload, options: ReadOptions) -> Loaded:
        key = (upload.id, options)

        def make() -> Loaded:
            self.charge(costs.reading(upload))
            return Loaded(key, read_table(upload.path, options, self.config.limits, upload.name))

        return self._table(key, make)

    def read_model(self, upload: Upload) -> Model:
        def make() -> Model:
            self.charge(costs.reading(upload))
            return read_model(upload.path, upload.name)

        return self.cache.get((upload.id, "model"), make, lambda _: upload.size)

    def edit(self, loaded: Loaded, edits: str) -> Loaded:
        key = (*loaded.key, edits)
        return self.cache.get(
            key, lambda: Loaded(key, edit_table(loaded.table, edits), loaded.truth), _table_bytes
        )

    def fit(self, loaded: Loaded, selection: Selection, method: Method) -> ScoredTable:
        def make() -> ScoredTable:
            rows, columns = loaded.table.frame.shape
            columns = len(selection.columns) or columns
            self.charge(costs.fitting(rows, columns, method, in_time=bool(selection.time)))
            return fit_table(loaded.table, selection, method, self.config.limits)

        return self.cache.get(
            (*loaded.key, selection, method),
            make,
            # A fit keeps its table alive after the table's own entry has gone.
            lambda scored_table: scored_table.nbytes + _table_bytes(loaded),
        )

    def delete(self, token: str) -> None:
        self.uploads.delete(token)
        self.cache.forget(token)

    def _table(self, key: tuple[Hashable, ...], make: Callable[[], Loaded]) -> Loaded:
        """A cached table. Whoever asks for it will also pass over its rows."""
        loaded = self.cache.get(key, make, _table_bytes)
        self.charge(costs.passing(*loaded.table.frame.shape))
        return loaded


def is_model(upload: Upload) -> bool:
    """Whether a reference is meant as a saved model, sound or not, and not as a table."""
    with upload.path.open("rb") as file:
        return upload.name.lower().endswith(".json") or file.read(64).lstrip().startswith(b"{")


def says_model(upload: Upload) -> bool:
    """Whether a file begins as a saved model does, whatever it was uploaded as."""
    with upload.path.open("rb") as file:
        return b"".join(file.read(64).split()).startswith(b'{"mahaviz":"model"')


def _table_bytes(loaded: Loaded) -> int:
    cells = loaded.table.frame.size
    # To measure a table takes a millisecond, which for a small one is not worth it.
    return loaded.table.nbytes if cells > _SMALL_CELLS or loaded.table.reading else 16 * cells
