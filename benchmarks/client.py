"""A browser tab without the browser: it asks for frames through the dashboard's real callbacks."""

import gzip
import json
import math
import secrets
import time
import weakref
from collections.abc import Sequence
from http.client import HTTPConnection
from urllib.parse import urlsplit


def callback_body(channel: str, request: dict) -> dict:
    """What Dash's renderer posts to `_dash-update-component`."""
    reply = {"id": f"{channel}-reply", "property": "data"}
    main = channel == "main"
    return {
        "output": "..main-reply.data...page.children.." if main else "slow-reply.data",
        "outputs": [reply, {"id": "page", "property": "children"}] if main else reply,
        "inputs": [{"id": f"{channel}-request", "property": "data", "value": request}],
        "changedPropIds": [f"{channel}-request.data"],
    }


class Tab:
    def __init__(self, url: str) -> None:
        self._url = urlsplit(url)
        self._client = secrets.token_hex(4)
        self._connection = HTTPConnection(self._url.netloc, timeout=300)
        self.largest_reply = 0
        self.incomplete = False  # the last update left out what is below the screen
        weakref.finalize(self, self._connection.close)

    def ask(self, channel: str, path: str, query: str, **more: object) -> dict:
        request = {"path": path, "mounted": path, "query": query, "client": self._client}
        body = json.dumps(callback_body(channel, request | {"serial": 1, **more})).encode()
        text = self._post("_dash-update-component", body, "application/json")
        self.largest_reply = max(self.largest_reply, len(text))
        return json.loads(text)["response"][f"{channel}-reply"]["data"]

    def frame(self, path: str, query: str, below: Sequence[str] = ()) -> dict:
        """The page's elements, after waiting for a turn if need be."""
        while seconds := (reply := self.ask("main", path, query, below=below)).get("busy"):
            time.sleep(seconds)
        self.incomplete = "rest" in reply
        return reply["parts"]

    def finish(self, path: str, query: str, until: float = math.inf) -> dict:
        """The page's slow elements, or nothing if the monotonic clock reaches `until` first."""
        while time.monotonic() < until:
            reply = self.ask("slow", path, query)
            if reply.get("share") == 1:
                return reply["parts"]
            time.sleep(max(0, min(reply.get("busy", 0), until - time.monotonic())))
        return {}

    def download(self, kind: str, query: str) -> bytes:
        return self._request("GET", f"download/{kind}{query}")

    def upload(self, name: str, content: bytes) -> str:
        """The query that opens the upload."""
        mark = secrets.token_hex(16)
        head = f'--{mark}\r\nContent-Disposition: form-data; name="file"; filename="{name}"\r\n\r\n'
        body = b"".join([head.encode(), content, f"\r\n--{mark}--\r\n".encode()])
        reply = self._post("uploads", body, f"multipart/form-data; boundary={mark}")
        return f"?dataset=upload&upload={json.loads(reply)['id']}"

    def _post(self, route: str, body: bytes, kind: str) -> bytes:
        return self._request("POST", route, body, {"Content-Type": kind})

    def _request(self, method: str, route: str, body: bytes | None = None, headers=()) -> bytes:
        """Like a browser, it keeps its connection, and opens another if the server closed it."""
        asked = method, self._url.path + route, body, {"Accept-Encoding": "gzip", **dict(headers)}
        for may_be_stale in self._connection.sock is not None, False:
            try:
                self._connection.request(*asked)
                response = self._connection.getresponse()
                break
            except ConnectionError:
                self._connection.close()
                if not may_be_stale:
                    raise
        text = response.read()
        if response.status != 200:
            raise RuntimeError(f"{route} answered {response.status}: {text[:200]!r}")
        return gzip.decompress(text) if response.getheader("Content-Encoding") else text


def has_error(parts: dict) -> bool:
    return any("note error" in parts.get(name, "") for name in ("problems", "slow-problem"))
