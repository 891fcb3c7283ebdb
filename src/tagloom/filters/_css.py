"""Declarations in style attributes and style sheets."""

import re
from collections.abc import Callable

import tinycss2

# Up to a semicolon that is outside strings, comments and brackets.
_DECLARATION = re.compile(
    r"""(?:"(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?|/\*.*?(?:\*/|\Z)|\([^)]*+\)?|\\.|[^;])++;?\s*""",
    re.DOTALL,
)


def without_properties(style: str, is_unwanted: Callable[[str], object]) -> str:
    """A style attribute's value without some declarations, and otherwise as it was written."""

    def kept(match: re.Match[str]) -> str:
        parsed = tinycss2.parse_one_declaration(match[0].rstrip().rstrip(";"), skip_comments=True)
        return "" if parsed.type == "declaration" and is_unwanted(parsed.lower_name) else match[0]

    rest = _DECLARATION.sub(kept, style)
    return style if rest == style else rest.strip()


def declarations(**values: tuple[str, str | None]) -> str:
    """Declarations that override a page's own, from `keyword=(property, value or None)`."""
    written = []
    for keyword, (name, value) in values.items():
        if value is None:
            continue
        # What follows the value must still stand apart from it.
        *tokens, last = tinycss2.parse_component_value_list(f"{value};") or [None]
        if last != ";" or not tokens or re.search(r"[;{}<!\\]", value):
            raise ValueError(f"{keyword}: {value!r} is not a CSS value")
        ascii_value = re.sub(r"[^\0-~]", lambda match: f"\\{ord(match[0]):x} ", value)
        written.append(f"{name}:{ascii_value}!important")
    return ";".join(written)
