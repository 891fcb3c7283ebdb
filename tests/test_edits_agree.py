"""The tree, the Rewriter and token filters make one edit alike, as a browser reads the results."""

import functools
import itertools
import pickle
import random

import pytest

import selector_soup
import tagloom
from edits import EDITS
from support import chunked
from tagloom.filters import Chain


def through_tree(source, selector, edit, **options):
    document = tagloom.parse(source, **options)
    for element in document.select(selector):
        edit(element)
    return document.to_source()


def through_rewriter(source, selector, edit, **options):
    rewriter = tagloom.Rewriter(**options)
    rewriter.on(selector, edit)
    return rewriter.rewrite(chunked(source, 7))


class TokenElement:
    """What a filter has to do for an element whose tags are both in the source."""

    def __init__(self, start):
        self.attrs = start.attrs
        self.start, self.end, self.has_tags, self.has_content = [[], []], [[], []], True, True

    def remove(self):
        self.has_tags = self.has_content = False

    def unwrap(self):
        self.has_tags = False

    def before(self, text):
        self.start[0].append(text)

    def prepend(self, text):
        self.start[1].append(text)

    def append(self, text):
        self.end[0].append(text)

    def after(self, text):
        self.end[1].append(text)

    def set_content(self, text):
        self.prepend(text)
        self.has_content = False

    def replace(self, text):
        self.before(text)
        self.remove()


def through_tokens(source, _selector, edit, **options):
    def edit_marked(tokens):
        opened = []
        for token in tokens:
            element = opened.pop() if token.kind == "end_tag" else TokenElement(token)
            is_shown = all(each.has_content for each in opened)
            if token.kind == "start_tag":
                opened.append(element)
                if "x" in token.attrs:
                    edit(element)
            before, after = element.end if token.kind == "end_tag" else element.start
            yield from [*before, *[token] * element.has_tags, *after] * is_shown

    return Chain(edit_marked).rewrite(source, **options)


TEXTS = [
    "a",
    "<",
    "&am",
    "&",
    "p;",
    "#38;",
    "b>",
    "/i>",
    "\r",
    "\n",
    "\r\n",
    " ",
    "é",
    "{",
    "{ x }}",
]
HOLDERS = ["div", "span", "b", "i", "pre", "x-y", "section"]


def balanced(rng, depth=0):
    parts = []
    for _ in range(rng.randint(0, 4)):
        mark = " x" * (rng.random() < 0.4)
        if (kind := rng.random()) < 0.5:
            parts.append(rng.choice(TEXTS))
        elif kind < 0.6:
            name = rng.choice(["textarea", "title", "xmp", "style"])
            parts.append(f"<{name}{mark}>{rng.choice(['', '<i>&amp;', 'a', chr(10)])}</{name}>")
        elif depth < 4:
            name = rng.choice(HOLDERS)
            parts.append(f"<{name}{mark}>{balanced(rng, depth + 1)}</{name}>")
    return "".join(parts)


def is_balanced(source, **options):
    kinds = [token.kind for token in tagloom.tokenize(source, **options)]
    tags = sum(
        source.count(f"</{name}>") for name in (*HOLDERS, "textarea", "title", "xmp", "style")
    )
    return kinds.count("start_tag") == kinds.count("end_tag") == tags + 1


@pytest.mark.parametrize("grammar", [None, "jinja"])
@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_all_three_give_the_same_tree(edit, grammar):
    compared = 0
    for seed in range(250):
        source = f"<body>{balanced(random.Random(seed))}.</body>"
        if " x>" not in source or not is_balanced(source, grammar=grammar) or "{{" in source:
            continue
        document = tagloom.parse(source, grammar=grammar)
        for element in document.select("[x]"):
            edit(element)
        for way in (through_tree, through_rewriter, through_tokens):
            output = way(source, "[x]", edit, grammar=grammar)
            assert tagloom.parse(output, grammar=grammar).html == document.html, (way, source)
        compared += 1
    assert compared > 80


