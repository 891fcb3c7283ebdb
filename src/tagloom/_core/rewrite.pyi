from collections.abc import Callable, Iterator
from enum import IntEnum
from typing import Any, Literal, final, overload

from tagloom._core.attributes import Attributes
from tagloom._limits import Limits
from tagloom._sources import Source
from tagloom.grammar import Grammar

class Handled:
    @property
    def state(self) -> Any: ...

@final
class DocumentEnd(Handled):
    def append(self, text: str | None = None, /, *, html: str | None = None) -> None: ...

class Node(Handled):
    @property
    def removed(self) -> bool: ...
    def before(self, text: str | None = None, /, *, html: str | None = None) -> None: ...
    def after(self, text: str | None = None, /, *, html: str | None = None) -> None: ...
    def replace(self, text: str | None = None, /, *, html: str | None = None) -> None: ...
    def remove(self) -> None: ...

class Leaf(Node):
    text: str
    @property
    def parent_tag(self) -> str | None: ...

@final
class Text(Leaf):
    @property
    def is_raw(self) -> bool: ...
    @property
    def continues(self) -> bool: ...

@final
class Comment(Leaf): ...

@final
class Element(Node):
    tag: str
    text: str
    @property
    def namespace(self) -> Literal["html", "svg", "mathml"]: ...
    @property
    def attrs(self) -> Attributes: ...
    @property
    def is_virtual(self) -> bool: ...
    @property
    def inner_html(self) -> str: ...
    def prepend(self, text: str | None = None, /, *, html: str | None = None) -> None: ...
    def append(self, text: str | None = None, /, *, html: str | None = None) -> None: ...
    def set_content(self, text: str | None = None, /, *, html: str | None = None) -> None: ...
    def unwrap(self) -> None: ...

class Target(IntEnum):
    ELEMENTS = ...
    TEXTS = ...
    COMMENTS = ...
    LATE_TAGS = ...

@final
class Rule:
    def __init__(
        self,
        target: Target,
        handler: Callable[[Any], object],
        selector: str | None,
        whole: bool,
        templates: bool,
    ) -> None: ...

@final
class Plan:
    def __init__(
        self, rules: tuple[Rule, ...], at_end: tuple[Callable[[DocumentEnd], object], ...]
    ) -> None: ...

@final
class Session:
    def __init__(
        self,
        plan: Plan,
        *,
        encoding: str | None = ...,
        grammar: Grammar | None = ...,
        scripting: bool = ...,
        recover_quotes: bool = ...,
        limits: Limits | None = ...,
        state: object = ...,
    ) -> None: ...
    @overload
    def feed(self, chunk: str) -> str: ...
    @overload
    def feed(self, chunk: bytes | bytearray | memoryview) -> bytes: ...
    def close(self) -> Any: ...

def output_of(session: Session, source: Source, in_pieces: bool) -> Iterator[Any]: ...
