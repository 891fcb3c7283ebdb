from typing import Any, Self, TypeAlias, final

from tagloom._core.reports import ReportingDriver
from tagloom._core.source import Token
from tagloom._limits import Limits
from tagloom._sources import Chunk, Source

# encoding, grammar, scripting, recover_quotes and limits
_Options: TypeAlias = tuple[str | None, object, bool, bool, Limits | None]

@final
class TokenIterator(ReportingDriver):
    def __init__(
        self,
        source: Source,
        options: _Options,
        strict: bool,
        content_model: str,
        last_start_tag: str | None,
    ) -> None: ...
    def __iter__(self) -> Self: ...
    def __next__(self) -> Token: ...

class EventDriver(ReportingDriver):
    def __init__(
        self,
        events: object,
        options: _Options,
        strict: bool,
        content_model: str,
        last_start_tag: str | None,
    ) -> None: ...
    @property
    def is_paused(self) -> bool: ...
    @property
    def is_stopped(self) -> bool: ...
    @property
    def encoding(self) -> str | None: ...
    def add(self, chunk: Chunk) -> None: ...
    def parse(self, source: Source) -> Any: ...
    def close(self) -> Any: ...
    def stop(self) -> None: ...
    def pause(self) -> None: ...
    def resume(self) -> Any: ...
    def insert(self, markup: str) -> None: ...

@final