"""Applying a list to pages."""

import functools
import os
from collections.abc import Sequence
from urllib.parse import urljoin

from tagloom.filters._facts import facts_of
from tagloom.filters._lists.network import UNKNOWN_HOST, Source
from tagloom.filters._lists.reading import FilterList
from tagloom.filters._trace import Cause
from tagloom.filters._url_reader import UrlReader
from tagloom.rewrite import Element, Rewriter

# What a list calls the request that an element makes. Links and forms make none by themselves.
_KINDS = {
    "audio": "media",
    "embed": "object",
    "frame": "subdocument",
    "iframe": "subdocument",
    "image": "image",
    "img": "image",
    "input": "image",
    "link": "other",
    "object": "object",
    "script": "script",
    "source": "media",
    "track": "media",
    "video": "media",
}
_LINK_KINDS = {
    "stylesheet": "stylesheet",
    "icon": "image",
    "modulepreload": "script",
    "dns-prefetch": "other",
    "preconnect": "other",
    "prefetch": "other",
    "preload": "other",
}
# By the Fetch standard's destination, as in <link as> and Sec-Fetch-Dest.
KINDS_BY_DESTINATION = {
    **_KINDS,
    **dict.fromkeys(["serviceworker", "sharedworker", "worker"], "script"),
    **dict.fromkeys(["empty", "fetch"], "xmlhttprequest"),
    **{name: name for name in ("document", "font", "websocket")},
    "style": "stylesheet",
}
_REQUESTERS = ", ".join(
    [
        *(tag for tag in _KINDS if tag not in ("input", "link", "script")),
        *(f'link[rel~="{rel}" i]' for rel in _LINK_KINDS),
        r"input[type=image], script:is([src], [href], [xlink\:href])",
    ]
)
_NOT_FETCHED = ("attributionsrc", "codebase", "longdesc", "style", "usemap")
_SITES_KEPT = 256


def filter_list(
    rewriter: Rewriter, path: str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
) -> FilterList:
    """Removes the elements that a list in the format of Adblock Plus hides, and those whose URL it
    blocks. Several files count as one list. The result tells which rules could not be applied."""
    rules = FilterList([path] if isinstance(path, str | os.PathLike) else path)
    hiding, network, label = rules._hiding, rules._network, rewriter._label or "filter_list"

    def source_of(element: Element) -> Source:
        notes = element._document.notes
        source: Source | None = notes.get(rules)
        if source is None:
            url = element.state.get("url") if isinstance(element.state, dict) else None
            source = notes[rules] = network.source_for(url)
        return source

    def hide_generic(selector: str, element: Element) -> Cause | None:
        source = source_of(element)
        is_on = source.exemptions.isdisjoint(("document", "elemhide", "generichide"))
        if is_on and hiding.is_generic_on(selector, source.names):
            return _hide(selector, element)
        return None

    def block(element: Element) -> Cause | None:
        source = source_of(element)
        for name, urls in reader.resolved(element, _guessed):
            if (attribute := name.lower()) in _NOT_FETCHED:
                continue
            kind = _kind_of(element, attribute)
            for url in urls:
                if rule := network.blocker_of(url, kind, source):
                    element.remove()
                    return Cause(rule)
        return None

    # Most sites have no rules of their own, and the others few. So those are compiled on demand.
    @functools.lru_cache(maxsize=_SITES_KEPT)
    def hider_of(selectors: tuple[str, ...]) -> Rewriter:
        hider = Rewriter()
        hider._label = label
        for selector in selectors:
            hider.on(selector, functools.partial(_hide, selector), templates=True)
        return hider

    def sites_own(url: str | None) -> Rewriter | None:
        source = network.source_for(url)
        selectors = tuple(hiding.specific_to(source.names))
        is_on = source.exemptions.isdisjoint(("document", "elemhide"))
        return hider_of(selectors) if selectors and is_on else None

    outer_label, rewriter._label = rewriter._label, label
    for selector in hiding.generic:
        rewriter.on(selector, functools.partial(hide_generic, selector), templates=True)
    reader = UrlReader(rewriter)
    rewriter.on(_REQUESTERS, block, templates=True)
    rewriter._label = outer_label
    rewriter._preludes.append(sites_own)
    facts_of(rewriter).filter_lists.append(rules)
    facts_of(rewriter).digests += rules._digests
    return rules


def _hide(selector: str, element: Element) -> Cause:
    if element.tag not in ("html", "head", "body"):
        element.remove()
    return Cause(f"##{selector}")


def _guessed(url: str) -> str:
    """In a page whose URL is unknown, a relative URL can still fit a rule for paths."""
    try:
        return urljoin(f"https://{UNKNOWN_HOST}/", url)
    except ValueError:
        return ""


def _kind_of(element: Element, attribute: str) -> str:
    tag = element.tag.lower()
    if tag != "link":
        return "image" if attribute in ("poster", "srcset") else _KINDS.get(tag, "other")
    kinds = map(_LINK_KINDS.get, element.attrs.get("rel", "").lower().split())
    preloaded = KINDS_BY_DESTINATION.get(element.attrs.get("as", "").lower())
    return preloaded or next(filter(None, kinds), "other")
