from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeVar, final

from tagloom._core.dom import Element, Node
from tagloom._core.select import Program
from tagloom._core.urls import PlainBase, Table
from tagloom._limits import Limits
from tagloom._sources import Source

@final
class Query:
    def __init__(
        self,
        table: Table,
        notes: list[str | None],
        rules: list[tuple[str, str]],
        words_of_rel: Callable[[str], tuple[str, ...]],
        longest_text: int,
        *,
        program: Program | None = None,
        selecting: int = 0,
        wants_data: bool = False,
        wants_all_text: bool = False,
        wants_comments: bool = False,
    ) -> None: ...

@final
class Candidate:
    note: str | None
    encoding: str
    tag: str
    attrs: dict[str, str]
    value: str
    rel: tuple[str, ...]
    text: str
    body: str
    raw_text: str
    has_body: bool
    is_whole: bool
    line: int | None
    column: int | None
    offset: int
    span: tuple[int, int]
    is_link: bool
    is_directive: bool
    is_comment: bool
    is_copy: bool
    def values(self) -> list[tuple[str, int, str]]: ...
    def disqualify(self) -> None: ...
    def place_at(self, line: int, column: int, start: int, encoding: str) -> None: ...
    def stand_in_for(self, holder: Candidate) -> None: ...
    def take_content_of(self, other: Candidate) -> None: ...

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

def candidates_under(
    query: Query,
    node: Node,
    encoding: str,
    kept: Iterable[Element] | None,
    excluded: Iterable[Element],
) -> list[Candidate]: ...
def directives_around(query: Query, node: Node, encoding: str) -> list[Candidate]: ...
def notes_on(node: Node, lasting: bool = False) -> dict[object, Any]: ...

class LinkFields:
    def __init__(
        self, url: str, referrer: str, attribute: str | None = None, element: object = None
    ) -> None: ...
    @property
    def url(self) -> str: ...
    @property
    def referrer(self) -> str: ...
    @property
    def text(self) -> str | None: ...
    @property
    def rel(self) -> tuple[str, ...]: ...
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
        refuses_rel: Callable[[str, tuple[str, ...]], bool],
        refuses_scheme: Callable[[str], bool],
        normalize: Callable[[str], str] | None,
        keeps_data: bool,
    ) -> None: ...
    def links(
        self, candidates: list[Candidate], otherwise: Callable[[Candidate], list[_Link]]
    ) -> list[_Link]: ...

@final
class Columns:
    @property
    def nbytes(self) -> int: ...
    def __len__(self) -> int: ...
    def buffers(self) -> dict[str, tuple[int, bytes, bytes, bytes]]: ...
    def extend(self, links: Iterable[LinkFields]) -> None: ...
