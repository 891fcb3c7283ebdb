"""Seeded tag soup: short documents that reach the odd corners of the tokenizer and the builder."""

import random

from tagloom._vocabulary import FORMATTING, KNOWN_NAMES, TABLE_PARTS

# A document draws most of its names from one or two themes, so that their rules collide.
THEMES = [
    sorted(FORMATTING),
    ["a", "b", "i", "nobr", "p", "div", "span", "li", "button", "object"],
    ["table", "table", *sorted(TABLE_PARTS), "form", "input", "template"],
    ["select", "option", "option", "optgroup", "selectedcontent", "button", "hr", "datalist"],
    ["svg", "math", "foreignObject", "desc", "mi", "mtext", "mglyph", "annotation-xml", "g", "p"],
    ["html", "head", "body", "frameset", "frame", "noscript", "meta", "template", "br"],
    ["script", "style", "title", "textarea", "pre", "xmp", "noframes", "iframe", "listing"],
    ["ul", "ol", "li", "dl", "dd", "dt", "h1", "h2", "address", "form", "ruby", "rb", "rt", "rtc"],
    ["x-a", "X-A", "x-b", "DIV", "o:p", "é", "image", "blockquote", "figcaption"],
]
ATTRIBUTES = [
    *(" id=1", ' id="1"', " ID='&#49;'", " id=2 class=a", " class=a id=2", " type=hidden"),
    *(" selected", " disabled", " multiple", " size=2", " color=red", " encoding=text/html"),
    *(" viewbox=0", " xlink:href=x", " definitionurl", ' title="a>b&amp;c&copy=d"', "/"),
    *(' a = "b"', ' a="b"c', " a=b/", ' a=b="c>', ' ="a>"', " a a=b", " a=", "/a", " a='\r\n'"),
]
TEXTS = ["x", "y z", " ", "\n", "\r\n", "\t\f", "&amp;", "&#32;", "&#10;", "é€😀", "a" * 40]
ODDITIES = [
    *("\0", "\r", "<", "</", "</>", "< ", "<3", ">", '"', "'", "=", "&", "&not", "&notit;", "&#x"),
    *("<!--", "-->", "--!>", "<!-->", "<!--c-->", "<!x>", "</ x>", "<?a b?>", "<?1>", "<?xml?>"),
    *("<![CDATA[", "]]>", "<![CDATA[c]]>", "<!doctype html>", "<script ", "</script", "\x0b"),
    *("{%", "%}", "{{", "}}", "{% a > b %}", '{{ "x" }}'),
]
DOCTYPES = ["", "<!doctype html>", "<!doctype html>", '<!DOCTYPE html PUBLIC "HTML">']


def soup(seed, longest=30):
    rng = random.Random(seed)
    names = [name for theme in rng.sample(THEMES, rng.randint(1, 3)) for name in theme]
    oddness = rng.choice((0, 0.03, 0.3))
    parts = [rng.choice(DOCTYPES)]
    for _ in range(rng.randint(1, longest)):
        name = rng.choice(names if rng.random() < 0.93 else KNOWN_NAMES[1:])
        kind = rng.random()
        if rng.random() < oddness:
            parts.append(rng.choice(ODDITIES))
        elif kind < 0.55:
            attributes = rng.choices(ATTRIBUTES, k=rng.choice((0, 0, 0, 1, 1, 3)))
            parts.append(f"<{name}{''.join(attributes)}>")
        else:
            parts.append(f"</{name}>" if kind < 0.8 else rng.choice(TEXTS))
    return "".join(parts)
