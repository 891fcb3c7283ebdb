"""A template's expressions, statements and comments, as its engine reads them.

A grammar's opaque span ends at the first closing mark, even one in a string, and does not count in
a script, a style sheet or a title, where `{#` and `{{` have other uses. The reading here is strict
enough to hold everywhere: it knows strings and braces, and stays within a line.
"""

import re

from tagloom import Grammar

_STRING = r"""(?:"(?:[^"\\\r\n]|\\.)*+"|'(?:[^'\\\r\n]|\\.)*+')"""
_CODE = rf"""{_STRING}|[^{{}}"'\\\r\n]"""


def _within_braces(depth: int) -> str:
    return rf"(?:{_CODE}|\{{{_within_braces(depth - 1)}\}}?+)*+" if depth else rf"(?:{_CODE})*+"


# Closing marks are optional, so that a search never reads the same stretch again.
_SPAN = re.compile(
    rf"\{{\{{{_within_braces(4)}(\}}\}})?"
    rf"|\{{%(?:(?!%\}})(?:{_CODE}|\}}|\{{(?!%)))*+(%\}})?"
    r"|\{#(?:(?!#\}|\{#).)*+(#\})?"
)


def with_stand_ins(text: str, grammar: Grammar, stand_ins: dict[str, str]) -> str:
    """The text with some characters replaced, between the marks that the grammar knows."""
    table = str.maketrans(stand_ins)

    def replaced(match: re.Match[str]) -> str:
        opening, inside, closing = match[0][:2], match[0][2:-2], match[0][-2:]
        is_span = match.lastindex and (opening, closing) in grammar.delimiters
        return opening + inside.translate(table) + closing if is_span else match[0]

    return _SPAN.sub(replaced, text)
