"""Reading the TOML files that people write: rules, options, schemas and settings."""

import os
import tomllib
from typing import Any

import webencodings


def read_versioned(path: str | os.PathLike[str], version: int) -> dict[str, Any]:
    """The file's table, without its `version`. A fault in its contents raises ValueError."""
    table = read_toml(path)
    take_version(table, version)
    return table


def read_toml(path: str | os.PathLike[str]) -> dict[str, Any]:
    """The file's table. A fault in its contents raises ValueError."""
    with open(path, "rb") as file:
        return _parse(decode_saved(file.read()))


def take_version(table: dict[str, Any], newest: int) -> int:
    """Removes the table's `version`, which must be from 1 to `newest`, and returns it."""
    found = table.pop("version", None)
    if found is None:
        raise ValueError(f"version: this key is missing; start the file with 'version = {newest}'")
    if type(found) is not int or not 1 <= found <= newest:
        known = f"versions 1 to {newest}" if newest > 1 else "version 1"
        raise ValueError(f"version: this release reads {known}, not {found!r}")
    return found


def decode_saved(data: bytes) -> str:
    """A file as editors save one: in UTF-8, or in UTF-16 with a byte-order mark."""
    try:
        text: str = webencodings.decode(data, webencodings.UTF8, "strict")[0]
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {line} is not UTF-8; save the file as UTF-8") from None
    if "\0" in text:
        raise ValueError("this is not UTF-8, or UTF-16 with a byte-order mark")
    return text


def _parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError("its lists or tables are nested too deeply") from None
    except tomllib.TOMLDecodeError as error:
        hint = "; put a pattern or a Windows path in 'single quotes'" * ("'\\'" in str(error))
        raise ValueError(f"this is not TOML: {error}{hint}") from None
