"""The routes that store decisions, and that give back the cleaned file and the log."""

from contextlib import suppress
from typing import IO

import orjson
from flask import Blueprint, Response, abort, request

from mahaviz.analysis.cleaned_file import FORMATS
from mahaviz.analysis.decision_log import write_log
from mahaviz.errors import DataError
from mahaviz.web.review import deciding, presence
from mahaviz.web.review.conflicts import QuestionError
from mahaviz.web.review.deciding import Asker, Json
from mahaviz.web.review.outputs import cleaned_file, file_name
from mahaviz.web.review.reviewing import Review, label_column
from mahaviz.web.shared import costs
from mahaviz.web.shared.downloads import send_download
from mahaviz.web.shared.placed_decisions import holder, ledger, store_of
from mahaviz.web.shared.view import View
from mahaviz.web.shared.workbench import Workbench

_LOG = "decisions.csv"


def add_review_routes(routes: Blueprint, bench: Workbench) -> None:
    """Each route takes the page's query string."""

    def asked() -> View:
        return View.of(bench, request.query_string.decode("utf-8", "replace"))

    @routes.errorhandler(QuestionError)
    def ask(error: QuestionError) -> tuple[Json, int]:
        return vars(error), 409

    @routes.post("/decisions")
    def decide() -> Json:
        return deciding.decide(asked(), _body())

    @routes.post("/decisions/undo")
    def undo() -> Json:
        spec, body = asked().spec, _body()
        entry = holder(bench, spec)
        own = ledger(bench, spec, bench.load(spec)).own_step(Asker.of(body).author)
        if entry is None or own is None or body.get("step") != own.step:
            abort(409, "Your decisions were changed in another tab. Look again, then undo.")
        cell = own.cell and f"{own.cell[0] + 1}:{own.cell[1]}"
        number = store_of(entry).undo(own.step)
        return {"step": number, "words": f"Undone: {own.words}", "cell": cell}

    @routes.post("/decisions/log")
    def resume() -> Json:
        if "file" not in request.files:
            raise DataError("Send the log in the form field 'file'.")
        file = request.files["file"]
        name = (file.filename or "The log")[:120]
        return deciding.resume(asked(), file.stream, name, Asker.of(request.form))

    @routes.post("/decisions/here")
    def look_around() -> Json:
        """A page says which cell it shows, and learns the newest step and the others' cells."""
        body, entry = _body(), holder(bench, asked().spec)
        if entry is None:
            return {"step": 0, "others": []}
        author, cell = Asker.of(body).author, body.get("cell")
        presence.announce(entry, author, cell if isinstance(cell, str) else None)
        others = presence.other_cells(entry, author)
        return {"step": store_of(entry).revision().number, "others": others}

    @routes.post("/decisions/restart")
    def restart() -> Json:
        if entry := holder(bench, asked().spec):
            store_of(entry).set_aside_if_damaged()
        return {}

    @routes.post("/decisions/delete")
    def delete_review() -> Json:
        """An upload goes with its decisions."""
        if entry := holder(bench, asked().spec):
            bench.delete(entry.id)
        return {}

    def download_review(kind: str) -> Response:
        view = asked()
        bench.charge(costs.writing(view.table, kind.replace(".xlsm", ".xlsx")))

        def write(file: IO[bytes]) -> str:
            review = Review(view)
            if kind == _LOG:
                write_log(review.table, review.ledger.decisions, label_column(view), file)
            else:
                cleaned_file(review, kind.removeprefix("cleaned.")).write(file)
            return file_name(view, kind)

        return send_download(write)

    for kind in (_LOG, *(f"cleaned.{format}" for format in FORMATS)):
        routes.add_url_rule(f"/download/{kind}", None, download_review, defaults={"kind": kind})


def _body() -> Json:
    with suppress(orjson.JSONDecodeError):
        if isinstance(body := orjson.loads(request.get_data()), dict):
            return body
    raise DataError("Send a JSON object.")
