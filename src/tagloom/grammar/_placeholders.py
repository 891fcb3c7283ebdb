"""Template code and merge tags in a value, such as a URL, which a filter must leave alone."""

from collections.abc import Iterator
from functools import cache

from tagloom.grammar._files import shipped_text
from tagloom.grammar._grammar import Grammar
from tagloom.grammar._language import marks_of
from tagloom.grammar._tables import Reading
from tagloom.grammar._template import Span
from tagloom.grammar._template_reader import merged, narrowed


@cache
def _usual_marks() -> tuple[tuple[str, str], ...]:
    return tuple(marks_of(shipped_text("placeholders").sentences))


def _plain_marks(grammar: Grammar | None) -> tuple[tuple[str, str], ...]:
    return (*_usual_marks(), *(grammar._compilation.language.merge_tags if grammar else ()))


def code_openers(grammar: Grammar | None) -> tuple[str, ...]:
    """Each placeholder starts with one of these."""
    rows = grammar._compilation.language.delimiters if grammar else ()
    own = (row.open.split()[0] for row in rows if not row.traits & Reading.ONLY_IN_TEXT)
    return tuple(dict.fromkeys((*(opening for opening, _ in _plain_marks(grammar)), *own)))


def code_spans(text: str, grammar: Grammar | None) -> list[Span]:
    """The grammar's code and merge tags, and the placeholders that any page may have. Of one that
    is never closed, just the opening mark counts."""
    spans = [span for marks in _plain_marks(grammar) for span in _spans_between(text, *marks)]
    if grammar and grammar.delimiters:
        code = grammar._engine.find_code(narrowed(text), 0, len(text), False)
        spans += ((found[1], found[4]) for found in code)
    return merged(spans)


def _spans_between(text: str, opening: str, closing: str) -> Iterator[Span]:
    last, end = text.rfind(closing), 0
    while (start := text.find(opening, end)) >= 0:
        end = start + len(opening)
        if end <= last:
            end = text.index(closing, end) + len(closing)
        yield start, end
