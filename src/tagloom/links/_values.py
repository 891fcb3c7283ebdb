"""The small languages in which attributes and style sheets hold URLs."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

import webencodings

_SPACE = r"\t\n\f\r "

# https://html.spec.whatwg.org/#shared-declarative-refresh-steps
REFRESH = re.compile(
    rf"[{_SPACE}]*+[0-9.]++(?=[;,{_SPACE}])[{_SPACE}]*+[;,]?[{_SPACE}]*+"
    rf"(?:[Uu][Rr][Ll][{_SPACE}]*+=[{_SPACE}]*+)?"
    r"""(?:"([^"]*)|'([^']*)|(.*))""",
    re.DOTALL,
)
# https://html.spec.whatwg.org/#parse-a-srcset-attribute
IMAGE_CANDIDATE = re.compile(
    rf"([^,{_SPACE}][^{_SPACE}]*+)(?:(?<=,)|(?:[^,(]++|\([^)]*+\)?)*+)",
)

words: Callable[[str], list[str]] = re.compile(rf"[^{_SPACE}]+").findall
listed: Callable[[str], list[str]] = re.compile(rf"[^,{_SPACE}]+").findall


def refresh_url(content: str) -> str:
    """Where a refresh leads; empty if it only reloads, or if a browser would ignore it."""
    match = REFRESH.match(content)
    return (match[1] or match[2] or match[3] or "") if match else ""


def srcset_urls(srcset: str) -> list[str]:
    return [url.rstrip(",") for url in IMAGE_CANDIDATE.findall(srcset)]


_MAY_HOLD_CSS_URL = re.compile(r"url\(|@import|image-set\(|\\", re.IGNORECASE)
_FUNCTIONS_OF_URLS = ("url", "image-set", "-webkit-image-set")


def css_urls(css: str) -> Iterator[str]:
    """The URLs in url(), @import and image-set()."""
    if not _MAY_HOLD_CSS_URL.search(css):
        return
    import tinycss2

    tokens = tinycss2.parse_component_value_list(css, skip_comments=True)
    waiting = [(token, False) for token in reversed(tokens)]
    follows_import = False
    while waiting:
        token, is_argument = waiting.pop()
        if token.type == "url" or (token.type == "string" and (is_argument or follows_import)):
            yield token.value
        elif token.type == "function":
            takes_urls = token.lower_name in _FUNCTIONS_OF_URLS
            waiting += ((inner, takes_urls) for inner in reversed(token.arguments))
        elif token.type.endswith("block"):
            waiting += ((inner, False) for inner in reversed(token.content))
        if token.type != "whitespace":
            follows_import = token.type == "at-keyword" and token.lower_value == "import"


# Every other attribute holds one URL.
READERS: dict[str, Callable[[str], Iterable[str]]] = {
    "archive": listed,
    "imagesrcset": srcset_urls,
    "ping": words,
    "srcset": srcset_urls,
    "style": css_urls,
}


_HEADER_VALUE = re.compile(r'(?:[^,"]++|"(?:[^"\\]++|\\.?)*+"?)++')
_ESSENCE = re.compile(r"[-!#$%&'*+.^_`|~0-9a-z]+/[-!#$%&'*+.^_`|~0-9a-z]+")
_PARAMETER = re.compile(r'\s*([^;=\s]*)\s*(?:=\s*(?:"([^"]*)"?[^;]*|([^;]*)))?;?')


def media_type(content_type: str) -> str:
    return _type_and_charset(content_type)[0]


def media_types(content_types: str | Iterable[str]) -> tuple[str, ...]:
    """Those of an option. A lone string is a list of one."""
    names = [content_types] if isinstance(content_types, str) else content_types
    return tuple(map(media_type, names))


def known_charset(content_type: str) -> str | None:
    """The header's charset. As in a browser, an unknown one leaves the decision to the page."""
    label = _type_and_charset(content_type)[1]
    return label if label.isascii() and webencodings.lookup(label) else None


def is_among(content_type: str | None, kinds: Sequence[str]) -> bool:
    """Whether a header names one of the media types. No header, or no types, always does."""
    kind = media_type(content_type or "")
    return not kind or not kinds or kind in kinds or f"{kind.partition('/')[0]}/*" in kinds


def _type_and_charset(content_type: str) -> tuple[str, str]:
    """Of a repeated header, the last valid type counts. If that has no charset, it takes the one
    with which its run of equal types began: https://fetch.spec.whatwg.org/#content-type-header"""
    values = [_one_type(value) for value in _HEADER_VALUE.findall(content_type)] or [("", "")]
    valid = [value for value in values if value[0] != "*/*" and _ESSENCE.fullmatch(value[0])]
    kind, charset = (valid or values)[-1]
    run = list(itertools.takewhile(lambda value: value[0] == kind, reversed(valid or values)))
    return kind, charset or run[-1][1]


def _one_type(value: str) -> tuple[str, str]:
    kind, _, parameters = value.partition(";")
    charsets = (
        quoted or bare.strip().strip("'")
        for name, quoted, bare in _PARAMETER.findall(parameters)
        if name.lower() == "charset" and (quoted or bare)
    )
    return kind.strip().lower(), next(charsets, "")
