"""What the middleware and the proxy share: which responses are filtered, and how."""

from tagloom.adapters._http.exchange import Exchange
from tagloom.adapters._http.headers import Fields, decoded, encoded
from tagloom.adapters._http.policy import HTML_TYPES, Filters, Hook, OnError, Policy, Trace
from tagloom.adapters._http.response import (
    LONGEST_HELD_BODY,
    FilteredResponse,
    FilteringError,
    Reply,
    logger,
)
from tagloom.adapters._http.visit import Visit

__all__ = [
    "HTML_TYPES",
    "LONGEST_HELD_BODY",
    "Exchange",
    "Fields",
    "FilteredResponse",
    "FilteringError",
    "Filters",
    "Hook",
    "OnError",
    "Policy",
    "Reply",
    "Trace",
    "Visit",
    "decoded",
    "encoded",
    "logger",
]
