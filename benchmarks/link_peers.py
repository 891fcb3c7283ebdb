"""The link jobs as a few lines of glue do them with other tools. Each is told the encoding."""

import re

import can_ada
import lolhtml
import turbohtml
import turbohtml.extract
from selectolax.lexbor import LexborHTMLParser

from tagloom.links import EXTENDED_TAGS

BASE = "https://example.com/section/page.html"
WEB = ("http:", "https:", "ftp:")

_CSS_URL = re.compile(r"""url\(\s*["']?([^"')]+)""")
_WANTED = {}
for _tag, _, _attribute in (name.partition(".") for name in EXTENDED_TAGS):
    if _attribute not in ("", "style", "http-equiv"):
        _WANTED.setdefault(_tag, []).append(_attribute)
_HOLDERS = ", ".join([*_WANTED, "style", "[style]"])


def _turbo_parse(page):
    return turbohtml.parse(page, encoding="utf-8", positions=False)


def _base_of(element):
    base = can_ada.parse(BASE)
    return base if element is None else base + element.attrs["href"]


def _link_data(base, anchors):
    links = []
    for href, text, rel in anchors:
        try:
            url = (base + href).href
        except (TypeError, ValueError):
            continue
        if url.startswith(WEB):
            links.append((url, " ".join(text.split()), rel))
    return links


def link_data_with_turbohtml(page):
    document = _turbo_parse(page)
    anchors = ((a.attrs["href"], a.text, a.attrs.get("rel")) for a in document.select("a[href]"))
    return _link_data(_base_of(document.select_one("base[href]")), anchors)


def link_data_with_selectolax(page):
    tree = LexborHTMLParser(page)
    anchors = ((a.attrs["href"], a.text(), a.attrs.get("rel")) for a in tree.css("a[href]"))
    return _link_data(_base_of(tree.css_first("base[href]")), anchors)


def normalized_with_turbohtml(page):
    return turbohtml.extract.extract_links(page.decode("utf-8", "replace"), BASE)


def extended_with_turbohtml(page):
    """It does less: CSS is searched with a pattern, and a srcset is split at its commas."""
    document, references = _turbo_parse(page), []
    for element in document.select(_HOLDERS):
        tag, attrs = element.tag, element.attrs
        for name in _WANTED.get(tag, ()):
            if value := attrs.get(name):
                if name.endswith("srcset"):
                    references += (each.split()[0] for each in value.split(", ") if each.strip())
                elif isinstance(value, str):
                    references.append(value)
        if css := element.text if tag == "style" else attrs.get("style"):
            references += _CSS_URL.findall(css)
    base, urls = _base_of(document.select_one("base[href]")), []
    for reference in references:
        try:
            url = (base + reference).href
        except ValueError:
            continue
        if url.startswith(WEB):
            urls.append(url)
    return urls


class _Resolving:
    def __init__(self, name):
        self.name, self.base = name, can_ada.parse(BASE)

    def element(self, element):
        value = element.get_attribute(self.name)
        if value and not value.startswith(("http://", "https://", "#")):
            try:
                element.set_attribute(self.name, (self.base + value).href)
            except ValueError:
                return


def absolute_with_lolhtml(page):
    """It does less: only href and src, and no <base>."""
    pieces = []
    rewriter = lolhtml.HTMLRewriter(pieces.append)
    rewriter.on("[href]", _Resolving("href"))
    rewriter.on("[src]", _Resolving("src"))
    rewriter.write(page)
    rewriter.end()
    return b"".join(pieces)
