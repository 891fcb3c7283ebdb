"""A tree of one's own, built live by the parser: python tree_handler.py page.html"""

import sys
from dataclasses import dataclass, field, replace
from pathlib import Path

import tagloom


@dataclass(eq=False)
class Node:
    kind: str
    name: str | None = None
    text: str = ""
    namespace: str = ""
    attrs: dict[str, str] = field(default_factory=dict)
    children: list["Node"] = field(default_factory=list, repr=False)
    parent: "Node | None" = field(default=None, repr=False)


class Handler(tagloom.TreeHandler[Node]):
    def create_document(self) -> Node:
        return Node("document")

    def create_element(self, name: str, namespace: str, attrs: dict[str, str]) -> Node:
        return Node("element", name, namespace=namespace, attrs=attrs)

    def create_comment(self, text: str) -> Node:
        return Node("comment", text=text)

    def create_doctype(self, name: str, public_id: str, system_id: str) -> Node:
        return Node("doctype", name, attrs={"public": public_id, "system": system_id})

    def create_instruction(self, target: str | None, text: str) -> Node:
        return Node("instruction", target, text)

    def create_cruft(self, source: str) -> Node:
        return Node("cruft", text=source)

    def append(self, parent: Node, child: Node | str) -> None:
        insert(parent, len(parent.children), child)

    def insert_before(self, sibling: Node, child: Node | str) -> None:
        insert(*place_of(sibling), child)

    def remove(self, element: Node) -> None:
        parent, index = place_of(element)
        parent.children.pop(index).parent = None

    def move_children(self, source: Node, target: Node) -> None:
        for child in source.children:
            self.append(target, child)
        source.children = []

    def add_attributes(self, element: Node, attrs: dict[str, str]) -> None:
        for name, value in attrs.items():
            element.attrs.setdefault(name, value)

    def clone(self, element: Node) -> Node:
        top = replace(element, attrs=dict(element.attrs), parent=None)
        copies = [top]
        for copy in copies:
            copy.children = [replace(c, attrs=dict(c.attrs), parent=copy) for c in copy.children]
            copies += copy.children
        return top

    def template_contents(self, template: Node) -> Node:
        return template


def place_of(node: Node) -> tuple[Node, int]:
    """The parser works near the end of the tree, so the search starts there."""
    assert node.parent is not None
    siblings = node.parent.children
    return node.parent, next(i for i in reversed(range(len(siblings))) if siblings[i] is node)


def insert(parent: Node, index: int, child: Node | str) -> None:
    if isinstance(child, str):
        if index and parent.children[index - 1].kind == "text":
            parent.children[index - 1].text += child
            return
        child = Node("text", text=child)
    child.parent = parent
    parent.children.insert(index, child)


if __name__ == "__main__":
    waiting = [(tagloom.Parser(tree=Handler()).parse(Path(sys.argv[1])), 0)]
    while waiting:
        node, depth = waiting.pop()
        print("  " * depth + node.kind, node.name or repr(node.text))
        waiting += [(child, depth + 1) for child in reversed(node.children)]
