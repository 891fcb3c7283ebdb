"""Exit statuses, messages and colour."""

import json
import os
import re
import sys
import zlib
from typing import TextIO

from tagloom._limits import LimitError

SUCCESS = 0
FAILURE = 1  # findings, or some inputs failed

# What a bad file or a bad page raises: these get a message, never a traceback.
INPUT_ERRORS = (OSError, EOFError, zlib.error, ValueError, MemoryError)

_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}
_CONTROLS = {code: "\ufffd" for code in (*range(0x20), *range(0x7F, 0xA0)) if code != ord("\t")}
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\ud800-\udfff]")
_encode_json = json.JSONEncoder(ensure_ascii=False).encode


class UsageError(Exception):
    """The command line is wrong. Raised from `run`, it shows the usage and exits with 2."""


def in_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def paint(text: str, style: str, enabled: bool) -> str:
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if enabled else text


def printable(text: str) -> str:
    """One line of the same length that cannot command a terminal."""
    return text if text.isprintable() else text.translate(_CONTROLS)


def inert(text: str) -> str:
    """The same for several lines."""
    return "\n".join(map(printable, text.split("\n")))


def to_json(value: object) -> str:
    """One line of JSON that is valid UTF-8 and cannot command a terminal. The bytes of a file's
    name that are not UTF-8 become lone surrogates, as in `os.fsdecode`."""
    return _UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", _encode_json(value))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def report(message: str) -> None:
    """Tells the user on standard error that something failed."""
    print(paint("tagloom:", "red", in_colour(sys.stderr)), inert(message), file=sys.stderr)


def with_option(message: str) -> str:
    """Advice on a limit, as the command takes it."""
    return re.sub(r"limits=tagloom\.Limits\((\w+)=\.\.\.\)", r"--limit \1=N", message)


def describe(error: BaseException, name: str | None = None) -> str:
    """A message for an error, after the name of the input that caused it."""
    message = str(error)
    if isinstance(error, OSError) and error.strerror:
        name, message = error.filename or name, error.strerror
    elif isinstance(error, LimitError):
        name = f"{name or '<input>'}:{error.line}:{error.column}"
        message = with_option(error.message)
    elif isinstance(error, MemoryError):
        message = "out of memory"
    return f"{name}: {message}" if name else message
