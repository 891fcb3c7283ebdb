"""Scrapy's HtmlResponse, with tagloom's Selector."""

from typing import Any

from scrapy import http

from tagloom.adapters.parsel import Selector


class HtmlResponse(http.HtmlResponse):
    __slots__ = ()

    @property
    def selector(self) -> Any:
        if self._cached_selector is None:
            self._cached_selector = Selector(response=self)  # type: ignore[assignment]
        return self._cached_selector


def with_our_selector(response: Any) -> Any:
    """Another subclass, like XML or JSON, keeps its own ways."""
    return response.replace(cls=HtmlResponse) if type(response) is http.HtmlResponse else response
