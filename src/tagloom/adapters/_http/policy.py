"""Which responses are filtered."""

import os
import re
from collections.abc import Iterable
from typing import TypeAlias

from tagloom._encoding.content_type import known_charset, media_type, media_types
from tagloom.adapters._http.codings import CODINGS
from tagloom.adapters._http.response import FilteredResponse, Headers, logger
from tagloom.filters import Chain, Filter, load_rules

Filters: TypeAlias = Filter | str | os.PathLike[str]

# XHTML is left out: a browser reads it as XML, where <script/> and <title/> are whole elements.
HTML_TYPES = ("text/html",)

# A body that is declared to be this short is sent whole, with its length, or not at all.
_SHORT_BODY = 1 << 18
_WITHOUT_WHOLE_BODY = (204, 205, 206, 304)


class Policy:
    """Filters, or the path of a rule file, and the media types that they are for."""

    def __init__(self, filters: Filters, content_types: Iterable[str]) -> None:
        is_path = isinstance(filters, str | os.PathLike)
        self._chain = load_rules(filters) if is_path else Chain(filters)  # type: ignore[arg-type]
        self._content_types = media_types(content_types)

    def covers(self, method: str, url: str) -> bool:
        """Whether the response to a request may be filtered."""
        return method.upper() != "HEAD" and self._chain.applies_to(url)

    @staticmethod
    def readable_codings(accept_encoding: str) -> str:
        """A request's Accept-Encoding without the codings that would hide a page from filters."""
        offers = [
            (offer.partition(";")[0].strip().lower(), offer) for offer in _split(accept_encoding)
        ]
        return ", ".join(offer for name, offer in offers if name in CODINGS) or "identity"

    def response_for(
        self, url: str, status: int, headers: Headers, *, shows_cut: bool
    ) -> FilteredResponse | None:
        """For a request that is covered: what filters its response, or None to pass it untouched.

        `shows_cut` says whether the client can tell a body of unknown length from part of one.
        """

        def values(name: str) -> list[str]:
            return [value for key, value in headers if key.lower() == name]

        def words(name: str) -> list[str]:
            return _split(",".join(values(name)).lower())

        content_type = ", ".join(values("content-type"))
        lengths = [
            int(word) for word in words("content-length") if re.fullmatch("[0-9]{1,20}", word)
        ]
        length = lengths[0] if lengths else None
        if (
            status < 200
            or status in _WITHOUT_WHOLE_BODY
            or length == 0
            or media_type(content_type) not in self._content_types
            or "no-transform" in words("cache-control")
        ):
            return None

        codings = [word for word in words("content-encoding") if word != "identity"]
        codings += (f"transfer {word}" for word in words("transfer-encoding") if word != "chunked")
        coding = ", ".join(codings) or "identity"
        if coding not in CODINGS:
            logger.warning("passing %s unfiltered: cannot decode %r", url, coding)
            return None

        charset = known_charset(content_type)
        return FilteredResponse(
            url,
            headers,
            session=(
                self._chain.open(url=url, encoding=charset)
                if charset
                else self._chain.open(url=url)
            ),
            coding=CODINGS[coding](),
            length=length,
            is_held=not shows_cut or (length is not None and length <= _SHORT_BODY),
        )


def _split(value: str) -> list[str]:
    return [word.strip() for word in value.split(",") if word.strip()]
