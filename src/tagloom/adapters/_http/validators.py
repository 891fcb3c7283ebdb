"""Entity tags for filtered pages, and the conditional requests that bring them back.

A tag of ours holds the origin's, so that nothing need be remembered between requests.
"""

import base64
import hashlib
import mimetypes
import re
from collections.abc import Iterable, Mapping
from email.utils import parsedate_to_datetime
from typing import NamedTuple
from urllib.parse import urlsplit

from tagloom.adapters._http.headers import Headers, words_of

_TAG = re.compile(r'(?:W/)?"[^"]*"|[^,\s]+')
_OURS = re.compile(r'(?:W/)?"tagloom\.([0-9a-f]{16})\.([-_0-9A-Za-z]*)"')


class DerivedTag(NamedTuple):
    digest: str
    origins: str
    varies_by: tuple[str, ...]  # the request's headers on which a hook depended

    def __str__(self) -> str:
        # It is weak, so that no range of the origin's bytes can complete a filtered page.
        packed = " ".join([",".join(self.varies_by), self.origins]).encode("latin-1")
        return f'W/"tagloom.{self.digest}.{base64.urlsafe_b64encode(packed).decode().rstrip("=")}"'


def derive(
    origins: str, fingerprint: str, varies_by: Iterable[str], request: Mapping[str, str]
) -> DerivedTag:
    names = tuple(varies_by)
    facts = ascii([fingerprint, origins, [(name, request.get(name)) for name in names]])
    return DerivedTag(hashlib.sha256(facts.encode()).hexdigest()[:16], origins, names)


def tags_in(header: str) -> list[str]:
    return _TAG.findall(header)


def read_derived(tag: str) -> DerivedTag | None:
    if not (match := _OURS.fullmatch(tag)) or len(match[2]) % 4 == 1:
        return None
    packed = base64.urlsafe_b64decode(match[2] + "==").decode("latin-1")
    if not (parts := re.fullmatch(r"([!-~]*) ([ -~\x80-\xff]+)", packed)):
        return None
    return DerivedTag(match[1], parts[2], tuple(filter(None, parts[1].split(","))))


def may_be_for_page(url: str, request: Headers, content_types: Iterable[str]) -> bool:
    """Whether the answer could be of one of the types, for all that the request shows."""
    accepted = {word.partition(";")[0].strip() for word in words_of(request, "accept")}
    if not accepted.isdisjoint(content_types):
        return True
    if accepted and accepted.isdisjoint(("*/*", "text/*")):
        return False
    if request.get("sec-fetch-dest") in ("audio", "font", "image", "script", "style", "video"):
        return False
    kind = mimetypes.guess_type(urlsplit(url).path)[0] or ""
    return kind in content_types or not re.match(
        "audio/|font/|image/|video/|text/css|.*/javascript", kind
    )


def is_unmodified(request: Headers, response: Headers) -> bool:
    """Whether the origin would have answered 304, had it seen the conditions (RFC 9110, 13.2.2)."""
    if "if-none-match" in request:
        known = {tag.removeprefix("W/") for tag in tags_in(request["if-none-match"])}
        return response.get("etag", "").removeprefix("W/") in known
    try:
        changed = parsedate_to_datetime(response["last-modified"])
        return changed <= parsedate_to_datetime(request["if-modified-since"])
    except (KeyError, TypeError, ValueError, OverflowError):
        return False
