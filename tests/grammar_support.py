"""Ways to write down what a grammar made of a document."""

import tagloom
from tagloom.tools._walk import walk


def outline(source, grammar="html", **options):
    """The source, with each virtual tag in [brackets] and each piece of cruft after a "!"."""
    document = tagloom.parse(source, grammar=grammar, **options)
    facts = (tagloom.Grammar.load(grammar) if isinstance(grammar, str) else grammar).element
    parts = []
    for node, _, is_leaving in walk(document):
        if node.kind != "element":
            parts.append("!" * (node.kind == "cruft") + node.source)
        elif not is_leaving:
            parts.append(node.start_tag.raw if node.start_tag else f"[{node.tag}]")
        elif node.end_tag:
            parts.append(node.end_tag.raw)
        else:
            element = facts(node.tag, node.namespace)
            has_closed_itself = (
                element.self_closing and node.start_tag and node.start_tag.self_closing
            )
            parts.append("" if element.void or has_closed_itself else f"[/{node.tag}]")
    return "".join(parts)


def body(source, grammar="html", **options):
    """The outline of a document whose skeleton is virtual, without that."""
    whole = outline(source, grammar, **options)
    return whole.removeprefix("[html][head][/head][body]").removesuffix("[/body][/html]")


def codes(source, grammar="html", **options):
    return [error.code for error in tagloom.parse(source, grammar=grammar, **options).errors]


def elements(document):
    return [
        (depth, node.namespace, node.tag)
        for node, depth, is_leaving in walk(document)
        if node.kind == "element" and not is_leaving
    ]
