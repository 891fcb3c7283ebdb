"""Real frameworks under real servers, behind the middleware. The applications are in apps/."""

import contextlib
import http.client
import os
import re
import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from http_behaviour import PATIENCE

SERVERS = {
    "django": "gunicorn --bind=fd://{} --threads=4 --worker-tmp-dir=. django_app:application",
    "starlette": "uvicorn --fd={} --lifespan=off --no-access-log --timeout-graceful-shutdown=1 "
    "starlette_app:application",
}


@contextlib.contextmanager
def deployed(name, folder):
    with socket.create_server(("127.0.0.1", 0), backlog=512) as listener:
        command = [sys.executable, "-m", *SERVERS[name].format(listener.fileno()).split()]
        search = os.pathsep.join([str(Path(__file__).parent / "apps"), *sys.path])
        variables = {"GO_ON": str(folder / "go-on"), "PYTHONPATH": search, "HOME": str(folder)}
        process = subprocess.Popen(
            command, pass_fds=[listener.fileno()], cwd=folder, env=os.environ | variables
        )
        try:
            yield SimpleNamespace(port=listener.getsockname()[1], pid=process.pid)
        finally:
            (folder / "go-on").touch()
            process.terminate()
            process.wait(PATIENCE)


@pytest.mark.parametrize("name", SERVERS)
def test_in_chromium(name, chromium, tmp_path):
    with deployed(name, tmp_path) as server, contextlib.closing(chromium.new_context()) as context:
        tab = context.new_page()
        tab.set_default_timeout(PATIENCE * 1000)
        tab.goto(f"http://127.0.0.1:{server.port}/")
        assert [text.strip() for text in tab.locator("p").all_text_contents()] == [
            "The color chart\nMore"
        ]
        tab.click("button")
        assert tab.locator("tbody > tr").first.text_content() == "color one"
        assert tab.locator("tr").count() == 1
        assert tab.get_attribute("td", "title") == ("awaited" if name == "starlette" else None)
        assert tab.evaluate("[ran, injected]") == [["own"], 1]

        tab.goto(f"http://127.0.0.1:{server.port}/log", wait_until="commit")
        tab.wait_for_selector("pre:has-text('color step 1')")
        (tmp_path / "go-on").touch()
        tab.wait_for_selector("pre:has-text('step 2')")


@pytest.mark.parametrize("coding", ["gzip", "br", "zstd"])
def test_slow_responses_take_little_memory_and_hold_up_no_other(coding, tmp_path):
    def opened(path):
        connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=PATIENCE)
        stack.callback(connection.close)
        connection.request("GET", path)
        return connection.getresponse()

    def megabytes():
        status = Path(f"/proc/{server.pid}/status").read_text()
        return int(re.search(r"VmRSS:\s*(\d+)", status)[1]) / 1000

    with deployed("starlette", tmp_path) as server, contextlib.ExitStack() as stack:
        assert opened(f"/slow/{coding}").read(1)
        before = megabytes()
        assert all(response.read(1) for response in [opened(f"/slow/{coding}") for _ in range(200)])
        assert b"color chart" in opened("/").read()
        assert megabytes() - before < 100
