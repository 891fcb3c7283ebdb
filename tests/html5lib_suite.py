"""Reads the tree cases of html5lib-tests, and writes any tree in their format."""

import functools
import re
from dataclasses import dataclass

from support import shared
from tagloom._vocabulary import NAMESPACED_ATTRIBUTES

# The suite predates processing instructions. For each outdated case: its comment, and what now
# stands there.
OUTDATED_TREES = {
    "html5test-com.dat 12": (
        '| <!-- ?import namespace="foo" implementation="#bar" -->\n',
        '| <?import namespace="foo" implementation="#bar"?>\n',
    ),
    "tests1.dat 40": ("| <!-- ? -->\n", ""),
    "tests1.dat 44": ("| <!-- ?COMMENT? -->\n", "| <?COMMENT ?>\n"),
    "tests1.dat 47": ("| <!-- ?COM--MENT? -->\n", "| <?COM--MENT ?>\n"),
}


@dataclass
class TreeCase:
    name: str
    data: str
    tree: str
    errors: list
    context: str | None  # "td", or "svg path"
    scripting: tuple  # the settings to run it with


def _read_case(name, text):
    _, *parts = re.split(
        r"(?m)^#(data|errors|new-errors|document(?:-fragment)?|script-o\w+)\n", text
    )
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    tree = sections["document"].rstrip("\n") + "\n"
    if name in OUTDATED_TREES:
        comment, replacement = OUTDATED_TREES[name]
        assert comment in tree, name
        tree = tree.replace(comment, replacement)
    return TreeCase(
        name=name,
        data=sections["data"][:-1],
        tree=tree.rstrip("\n"),
        errors=(sections["errors"] + sections.get("new-errors", "")).splitlines(),
        context=sections.get("document-fragment", "").strip() or None,
        scripting=tuple(
            setting
            for setting, opposite in ((False, "script-on"), (True, "script-off"))
            if opposite not in sections
        ),
    )


@functools.cache
def tree_cases():
    found = []
    for path in sorted(shared("html5lib-tests/tree-construction").glob("*.dat")):
        texts = re.split(r"(?m)^(?=#data\n)", path.read_bytes().decode())[1:]
        found += [_read_case(f"{path.name} {n}", text) for n, text in enumerate(texts, 1)]
    assert len(found) == 1792
    return found


def _lines(node):
    """A node's own lines, and how much deeper its children stand."""
    if node.kind == "text":
        return [f'"{node.text}"'], 0
    if node.kind == "comment":
        return [f"<!-- {node.text} -->"], 0
    if node.kind == "instruction":
        return [f"<?{node.target} {node.text}?>"], 0
    if node.kind == "doctype":
        ids = (node.public_id or "", node.system_id or "")
        return [
            f"<!DOCTYPE {node.name or ''}" + (' "{}" "{}">'.format(*ids) if any(ids) else ">")
        ], 0
    prefix = {"html": "", "svg": "svg ", "mathml": "math "}[node.namespace]
    attributes = {
        ("xmlns xmlns" if name == "xmlns" else name.replace(":", " "))
        if prefix and name in NAMESPACED_ATTRIBUTES
        else name: value
        for name, value in node.attrs.items()
    }
    in_order = sorted(attributes, key=lambda name: name.encode("utf-16-be", "surrogatepass"))
    lines = [f"<{prefix}{node.tag}>", *(f'  {name}="{attributes[name]}"' for name in in_order)]
    return ([*lines, "  content"], 2) if lines[0] == "<template>" else (lines, 1)


def dump(top):
    """The suite's text for the children of a node that has tagloom's attributes."""
    lines, waiting = [], [(child, 0) for child in reversed(top.children)]
    while waiting:
        node, depth = waiting.pop()
        own, deeper = _lines(node)
        lines += ["| " + "  " * depth + line for line in own]
        waiting += [(child, depth + deeper) for child in reversed(node.children)]
    return "\n".join(lines)
