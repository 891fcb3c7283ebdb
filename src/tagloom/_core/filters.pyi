from collections.abc import Iterable, Iterator
from os import PathLike
from re import Pattern
from typing import Any, Self, TypeAlias, final

from tagloom._core.attributes import Attributes
from tagloom._core.source import Codec, Token
from tagloom._limits import Limits
from tagloom._sources import Source
from tagloom.grammar import Grammar

_Regex: TypeAlias = str | Pattern[str] | None

@final
class Tag:
    name: str
    @property
    def is_end(self) -> bool: ...
    @property
    def attrs(self) -> Attributes: ...
    def matches(
        self, name: _Regex = None, *, attribute: _Regex = None, value: _Regex = None
    ) -> bool: ...
    def find_attributes(self, name: _Regex = None, value: _Regex = None) -> list[str]: ...

@final
class EditableToken(Token):
    @property
    def tag(self) -> Tag | None: ...
    @property
    def attrs(self) -> Attributes: ...  # type: ignore[override]

@final
class TokenReader:
    failure: Exception | None
    def __init__(
        self,
        source: Source,
        *,
        encoding: str | None = ...,
        grammar: Grammar | str | PathLike[str] | None = ...,
        scripting: bool = ...,
        recover_quotes: bool = ...,
        limits: Limits | None = ...,
        context: str | None = ...,
    ) -> None: ...
    def __iter__(self) -> Self: ...
    def __next__(self) -> EditableToken: ...
    def opening(self) -> str | bytes: ...
    @property
    def codec(self) -> Codec: ...

@final
class Fitter:
    def __init__(self, reader: TokenReader, items: Iterable[object]) -> None: ...
    def __iter__(self) -> Self: ...
    def __next__(self) -> EditableToken: ...
    def pieces(self) -> Iterator[Any]: ...
