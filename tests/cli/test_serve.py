import socket

import pytest

import mahaviz.web.server.serving


@pytest.fixture
def served(monkeypatch):
    calls = []
    monkeypatch.setattr(mahaviz.web.server.serving, "serve", lambda *given: calls.append(given))
    return calls


def test_no_command_serves_this_computer_alone(run, served):
    run()
    ((config, opens_browser),) = served
    assert (config.host, config.port, opens_browser) == ("127.0.0.1", 8050, True)


def test_a_flag_wins_over_the_environment(run, served, monkeypatch, tmp_path):
    for name in ("PORT", "MAX_ROWS", "MAX_COLUMNS", "CACHE_MB"):
        monkeypatch.setenv(f"MAHAVIZ_{name}", "77")
    run("--no-browser", "--port", 0, "--max-rows", 9, "--upload-dir", tmp_path)
    ((config, opens_browser),) = served
    assert (config.port, config.limits.max_rows, config.upload_dir) == (0, 9, tmp_path)
    assert (config.cache_mb, config.limits.max_columns, opens_browser) == (77, 77, False)


def test_hours_and_hosts(run, served, monkeypatch):
    run()
    run("--upload-hours", 12, "--allowed-hosts", "a.test, .b.test,::2")
    monkeypatch.setenv("MAHAVIZ_UPLOAD_HOURS", "3")
    monkeypatch.setenv("MAHAVIZ_ALLOWED_HOSTS", "c.test")
    run()
    found = [(config.upload_hours, config.allowed_hosts) for config, _ in served]
    assert found == [(None, ()), (12, ("a.test", ".b.test", "::2")), (3, ("c.test",))]


def test_bad_settings(refusal, served, monkeypatch):
    for name in ("https://a.test", "a.test:80"):
        assert "--allowed-hosts" in refusal("serve", "--allowed-hosts", name)
    assert "--port" in refusal("serve", "--port", 70_000)
    assert "invalid choice" in refusal("table.csv")
    monkeypatch.setenv("MAHAVIZ_CACHE_MB", "lots")
    assert "MAHAVIZ_CACHE_MB" in refusal("serve")


def test_a_busy_port(refusal):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in refusal("serve", "--port", taken.getsockname()[1])
