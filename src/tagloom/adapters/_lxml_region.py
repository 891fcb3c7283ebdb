"""A part of an lxml tree as a tree of ours."""

import html
from collections.abc import Iterator
from typing import Any

import tagloom
from tagloom._encoding.charsets import charset_named
from tagloom._vocabulary import RAW_TEXT, VOID

# A template may hold any element but these.
_CONTEXTS = {"body": "html", "frame": "frameset", "frameset": "html", "head": "html"}


def reparsed(top: Any, base: str, encoding: str) -> tagloom.Document:
    """A <base> in it says `base`, which is absolute."""
    charset = charset_named(encoding)  # The queries of its URLs are in that encoding.
    markup = charset.encode(charset.fit("".join(_markup(top, base)), True))
    if _name(top.tag) == "html":
        return tagloom.parse(markup, encoding=encoding)
    context = _CONTEXTS.get(_name(top.tag), "template")
    return tagloom.parse_fragment(markup, context, encoding=encoding)


def _name(name: str) -> str:
    return name.rpartition("}")[2]


def _markup(top: Any, base: str) -> Iterator[str]:
    """lxml's own serializer would escape URLs, and not as a browser does."""
    waiting = [top]
    while waiting:
        node = waiting.pop()
        if isinstance(node, str):
            yield node
            continue
        if node is not top:
            waiting.append(html.escape(node.tail or ""))
        if not isinstance(node.tag, str):
            yield f"<!--{(node.text or '').replace('-->', '')}-->"
            continue
        tag, attrs = _name(node.tag), {_name(name): value for name, value in node.items()}
        if tag == "base" and "href" in attrs:
            attrs["href"] = base
        written = "".join(f' {name}="{html.escape(value)}"' for name, value in attrs.items())
        text = node.text or ""
        yield f"<{tag}{written}>{text if tag in RAW_TEXT else html.escape(text)}"
        # In a feed, a link has a body.
        waiting += [f"</{tag}>" if text or tag not in VOID else "", *reversed(node)]
