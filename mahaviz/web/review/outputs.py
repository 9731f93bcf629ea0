"""The cleaned file of a review, in each format on offer."""

from contextlib import suppress
from pathlib import PurePosixPath

from mahaviz.analysis.cleaned_file import WORKBOOKS, CleanedFile
from mahaviz.data.catalog import CATALOG
from mahaviz.data.write.source_file import SourceFile
from mahaviz.errors import DataError
from mahaviz.spec.view import GENERATED, UPLOAD
from mahaviz.web.review.reviewing import Review
from mahaviz.web.shared import costs
from mahaviz.web.shared.view import View

_TEXT_ENDINGS = (".tsv", ".txt", ".dat", ".tab", ".lvm", ".prn", ".log")


def cleaned_file(review: Review, format: str) -> CleanedFile:
    """With the newest decisions, whichever the fit on the page includes."""
    reading = review.table.reading
    alike = reading is not None and (reading.format == "text") == (format == "csv")
    source = _source(review) if alike else None
    return CleanedFile(review.table, review.ledger.decisions, format, source)


def formats(review: Review) -> list[str]:
    """The formats on offer, with that of the table's own file first."""
    reading = review.table.reading
    if reading is None or reading.format not in WORKBOOKS:
        return ["csv", "xlsx"]
    with suppress(DataError):  # the download says what is wrong with the workbook
        if (source := _source(review)) and source.format:
            return [source.format, "csv"]
    return ["xlsx", "csv"]


def file_name(view: View, kind: str) -> str:
    source = view.spec.source
    name = PurePosixPath(view.table.name if source.dataset == UPLOAD else source.dataset)
    if kind == "cleaned.csv" and name.suffix.lower() in _TEXT_ENDINGS:
        kind = f"cleaned{name.suffix}"
    return "".join(c for c in f"{name.stem}-{kind}" if c.isprintable())


def _source(review: Review) -> SourceFile | None:
    bench, source = review.view.bench, review.view.spec.source
    if source.dataset == GENERATED:
        return None
    if source.dataset != UPLOAD:
        return SourceFile(CATALOG[source.dataset].path.read_bytes, review.table)
    upload = bench.uploads.open(source.upload or "")
    file = SourceFile(upload.path.read_bytes, review.table)
    if not file.is_workbook:
        return file

    def with_formulas() -> SourceFile:
        bench.charge(costs.reading(upload))
        return file

    return bench.cache.get((*review.key, "source file"), with_formulas, lambda made: made.nbytes)
