"""Named fields, as WARC and HTTP both write them."""

import re
from collections.abc import Iterator, Mapping

LONGEST_HEADER = 1 << 20
HEADER_END = re.compile(rb"\n\r?\n")

_FOLD = re.compile(r"\r?\n[\t ]+")


def text_of(header: bytes) -> str:
    """Servers send UTF-8, or else Latin-1, and say nothing of which."""
    try:
        return header.decode()
    except UnicodeDecodeError:
        return header.decode("latin-1")


def fields_in(lines: str) -> dict[str, str]:
    """The values by their names in lower case. A line with no colon is passed over."""
    if "\n " in lines or "\n\t" in lines:
        lines = _FOLD.sub(" ", lines)
    return joined(
        [(each[0], each[2]) for line in lines.split("\n") if (each := line.partition(":"))[1]]
    )


def joined(pairs: list[tuple[str, str]]) -> dict[str, str]:
    """A repeated name has its values joined by commas."""
    fields = {name.strip().lower(): value.strip("\t\r ") for name, value in pairs}
    if len(fields) == len(pairs):
        return fields
    values: dict[str, list[str]] = {name: [] for name in fields}
    for name, value in pairs:
        values[name.strip().lower()].append(value.strip("\t\r "))
    return {name: ", ".join(each) for name, each in values.items()}


class Headers(Mapping[str, str]):
    """A response's headers, by name in any letter case."""

    def __init__(self, fields: dict[str, str]) -> None:
        self._fields = fields

    def __getitem__(self, name: str) -> str:
        return self._fields[name.lower()]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __repr__(self) -> str:
        return f"Headers({self._fields!r})"
