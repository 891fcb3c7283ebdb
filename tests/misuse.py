"""Abuses the interface in ways that no program should. Any exception is fine; a crash is not.

Run as `python misuse.py NAME`, so that a crash ends only that process. It prints how many calls
returned and how many raised.
"""

import collections
import copy
import gc
import importlib
import itertools
import operator
import pickle
import random
import sys
import threading
from pathlib import Path

import tagloom
from soup import soup
from tagloom.adapters import HTMLParser
from tagloom.filters import Chain

MARKUP = "<!doctype a><?b c><!--中--><p id=文 class='a b'>字<a href=/中?a&amp;b>文</a></x><script>1"
PAGE = MARKUP.encode("gbk")  # Its codec is Python code, in which threads can switch.
OPTIONS = {"encoding": "gbk"}
outcomes = collections.Counter()


class Liar(str):
    """Its methods disagree with its contents."""

    def __len__(self):
        return 1 << 20

    def encode(self, *_):
        return None

    lower = __getitem__ = encode


JUNK = (None, -1, "", "p", "\ud800\0", Liar("中<p>"), b"<p>\xff", [None])


def attempt(function, *arguments, **keywords):
    try:
        result = function(*arguments, **keywords)
        if hasattr(result, "__next__"):
            list(itertools.islice(result, 50))
        outcomes["returned"] += 1
        return result
    except Exception:
        outcomes["raised"] += 1


def public_names(thing):
    return [name for name in dir(thing) if not name.startswith("_")]


def abuse(thing):
    """Reads, calls, sets and deletes all that it shows, and applies Python's own protocols."""
    for protocol in (repr, hash, len, iter, next, bytes, copy.copy, copy.deepcopy):
        attempt(protocol, thing)
    for version in (0, pickle.HIGHEST_PROTOCOL):
        attempt(lambda version: pickle.loads(pickle.dumps(thing, version)), version)
    for junk in JUNK:
        for protocol in (operator.eq, operator.contains, operator.getitem, operator.delitem):
            attempt(protocol, thing, junk)
        attempt(operator.setitem, thing, junk, junk)
    for name in [*public_names(thing), "__init__"]:
        member = attempt(getattr, thing, name)
        if callable(member):
            attempt(member)
            for junk in (*JUNK, thing):
                attempt(member, junk)
                attempt(member, "p", junk)
                attempt(member, html=junk)
        else:
            attempt(repr, member)
            for junk in JUNK:
                attempt(setattr, thing, name, junk)
            attempt(delattr, thing, name)


def visit_everything(visit):
    """Shows `visit` each kind of object that a client can get, while its parse is under way."""

    def visit_parts(thing):
        for part in ("attrs", "tag", "start_tag"):
            visit(getattr(thing, part, None))
        visit(thing)

    class Events:
        doctype = start_tag = end_tag = text = comment = error = repair = staticmethod(visit_parts)

    def token_filter(tokens):
        for token in tokens:
            visit_parts(token)
            yield token

    for grammar in (None, "html"):
        document = tagloom.parse(PAGE, grammar=grammar, **OPTIONS)
        for thing in (*document.descendants(), document.descendants(), document):
            visit_parts(thing)
    tokens = tagloom.tokenize(PAGE, **OPTIONS)
    for thing in (next(tokens), tokens, *tagloom.extract_links(PAGE, "http://a/", **OPTIONS)):
        visit(thing)
    tagloom.Parser(events=Events(), balanced=True, **OPTIONS).parse(PAGE)
    rewriter = tagloom.Rewriter()
    rewriter.on("a", whole=True)(visit_parts)
    for register in (rewriter.on_text(), rewriter.on_comment(), rewriter.on_end):
        register(visit)
    attempt(rewriter.rewrite, PAGE, **OPTIONS)
    attempt(Chain(token_filter).rewrite, PAGE, **OPTIONS)
    for thing in (tagloom.Parser(), tagloom.Parser(events=object()), HTMLParser()):
        visit(thing)
    visit(tagloom.Rewriter().open())


def live_objects():
    visit_everything(abuse)


def kept_objects():
    kept = []
    visit_everything(kept.append)
    gc.collect()
    for thing in kept:
        abuse(thing)


def blank_objects():
    """Instances that tagloom did not fill in, of each class, its bases and a subclass."""
    kinds = {}
    visit_everything(lambda thing: kinds.update(dict.fromkeys(type(thing).__mro__)))
    for kind in [kind for kind in kinds if kind.__module__.startswith("tagloom")]:
        for variant in (kind, attempt(type, "Subclass", (kind,), {}) or kind):
            abuse(attempt(variant.__new__, variant))
            for count in range(7):
                attempt(variant, *[None] * count)


