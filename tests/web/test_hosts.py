"""The names that the server answers to."""

import pytest
from flask import Flask

from mahaviz.spec import ServerConfig
from mahaviz.web.server.hosts import guard_host


def answers(name, environ=None, listens=True, **settings):
    app = Flask(__name__)
    app.get("/")(lambda: "")
    guard_host(app, ServerConfig(**settings), listens)
    response = app.test_client().get("/", headers={"Host": name}, environ_overrides=environ)
    return response.status_code == 200


@pytest.mark.parametrize(
    "name", ["localhost:8050", "LOCALHOST", "127.0.0.1:9", "[::1]:80", "a.localhost"]
)
def test_its_own_names(name):
    assert answers(name)


@pytest.mark.parametrize(
    "name",
    ["site.test", "localhost.site.test", "127.0.0.1.site.test", "notlocalhost", "a@localhost"],
)
def test_other_names_only_where_other_machines_are_let_in(name):
    assert not answers(name)
    assert not answers(name, host="::1")
    assert answers(name, host="0.0.0.0")


@pytest.mark.parametrize("host", ["127.0.0.1", "0.0.0.0"])
def test_names_that_are_added(host):
    names = [
        "Lab.test:8443",
        "a.school.test",
        "school.test",
        "localhost",
        "a.lab.test",
        "preschool.test",
    ]
    found = [answers(name, host=host, allowed_hosts=("lab.test", ".school.test")) for name in names]
    assert found == [True] * 4 + [False] * 2
    assert answers("site.test", host=host, allowed_hosts=("*",))


@pytest.mark.parametrize(("address", "due"), [("127.0.0.1", False), ("0.0.0.0", True)])
def test_the_gunicorn_command_is_guarded_by_the_address_that_it_listens_on(address, due):
    assert answers("site.test", {"gunicorn.socket": None, "SERVER_NAME": address}, False) == due


def test_every_route_is_guarded_and_the_refusal_names_the_flag(shared_dashboard):
    http, foreign = shared_dashboard.http, {"Host": "site.test:8050"}
    replies = [http.get(path, headers=foreign) for path in ("/", "/assets/base.js", "/healthz")]
    replies += [
        http.post(path, headers=foreign) for path in ("/uploads", "/_dash-update-component")
    ]
    assert {(r.status_code, "--allowed-hosts" in r.text) for r in replies} == {(400, True)}
