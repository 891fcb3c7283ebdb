"""Filters of advertisements and scripts, alone and in the proxy."""

import contextlib
import functools
import gzip
import http.client
import http.server
import importlib.util
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import tagloom
from benchmarks import corpus
from benchmarks.measure import Figure, Race, WrongResultError, page_set
from tagloom.filters import stock

# From Debian's package webext-ublock-origin-firefox.
EASYLIST = Path(
    "/usr/share/mozilla/extensions/{ec8030f7-c20a-464f-9b0e-13a3a9e97384}/uBlock0@raymondhill.net",
    "assets/thirdparties/easylist/easylist.txt",
)
CLIENTS = 4
URL_ATTRIBUTES = {"action", "formaction", "href", "src"}
SCRIPT_URL = re.compile(r"\s*javascript:", re.IGNORECASE)


@functools.cache
def selectors(count: int) -> list[str]:
    return list(corpus.workloads().advert_selectors(count))


@functools.cache
def remover(count: int) -> tagloom.Rewriter:
    rewriter = tagloom.Rewriter(scripting=True)  # as the peer reads noscript
    for selector in selectors(count):
        rewriter.remove(selector, templates=True)
    return rewriter


class LolRemover:
    def element(self, element: Any) -> None:
        element.remove()


def with_lolhtml(count: int, page: bytes) -> bytes:
    """Its rewriters serve one page each. One list is its quickest way to take the selectors."""
    import lolhtml

    pieces: list[Any] = []
    rewriter = lolhtml.HTMLRewriter(pieces.append)
    rewriter.on(", ".join(selectors(count)), LolRemover())
    rewriter.write(page)
    rewriter.end()
    return b"".join(pieces)


def same_words(ours: bytes, theirs: bytes) -> bool:
    first, second = (tagloom.parse(page, scripting=True).text.split() for page in (ours, theirs))
    return first == second


def removal(count: int, target: float, every: int = 1) -> Race:
    """It takes `every` so many of the news pages, as the peer may need minutes for all."""
    return Race(
        f"adverts{count}",
        f"Removing what {count:,} selectors match",
        lambda page: remover(count).rewrite(page),
        {"python-lolhtml": functools.partial(with_lolhtml, count)},
        target=target,
        inputs=lambda: {"news": page_set("news")[::every], "dense": page_set("dense")},
        agree=same_words,
        tolerance=0.05,  # It removes too much where an end tag is implied.
    )


@functools.cache
def script_dropper() -> tagloom.Rewriter:
    rewriter = tagloom.Rewriter()
    stock.drop_scripts(rewriter)
    return rewriter


class LolDisarmer:
    def element(self, element: Any) -> None:
        for name, value in list(element.attributes):
            if name.startswith("on") or (name in URL_ATTRIBUTES and SCRIPT_URL.match(value)):
                element.remove_attribute(name)


def drop_scripts_with_lolhtml(page: bytes) -> bytes:
    import lolhtml

    pieces: list[Any] = []
    rewriter = lolhtml.HTMLRewriter(pieces.append)
    rewriter.on("script", LolRemover())
    rewriter.on("*", LolDisarmer())
    rewriter.write(page)
    rewriter.end()
    return b"".join(pieces)


def same_elements(ours: bytes, theirs: bytes) -> bool:
    """The peer respells the tags that it edits, and takes noscript for raw text."""
    first, second = (
        [(each.tag, list(each.attrs)) for each in tagloom.parse(page, scripting=True).select("*")]
        for page in (ours, theirs)
    )
    return first == second


@contextlib.contextmanager
def origin(bodies: list[bytes], coding: str) -> Iterator[int]:
    class Handler(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            body = bodies[int(self.path[1:])]
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Encoding", coding)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments: Any) -> None:
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port
        server.shutdown()


@contextlib.contextmanager
def proxy(rules: str) -> Iterator[tuple[int, int]]:
    """Gives the port and the process of one that can reach nothing but this machine."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "rules.toml").write_text(f"version = 1\n{rules}")
        command = [sys.executable, "-m", "tagloom", "proxy", "--port=0", "--only-origin=127.0.0.1"]
        command += [f"--rules={folder}/rules.toml", f"--option=confdir={folder}"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            assert process.stderr is not None
            try:
                ports = (re.search(r"listening on .*:(\d+)", line) for line in process.stderr)
                yield int(next(filter(None, ports))[1]), process.pid
            finally:
                process.terminate()


def site_of(page: bytes) -> str:
    doc = tagloom.parse(page)
    url = doc.select_value("link[rel=canonical]::attr(href)") or ""
    return urlsplit(url).hostname or "news.example"


def fetch_all(port: int, origin_port: int, sites: list[str]) -> list[bytes]:
    """Each page is asked for under its own site's name, so that the site's rules apply."""

    def fetch_share(first: int) -> list[bytes]:
        bodies = []
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            for number in range(first, len(sites), CLIENTS):
                url = f"http://127.0.0.1:{origin_port}/{number}"
                connection.request("GET", url, headers={"Host": sites[number]})
                if (response := connection.getresponse()).status != 200:
                    raise WrongResultError(f"page {number} has the status {response.status}")
                bodies.append(response.read())
        return bodies

    with ThreadPoolExecutor(CLIENTS) as pool:
        return [body for share in pool.map(fetch_share, range(CLIENTS)) for body in share]


def cpu_seconds(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def easylist(rounds: int) -> Iterator[str]:
    if not (EASYLIST.exists() and importlib.util.find_spec("mitmproxy")):
        yield "not run: it needs tagloom[proxy,lists] and Debian's webext-ublock-origin-firefox"
        return
    pages = page_set("news")
    sites = list(map(site_of, pages))
    codings: dict[str, Callable[[bytes], bytes]] = {"identity": bytes, "gzip": gzip.compress}
    rules = f"[[filter]]\nuse = 'filter_list'\npath = '{EASYLIST}'"
    with proxy("") as bare, proxy(rules) as filtering:
        for coding, encode in codings.items():
            best = dict.fromkeys((bare, filtering), (float("inf"), float("inf")))
            sizes = {}
            with origin(list(map(encode, pages)), coding) as origin_port:
                for port, process in (bare, filtering) * rounds:
                    start, cpu_start = time.perf_counter(), cpu_seconds(process)
                    bodies = fetch_all(port, origin_port, sites)
                    lap = time.perf_counter() - start, cpu_seconds(process) - cpu_start
                    wall, cpu = map(min, best[port, process], lap)
                    best[port, process] = wall, cpu
                    decode = gzip.decompress if coding == "gzip" else bytes
                    sizes[port] = sum(len(decode(body)) for body in bodies)
            if not sum(map(len, pages)) == sizes[bare[0]] > sizes[filtering[0]]:
                raise WrongResultError("the list removed nothing, or the bare proxy something")
            (bare_wall, bare_cpu), (wall, cpu) = best[bare], best[filtering]
            yield (
                f"{coding:10}{len(pages) / wall:6.0f} requests/s, and with no rules "
                f"{len(pages) / bare_wall:.0f}: {bare_wall / wall:.2f} (target 0.5); "
                f"by the proxy's CPU time {bare_cpu / cpu:.2f}"
            )


JOBS = [
    removal(100, target=2),
    removal(5000, target=20, every=20),
    Race(
        "drop_scripts",
        "Dropping scripts, event attributes and javascript: URLs",
        lambda page: script_dropper().rewrite(page),
        {"python-lolhtml": drop_scripts_with_lolhtml},
        target=1.5,
        agree=same_elements,
        tolerance=0.02,
    ),
    Figure("easylist", "News pages through the proxy with all of EasyList", easylist),
]
