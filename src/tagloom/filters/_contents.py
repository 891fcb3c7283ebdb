"""The stock filters that add markup and change words."""

import os
import re

from tagloom._io.toml import decode_saved
from tagloom.filters._chain import regex_for
from tagloom.filters._facts import digest_of, facts_of
from tagloom.filters._nonces import with_nonces
from tagloom.rewrite import Element, Rewriter, Text

_PLACES = ("before", "prepend", "append", "after")
# Text comes in pieces of 1 MiB. A regular expression's match across their ends may be this long.
_LONGEST_MATCH = 4096


def inject(
    rewriter: Rewriter,
    html: str | None = None,
    *,
    path: str | os.PathLike[str] | None = None,
    selector: str = "head",
    where: str = "append",
) -> None:
    """Inserts markup, or that of a file, at the first element that matches: once in a whole page,
    and never in a fragment. `where` is "before", "prepend", "append" or "after"."""
    if where not in _PLACES:
        raise ValueError(f"where: this must be one of {', '.join(_PLACES)}, not {where!r}")
    if (html is None) == (path is None):
        raise ValueError("give either html or path")
    markup = (html or "") if path is None else _read(rewriter, path)

    @rewriter.on("html, head, body")
    def note_page(element: Element) -> None:
        element._document.notes.setdefault(insert, "due")

    @rewriter.on(selector)
    def insert(element: Element) -> None:
        if element._document.notes.get(insert) == "due":
            element._document.notes[insert] = "done"
            getattr(element, where)(html=with_nonces(markup, rewriter, element.state))


def replace_text(
    rewriter: Rewriter,
    old: str,
    new: str,
    *,
    regex: bool = False,
    selector: str | None = None,
    outside: str | None = "textarea",
) -> None:
    """Replaces text with text, within `selector` and not within `outside`. Tags, comments, scripts
    and styles are never touched. With `regex`, it substitutes as `re.sub` does."""
    if not old:
        raise ValueError("old: this must not be empty")
    pattern = regex_for("old", old if regex else re.escape(old))
    template = new if regex else new.replace("\\", r"\\")
    try:
        pattern.sub(template, "")
    except (re.error, IndexError) as error:
        raise ValueError(f"new: {error}") from None

    def undecided_from(words: str) -> int:
        """Where the end starts that could be part of a match with the next piece."""
        start = max(0, len(words) - (_LONGEST_MATCH if regex else len(old) - 1))
        while not (regex or old.startswith(words[start:])):
            start += 1
        for match in pattern.finditer(words):
            if match.start() < start < match.end():
                return match.end()
        return start

    def replace(text: Text) -> None:
        if text.is_raw or text.parent_tag in ("script", "style"):  # In SVG these are not raw.
            return
        notes = text._document.notes
        words = notes.pop(replace, "") + text.text
        if text.continues:
            end = undecided_from(words)
            words, notes[replace] = words[:end], words[end:]
        if (words := pattern.sub(template, words)) != text.text:
            text.text = words

    # If no match can span lines, a live log can flow. Nothing may then be held back, since a run
    # that ends with a line has no last piece.
    register = rewriter.on_text if regex or "\n" in old else rewriter._on_lines
    register(selector, replace, outside=outside or None, templates=True)


def _read(rewriter: Rewriter, path: str | os.PathLike[str]) -> str:
    with open(path, "rb") as file:
        data = file.read()
    facts_of(rewriter).digests.append(digest_of(data))
    try:
        return decode_saved(data)
    except ValueError as error:
        raise ValueError(f"path: {os.fspath(path)}: {error}") from None
