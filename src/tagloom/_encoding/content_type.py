"""What a Content-Type header says: the media type, and the charset."""

import itertools
import re
from collections.abc import Iterable, Sequence

import webencodings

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
    if not isinstance(content_type, str):
        raise TypeError(f"content_type must be a str, not {type(content_type).__name__}")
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
