"""The Rewriter's speed, and its memory on long streams."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import lolhtml

import tagloom
from benchmarks.measure import Figure, Race, WrongResultError, memory_growth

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


def with_lolhtml(page: bytes) -> bytes:
    pieces: list[Any] = []
    rewriter = lolhtml.HTMLRewriter(pieces.append)
    rewriter.on("img", LolHandler())
    rewriter.write(page)
    rewriter.end()
    return b"".join(pieces)


def same_images(ours: bytes, theirs: bytes) -> bool:
    """The peer respells the tags that it edits, and takes noscript for raw text."""
    return images(ours) == images(theirs)


def images(page: bytes) -> list[dict[str, str]]:
    return [dict(image.attrs) for image in tagloom.parse(page, scripting=True).select("img")]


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
        {"python-lolhtml": with_lolhtml},
        target=1.3,
        headline=True,
        agree=same_images,
        tolerance=0.05,
    ),
    Figure("memory", "Growth of the process over a stream of 1 GB", memory, slow=True),
]
