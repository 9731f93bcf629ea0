import codecs
import io
import json
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from http.client import IncompleteRead
from urllib.error import HTTPError
from urllib.parse import urlencode, urlsplit
from urllib.request import Request, urlopen

import numpy as np
import pandas as pd
import psutil
import pytest
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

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
        with pytest.raises(HTTPError, match="400") as refused:
            urlopen(Request(url, headers={"Host": "site.test"}), timeout=180)
        refused.value.close()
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
    with served("--workers", "2", command=limited("RLIMIT_FSIZE", 5_000_000)) as server:
        with pytest.raises(RuntimeError, match="could not store the file"):
            Tab(server.url).upload("large.csv", b"1,2\n" * 5_000_000)
        assert Tab(server.url).upload("hbk.csv", hbk_path.read_bytes())


@pytest.fixture(scope="module")
def server():
    if sys.platform != "linux":
        pytest.skip("only Linux has workers")
    with served("--workers", "2", "--max-file-mb", "30") as running:
        yield running


def workers(server):
    """Once all four are up."""
    master, deadline = psutil.Process(server.process.pid), time.monotonic() + 60
    while len(found := [p for p in master.children() if p.status() != psutil.STATUS_ZOMBIE]) < 4:
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def busiest(server, work):
    """The worker at a low priority that does some work."""
    before = {worker: worker.cpu_times().user for worker in workers(server)}
    work()
    worker = max(before, key=lambda worker: worker.cpu_times().user - before[worker])
    assert worker.nice() > psutil.Process(server.process.pid).nice()
    return worker


def test_threads_give_each_student_their_own_answer(server):
    queries = [f"?seed={seed % 8}&contamination=0.{seed % 4}" for seed in range(32)]
    with ThreadPoolExecutor(16) as pool:
        together = list(pool.map(lambda query: Tab(server.url).frame("/", query), queries))
    assert together == 4 * [Tab(server.url).frame("/", query) for query in queries[:8]]


def test_long_work_holds_up_no_other_and_its_worker_is_replaced(server):
    costly = "?n=100000&p=50"
    longest = busiest(server, lambda: Tab(server.url).frame("/", costly))
    longest.suspend()
    with ThreadPoolExecutor() as pool:
        try:
            held = pool.submit(Tab(server.url).frame, "/", costly)
            for query in "?seed=1", "?seed=2", "?n=100000":
                assert Tab(server.url).frame("/", query)["robust-count"]
            assert not held.done()
        finally:
            longest.kill()
        assert held.result(120)["robust-count"]


def test_a_download_whose_worker_dies_fails(server):
    address = f"{server.url}download/table.csv?n=100000&p=20"  # more than any buffer holds
    with ExitStack() as stack:
        replies = []
        worker = busiest(server, lambda: replies.append(stack.enter_context(urlopen(address))))
        assert replies[0].read(1000)
        worker.kill()
        with pytest.raises((IncompleteRead, ConnectionError)):
            replies[0].read()


@pytest.mark.parametrize(("rows", "chunked"), [(99, 0), (99, 1), (200_000, 0), (700_000, 0)])
def test_an_upload_of_any_size_arrives_whole_and_can_be_deleted(server, rows, chunked):
    content = b"width,depth\n" + b"".join(
        b"%d.25,%d.125\n" % (k, k**2 % 999_983) for k in range(rows)
    )
    boundary, body = encode_multipart({"file": FileStorage(io.BytesIO(content), "table.csv")})
    kind = {"Content-Type": f'multipart/form-data; boundary="{boundary}"'}
    request = Request(f"{server.url}uploads?page=/monitor", iter([body]) if chunked else body, kind)
    with urlopen(request) as reply:
        token = json.load(reply)["id"]
    query = f"?dataset=upload&upload={token}"
    assert Tab(server.url).download("table.csv", query) == codecs.BOM_UTF8 + content
    urlopen(Request(f"{server.url}uploads/{token}", method="DELETE")).close()
    with pytest.raises(RuntimeError, match="410"):
        Tab(server.url).download("table.csv", query)


def test_a_file_past_the_limit_gets_its_refusal(server):
    with pytest.raises(RuntimeError, match=r"413.*30 MB"):
        Tab(server.url).upload("large.csv", b"1,2\n" * 10_000_000)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has workers")
@pytest.mark.parametrize("name", ["SIGKILL", "SIGHUP"])
def test_workers_end_with_the_server(name):
    with served("--workers", "2") as server:
        family = workers(server)
        server.process.send_signal(getattr(signal, name))
        server.process.wait(30)
        deadline = time.monotonic() + 30
        while psutil.wait_procs(family, 0.1)[1] and time.monotonic() < deadline:
            with suppress(psutil.NoSuchProcess):
                family = [worker for worker in family if worker.status() != psutil.STATUS_ZOMBIE]
    assert not any(worker.is_running() for worker in family)


def test_one_worker_is_one_process(hbk_path):
    with served("--workers", "1") as server:
        query = Tab(server.url).upload("hbk.csv", hbk_path.read_bytes())
        assert Tab(server.url).frame("/", query)["robust-count"] == '{"children":"14"}'
        assert psutil.Process(server.process.pid).children() == []


@pytest.mark.system
def test_long_links_pass_the_documented_nginx_and_gunicorn(root, tmp_path, monkeypatch):
    monkeypatch.setenv("MAHAVIZ_UPLOAD_DIR", str(tmp_path / "uploads"))
    monkeypatch.setenv("MAHAVIZ_URL_PREFIX", "/mahaviz/")
    monkeypatch.setenv("MAHAVIZ_ALLOWED_HOSTS", "data.example.org")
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
        with urlopen(Request(url + query, None, {"Host": "data.example.org"}), None, 120) as page:
            assert page.status == 200
        assert tab.frame("/", query)["robust-count"]
        assert names[-1] in tab.download("distances.csv", query).decode()
