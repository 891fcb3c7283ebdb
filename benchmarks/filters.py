"""Token filters, stock filters, and compressed responses on their way through them."""

import functools
import zlib
from collections.abc import Callable, Iterator
from typing import Any

import brotli

import tagloom
from benchmarks import scaling
from benchmarks.measure import Figure, WrongResultError, best_times, memory_growth, page_set
from tagloom.adapters._http import FilteredResponse, Policy, Visit
from tagloom.filters import Chain, Tokens, stock

URL = "https://example.com/news/"
MEGABYTES = 1024


def lazy_images(tokens: Tokens) -> Iterator[tagloom.Token]:
    for token in tokens:
        if token.name == "img" and token.kind == "start_tag":
            token.attrs["loading"] = "lazy"
        yield token


def stock_chain(name: str, **keywords: Any) -> Chain:
    rewriter = tagloom.Rewriter()
    getattr(stock, name)(rewriter, **keywords)
    return Chain(rewriter)


def speed(rounds: int) -> Iterator[str]:
    pages = page_set("news")[::4]
    chains = {
        "a token filter": Chain(lazy_images),
        "lazy_images": stock_chain("lazy_images"),
        "drop_scripts": stock_chain("drop_scripts"),
        "drop_urls": stock_chain("drop_urls", pattern="/ads?/"),
        "rewrite_urls": stock_chain("rewrite_urls", pattern="^http:", replacement="https:"),
        "absolute_urls": stock_chain("absolute_urls"),
        "link_terms": stock_chain("link_terms", terms={"report": "/r", "city": "/c"}),
    }
    for name, chain in chains.items():

        def job(chain: Chain = chain) -> None:
            if [chain.rewrite(page, url=URL) for page in pages] == pages:
                raise WrongResultError("the filter changed no page")

        seconds = best_times({name: job}, rounds)[name]
        yield f"{name:20}{sum(map(len, pages)) / 1e6 / seconds:8.0f} MB/s"


def edit_everything(tokens: Tokens) -> Iterator[tagloom.Token | str]:
    for token in tokens:
        if token.kind == "start_tag" and not token.tag.matches(attribute="on.*"):
            for name, value in list(token.attrs.items()):
                token.attrs[name] = f"{value}."
                if "Z" not in name + value:
                    del token.attrs[name]
            token.attrs["seen"] = ""
        yield token
        if token.kind == "text":
            yield "&"


def shape_jobs() -> dict[str, Callable[[bytes], str | None]]:
    """Every stock filter, in groups that share a parse."""
    groups: dict[str, dict[str, dict[str, Any]]] = {
        "drop": {
            "drop_scripts": {},
            "drop_elements": {"selector": "x div"},
            "drop_urls": {"pattern": "/ads/"},
            "drop_banners": {},
            "strip_comments": {"keep": "Z"},
        },
        "urls": {"rewrite_urls": {"pattern": "^", "replacement": "/"}, "absolute_urls": {}},
        "styles": {
            "strip_colours": {},
            "strip_fonts": {},
            "set_colours": {"text": "red"},
            "set_font": {"size": "1em"},
            "lazy_images": {},
            "set_attribute": {"selector": "p, div", "name": "seen"},
        },
        "contents": {
            "inject": {"html": "<script></script>"},
            "csp_nonce": {},
            "replace_text": {"old": "&", "new": "and"},
            "add_class": {"selector": "*", "name": "seen"},
            "rename_attribute": {"selector": "*", "old": "id", "new": "name"},
        },
        "terms": {"link_terms": {"terms": {"Z": "/"}}},
    }
    chains = {"tokens": Chain(edit_everything, lazy_images)}
    for group, filters in groups.items():
        rewriter = tagloom.Rewriter()
        for name, keywords in filters.items():
            getattr(stock, name)(rewriter, **keywords)
        chains[group] = Chain(rewriter)

    def run(name: str, page: bytes) -> str | None:
        output = chains[name].rewrite(page, url=URL).decode()
        # Only a script's payload is meant to go.
        return None if name == "drop" and b"<script>" in page else output

    return {name: functools.partial(run, name) for name in chains}


def long_response(coding: str) -> Callable[[], int]:
    megabyte = (b"<p><img src=a>".ljust(4096)) * 256
    if coding == "br":
        packer = brotli.Compressor(quality=4)
        body = b"".join([*(packer.process(megabyte) for _ in range(MEGABYTES)), packer.finish()])
    else:
        packer = zlib.compressobj(wbits=31)
        body = b"".join([*(packer.compress(megabyte) for _ in range(MEGABYTES)), packer.flush()])
    images = 0

    def count(tokens: Tokens) -> Iterator[tagloom.Token]:
        nonlocal images
        for token in tokens:
            images += "loading" in token.attrs
            yield token

    policy = Policy(Chain(stock_chain("lazy_images"), count))
    headers = [("Content-Type", "text/html"), ("Content-Encoding", coding)]

    def job() -> int:
        response = Visit(policy, "GET", URL, []).respond(200, headers, shows_cut=True)
        assert isinstance(response, FilteredResponse)
        sum(map(len, response.feed(body)))
        sum(map(len, response.close()))
        return images

    return job


def memory(_rounds: int) -> Iterator[str]:
    for coding in ("gzip", "br"):
        growth, images = memory_growth(long_response, coding)
        if images != 256 * MEGABYTES:
            raise WrongResultError(f"{images} images were filtered in the {coding} response")
        yield f"{coding:20}{growth / 2**20:8.1f} MiB"


JOBS = [
    Figure("speed", "Filters on news pages", speed),
    Figure(
        "shapes",
        "Time for 100 KB over time for 10 KB",
        functools.partial(scaling.table, shape_jobs(), 10_000),
        slow=True,
    ),
    Figure("memory", "Growth of the process over a compressed response of 1 GB", memory, slow=True),
]
