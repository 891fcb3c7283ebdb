"""What the middleware and the proxy share: which responses are filtered, and how."""

from tagloom.adapters._http.policy import HTML_TYPES, Filters, Policy
from tagloom.adapters._http.response import (
    ERROR_HEADERS,
    ERROR_PAGE,
    LONGEST_HELD_BODY,
    FilteredResponse,
    FilteringError,
    Headers,
    logger,
)

__all__ = [
    "ERROR_HEADERS",
    "ERROR_PAGE",
    "HTML_TYPES",
    "LONGEST_HELD_BODY",
    "FilteredResponse",
    "FilteringError",
    "Filters",
    "Headers",
    "Policy",
    "logger",
]
