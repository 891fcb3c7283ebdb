from collections.abc import Callable
from typing import Any, Generic, TypeVar, final

from tagloom._core.select import Program
from tagloom._limits import Limits
from tagloom._sources import Source

LONGEST_CONTENT: int
BREAK: str
ALT: str
HIDDEN_START: str
HIDDEN_END: str

@final
class PlainBase:
    def __init__(self, url: str) -> None: ...
    def join(self, reference: str) -> str | None: ...

@final
class Query:
    def __init__(
        self,
        rules: list[tuple[str, str | None, str | None]],
        directives: list[tuple[str, str]],
        program: Program | None,
        selecting: int,
        wants_data: bool,
        wants_comments: bool,
    ) -> None: ...

@final
class Candidate:
    note: str | None
    encoding: str
    tag: str
    attrs: dict[str, str]
    value: str
    rel: str
    content: str
    is_whole: bool
    line: int
    column: int
    offset: int
    span: tuple[int, int]
    is_link: bool
    is_directive: bool
    is_comment: bool
    is_copy: bool
    def disqualify(self) -> None: ...
    def place_at(self, line: int, column: int, start: int, encoding: str) -> None: ...

@final
class Finder:
    settled_at: int
    has_ended: bool
    queued_from: int
    offset: int
    def __init__(
        self,
        query: Query,
        source: Source,
        keeps_transcript: bool = False,
        encoding: str | None = None,
        grammar: object = None,
        scripting: bool = False,
        recover_quotes: bool = False,
        limits: Limits | None = None,
    ) -> None: ...
    def step(self) -> bool: ...
    def transcript(self) -> str: ...
    def directives(self) -> list[Candidate]: ...
    def take(self, before: int = ...) -> list[Candidate]: ...

class LinkFields:
    def __init__(
        self, url: str, referrer: str, attribute: str | None = None, element: object = None
    ) -> None: ...
    @property
    def url(self) -> str: ...
    @property
    def referrer(self) -> str: ...
    @property
    def _attribute(self) -> str | None: ...
    @property
    def _element(self) -> Any: ...

_Link = TypeVar("_Link", bound=LinkFields)

@final
class Shortcut(Generic[_Link]):
    base: PlainBase | None
    def __init__(
        self,
        link_type: type[_Link],
        referrer: str,
        longest: int,
        refuses_rel: Callable[[str, str], bool],
        refuses_scheme: Callable[[str], bool],
        keeps_data: bool,
    ) -> None: ...
    def links(
        self, candidates: list[Candidate], otherwise: Callable[[Candidate], list[_Link]]
    ) -> list[_Link]: ...
