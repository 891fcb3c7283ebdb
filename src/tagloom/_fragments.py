"""The element within which a fragment is parsed."""

# In the order of the core's namespaces.
_PREFIXES = ("", "svg", "math")


def read_context(context: object) -> tuple[str, int]:
    """The name and the namespace of a context such as "tr", "svg" or "svg path"."""
    if not isinstance(context, str):
        raise TypeError(f"context must be an element's name, not {type(context).__name__}")
    prefix, _, name = str.rpartition(context, " ")
    if not prefix and name.lower() in _PREFIXES:
        prefix = name
    if prefix.lower() not in _PREFIXES or not name[:1].isalpha() or ">" in name:
        raise ValueError(
            f"context must be an element's name, such as 'tr' or 'svg path', not {context!r}"
        )
    return str.__str__(name), _PREFIXES.index(prefix.lower())