@pytest.mark.parametrize("way", [through_tree, through_rewriter, through_tokens])
def test_a_long_tag_is_edited_as_a_short_one_is(way):
    """Edits to a long one are gathered, so that a loop of them is linear."""

    def outcome(seed, padding):
        rng, seen = random.Random(seed), []

        def edit(element):
            for _ in range(rng.randint(1, 8)):
                name, verb = rng.choice("abcdeA"), rng.randrange(5)
                if verb < 2:
                    element.attrs[name] = rng.choice(["", "v", "'", '"&', "a b"])
                elif verb < 4:
                    seen.append(element.attrs.pop(name, None))
                elif name in element.attrs:
                    element.attrs.rename(name, rng.choice("abf"))
                seen.append([item for item in element.attrs.items() if item[0] != "x"])

        output = way(f"<p x='{padding}' A=1 b='&amp;' a=2 c d=\"4\">.</p>", "p", edit)
        attributes = tagloom.parse(output).select_one("p").attrs
        assert list(attributes.items()) == [("x", padding), *seen[-1]]
        return seen

    for seed in range(150):
        assert outcome(seed, "." * 10_000) == outcome(seed, ""), seed


@pytest.mark.parametrize("way", [through_tree, through_rewriter, through_tokens])
@pytest.mark.parametrize("code", ["{{ a }}", "{% if a %}{% endif %}", "{# a #}"])
@pytest.mark.parametrize("before", ["a{", "a"])
def test_code_stays_apart_from_the_text_that_comes_to_stand_before_it(way, code, before):
    output = way(f"{before}<b x></b>{code}", "[x]", EDITS["remove"], grammar="jinja")
    assert output == before + "<!---->" * before.endswith("{") + code


def test_code_that_is_put_in_a_tree_stays_apart_from_the_text_before_it():
    document = tagloom.parse("<p>{</p>", grammar="jinja")
    document.select_one("p").append(html="{{ a }}")
    assert document.to_source() == "<p>{<!---->{{ a }}</p>"


def outline(parent, path=(), formatting=frozenset()):
    """Each character and element, with the elements around it; and the formatting of each Z."""
    for node in parent:
        if node.kind != "element":
            yield from ((path, each, each == "Z" and formatting) for each in node.text)
        elif node.tag in ("a", "b") and node.namespace == "html":
            yield from outline(node, path, formatting | {(node.tag, *node.attrs.items())})
        else:
            here = (*path, (node.tag, *node.attrs.items()))
            yield here
            yield from outline(node, here, formatting)


@functools.cache
def formatted_soup(seed):
    rng = random.Random(seed)
    tokens = tagloom.tokenize(selector_soup.document(seed))
    source = "<body>" + "".join(token.raw + "Z" * (rng.random() < 0.3) for token in tokens)
    # One of the documented exceptions: formatting end tags that end no element.
    while spans := [
        repair.span
        for repair in tagloom.parse(source).repairs
        if repair.kind == "cruft" and repair.token_name in ("a", "b")
    ]:
        source = source[: spans[0][0]] + source[spans[0][1] :]
    return source


# Another exception: an edit of a later tag of its name changes how far unclosed formatting reaches.
REACH_CHANGES = {"unwrap": 72, "before": 186, "after": 186, "prepend": 186, "set_content": 324}


@pytest.mark.parametrize("verb", EDITS)
def test_an_edit_gives_the_tree_that_editing_the_tree_gives(verb):
    selector = ":is(div, p, li, ul, span, x-y, a, b):is(.a, [title], [lang])"
    edit, reopened = EDITS[verb], 0
    for seed in range(400):
        source = formatted_soup(seed)
        document = tagloom.parse(source)
        kinds = {repair.kind for repair in document.repairs}
        for element in document.select(selector):
            edit(element)
        # Some trees are beyond any markup, such as one with a list item directly in another.
        if "adopted" in kinds or tagloom.parse(document.html).html != document.html:
            continue
        reopened += "reopened" in kinds
        streamed = tagloom.parse(through_rewriter(source, selector, edit))
        assert streamed.text == document.text, (seed, source)
        if seed != REACH_CHANGES.get(verb):
            assert list(outline(streamed)) == list(outline(document)), (seed, source)
    assert reopened > 50


PIXEL = "<head><noscript><img src=p></noscript><title>t</title></head><body>x"
LAZY = "<p>a<noscript><div><img src=p></div></noscript>b</p>c"


