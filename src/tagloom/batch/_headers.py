"""Named fields, as WARC and HTTP both write them."""

import re
from collections.abc import Iterator, Mapping

LONGEST_HEADER = 1 << 20
HEADER_END = re.compile(rb"\n\r?\n")

_FOLD = re.compile(rb"\r?\n[\t ]+")
_NAME = re.compile(rb"\n([^\n:]+):")
_SIMPLE_VALUE = re.compile(rb": ([!-~][ -~]*+)\r\n(?![\t ])")
_VALUE = re.compile(rb"[\t ]*:[\t ]*([^\n]*(?:\n[\t ][^\n]*)*)")


def text_of(header: bytes) -> str:
    """Servers send UTF-8, or else Latin-1, and say nothing of which."""
    try:
        return header.decode()
    except UnicodeDecodeError:
        return header.decode("latin-1")


class Headers(Mapping[str, str]):
    """The fields after a first line, by name in any letter case. A repeated name has its values
    joined by commas. Few are ever asked for, so each is looked for only then."""

    __slots__ = ("_lines", "_lower")

    def __init__(self, lines: bytes) -> None:
        self._lines, self._lower = lines, lines.lower()

    def find(self, start: bytes) -> str | None:
        """The value of the lines with that start: a line feed, and a name in lower case."""
        lower = self._lower
        if (place := lower.find(start)) < 0:
            return None
        after = place + len(start)
        if (simple := _SIMPLE_VALUE.match(self._lines, after)) and lower.find(start, after) < 0:
            return simple[1].decode().rstrip()
        values = []
        while place >= 0:
            if value := _VALUE.match(self._lines, place + len(start)):
                values.append(value[1].rstrip())
            place = lower.find(start, place + 1)
        joined = b", ".join(values)
        if 0x0A in joined:
            joined = _FOLD.sub(b" ", joined).strip()
        return text_of(joined) if values else None

    def __getitem__(self, name: str) -> str:
        value = self.find(b"\n" + name.encode("latin-1", "replace").lower())
        if value is None:
            raise KeyError(name)
        return value

    def __iter__(self) -> Iterator[str]:
        names = (
            name.rstrip(b"\t ") for name in _NAME.findall(self._lower) if name[0] not in b"\t "
        )
        return (name.decode("latin-1") for name in dict.fromkeys(names))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return f"Headers({dict(self)!r})"
