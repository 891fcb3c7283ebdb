"""Reading the TOML files that people write: rule files, and an extractor's options."""

import os
import tomllib
from typing import Any

import webencodings


def read_versioned(path: str | os.PathLike[str], version: int) -> dict[str, Any]:
    """The file's table, without its `version`. A fault in its contents raises ValueError."""
    with open(path, "rb") as file:
        table = _parse(file.read())
    found = table.pop("version", None)
    if found is None:
        raise ValueError(f"version: this key is missing; start the file with 'version = {version}'")
    if type(found) is not int or found != version:
        raise ValueError(f"version: this release reads version {version}, not {found!r}")
    return table


def _parse(data: bytes) -> dict[str, Any]:
    try:
        text = webencodings.decode(data, webencodings.UTF8, "strict")[0]
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ValueError(f"line {line} is not UTF-8; save the file as UTF-8") from None
    if "\0" in text:
        raise ValueError("this is not UTF-8, or UTF-16 with a byte-order mark")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        hint = "; put a pattern or a Windows path in 'single quotes'" * ("'\\'" in str(error))
        raise ValueError(f"this is not TOML: {error}{hint}") from None
