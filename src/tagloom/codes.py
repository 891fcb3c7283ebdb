"""The codes of parse errors, each with what it means."""

from tagloom._error_codes import ERROR_MESSAGES

__all__ = ["PARSE_ERRORS"]

PARSE_ERRORS = {
    code: message.format(tag="a tag", cause="a tag", element="an element", place="there")
    for code, message in ERROR_MESSAGES.items()
}
