"""A walk that meets each element twice, at any depth."""

from collections.abc import Callable, Iterator

from tagloom import Document, Element, Node

# Lines are indented no further than this, or a deep tree's output would be quadratic.
DEEPEST_INDENT = 64


def walk(
    document: Document, skips_contents: Callable[[Element], bool] | None = None
) -> Iterator[tuple[Node, int, bool]]:
    """Yields (node, depth, is_leaving) in document order. Only elements are ever left."""
    parents: list[Element] = []
    siblings = [iter(document.children)]
    while siblings:
        node = next(siblings[-1], None)
        if node is None:
            siblings.pop()
            if parents:
                yield parents.pop(), len(parents), True
            continue
        yield node, len(parents), False
        if isinstance(node, Element):
            parents.append(node)
            siblings.append(iter(() if skips_contents and skips_contents(node) else node.children))
