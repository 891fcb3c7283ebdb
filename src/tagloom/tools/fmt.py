"""Indents a page or a template, without changing the text that it renders."""

import contextlib
from itertools import pairwise
from typing import Any, overload

import tagloom
from tagloom import Grammar
from tagloom.grammar import Template
from tagloom.tools._directives import kept_from_fmt
from tagloom.tools._indenting import Indenter
from tagloom.tools._nesting import DoubtError as DoubtError
from tagloom.tools._nesting import Nesting
from tagloom.tools._spacing import Stretches
from tagloom.tools._text import (
    UNREAD_FRONT_MATTER,
    decode,
    encode,
    for_text,
    has_unread_front_matter,
    is_surely_ascii,
    read_whole,
)

INDENT = 2

# White space is not spelt in these as it is in ASCII.
_WIDE_ENCODINGS = ("utf-16le", "utf-16be", "iso-2022-jp")


@overload
def reformat(
    source: str, *, indent: int = ..., supply: bool = ..., mark: bool = ..., **parsing: Any
) -> str: ...
@overload
def reformat(
    source: Any, *, indent: int = ..., supply: bool = ..., mark: bool = ..., **parsing: Any
) -> Any: ...
def reformat(
    source: Any, *, indent: int = INDENT, supply: bool = True, mark: bool = False, **parsing: Any
) -> str | bytes:
    """The source with its lines indented: a str for a str, and otherwise bytes in its encoding.

    The grammar is `html` unless `grammar` names another. A plain page also gets the tags that it
    leaves to the parser, unless `supply` is false; a template gets them only with `mark`, which
    puts a comment beside each. Where formatting might change what a template renders, it comes
    back as it was.
    """
    if not isinstance(indent, int) or not 0 <= indent <= 8:
        raise ValueError(f"indent must be a number of spaces from 0 to 8, not {indent!r}")
    grammar = parsing.get("grammar") or "html"
    options = parsing | {
        "grammar": grammar if isinstance(grammar, Grammar) else Grammar.load(grammar)
    }
    page = read_whole(source, options)
    with contextlib.suppress(DoubtError):
        if isinstance(page, str):
            return _format_text(page, options, indent, supply, mark)
        return format_page(page, options, indent=indent, supply=supply, mark=mark)
    return page


def format_page(
    page: bytes,
    options: dict[str, Any],
    *,
    indent: int = INDENT,
    supply: bool = True,
    mark: bool = False,
) -> bytes:
    """The same for bytes and a loaded grammar. It raises DoubtError to leave a page as it is."""
    if _is_for_templates(options["grammar"]) and is_surely_ascii(page, options):
        return _format_text(page.decode(), options, indent, supply, mark).encode()
    encoding = tagloom.parse(page, **options).encoding
    if not _is_for_templates(options["grammar"]) and encoding not in _WIDE_ENCODINGS:
        return _format_plain(page, for_text(options) | {"encoding": encoding}, indent, supply, mark)
    text = decode(page, encoding)
    formatted = _format_text(text, options, indent, supply, mark)
    if formatted == text:
        return page
    old = encode(text, encoding)
    if not page.endswith(old) or decode(page.removesuffix(old), encoding):
        raise DoubtError(f"some of its bytes would not survive being read as {encoding}")
    return page.removesuffix(old) + encode(formatted, encoding)


def _is_for_templates(grammar: Grammar) -> bool:
    """Conditional comments are no template code."""
    return not all(opening.startswith("<!") for opening, _ in grammar.delimiters)


def _is_xml(text: str, template: Template) -> bool:
    """Code may come before the declaration, or write it."""
    declaration = text.find("<?xml ")
    if declaration < 0 or "<html" in text:
        return False
    spans = [(0, 0), *(code.span for code in template.code), (declaration, declaration)]
    return not any("<" in text[a[1] : min(b[0], declaration)] for a, b in pairwise(spans))


def _refuse_front_matter(text: str, template: Template) -> None:
    if has_unread_front_matter(text, template):
        raise DoubtError(UNREAD_FRONT_MATTER)


def _format_text(text: str, options: dict[str, Any], indent: int, supply: bool, mark: bool) -> str:
    if text.startswith("\ufeff"):
        return "\ufeff" + _format_text(text[1:], options, indent, supply, mark)
    if _is_for_templates(options["grammar"]):
        return _format_template(text, for_text(options), indent, supply, mark)
    page = text.encode(errors="surrogatepass")
    page = _format_plain(page, for_text(options) | {"encoding": "utf-8"}, indent, supply, mark)
    return page.decode(errors="surrogatepass")


def _format_plain(
    page: bytes, options: dict[str, Any], indent: int, supply: bool, mark: bool
) -> bytes:
    from tagloom.tools._supplying import settled

    _refuse_front_matter(page.decode(errors="replace"), Template())
    return settled(page, options, b" " * indent, supply=supply, mark=mark)


def _format_template(
    text: str, options: dict[str, Any], indent: int, supply: bool, mark: bool
) -> str:
    if "<" not in text:
        return text
    template = options["grammar"].template(text)
    for _, code, message in template.faults:
        raise DoubtError.at(text, code.span[0], message)
    if _is_xml(text, template):
        raise DoubtError("it is XML")
    _refuse_front_matter(text, template)
    nesting = Nesting(text, template, options, mark=mark)
    if not nesting.is_html:
        return text
    kept = kept_from_fmt(text, (code.span for code in template.code))
    fixed = Stretches([*nesting.fixed, *((start - 1, end + 1) for start, end in kept)])
    marks = [
        (offset, addition)
        for offset, addition in nesting.marks
        if (supply or addition.startswith("<!")) and not fixed.overlaps(offset, offset)
    ]
    if not marks:
        return Indenter(text, nesting.pieces, fixed, " " * indent).laid_out()
    pieces: list[str] = []
    done = 0
    for offset, addition in sorted(marks, key=lambda mark: mark[0]):
        pieces += text[done:offset], addition
        done = offset
    return _format_template("".join([*pieces, text[done:]]), options, indent, supply, False)
