from os import PathLike
from re import Pattern
from typing import Self, TypeAlias, final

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
    @property
    def _page(self) -> object: ...
    @property
    def _data(self) -> bytes: ...
    @property
    def _opens_raw_text(self) -> bool: ...
    def _escape_first_character(self) -> None: ...

@final
class TokenReader:
    def __init__(
        self,
        source: Source,
        *,
        encoding: str | None = ...,
        grammar: Grammar | str | PathLike[str] | None = ...,
        scripting: bool = ...,
        recover_quotes: bool = ...,
        limits: Limits | None = ...,
    ) -> None: ...
    def __iter__(self) -> Self: ...
    def __next__(self) -> EditableToken: ...
    @property
    def page(self) -> object: ...
    @property
    def codec(self) -> Codec: ...
    def check_raw_text(self, element: str, text: str) -> None: ...
    def text_token(self, text: str, raw_container: str | None) -> EditableToken: ...
    def adopt(
        self, stranger: Token, takes_references: bool, opens_raw_text: bool
    ) -> EditableToken: ...
