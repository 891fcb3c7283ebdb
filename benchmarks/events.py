"""Tokens, events and the replacement for html.parser."""

import html.parser
import itertools

import turbohtml

import tagloom
from benchmarks.measure import Figure, Race, WrongResultError, memory_growth, page_set
from tagloom.adapters import html_parser

MIB = 1 << 20


def texts():
    return {name: [page.decode() for page in page_set(name)] for name in ("news", "dense")}


def our_names(text):
    return [token.name for token in tagloom.tokenize(text)]


def turbohtml_names(text):
    return [token.tag for token in turbohtml.tokenize(text)]


def nearly_equal(ours, theirs):
    """The peers know less of raw text and SVG, and cut text in other places."""
    return abs(ours - theirs) <= 0.05 * max(ours, theirs) + 2


def same_tags(ours, theirs):
    return nearly_equal(sum(map(bool, ours)), sum(map(bool, theirs)))


def counter_on(base):
    class Counter(base):
        tags = attributes = characters = 0

        def handle_starttag(self, tag, attrs):
            self.tags += 1
            self.attributes += len(attrs)

        def handle_endtag(self, tag):
            self.tags += 1

        def handle_data(self, data):
            self.characters += len(data)

    def count(text):
        counter = Counter()
        counter.feed(text)
        counter.close()
        return counter.tags, counter.attributes, counter.characters

    return count


class TagCounter:
    tags = 0

    def start_tag(self, token):
        self.tags += 1

    def text(self, token):
        pass

    def end(self):
        return self.tags


def prepare_stream(piece, balanced):
    chunk = piece * (MIB // 16 // len(piece))
    repeats = 1024 * MIB // len(chunk)
    parser = tagloom.Parser(events=TagCounter(), balanced=balanced)
    return lambda: (parser.parse(itertools.repeat(chunk, repeats)), repeats * chunk.count(b"<p"))


def stream_memory(rounds):
    paragraph = '<p class="note">Café <a href="/menu?day=1">menu</a> ' + "and words " * 20
    for label, piece, balanced in [
        ("tokens", paragraph.encode(), False),
        ("balanced", paragraph.encode(), True),
        ("one run of text", b"words without end ", False),
    ]:
        growth, (tags, paragraphs) = memory_growth(prepare_stream, piece, balanced)
        if tags < paragraphs:
            raise WrongResultError(f"{tags} start tags for {paragraphs} paragraphs")
        yield f"{label:18}{growth / MIB:6.1f} MiB (target: under 16)"


JOBS = [
    Race(
        "tokens",
        "tokens, name read",
        ours=our_names,
        # Like the other jobs, this starts from bytes; turbohtml's tokenizer takes only a str.
        peers={"turbohtml": lambda page: turbohtml_names(page.decode())},
        target=1.3,
        agree=same_tags,
        tolerance=0.05,
    ),
    Race(
        "tokens_from_str",
        "the same, from a str",
        ours=our_names,
        peers={"turbohtml": turbohtml_names},
        target=1.3,
        inputs=texts,
        agree=same_tags,
        tolerance=0.05,
    ),
    Race(
        "html_parser",
        "a subclass of HTMLParser that counts tags, attributes and text",
        ours=counter_on(html_parser.HTMLParser),
        peers={"html.parser": counter_on(html.parser.HTMLParser)},
        target=8,
        inputs=texts,
        agree=lambda ours, theirs: all(map(nearly_equal, ours, theirs)),
        tolerance=0.05,
    ),
    Figure("memory", "growth of the process over 1 GiB of events", stream_memory, slow=True),
]
