from collections.abc import Callable
from typing import final

from tagloom._core.source import Engine, Token
from tagloom.grammar._chooser import Link
from tagloom.grammar._tables import Tables

@final
class GrammarEngine(Engine):
    def __init__(
        self, tables: Tables, ask: Callable[[Token, Link, int, tuple[str, ...]], int] | None
    ) -> None: ...
    def find_code(
        self, text: bytes, start: int, end: int, is_in_text: bool
    ) -> list[tuple[int, int, int, int, int]]: ...