def internals():
    """Private names promise nothing, but are no way to a crash either."""
    modules = [
        importlib.import_module(f"tagloom._core.{path.stem}")
        for path in (Path(__file__).parents[1] / "src/tagloom/_core").glob("*.pyx")
    ]
    members = [
        member
        for module in modules
        for member in vars(module).values()
        if callable(member) and getattr(member, "__module__", None) == module.__name__
    ]
    blanks = [attempt(kind.__new__, kind) for kind in members if isinstance(kind, type)]
    for member, first, count in itertools.product(members, [*blanks, (None, 0)], range(7)):
        attempt(member, first, *[None] * count)
    for blank in blanks:
        abuse(blank)


def junk_options():
    entry_points = (
        tagloom.parse,
        tagloom.parse_fragment,
        tagloom.tokenize,
        tagloom.Rewriter().rewrite,
        Chain(lambda tokens: tokens).rewrite,
        lambda source, **options: tagloom.Parser(**options).parse(source),
        lambda source, **options: tagloom.Parser(events=object(), **options).parse(source),
        lambda source, **options: tagloom.extract_links(source, "http://a/", **options),
    )
    hollow = [kind.__new__(kind) for kind in (tagloom.Limits, tagloom.Grammar)]
    tightest = [tagloom.Limits(**{name: 0}) for name in vars(tagloom.Limits())]
    for entry_point, junk in itertools.product(entry_points, (*JUNK, *hollow, *tightest)):
        attempt(entry_point, junk)
        attempt(entry_point, [junk, junk])
        for option in ("encoding", "grammar", "limits", "context", "last_start_tag"):
            attempt(entry_point, MARKUP, **{option: junk})


def meddling(generator, target, fed):
    """A function that makes a random call to `target()`, whose input is like `fed`."""
    depth = 0

    def meddle(*_):
        nonlocal depth
        depth += 1
        if depth < 3 and generator.random() < 0.2:
            name = generator.choice([*public_names(target()), "__repr__"])
            arguments = generator.choice([(), (), (fed,), ("script",), ("<p>x",)])
            attempt(lambda: getattr(target(), name)(*arguments))
        depth -= 1

    return meddle


class Meddler:
    """A handler of any kind, each of whose methods is one function."""

    def __init__(self, meddle):
        self.meddle = meddle

    def __getattr__(self, _name):
        return self.meddle


def reenter(seed):
    generator, markup, parser = random.Random(seed), soup(seed), None
    meddle = meddling(generator, lambda: parser, markup[:9])
    handler, rewriter = Meddler(meddle), tagloom.Rewriter()
    rewriter.on("*", whole=seed % 2 == 0)(meddle)
    callbacks = {name: meddle for name in dir(HTMLParser) if name.startswith("handle_")}
    choosing = tagloom.Grammar.load("html").extend("", choose=meddle)
    for parser in (
        tagloom.Parser(events=handler, balanced=seed % 2 == 0),
        tagloom.Parser(tree=handler, events=handler),
        tagloom.Parser(grammar=choosing),
        type("Client", (HTMLParser,), callbacks)(convert_charrefs=seed % 2 == 0),
        rewriter.open(),
    ):
        for start in range(0, len(markup), 7):
            attempt(parser.feed, markup[start : start + 7])
            meddle()
        attempt(parser.close)
        meddle()

    def source():
        for start in range(0, len(markup), 7):
            attempt(next, iterator)
            yield markup[start : start + 7]

    for entry_point in (tagloom.tokenize, rewriter.stream, Chain(lambda tokens: tokens).stream):
        iterator = entry_point(source())
        attempt(list, iterator)


def reentry():
    for seed in range(60):
        reenter(seed)


def threads():
    """Other threads use each object while its own goes on with the parse."""
    recent, is_done = collections.deque([None], maxlen=3), threading.Event()

    def intrude(generator):
        while not is_done.is_set():
            thing = recent[generator.randrange(len(recent))]
            name = generator.choice([*public_names(thing), "__repr__", "__next__"])
            member = attempt(getattr, thing, name)
            if callable(member):
                attempt(member, *generator.choice([(), ("id",), (PAGE,), ("id", "中")]))

    sys.setswitchinterval(1e-6)
    intruders = [threading.Thread(target=intrude, args=[random.Random(seed)]) for seed in range(2)]
    for intruder in intruders:
        intruder.start()
    try:
        while outcomes.total() < 30_000:
            attempt(visit_everything, recent.append)
    finally:
        is_done.set()


SCENARIOS = {
    scenario.__name__: scenario
    for scenario in (
        live_objects,
        kept_objects,
        blank_objects,
        internals,
        junk_options,
        reentry,
        threads,
    )
}

if __name__ == "__main__":
    SCENARIOS[sys.argv[1]]()
    print(outcomes["returned"], outcomes["raised"])
