"""The elements to which a page's own CSS gives some declaration."""

import re
from collections import defaultdict
from collections.abc import Iterable

import tagloom
from tagloom import Document, Element

KEEPS_SPACE = re.compile(
    r"white-space(?:-collapse)?\s*:\s*+(?!normal|nowrap|collapse|inherit)", re.I
)
LEAVES_FLOW = re.compile(
    r"(?<![\w-])(?:display\s*:\s*+(?!block|flex|grid|list-item|flow-root|table)"
    r"|float\s*:\s*+(?!none)|position\s*:\s*(?:absolute|fixed))",
    re.I,
)

_CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_CLASS_OR_ID = re.compile(r"[.#][\w-]+")
_PLAIN_SELECTOR = re.compile(r"[\w\s.#>+~*-]+", re.ASCII)


def styled_elements(document: Document, *declarations: re.Pattern[str]) -> list[set[Element]]:
    """For each declaration, the elements that a style attribute or a style sheet gives it."""
    inline = document.select("[style]")
    rules = _style_rules(document)
    named = _by_class_and_id(document) if rules else {}
    groups = []
    for declaration in declarations:
        group = {element for element in inline if declaration.search(element.attrs["style"])}
        for selector in {selector for selector, block in rules if declaration.search(block)}:
            group.update(_selected(document, selector, named))
        groups.append(group)
    return groups


def _by_class_and_id(document: Document) -> dict[str, list[Element]]:
    """The keys are in lower case, since quirks mode ignores case."""
    named = defaultdict(list)
    for element in document.select("[class], [id]"):
        classes = (f".{name}" for name in element.attrs.get("class", "").split())
        for name in (*classes, f"#{element.attrs.get('id', '')}"):
            named[name.lower()].append(element)
    return named


def _selected(
    document: Document, selector: str, named: dict[str, list[Element]]
) -> Iterable[Element]:
    """Most rules need no search of the tree: they are one class, or name one that is not used."""
    if _PLAIN_SELECTOR.fullmatch(selector):
        names = _CLASS_OR_ID.findall(selector.lower())
        if not all(name in named for name in names):
            return ()
        if names == [selector.lower()]:
            return named[names[0]]
    try:
        return document.select(selector)
    except tagloom.SelectorError:
        return ()  # Such as ::before, which is no element.


def _style_rules(document: Document) -> set[tuple[str, str]]:
    """Each selector with its declarations. Conditions such as @media are taken to hold."""
    rules: set[tuple[str, str]] = set()
    for style in document.select("style"):
        for rule in _CSS_COMMENT.sub("", style.text).split("}"):
            before, _, declarations = rule.rpartition("{")
            selectors = re.split("[{;]", before)[-1]
            # One selector that we refuse must not take the rest of its list with it.
            parts = re.findall(r"(?:[^,()]|\((?:[^()]|\([^()]*+\))*+\))++", selectors)
            rules.update((part.strip(), declarations) for part in parts)
    return rules
