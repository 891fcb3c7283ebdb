"""A message's header fields."""

import re
from collections.abc import Iterable, Iterator, MutableMapping
from typing import Any, TypeAlias

Fields: TypeAlias = list[tuple[str, str]]

_NAME = re.compile(r"[-!#$%&'*+.^_`|~0-9A-Za-z]+")
_VALUE = re.compile(r"[\t -~\x80-\xff]*")


def decoded(fields: Iterable[tuple[bytes, bytes]]) -> Fields:
    return [(name.decode("latin-1"), value.decode("latin-1")) for name, value in fields]


def encoded(fields: Fields) -> list[tuple[bytes, bytes]]:
    return [(name.encode("latin-1"), value.encode("latin-1")) for name, value in fields]


class Headers(MutableMapping[str, str]):
    """Values by name, in any letter case. Those of a repeated field are joined."""

    def __init__(self, fields: Iterable[tuple[str, str]] = ()) -> None:
        self.fields: Fields = list(fields)

    def get_all(self, name: str) -> list[str]:
        name = name.lower()
        return [value for key, value in self.fields if key.lower() == name]

    def add(self, name: str, value: str) -> None:
        """Adds a field beside any of the same name, as Set-Cookie needs."""
        self.fields.append(_checked(name, value))

    # The inherited `get` and `in` would raise and catch an exception for each absent field.
    def get(self, name: str, default: Any = None) -> Any:
        if not (values := self.get_all(name)):
            return default
        return ("; " if name.lower() == "cookie" else ", ").join(values)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and bool(self.get_all(name))

    def __getitem__(self, name: str) -> str:
        value: str | None = self.get(name)
        if value is None:
            raise KeyError(name)
        return value

    def __setitem__(self, name: str, value: str) -> None:
        field = _checked(name, value)
        self.fields = [*without(self.fields, [name.lower()]), field]

    def __delitem__(self, name: str) -> None:
        if name not in self:
            raise KeyError(name)
        self.fields = without(self.fields, [name.lower()])

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys(name.lower() for name, _ in self.fields))

    def __len__(self) -> int:
        return len(list(iter(self)))

    def __repr__(self) -> str:
        return f"Headers({self.fields!r})"


def without(fields: Fields, names: Iterable[str]) -> Fields:
    unwanted = frozenset(names)
    return [field for field in fields if field[0].lower() not in unwanted]


def items_of(headers: Headers, name: str) -> list[str]:
    """The members of a field that is a list."""
    return [item.strip() for item in headers.get(name, "").split(",") if item.strip()]


def words_of(headers: Headers, name: str) -> list[str]:
    return [item.lower() for item in items_of(headers, name)]


def vary_by(headers: Headers, names: Iterable[str]) -> None:
    known = words_of(headers, "vary")
    if "*" not in known and (new := [name for name in names if name.lower() not in known]):
        headers["Vary"] = ", ".join(items_of(headers, "vary") + new)


def _checked(name: str, value: str) -> tuple[str, str]:
    if not _NAME.fullmatch(name):
        raise ValueError(f"{name!r} is not a header's name")
    if not _VALUE.fullmatch(value):
        raise ValueError(f"{name}: a header can hold only one line of Latin-1, not {value!r}")
    return name, value.strip()
