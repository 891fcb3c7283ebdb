"""The sets of tag names that the tools judge by, for tools of your own."""

from tagloom._vocabulary import (
    BLOCKS,
    ESCAPABLE_RAW_TEXT,
    FORMATTING,
    PREFORMATTED,
    RAW_TEXT,
    TABLE_PARTS,
    UNRENDERED,
    VOID,
)

__all__ = [
    "BLOCKS",
    "ESCAPABLE_RAW_TEXT",
    "FORMATTING",
    "PREFORMATTED",
    "RAW_TEXT",
    "TABLE_PARTS",
    "UNRENDERED",
    "VOID",
]
