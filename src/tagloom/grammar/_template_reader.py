"""Reading a template: its code, then its blocks, then its exact regions."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from tagloom._core.dom import Document, Element, parse
from tagloom._parser import tokenize
from tagloom.grammar._blocks import Pairer, Statement, new_branch
from tagloom.grammar._language import BlockRule, Pairing
from tagloom.grammar._tables import CodeKind, Reading
from tagloom.grammar._template import Block, Branch, Code, Kind, Span, Template

if TYPE_CHECKING:
    from tagloom.grammar._grammar import Grammar

# By CodeKind. What may be either is an expression until it proves to be part of a block.
_KINDS: tuple[Kind, ...] = ("opaque", "statement", "expression", "expression", "comment")
_MAY_BE_STATEMENTS = (CodeKind.STATEMENT.value, CodeKind.EITHER.value)
_COMMENT, _WITH_MARKS = CodeKind.COMMENT.value, Reading.MARKS.value
_BEYOND_ASCII = re.compile(r"[^\0-\x7f]")

# A delimiter's number; the code's start; the start and end of its contents; its end.
_Found = tuple[int, int, int, int, int]


def narrowed(text: str) -> bytes:
    """A byte for each character, which is all that the search for code needs."""
    return (text if text.isascii() else _BEYOND_ASCII.sub("\xff", text)).encode("latin-1")


def read_template(text: str, grammar: Grammar) -> Template:
    return _Reader(text, grammar).read()


class _Reader:
    def __init__(self, text: str, grammar: Grammar) -> None:
        self._text, self._grammar = text, grammar
        self._language = grammar._compilation.language
        self._template = Template()

    def read(self) -> Template:
        template, language = self._template, self._language
        start = self._read_front_matter()
        if language.delimiters and (statements := self._read_code(start)):
            Pairer(template, self._text, language).pair(statements)
            # A block within one piece of code holds no markup.
            template.blocks = [b for b in template.blocks if b.end is not b.branches[0].statement]
        if language.attributes:
            template.blocks += self._attribute_blocks()
            template.blocks.sort(key=lambda block: (block.span[0], -block.span[1]))
            _find_parents(template.blocks)
        for block in template.blocks:
            if block.parent:
                block.parent.blocks.append(block)
        exact = [*template.exact, *(block.span for block in template.blocks if block.exact)]
        template.exact = merged([*exact, *self._sections()] if language.has_sections else exact)
        return template

    def _read_front_matter(self) -> int:
        fence = self._language.fence
        if not fence or not self._text.startswith((fence, "\ufeff" + fence)):
            return 0
        token = next(t for t in tokenize(self._text, grammar=self._grammar) if t.kind != "bom")
        if token.kind != "instruction":
            return 0
        self._template.code.append(Code(token.span, "front_matter", (token.text or "").strip()))
        self._template.exact.append(token.span)
        return token.span[1]

    def _read_code(self, after: int) -> list[Statement]:
        text, language, all_code = self._text, self._language, self._template.code
        statements: list[Statement] = []
        verbatim: Pairing | None = None
        padding, trims = language.padding, language.trims
        waiting = self._search(after)[::-1]
        while waiting:
            number, start, content_start, content_end, end = waiting.pop()
            opening, closing, words, traits, kind = language.delimiters[number]
            is_doubtful = verbatim or kind == _COMMENT
            if is_doubtful and (later := self._true_start(opening, start, end, verbatim)):
                waiting += self._find(later, end)[::-1]
                continue
            if traits & _WITH_MARKS:
                content_start, content_end = start, end
            contents = text[content_start:content_end].strip(padding)
            before, behind, eats_line_end = language.edges[number]
            trims_before = text[start + before : start + before + 1] in trims
            trims_after = text[end - behind] in trims
            code = Code(
                (start, end), _KINDS[kind], contents, (), trims_before, trims_after, eats_line_end
            )
            all_code.append(code)
            for helper, tag in language.writers:
                code.writes += tag * (helper in text[start:end])
            if kind not in _MAY_BE_STATEMENTS:
                continue
            for meaning in language.meanings(contents if closing or words else opening):
                if verbatim and verbatim not in meaning.closes:
                    continue
                statements.append((code, meaning))
                opens = meaning.opens
                verbatim = opens if opens and opens[0].is_verbatim else None
        return statements

    def _true_start(self, opening: str, start: int, end: int, verbatim: Pairing | None) -> int:
        """Where to look again if this only seemed to be code, or else 0."""
        text = self._text
        if verbatim:
            # An opening mark that is only quoted there must not swallow the block's end.
            ends = (text.find(w, start, end) for w in verbatim[0].sentence.objects.words)
            before = max(ends)
            rows = self._language.delimiters if before > 0 else ()
            return max([0, *(text.rfind(row.open, start + 1, before) for row in rows)])
        if text.find(opening, start + 1, end) < 0:
            return 0
        # In a style sheet, `{#id` is likelier a rule than a comment that holds another.
        spans = self._raw_text_spans
        index = bisect(spans, (start, len(text))) - 1
        return spans[index][1] if index >= 0 and start < spans[index][1] < end else 0

    def _search(self, after: int) -> list[_Found]:
        if self._language.counts_everywhere:
            return self._find(after, len(self._text))
        found = []
        for token in tokenize(self._text, grammar=self._grammar):
            if token.kind in ("start_tag", "end_tag", "instruction") and token.span[0] >= after:
                found += self._find(*token.span, is_in_text=token.kind == "instruction")
        return found

    def _find(self, start: int, end: int, *, is_in_text: bool = True) -> list[_Found]:
        return self._grammar._engine.find_code(self._bytes, start, end, is_in_text)

    @cached_property
    def _bytes(self) -> bytes:
        return narrowed(self._text)

    @cached_property
    def _document(self) -> Document:
        return parse(self._text, grammar=self._grammar)

    @cached_property
    def _elements(self) -> list[Element]:
        return [node for node in self._document.descendants() if isinstance(node, Element)]

    @cached_property
    def _raw_text_spans(self) -> list[Span]:
        names = self._grammar.raw_text_elements
        return [c.span for e in self._elements if e.tag in names for c in e.children[:1]]

    def _sections(self) -> Iterator[Span]:
        """The elements that hold another language."""
        compilation = self._grammar._compilation
        attribute, markup = (
            compilation.tables.language_attribute,
            compilation.tables.markup_language,
        )
        for element in self._elements:
            language = element.attrs.get(attribute) or markup
            if language.lower() != markup.lower() and compilation.may_be_section(element.tag):
                yield element.span

    def _attribute_blocks(self) -> Iterator[Block]:
        rules = self._language.attributes
        taken: set[tuple[Element, str]] = set()
        for element in self._elements:
            for name in element.attrs:
                rule = rules.get(name) or rules.get(f"{name[0]}...")
                if rule and (element, name) not in taken:
                    yield self._attribute_block(element, name, rule, taken)

    def _attribute_block(
        self, first: Element, attribute: str, rule: BlockRule, taken: set[tuple[Element, str]]
    ) -> Block:
        block = Block(rule.kind, first.span, rule.is_exact, attribute=attribute)
        element: Element | None = first
        name: str | None = attribute
        while element is not None and name:
            taken.add((element, name))
            condition = element.attrs[name] or (name if element is first else None)
            is_negated = rule.is_negated and element is first
            new_branch(self._language, block, None, 0, condition, is_negated).span = element.span
            block.span = first.span[0], element.span[1]
            element = element.next_element
            names = () if element is None else element.attrs
            name = next((n for n in rule.sentence.followers.words if n in names), None)
        return block


def _find_parents(blocks: list[Block]) -> None:
    around: list[Block] = []
    for block in blocks:
        while around and around[-1].span[1] < block.span[1]:
            around.pop()
        block.parent = _branch_at(around[-1], block.span[0]) if around else None
        around.append(block)


def _branch_at(block: Block, offset: int) -> Branch:
    index = bisect(block.branches, offset, key=lambda branch: branch.span[0])
    return block.branches[max(index - 1, 0)]


def merged(spans: Iterable[Span]) -> list[Span]:
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start < result[-1][1]:
            result[-1] = result[-1][0], max(end, result[-1][1])
        else:
            result.append((start, end))
    return result
