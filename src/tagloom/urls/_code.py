"""Template code among URLs. What is code is for the grammar to say."""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tagloom.grammar import Grammar


class TemplateCode:
    """That of a grammar, or with None the placeholders that any page may have."""

    def __init__(self, grammar: "Grammar | None") -> None:
        # The link extractor uses this package too, and should not load the grammars.
        from tagloom.grammar._placeholders import code_openers, code_spans

        self._grammar, self._spans = grammar, code_spans
        # A value with none of these has no code.
        self.marks = tuple(opener.encode() for opener in code_openers(grammar))

    def pieces(self, text: str) -> list[str]:
        """The text, cut so that every second piece is code."""
        pieces, done = list[str](), 0
        for start, end in self._spans(text, self._grammar):
            pieces += text[done:start], text[start:end]
            done = end
        return [*pieces, text[done:]]

    def outside(self, text: str, change: Callable[[str], str]) -> str:
        """The text, with each stretch between its code changed."""
        pieces = self.pieces(text)
        pieces[::2] = map(change, pieces[::2])
        return "".join(pieces)
