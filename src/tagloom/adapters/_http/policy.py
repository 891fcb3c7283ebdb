"""What an operator has chosen: the filters, the hook, and what a failure leads to."""

import functools
import os
import sys
from collections.abc import Callable, Iterable
from typing import Literal, TypeAlias

import tagloom
from tagloom._awaiting import ONLY_WHEN_SERVED, is_async, waiting_for
from tagloom._encoding.content_type import media_types
from tagloom._io.options import check_type
from tagloom.adapters._http.exchange import Exchange
from tagloom.filters import Chain, Filter, load_rules
from tagloom.filters._stages import Stages
from tagloom.filters._trace import Tracer

Filters: TypeAlias = Filter | str | os.PathLike[str]
Hook: TypeAlias = Callable[[Exchange], object]
OnError: TypeAlias = Literal["fail", "pass"]
Trace: TypeAlias = bool | Callable[[str], object]

# XHTML is left out: a browser reads it as XML, where <script/> and <title/> are whole elements.
HTML_TYPES = ("text/html",)


class Policy:
    """The keywords are those of the middleware. `failure_status` is for the error page, and
    `can_await` says whether there is an event loop."""

    def __init__(
        self,
        filters: Filters,
        content_types: Iterable[str] = HTML_TYPES,
        *,
        on_response: Hook | None = None,
        on_error: OnError = "fail",
        version: str | None = None,
        trace: Trace = False,
        failure_status: int = 500,
        can_await: bool = False,
    ) -> None:
        if on_error not in ("fail", "pass"):
            raise ValueError(f'on_error: this must be "fail" or "pass", not {on_error!r}')
        if not (on_response is None or callable(on_response)):
            raise TypeError(f"on_response: this must be a function, not {on_response!r}")
        check_type("version", version, str | None)
        is_path = isinstance(filters, str | os.PathLike)
        self.chain = load_rules(filters) if is_path else Chain(filters)  # type: ignore[arg-type]
        self.content_types = media_types(content_types)
        self.hook_awaits = is_async(on_response)
        if not can_await and (self.hook_awaits or Stages(self.chain, None).awaits):
            raise TypeError(ONLY_WHEN_SERVED)
        self.hook = waiting_for(on_response) if self.hook_awaits else on_response  # type: ignore[arg-type]
        self.passes_on_error = on_error == "pass"
        self.version = version
        self.failure_status = failure_status
        self.tracer = Tracer(trace if callable(trace) else _print_line) if trace else None

    @functools.cached_property
    def fingerprint(self) -> str:
        return repr([tagloom.__version__, self.version])

    def note(self, url: str, event: str) -> None:
        if self.tracer is not None:
            self.tracer.note(url, event)


def _print_line(line: str) -> None:
    sys.stderr.write(f"tagloom: {line}\n")
