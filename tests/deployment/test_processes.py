import re
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.parse import urlencode, urlsplit
from urllib.request import urlopen

import numpy as np
import pandas as pd
import psutil
import pytest

from benchmarks.browser import served
from benchmarks.client import Tab


def test_two_gunicorn_workers_share_uploads(root, hbk_path, tmp_path, monkeypatch):
    monkeypatch.setenv("MAHAVIZ_UPLOAD_DIR", str(tmp_path / "uploads"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url, handle = f"http://127.0.0.1:{listener.getsockname()[1]}/", listener.fileno()
        command = [sys.executable, "-m", "gunicorn", "app:server", "-w", "2", "-t", "180"]
        master = psutil.Popen([*command, "-b", f"fd://{handle}"], cwd=root, pass_fds=[handle])
    try:
        with urlopen(f"{url}healthz", timeout=180) as health:
            assert health.status == 200
        query = Tab(url).upload("hbk.csv", hbk_path.read_bytes())
        frames = []
        for paused in master.children():  # so that the other one must answer
            paused.suspend()
            try:
                frames.append(Tab(url).frame("/", query))
            finally:
                paused.resume()
        assert len(frames) == 2
        assert frames[0] == frames[1]
        assert frames[0]["robust-count"] == '{"children":"14"}'
    finally:
        master.terminate()
        master.wait(60)


def test_threads_give_each_student_their_own_answer():
    queries = [f"?seed={seed % 8}&contamination=0.{seed % 4}" for seed in range(32)]
    with served() as server, ThreadPoolExecutor(16) as pool:
        together = list(pool.map(lambda query: Tab(server.url).frame("/", query), queries))
        alone = [Tab(server.url).frame("/", query) for query in queries[:8]]
    assert together == 4 * alone


def test_a_busy_port_gets_a_clear_message(root):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        command = [sys.executable, "app.py", "--no-browser", "--port", str(port)]
        done = subprocess.run(command, cwd=root, capture_output=True, text=True, timeout=120)
    assert done.returncode == 2
    assert f"Port {port} is already in use" in done.stderr
    assert "Traceback" not in done.stderr


def limited(name, most):
    """The command `mahaviz`, under a limit that it cannot raise."""
    limit = f"resource.setrlimit(resource.{name}, ({most}, {most}))"
    return [sys.executable, "-c", f"import resource, mahaviz.cli; {limit}; mahaviz.cli.main()"]


def test_more_connections_than_open_files_harm_nobody(hbk_path):
    with served(command=limited("RLIMIT_NOFILE", 256)) as server, ExitStack() as stack:
        address = urlsplit(server.url)
        for _ in range(300):
            stack.enter_context(socket.create_connection((address.hostname, address.port)))
        query = Tab(server.url).upload("hbk.csv", hbk_path.read_bytes())
        assert Tab(server.url).frame("/", query)["robust-count"] == '{"children":"14"}'


def test_a_failed_disk_write_gets_a_message(hbk_path):
    with served(command=limited("RLIMIT_FSIZE", 5_000_000)) as server:
        with pytest.raises(RuntimeError, match="could not store the file"):
            Tab(server.url).upload("large.csv", b"1,2\n" * 5_000_000)
        assert Tab(server.url).upload("hbk.csv", hbk_path.read_bytes())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has workers")
def test_workers_are_apart_are_replaced_and_end_with_the_server(monkeypatch):
    monkeypatch.setenv("MAHAVIZ_WORKERS", "2")
    costly = "?n=100000&p=50"
    with served() as server, ThreadPoolExecutor() as pool:
        assert Tab(server.url).frame("/", costly)["robust-count"]
        (keeper,) = psutil.Process(server.process.pid).children()
        longest = max(keeper.children(), key=lambda worker: worker.memory_info().rss)
        assert longest.nice() > keeper.nice()
        longest.suspend()
        held = pool.submit(Tab(server.url).frame, "/", costly)
        for query in "?seed=1", "?seed=2", "?n=100000":
            assert Tab(server.url).frame("/", query)["robust-count"]
        assert not held.done()
        longest.kill()
        assert held.result(120)["robust-count"]
        family = [keeper, *keeper.children()]
    psutil.wait_procs(family, 5)
    assert all(not p.is_running() or p.status() == psutil.STATUS_ZOMBIE for p in family)


def test_long_links_pass_the_documented_nginx_and_gunicorn(root, tmp_path, monkeypatch):
    monkeypatch.setenv("MAHAVIZ_UPLOAD_DIR", str(tmp_path / "uploads"))
    monkeypatch.setenv("MAHAVIZ_URL_PREFIX", "/mahaviz/")
    names = [f"{'냉각수 펌프의 출구 압력 ' * 3}{j}" for j in range(61)]
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 61)), columns=names)
    with ExitStack() as stack:
        inner = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        block = re.search("```nginx\n(.*?)```", (root / "docs/deploying.md").read_text(), re.S)[1]
        block = block.replace(":8050", f":{inner.getsockname()[1]}")
        block = block.replace("listen 80;", f"listen 127.0.0.1:{port};")
        folders = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
        spools = "".join(f"{name}_temp_path {tmp_path};" for name in folders)
        (tmp_path / "nginx.conf").write_text(
            f"daemon off; master_process off; pid {tmp_path}/pid; events {{}}"
            f" http {{ access_log off; {spools} {block} }}"
        )
        gunicorn = [sys.executable, "-m", "gunicorn", "app:server", "-b", f"fd://{inner.fileno()}"]
        nginx = [shutil.which("nginx") or "/usr/sbin/nginx", "-e", "stderr"]
        for command in [*nginx, "-c", tmp_path / "nginx.conf"], gunicorn:
            process = subprocess.Popen(command, cwd=root, pass_fds=[inner.fileno()])
            stack.callback(stack.enter_context(process).terminate)
        Tab(f"http://127.0.0.1:{inner.getsockname()[1]}/mahaviz/").frame("/", "")  # both are up
        url = f"http://127.0.0.1:{port}/mahaviz/"
        tab = Tab(url)
        query = tab.upload("wide.csv", table.to_csv(index=False).encode())
        query += "&" + urlencode({"columns": names[1:]}, doseq=True)
        assert len(query) > 15_000
        with urlopen(url + query, timeout=120) as page:
            assert page.status == 200
        assert tab.frame("/", query)["robust-count"]
        assert names[-1] in tab.download("distances.csv", query).decode()
