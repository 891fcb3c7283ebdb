"""Writes out a page's virtual tags and indents it, without changing the text that it renders."""

import os
from collections.abc import Iterator
from typing import Any

import tagloom
from tagloom import Document, Element
from tagloom._core.source import codec_for
from tagloom._encoding.charsets import charset_named
from tagloom.tools._browser import Browser, end_tag_for, lacks_end_tag, parse_as_browser
from tagloom.tools._expressions import with_stand_ins
from tagloom.tools._layout import CRUFT_MARK, SUPPLIED_MARK, is_verbatim, lay_out
from tagloom.tools._spacing import WHITE_SPACE, Spacing
from tagloom.tools._splices import Splice, splice, splice_harmless
from tagloom.tools._templates import elements_in_doubt, is_statement
from tagloom.tools._text import encode
from tagloom.tools._walk import walk

# In tag soup, a tag that is supplied or a line that is broken can make room for another.
_MOST_PASSES = 8


def format_page(
    page: bytes,
    options: dict[str, Any],
    *,
    indent: int = 2,
    supply: bool = True,
    mark: bool = False,
) -> bytes:
    """The formatted page, in its own encoding and with its own line ends."""
    encoding = tagloom.parse(page, **options).encoding
    # The layout looks for white space in the bytes, which must therefore spell it as ASCII does.
    charset = charset_named(encoding) if codec_for(encoding).is_transcoded else None
    if charset:
        page = charset.decode(page).encode()
    options = options | {"encoding": "utf-8" if charset else encoding}
    # Nothing in a template's {{ "</script>" }} may pass for a tag. Latin-1 keeps every byte.
    stand_in = os.urandom(16).hex()
    text = with_stand_ins(page.decode("latin-1"), options["grammar"], {"<": stand_in})
    page = _settled(text.encode("latin-1"), options, b" " * indent, supply=supply, mark=mark)
    page = page.replace(stand_in.encode(), b"<")
    return charset.encode(page.decode()) if charset else page


def _settled(
    page: bytes, options: dict[str, Any], indent: bytes, *, supply: bool, mark: bool
) -> bytes:
    """Supplies tags and lays the page out, until that changes nothing more."""
    is_template = bool(options["grammar"].delimiters)

    def skeleton(page: bytes) -> bytes:
        """A browser's tree and the grammar's, but for white space and our marks."""
        html = (parse_as_browser(page, options).html + tagloom.parse(page, **options).html).encode()
        for comment in (SUPPLIED_MARK, CRUFT_MARK):
            html = html.replace(comment, b"")
        return html.translate(None, WHITE_SPACE)

    for _ in range(_MOST_PASSES):
        document = tagloom.parse(page, **options)
        tree = parse_as_browser(_without_statements(page, document), options)
        browser, spacing = Browser(tree), Spacing(page, tree)
        additions = list(_additions(page, document, browser, spacing, supply, mark, is_template))
        changed = splice_harmless(page, additions, skeleton)
        if changed != page:
            page = changed
            continue
        changed = lay_out(page, document, spacing, indent)
        is_settled = changed == page or skeleton(changed) == skeleton(page)
        page = changed
        if is_settled:
            break
    return page


def _without_statements(page: bytes, document: Document) -> bytes:
    """A browser never sees a template's statements, so white space takes their places."""
    spans = (node.span for node in document.descendants() if is_statement(node))
    return splice(page, (Splice(start, end, b" " * (end - start)) for start, end in spans))


def _additions(
    page: bytes,
    document: Document,
    browser: Browser,
    spacing: Spacing,
    supply: bool,
    mark: bool,
    is_template: bool,
) -> Iterator[Splice]:
    """The virtual tags that a browser seems to agree with, and the marks."""
    branching = elements_in_doubt(document)
    unended = {
        (repair.element, repair.opened.offset)
        for repair in document.repairs
        if repair.kind == "virtual_end" and repair.opened
    }

    def may_end(start: int, end: int) -> bool:
        # A browser keeps elements open past </body>, but only white space goes into them there.
        is_last = end >= spacing.end_of_content and not browser.reopens(start)
        return not spacing.is_fixed(end, end) and (is_last or browser.ends_for_good(start, end))

    for node, _, is_leaving in walk(document, is_verbatim):
        start, end = node.span
        if not isinstance(node, Element):
            is_unmarked = node.kind == "cruft" and not page.endswith(CRUFT_MARK, 0, start)
            if mark and is_unmarked and not spacing.is_fixed(start, start):
                yield Splice(start, start, CRUFT_MARK)
            continue
        # A template may be a part of a page, and may put an element's start in a loop.
        if not supply or node in branching or (is_template and not node.start_tag):
            continue
        is_unended = is_leaving and (node.tag, start) in unended and lacks_end_tag(node)
        if not is_leaving and not node.start_tag and browser.starts(node.tag, start):
            offset, tag = start, f"<{node.tag}>"
        elif is_unended and may_end(start, end):
            offset, tag = end, end_tag_for(node)
        else:
            continue
        yield Splice(offset, offset, encode(tag, document.encoding) + SUPPLIED_MARK * mark)