@pytest.mark.parametrize("way", [through_tree, through_rewriter])
@pytest.mark.parametrize(
    ("source", "selector", "edit", "old", "new"),
    [
        (PIXEL, "head", lambda e: e.append(html="<meta>"), "</head>", "<meta></head>"),
        (PIXEL, "body", lambda e: e.prepend("!"), "x", "!x"),
        (PIXEL, "body", lambda e: e.set_content("!"), "x", "!"),
        (PIXEL, "body", lambda e: e.attrs.update(a="b"), "<body>", '<body a="b">'),
        (PIXEL, "noscript", lambda e: e.remove(), "<noscript><img src=p></noscript>", ""),
        (PIXEL, "noscript", lambda e: e.after(html="<meta>"), "<title>", "<meta><title>"),
        (PIXEL, "img", lambda e: e.remove(), "<img src=p>", ""),
        (PIXEL, "img", lambda e: e.attrs.update(src="q"), "=p", "=q"),
        (PIXEL, "img", lambda e: e.replace(html="<img src=q>"), "=p", "=q"),
        (PIXEL, "title", lambda e: e.after(html="<meta>"), "</head>", "<meta></head>"),
        (PIXEL, "title", lambda e: e.set_content("u"), ">t<", ">u<"),
        (LAZY, "noscript", lambda e: e.remove(), "<noscript><div><img src=p></div></noscript>", ""),
        (LAZY, "p", lambda e: e.attrs.update(a="b"), "<p>", '<p a="b">'),
        (LAZY, "p:first-child", lambda e: e.append("!"), "b<", "b!<"),
    ],
)
def test_with_a_noscript_scripting_decides_the_place(way, source, selector, edit, old, new):
    assert way(source, selector, edit) == source.replace(old, new)


@pytest.mark.parametrize("way", [through_tree, through_rewriter])
def test_text_cannot_end_the_noscript_around_its_element(way):
    source = "<p><noscript><style x></style><img></noscript>"
    with pytest.raises(ValueError, match=r"would end it|cannot be spliced"):
        way(source, "[x]", lambda element: element.append("</noscript>"))


def test_a_tree_with_a_leaking_noscript_takes_every_kind_of_edit():
    document = tagloom.parse(PIXEL.replace("x", "\n<x-y>a</x-y>b<i>c</i>"))
    document.select_one("x-y").tag = "x-z"
    document.select_one("x-z").next.text = "<"
    document.select_one("i").unwrap()
    document.select_one("img").wrap("a")
    document.body.append(document.select_one("noscript"))
    expected = "<head><title>t</title></head><body>\n<x-z>a</x-z>&lt;c"
    expected += "<noscript><a><img src=p></a></noscript>"
    assert document.to_source() == pickle.loads(pickle.dumps(document)).to_source() == expected


def test_an_edit_of_text_that_is_partly_dormant_is_refused():
    document = tagloom.parse("<head><noscript>Enable scripts</noscript></head>Hello")
    document.body.children[0].text += "!"
    with pytest.raises(ValueError, match="scripting=True"):
        document.to_source()


PARTS = [
    *("<noscript><img id=#></noscript>", "<noscript><div id=#></noscript>", "<meta id=#>"),
    *("<noscript><p id=#>a</p><link id=#></noscript>", "</head>", "<body>", "<p id=#>", "</p>"),
    *("<title id=#>t</title>", "b", " ", "<div id=#>", "</div>", "<script id=#></script>"),
]


@pytest.mark.parametrize("way", [through_tree, through_rewriter])
def test_an_edit_never_wakes_or_drops_what_it_does_not_name(way):
    def awake(source):
        return tagloom.parse(source, scripting=True).select_values("[id]::attr(id)")

    for seed in range(600):
        rng, numbers = random.Random(seed), itertools.count()
        parts = "".join(rng.choices(PARTS, k=rng.randint(2, 8))).split("#")
        source = "<head>" + parts[0] + "".join(f"n{next(numbers)}{part}" for part in parts[1:])
        selector = rng.choice(["head", "body", "noscript", "img", "meta", "link", "div", "title"])
        verb = rng.choice(["remove", "before", "after", "append", "prepend"])
        if verb != "remove" and (selector in ("head", "body")) == (verb in ("before", "after")):
            continue
        if verb in ("append", "prepend") and selector in ("img", "meta", "link", "title"):
            continue
        content = {} if verb == "remove" else {"html": "<style></style>"}

        def edit(element, verb=verb, content=content):
            getattr(element, verb)(**content)

        scripted = tagloom.parse(source, scripting=True)
        for element in scripted.select(selector) * (verb == "remove"):
            element.remove()
        expected = scripted.select_values("[id]::attr(id)")
        assert awake(way(source, selector, edit)) == expected, (source, selector, verb)
