"""Declarations in style attributes and style sheets."""

import re
from collections.abc import Callable

from tagloom._core.urls import declarations_in
from tagloom.urls._spelling import css_in_ascii


def without_properties(style: str, is_unwanted: Callable[[str], object]) -> str:
    """A style attribute's value without some declarations, and otherwise as it was written."""
    rest = "".join(
        written
        for name, written in declarations_in(style)
        if not (name and is_unwanted(name.lower()))
    )
    return style if rest == style else rest.strip()


def declarations(**values: tuple[str, str | None]) -> str:
    """Declarations that override a page's own, from `keyword=(property, value or None)`."""
    written = []
    for keyword, (name, value) in values.items():
        if value is None:
            continue
        # What follows the value must still stand apart from it.
        stands_apart = len(declarations_in(f"{name}:{value};next:")) == 2
        if not stands_apart or not value.strip() or re.search(r"[;{}<!\\]", value):
            raise ValueError(f"{keyword}: {value!r} is not a CSS value")
        written.append(f"{name}:{css_in_ascii(value)}!important")
    return ";".join(written)
