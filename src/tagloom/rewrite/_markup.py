"""What the place where something is inserted allows."""

from typing import TYPE_CHECKING, Literal

from tagloom._vocabulary import ESCAPABLE_RAW_TEXT, RAW_TEXT, VOID

if TYPE_CHECKING:
    from tagloom._core.source import Codec
    from tagloom.grammar import Grammar


def content_kind(
    tag: str, namespace: str, grammar: "Grammar | None", scripting: bool
) -> Literal["void", "raw", "escapable", "markup"]:
    """Say how an element's contents are read. Raw text has no references; escapable text has."""
    if namespace != "html":
        return "markup"
    if tag in (VOID if grammar is None else grammar.void_elements):
        return "void"
    if tag in (RAW_TEXT if grammar is None else grammar.raw_text_elements):
        return "raw"
    if scripting and tag == "noscript":
        return "raw"
    return "escapable" if tag in ESCAPABLE_RAW_TEXT else "markup"


def encode_markup(markup: str, codec: "Codec") -> bytes:
    """Encode markup for a page, with references for what it lacks, but only where they are read."""
    try:
        return codec.to_core(markup, False)
    except ValueError:
        from tagloom import tokenize

    return b"".join(
        codec.to_core(str(token.raw), token.kind != "comment" and token.container not in RAW_TEXT)
        for token in tokenize(markup)
    )
