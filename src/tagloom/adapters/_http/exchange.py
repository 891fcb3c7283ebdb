"""What a hook is shown."""

from collections.abc import Mapping
from typing import Any

from tagloom.adapters._http.headers import Headers


class Exchange:
    """A request and its response, as `on_response` sees them before the page is filtered.

    The hook may change `response_headers`, `state`, which is what the handlers get, and `context`:
    None for a whole page, the name of an element for a fragment of it, or "auto".
    """

    def __init__(
        self,
        method: str,
        url: str,
        status: int,
        request_headers: Mapping[str, str],
        response_headers: Headers,
    ) -> None:
        self.method = method
        self.url = url
        self.status = status
        self.request_headers = request_headers
        self.response_headers = response_headers
        self.state: Any = {"url": url}
        self.context: str | None = "auto"
        self._is_skipped = False

    def skip(self) -> None:
        """Sends the body as it is, with the headers as the hook leaves them."""
        self._is_skipped = True
