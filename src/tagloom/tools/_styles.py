"""What a page's own CSS and start tags tell of how its elements treat white space."""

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

# A component or a helper with one of these in its name reads its contents as they are. Laravel's
# mail:: components hold Markdown.
EXACT_WORDS = re.compile(
    r"markdown|mail::|mermaid|highlight|text_?area|\bpre\b|\bcode(?:block)?\b"
    r"|[:.](?:script|style)\b(?!\s*=>)"
)
# These include the class names of CSS frameworks. Each is looked for only in a tag that has its
# key, which few have.
_TELLS_OF_SPACE = {
    "space": r"white-?space(?!\W*(?:normal|nowrap))",
    "pre": r"""pre-(?:wrap|line)|\b(?:is|as|tag|this)=["']*pre\b|^<[\w:.-]*\bpre\b""",
    "markdown": r"\smarkdown[\s=>]|^<[\w:.-]*markdown",
    "mail::": r"^<[\w-]*mail::",
    "mermaid": r"mermaid",
    "highlight": r"^<[\w:.-]*highlight",
    "textarea": r"""\b(?:is|as|tag|this)=["']*textarea\b|^<[\w:.-]*textarea""",
    "code": r"^<(?!code[\s>])[\w:.-]*\bcode(?:block)?\b",
    "trans": r"""(?:[\s<]|v-)translate(?:[\s>]|=""|='')|\[translate\]|^<trans[\s>]""",
}
_TELLS_OF_FLOW = {
    "inline": r"inline",
    "hidden": r"hidden\b(?<![\w-]hidden)",
    "popover": r"popover\b(?<![\w-]popover)",
    "-show=": r"-show=",
    "style": LEAVES_FLOW.pattern,
}
_ANY_KEY = re.compile("|".join([*_TELLS_OF_SPACE, *_TELLS_OF_FLOW]))

_CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_CLASS_OR_ID = re.compile(r"[.#][\w-]+")
_PLAIN_SELECTOR = re.compile(r"[\w\s.#>+~*-]+", re.ASCII)


def tells_of(tag: str) -> tuple[bool, bool]:
    """Whether a start tag's source says that it keeps white space, and that it leaves the flow."""
    lowered = tag.lower()
    if not _ANY_KEY.search(lowered):
        return False, False
    return _has_any(lowered, _TELLS_OF_SPACE), _has_any(lowered, _TELLS_OF_FLOW)


def _has_any(tag: str, tells: dict[str, str]) -> bool:
    return any(key in tag and re.search(pattern, tag) for key, pattern in tells.items())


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
