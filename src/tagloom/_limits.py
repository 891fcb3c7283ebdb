"""The bounds on what one parse may use, and the error for passing one."""

from __future__ import annotations

_MIB = 1 << 20
_LONGEST_TREE_INPUT = 4096 * _MIB - 1  # Its nodes have offsets of 32 bits.

_EXCESSES = {
    "open_elements": "more than {open_elements:,} elements are open at once",
    "attributes": "a tag has more than {attributes:,} attributes",
    "held_bytes": "a tag, a comment or other held-back input is longer than {held_bytes:,} bytes",
    "cloned_bytes": (
        "repairing misnested markup would clone more than {cloned_bytes:,} bytes plus "
        "{cloned_ratio:,} times the input"
    ),
    "tree_bytes": "the input to one tree is longer than {tree_bytes:,} bytes",
}


class Limits:
    """What one parse may use. Pass it as `limits=` to any entry point. Immutable."""

    # Not a dataclass: that module alone takes longer to import than this package may.
    open_elements: int
    attributes: int
    held_bytes: int
    cloned_bytes: int
    cloned_ratio: int
    tree_bytes: int

    def __init__(
        self,
        *,
        open_elements: int = 100_000,
        attributes: int = 100_000,
        held_bytes: int = 64 * _MIB,
        cloned_bytes: int = 16 * _MIB,
        cloned_ratio: int = 8,
        tree_bytes: int = 2048 * _MIB,
    ) -> None:
        vars(self).update(
            open_elements=open_elements,
            attributes=attributes,
            held_bytes=held_bytes,
            cloned_bytes=cloned_bytes,
            cloned_ratio=cloned_ratio,
            tree_bytes=tree_bytes,
        )
        for name, value in vars(self).items():
            if not isinstance(value, int) or isinstance(value, bool):
                raise TypeError(f"the limit {name} must be an int, not {type(value).__name__}")
            if value < 0:
                raise ValueError(f"the limit {name} must not be negative, but is {value}")

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"Limits is immutable; make a new one with Limits({name}=...)")

    def __delattr__(self, name: str) -> None:
        raise AttributeError("Limits is immutable")

    def __eq__(self, other: object) -> bool:
        return vars(self) == vars(other) if isinstance(other, Limits) else NotImplemented

    def __hash__(self) -> int:
        return hash(tuple(vars(self).values()))

    def __repr__(self) -> str:
        return f"Limits({', '.join(f'{name}={value}' for name, value in vars(self).items())})"


class LimitError(ValueError):
    """The input passed one of the `Limits`: the one named by `limit`, at `line` and `column`."""

    def __init__(self, limit: str, limits: Limits, line: int, column: int) -> None:
        super().__init__(limit, limits, line, column)
        self.limit = limit
        self.limits = limits
        self.line = line
        self.column = column

    @property
    def message(self) -> str:
        """What happened and how to allow it, without the position."""
        if self.limit == "tree_bytes" and self.limits.tree_bytes >= _LONGEST_TREE_INPUT:
            return "one tree can hold no more than 4 GiB of input; a stream has no such limit"
        excess = _EXCESSES[self.limit].format_map(vars(self.limits))
        return f"{excess}; to allow more, pass limits=tagloom.Limits({self.limit}=...)"

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column}: {self.message}"
