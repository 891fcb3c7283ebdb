"""The error for a selector that cannot be used."""

_CONTEXT = 60


class SelectorError(ValueError):
    """A selector is wrong, or cannot be decided where it is used.

    `position` is the index of the fault in `selector`, and `reason` says what the fault is.
    """

    __module__ = "tagloom"
    _noun = "selector"

    def __init__(self, reason: str, selector: str, position: int) -> None:
        super().__init__(reason, selector, position)
        self.reason = reason
        self.selector = selector
        self.position = position

    def __str__(self) -> str:
        start = max(0, self.position - _CONTEXT)
        excerpt = self.selector[start : self.position + _CONTEXT]
        shown = "".join(character if character.isprintable() else " " for character in excerpt)
        caret = " " * (self.position - start) + "^"
        place = f"column {self.position + 1} of the {self._noun}"
        return f"{self.reason} ({place})\n  {shown}\n  {caret}"
