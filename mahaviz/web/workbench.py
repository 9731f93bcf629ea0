"""The slow stages from settings to results, each cached under the settings that it depends on."""

from collections.abc import Hashable
from contextlib import AbstractContextManager
from dataclasses import dataclass

from mahaviz.analysis import Fitted, fit_table
from mahaviz.data import catalog
from mahaviz.data.edits import edit_table
from mahaviz.data.generate import generate
from mahaviz.data.read import read_table
from mahaviz.data.table import Table
from mahaviz.errors import DataError
from mahaviz.spec import Method, ReadOptions, Selection, ServerConfig, Spec
from mahaviz.spec.view import GENERATED, UPLOAD
from mahaviz.stats.estimates import Estimate
from mahaviz.web.cache import Cache
from mahaviz.web.queues import Priority, WorkQueue
from mahaviz.web.uploads import Upload, UploadStore

# Work up to these sizes takes some tens of milliseconds, and does not queue.
_LIGHT_BYTES = 200_000
_LIGHT_PRODUCTS = 500_000  # rows x columns squared
_LIGHT_CELLS = 200_000


@dataclass(frozen=True, eq=False)
class Loaded:
    """A table, with the key of everything cached from it. `truth` is a generated table's law."""

    key: tuple[Hashable, ...]
    table: Table
    truth: Estimate | None = None


class Workbench:
    def __init__(self, config: ServerConfig) -> None:
        self.config = config
        self.uploads = UploadStore(
            config.upload_dir, config.upload_hours, config.upload_disk_mb * 10**6
        )
        self.cache = Cache(config.cache_mb * 10**6)
        self.tables = WorkQueue()  # reading, fitting and drawing large tables
        self.experiments = WorkQueue()  # repeated fits, a fraction of a second at a time
        self.priority = Priority()

    def load(self, spec: Spec) -> Loaded:
        name = spec.source.dataset
        if name == UPLOAD:
            return self.read(self.uploads.open(spec.source.upload or ""), spec.reading)
        key = (name, spec.recipe) if name == GENERATED else (name,)

        def make() -> Loaded:
            if name != GENERATED:
                return Loaded(key, catalog.load(name))
            made = generate(spec.recipe)
            return Loaded(key, made.table, Estimate(made.location, made.covariance))

        return self.cache.get(key, make, _table_bytes)

    def read(self, upload: Upload, options: ReadOptions) -> Loaded:
        key = (upload.id, options)

        def make() -> Loaded:
            return Loaded(key, read_table(upload.path, options, self.config.limits, upload.name))

        return self.cache.get(key, make, _table_bytes)

    def edit(self, loaded: Loaded, edits: str) -> Loaded:
        key = (*loaded.key, edits)
        return self.cache.get(
            key, lambda: Loaded(key, edit_table(loaded.table, edits), loaded.truth), _table_bytes
        )

    def fit(self, loaded: Loaded, selection: Selection, method: Method) -> Fitted:
        return self.cache.get(
            (*loaded.key, selection, method),
            lambda: fit_table(loaded.table, selection, method, self.config.limits),
            # A fit keeps its table alive after the table's own entry has gone.
            lambda fitted: fitted.nbytes + _table_bytes(loaded),
        )

    def delete(self, token: str) -> None:
        self.uploads.delete(token)
        self.cache.forget(token)

    def turn(self, spec: Spec, client: str) -> AbstractContextManager[None]:
        """Queue behind other heavy work, if these settings are heavy too."""
        self.experiments.leave(client)  # it has moved on from what it was waiting for
        return self.tables.turn(client) if self.is_heavy(spec) else self.priority.quick()

    def note_fitted(self, spec: Spec, fitted: Fitted) -> None:
        """Once a table of moderate size is fitted, other views of it are quick."""
        if fitted.values.size <= _LIGHT_CELLS:
            self.cache.get(_fit_settings(spec), lambda: None, lambda _: 0)

    def is_heavy(self, spec: Spec) -> bool:
        if _fit_settings(spec) in self.cache:
            return False
        if spec.method.method in ("exact", "sklearn"):
            return True
        if spec.source.dataset == UPLOAD:
            try:
                return is_large(self.uploads.open(spec.source.upload or ""))
            except DataError:
                return False  # a refusal is quick
        products = spec.recipe.n * max(spec.recipe.p, 5) ** 2
        return spec.source.dataset == GENERATED and products > _LIGHT_PRODUCTS


def is_large(upload: Upload) -> bool:
    return upload.size > _LIGHT_BYTES


def _fit_settings(spec: Spec) -> tuple[Hashable, ...]:
    return spec.source.upload, spec.source, spec.recipe, spec.reading, spec.selection, spec.method


def _table_bytes(loaded: Loaded) -> int:
    return loaded.table.nbytes
