"""The speed of edits through the Rewriter, a tree and token filters; and memory on long streams."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import lolhtml
import turbohtml

import tagloom
from benchmarks.measure import Figure, Race, WrongResultError, memory_growth
from tagloom.filters import Chain, Tokens

GIGABYTE = 10**9
# Each stream's start, and what it then repeats.
STREAMS = {
    "ordinary": (b"<body>", b'<div class="a"><p>Some <b>text</b> <img src=a.png></p></div>\n'),
    "unclosed <p>s": (b"<body>", b"<p>Some text and <img src=a.png>\n"),
    "one script": (b"<script>", b"if (a < b) { c('</p>'); }\n"),
}


def load_lazily(element: Any) -> None:
    element.attrs["loading"] = "lazy"


REWRITER = tagloom.Rewriter()
REWRITER.on("img", load_lazily)


class LolHandler:
    def element(self, element: Any) -> None:
        element.set_attribute("loading", "lazy")


def with_lolhtml(page: bytes, selector: str, handler: object) -> bytes:
    pieces: list[Any] = []
    rewriter = lolhtml.HTMLRewriter(pieces.append)
    rewriter.on(selector, handler)
    rewriter.write(page)
    rewriter.end()
    return b"".join(pieces)


def same_images(ours: bytes, theirs: bytes) -> bool:
    """The peer respells the tags that it edits, and takes noscript for raw text."""
    return images(ours) == images(theirs)


def images(page: bytes) -> list[dict[str, str]]:
    return [dict(image.attrs) for image in tagloom.parse(page, scripting=True).select("img")]


def stress(text: Any) -> None:
    if "the" in (words := text.text):
        text.text = words.replace("the", "THE")


TEXT_REWRITER = tagloom.Rewriter(scripting=True)  # as the peer reads noscript
TEXT_REWRITER.on_text("p", stress)


class LolTextHandler:
    def text(self, chunk: Any) -> None:
        if "the" in (words := chunk.text):
            chunk.replace(words.replace("the", "THE"), lolhtml.ContentType.HTML)  # as undecoded


def edit_tree(page: bytes) -> str | bytes:
    document = tagloom.parse(page)
    for link in document.select("a[href]"):
        link.attrs["rel"] = "nofollow"
    for script in document.select("script"):
        script.remove()
    return document.to_source()


def edit_turbohtml_tree(page: bytes) -> bytes:
    document: Any = turbohtml.parse(page, encoding="utf-8", source_locations=True)
    for link in document.select("a[href]"):
        link.attrs["rel"] = "nofollow"
    for script in document.select("script"):
        script.extract()
    return bytes(document.to_source().encode())


def same_links_and_words(ours: bytes, theirs: bytes) -> bool:
    first, second = (
        (document.select_values("a::attr(rel)"), document.text.split())
        for document in (tagloom.parse(page, encoding="utf-8") for page in (ours, theirs))
    )
    return first == second


def pass_on(tokens: Tokens) -> Iterator[tagloom.Token]:
    for token in tokens:  # noqa: UP028 - a real filter has a loop
        yield token


def read_tokens(page: bytes) -> bytes:
    return b"".join([token.raw for token in tagloom.tokenize(page)])  # type: ignore[misc]


def long_stream(name: str) -> Callable[[], int]:
    start, unit = STREAMS[name]
    chunk = unit * (65536 // len(unit))
    REWRITER.rewrite(start + unit)

    def job() -> int:
        chunks = itertools.chain([start], itertools.repeat(chunk, GIGABYTE // len(chunk) + 1))
        return sum(map(len, REWRITER.stream(chunks)))

    return job


def memory(_rounds: int) -> Iterator[str]:
    for name in STREAMS:
        growth, size = memory_growth(long_stream, name)
        if size < GIGABYTE:
            raise WrongResultError(f"only {size} bytes came out of the stream {name!r}")
        yield f"{name:20}{growth / 2**20:8.1f} MiB (target under 16)"


JOBS = [
    Race(
        "images",
        "Set an attribute on every img, from a Python handler",
        REWRITER.rewrite,
        {"python-lolhtml": lambda page: with_lolhtml(page, "img", LolHandler())},
        target=1.3,
        agree=same_images,
        tolerance=0.05,
    ),
    Race(
        "text",
        "Replace a word in the text of every p, from a Python handler",
        TEXT_REWRITER.rewrite,
        {"python-lolhtml": lambda page: with_lolhtml(page, "p", LolTextHandler())},
        target=1,
        agree=same_links_and_words,
        tolerance=0.34,  # For the peer, a p without an end tag goes on.
    ),
    Race(
        "tree",
        "Parse, set an attribute on every link, remove every script, and write the source",
        edit_tree,
        {"turbohtml": edit_turbohtml_tree},
        target=1,
        agree=same_links_and_words,
        tolerance=0.02,
    ),
    Race(
        "tokens",
        "Three token filters that change nothing",
        Chain(pass_on, pass_on, pass_on).rewrite,
        {"tagloom.tokenize": read_tokens},
        target=0.3,
    ),
    Figure("memory", "Growth of the process over a stream of 1 GB", memory, slow=True),
]
