"""Inserted markup in a page whose encoding lacks some of its characters."""

from typing import TYPE_CHECKING

from tagloom._parser import tokenize
from tagloom._vocabulary import RAW_TEXT

if TYPE_CHECKING:
    from tagloom._core.source import Codec


def encode_markup(markup: str, codec: "Codec") -> bytes:
    """Encode markup with references for what the page lacks, but only where they are read."""
    return b"".join(
        codec.to_core(str(token.raw), token.kind != "comment" and token.container not in RAW_TEXT)
        for token in tokenize(markup)
    )
