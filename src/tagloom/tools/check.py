"""Finds the faults in a page, or in all that a template can render."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

from tagloom import Document, Grammar, ParseError
from tagloom.codes import PARSE_ERRORS
from tagloom.tools._blame import Blame
from tagloom.tools._browser import SKELETON
from tagloom.tools._conditions import TooIntricateError
from tagloom.tools._directives import Silence
from tagloom.tools._ids import repeated_ids
from tagloom.tools._partners import Partners, is_xml
from tagloom.tools._renderings import Renderings
from tagloom.tools._stretches import LEFT_OPEN, Fault, Stretch
from tagloom.tools._text import Lines, for_text, read_whole, text_of

CODES = PARSE_ERRORS | {
    "unclosed-block": "a template's block is never closed",
    "stray-statement": "a template's statement has no block to continue or close",
    "repeated-id": "one rendering has the same id twice",
    "not-fully-checked": "a template can render in too many ways to follow them all",
}
WARNINGS = frozenset({"repeated-id"})


@dataclass(frozen=True, slots=True)
class Finding:
    """A fault, or a warning, at `line` and `column`."""

    line: int
    column: int
    code: str
    message: str
    # The line and column of the start tag concerned, if that is elsewhere.
    opened: tuple[int, int] | None = None

    @property
    def is_warning(self) -> bool:
        return self.code in WARNINGS

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column}: {self.message}"


def check(source: Any, *, ignore: Collection[str] = (), **parsing: Any) -> list[Finding]:
    """The findings in source order, but for those with codes to `ignore` and those that comments
    silence. It takes the keywords of `parse`, and reads by the `html` grammar unless told."""
    options = checking_options(parsing, ignore)
    return Checker(text_of(read_whole(source, options), options), options).findings(ignore)


def checking_options(parsing: dict[str, Any], ignore: Collection[str] = ()) -> dict[str, Any]:
    """Always recovers missing quotes: a browser's rules would hide the place of one, and blame the
    sound markup that follows."""
    if isinstance(ignore, str):
        raise TypeError(f"ignore must be a list of codes, such as [{ignore!r}]")
    for code in ignore:
        if code not in CODES:
            raise ValueError(f"ignore: there is no code {code!r}")
    grammar = parsing.get("grammar") or "html"
    grammar = grammar if isinstance(grammar, Grammar) else Grammar.load(grammar)
    return parsing | {"grammar": grammar, "recover_quotes": True, "strict": False}


class Checker:
    def __init__(self, text: str, options: dict[str, Any]) -> None:
        self.text, self.lines = text, Lines(text)
        self.template = options["grammar"].template(text)
        self._renderings = Renderings(text, self.template, for_text(options))
        self._code_starts = {code.span[0] for code in self.template.code}

    def findings(self, ignore: Collection[str]) -> list[Finding]:
        found = [*self._in_statements()]
        if not (self.template.code and is_xml(self.text, self._renderings.whole.document)):
            found = [*self._in_markup(), *found, *self._in_ids()]
        if self._renderings.shortfall:
            at, why = self._renderings.shortfall
            found.append(
                self._at(at, "not-fully-checked", f"the file was not fully checked: {why}")
            )
        if not found:
            return found
        silence = Silence(self.text, (code.span for code in self.template.code))
        wanted = (
            finding
            for finding in found
            if finding.code not in ignore
            and not silence.covers(finding.code, finding.line, *_blamed_line(finding))
        )
        return sorted(wanted, key=lambda finding: (finding.line, finding.column))

    def _at(self, offset: int, code: str, message: str, opened: int | None = None) -> Finding:
        place = None if opened is None else self.lines.place(opened)
        return Finding(*self.lines.place(offset), code, message, place)

    def _where(self, offset: int) -> str:
        return "{}:{}".format(*self.lines.place(offset))

    def _in_statements(self) -> Iterator[Finding]:
        return (self._at(code.span[0], name, text) for name, code, text in self.template.faults)

    def _in_ids(self) -> Iterator[Finding]:
        whole = self._renderings.whole
        try:
            for name, offset, first in repeated_ids(whole.text, whole.document, self.template):
                is_loop = first == offset
                how = "repeated by a loop" if is_loop else f"already used at {self._where(first)}"
                yield self._at(offset, "repeated-id", f"the id {name!r} is {how}")
        except TooIntricateError:
            self._renderings.shortfall = 0, "its blocks are too intricate to compare its ids"

    def _in_markup(self) -> Iterator[Finding]:
        faults: dict[object, Fault] = {}

        def collect(stretch: Stretch) -> None:
            for fault in self._true_faults(stretch):
                opened = fault.opened if fault.error.code in LEFT_OPEN else None
                faults.setdefault((fault.offset, fault.error.code, opened), fault)

        self._renderings.follow(collect)
        in_order = sorted(faults.values(), key=lambda fault: fault.offset)
        partners = None
        if in_order and self.template.code:
            partners = Partners(self._renderings.literal_text, self.template, in_order)
            in_order = [*partners.unexplained()]
        errors = [fault.error for fault in in_order]
        names = {e.element for e in errors if e.code in LEFT_OPEN}
        names |= {e.token_name for e in errors if e.code == "stray-end-tag"}
        blame = Blame(self.lines, names)
        if names:
            self._renderings.follow(blame.see)
        # Renderings may end one element in different places, but it lacks just one end tag.
        left_open = set()
        for fault in in_order:
            is_open = fault.error.code in LEFT_OPEN
            is_left = is_open and partners and partners.is_left_to_footer(fault)
            if is_left and not blame.culprit(fault):
                continue
            finding = self._explained(fault, blame)
            if finding.code not in LEFT_OPEN or finding.opened not in left_open:
                yield finding
            if finding.code in LEFT_OPEN:
                left_open.add(finding.opened)

    def _explained(self, fault: Fault, blame: Blame) -> Finding:
        error, code = fault.error, fault.error.code
        if code in LEFT_OPEN and (culprit := blame.culprit(fault)):
            end, start = culprit
            message = (
                f"<{error.element}> opened at {self._where(start)} is never closed; "
                f"this </{error.element}> is indented to close an outer one"
            )
            return self._at(end, "unclosed-element", message, start)
        opening = None
        if error.opened and fault.opened is not None:
            line, column = self.lines.place(fault.opened)
            opening = error.opened._replace(line=line, column=column)
        message = replace(error, opened=opening).message
        if code == "stray-end-tag" and (early := blame.early_end(fault)):
            end, cause, start = early
            message = (
                f"</{error.token_name}> has nothing to close; <{cause}> at {self._where(end)} "
                f"ended the <{error.token_name}> opened at {self._where(start)}"
            )
        return self._at(fault.offset, code, message, fault.opened)

    def _true_faults(self, stretch: Stretch) -> Iterator[Fault]:
        excused = None
        for fault in stretch.faults():
            error = fault.error
            if _may_be_conditional(error):
                excused = set(_after_conditions(stretch.document)) if excused is None else excused
                if error.span in excused:
                    continue
            is_supplied = error.code in LEFT_OPEN and fault.opened is None
            # The parent template decides where a child's blocks go.
            may_fit_there = self.template.has_parent and _is_extra_skeleton(error)
            if not (is_supplied or may_fit_there or self._is_filled_in(fault)):
                yield fault

    def _is_filled_in(self, fault: Fault) -> bool:
        """Whether the template writes the rest of a character reference or a doctype."""
        error = fault.error
        if "character-reference" in error.code:
            return fault.offset in self._code_starts
        if error.token_kind != "doctype" or error.code == "misplaced-doctype":
            return False
        start = fault.offset - (error.offset - error.span[0])
        return not self._code_starts.isdisjoint(range(start, start + error.span[1] - error.span[0]))


def _blamed_line(finding: Finding) -> tuple[int, ...]:
    return finding.opened[:1] if finding.opened and finding.code in LEFT_OPEN else ()


def _is_extra_skeleton(error: ParseError) -> bool:
    return error.code in ("misplaced-start-tag", "stray-end-tag") and error.token_name in SKELETON


def _may_be_conditional(error: ParseError) -> bool:
    """Whether it is sound straight after <!--[if IE]>: there <!--> ends the comment for other
    readers, and an <html> or <body> tag is one of several alternatives."""
    return error.code == "abrupt-closing-of-empty-comment" or (
        error.code == "misplaced-start-tag" and error.token_name in ("html", "body")
    )


def _after_conditions(document: Document) -> Iterator[tuple[int, int]]:
    """The spans of the nodes that lead a conditional comment, where a grammar reads into one."""
    is_leading = False
    for node in document.descendants():
        if is_leading:
            yield node.span
        if node.kind == "instruction":
            is_leading = node.html.startswith("<!--[if")
        elif is_leading:
            is_leading = node.kind in ("text", "comment") and not node.text.strip()
