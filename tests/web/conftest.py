import io
import json

import pytest
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from benchmarks.client import callback_body
from mahaviz.spec import ServerConfig
from mahaviz.web.server.app import create_app
from mahaviz.web.server.pages import PAGES


class Dashboard:
    """The application, asked as its pages ask it."""

    unfolded = True  # the visitor has opened the folds whose contents wait for that

    def __init__(self, **settings):
        self.config = ServerConfig(**settings)
        self.http = create_app(self.config).test_client()

    def ask(self, channel, path, query):
        request = {"path": path, "query": query, "client": "test", "serial": 1}
        request["opened"] = list(PAGES[path].folds) if path in PAGES and self.unfolded else []
        response = self.http.post("/_dash-update-component", json=callback_body(channel, request))
        assert len(response.data) < 2e6
        return response.json["response"][f"{channel}-reply"]["data"]

    def frame(self, query="", path="/", slow=False):
        """Each element's props. With `slow`, after the slow work has finished."""
        reply = self.ask("main", path, query)
        parts, waiting = reply["parts"], slow and reply["slow"]
        while waiting:
            reply = self.ask("slow", path, query)
            parts, waiting = parts | reply["parts"], reply["share"] < 1
        return {name: json.loads(text) for name, text in parts.items()}

    def post(self, content, name="table.csv", **options):
        boundary, body = encode_multipart({"file": FileStorage(io.BytesIO(content), name)})
        kind = f'multipart/form-data; boundary="{boundary}"'
        return self.http.post("/uploads", data=body, content_type=kind, **options)

    def upload(self, path):
        return f"?dataset=upload&upload={self.post(path.read_bytes(), path.name).json['id']}"


@pytest.fixture
def start(tmp_path):
    return lambda **settings: Dashboard(upload_dir=tmp_path / "uploads", **settings)


@pytest.fixture
def dashboard(start):
    return start()


@pytest.fixture(scope="module")
def shared_dashboard(tmp_path_factory):
    """One application for a file's tests, whose fits are then made once."""
    return Dashboard(upload_dir=tmp_path_factory.mktemp("uploads"))
