"""Parse errors and repairs: what was wrong with the markup, and what the builder did about it."""

from dataclasses import astuple, dataclass
from typing import Any, NamedTuple

from tagloom._error_codes import ERROR_MESSAGES

# In the order of the core's tl_repair_kind.
REPAIR_MESSAGES = {
    "virtual_start": "<{name}> is supplied before {cause}",
    "virtual_end": "{element} gets its end tag before {cause}",
    "cruft": "{cause} does not fit {place}",
    "fostered": "{cause} cannot be directly inside a table, and is moved before it",
    "adopted": "{element} is rearranged, because {cause} is misnested",
    "reopened": "<{name}> is opened again before {cause}",
}
REPAIR_KINDS = tuple(REPAIR_MESSAGES)


class Opening(NamedTuple):
    """Where an element starts. Only a whole document still knows the `offset`."""

    line: int
    column: int
    offset: int | None


@dataclass(unsafe_hash=True)
class _Report:
    line: int
    column: int
    # Where it is in the source as it was given, and the span there of the token being read.
    offset: int
    span: tuple[int, int]
    # That token's kind, or "end" at the end of the input; and its name, if it has one.
    token_kind: str
    token_name: str | None
    # The element concerned; for a stray or misplaced token, the one that it is in.
    element: str | None
    opened: Opening | None
    # The number of the grammar's rule behind it, for `Grammar.rule`.
    rule: int | None

    def _fill_in(self, template: str) -> str:
        tag = {
            "start_tag": f"<{self.token_name}>",
            "end_tag": f"</{self.token_name}>",
        }.get(self.token_kind)
        element = f"<{self.element}>" if self.element else "an element"
        if self.opened:
            element += f" opened at {self.opened.line}:{self.opened.column}"
        return template.format(
            tag=tag or "a tag",
            cause=tag or _CAUSES.get(self.token_kind, self.token_kind),
            name=self.element,
            element=element,
            place=f"in {element}" if self.element else "here",
        )


_CAUSES = {
    "end": "the end of the input",
    "cruft": "an unfinished tag",
    "comment": "a comment",
    "doctype": "a doctype",
    "instruction": "an instruction",
}


@dataclass(unsafe_hash=True, repr=False)
class ParseError(_Report, ValueError):
    """A fault in the markup, at `line` and `column`. It is raised only with `strict=True`."""

    code: str

    @property
    def message(self) -> str:
        """What is wrong, in plain words."""
        return self._fill_in(ERROR_MESSAGES[self.code])

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column}: {self.message}"

    def __repr__(self) -> str:
        return f"<ParseError {self.code} at {self.line}:{self.column}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), astuple(self)


@dataclass(unsafe_hash=True, repr=False)
class Repair(_Report):
    """What a builder did to get a tree. Many repairs, such as an implied <tbody>, are no fault.

    `kind` is virtual_start, virtual_end, cruft, fostered, adopted or reopened.
    """

    kind: str

    @property
    def message(self) -> str:
        """What was done, in plain words."""
        return self._fill_in(REPAIR_MESSAGES[self.kind])

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column}: {self.message}"

    def __repr__(self) -> str:
        return f"<Repair {self.kind} {self.element or ''} at {self.line}:{self.column}>"
