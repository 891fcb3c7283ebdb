"""Generated tag soup against Chromium. TAGLOOM_SOUP sets the number of documents."""

import collections
import json
import os
import re

import tagloom
from html5lib_suite import dump
from soup import soup
from tagloom._vocabulary import SVG_MIXED_CASE_ELEMENTS

BATCH = 2000

# Where Chromium departs from the standard, as docs/conformance.md explains. A difference must
# shrink to a document that one of these matches.
DEPARTURES = {
    "NUL": r"<\0|<col(group)?>\0|^(?!.*<(body|table|select|svg|math)>.*\0).*\0",
    "leading reference to white space": r"^\s*&#(10|32);",
    "U+FFFD before frameset": r"&#x.*<frameset",
    "search is not special": r"<search",
    "head in noscript": r"<noscript>.*<head\b",
    "head content in template": r"<template>.*<(base|basefont|bgsound|noframes|title)>",
    "table text in template": r"<template>.*<(t[bdfhr]|col|caption).*(\s|&#(10|32);)",
    "form end tag in template": r"<template>.*<form>.*</form>",
    "white space after body": r"</(body|html)>.*(\s|&#(10|32);)",
    "SVG end tag case": rf"<(svg|math)>.*</({'|'.join(SVG_MIXED_CASE_ELEMENTS)})\b",
    # This one is tagloom's, and is listed there too.
    "option moved out of a datalist": r"<select>.*<selectedcontent>.*<datalist>.*<option>",
}

DUMP_IN_CHROMIUM = """inputs => {
  const prefixes = {
    "http://www.w3.org/2000/svg": "svg ",
    "http://www.w3.org/1998/Math/MathML": "math ",
  };
  const label = node => {
    switch (node.nodeType) {
      case Node.TEXT_NODE: return `"${node.data}"`;
      case Node.COMMENT_NODE: return `<!-- ${node.data} -->`;
      case Node.PROCESSING_INSTRUCTION_NODE: return `<?${node.target} ${node.data}?>`;
      case Node.ELEMENT_NODE: return `<${prefixes[node.namespaceURI] ?? ""}${node.localName}>`;
    }
    const ids = node.publicId || node.systemId ? ` "${node.publicId}" "${node.systemId}"` : "";
    return `<!DOCTYPE ${node.name}${ids}>`;
  };
  const name = a => a.namespaceURI ? `${a.prefix ?? "xmlns"} ${a.localName}` : a.name;
  const lines = (parent, indent) => [...parent.childNodes].flatMap(node => [
    indent + label(node),
    ...[...node.attributes ?? []].sort((a, b) => name(a) < name(b) ? -1 : 1)
      .map(a => `${indent}  ${name(a)}="${a.value}"`),
    ...node instanceof HTMLTemplateElement
      ? [indent + "  content", ...lines(node.content, indent + "    ")]
      : lines(node, indent + "  "),
  ]);
  return JSON.stringify(JSON.parse(inputs).map(input => {
    const page = new DOMParser().parseFromString(input, "text/html");
    return [lines(page, "| ").join("\\n"), page.documentElement.outerHTML];
  }));
}"""


def differing(tab, documents):
    """The indices of the documents whose tree or serialization differs from Chromium's."""
    theirs = json.loads(tab.evaluate(DUMP_IN_CHROMIUM, json.dumps(documents)))
    ours = ([dump(doc), doc.root.html] for doc in map(tagloom.parse, documents))
    return [index for index, (a, b) in enumerate(zip(ours, theirs, strict=True)) if a != b]


def shrink(tab, document):
    """Drops tags, text and attributes for as long as the difference stays."""
    parts = [part for part in re.split(r"(<[^<>]*>)", document) if part]
    while True:
        candidates = [
            [*parts[:index], *simpler, *parts[index + 1 :]]
            for index, part in enumerate(parts)
            for simpler in ([], [re.sub(r"(?s)^(<\w[^ /]*)[ /].*>$", r"\1>", part)])
            if simpler != [part]
        ]
        still_differing = differing(tab, ["".join(candidate) for candidate in candidates])
        if not still_differing:
            return "".join(parts)
        parts = candidates[still_differing[0]]


def test_soup_parses_as_in_chromium(tab):
    count = int(os.environ.get("TAGLOOM_SOUP", "4000"))
    explained, unexplained = collections.Counter(), []
    for first in range(0, count, BATCH):
        documents = [soup(seed) for seed in range(first, min(first + BATCH, count))]
        for index in differing(tab, documents):
            smallest = shrink(tab, documents[index])
            for departure, pattern in DEPARTURES.items():
                if re.search(pattern, smallest, re.DOTALL | re.IGNORECASE):
                    explained[departure] += 1
                    break
            else:
                unexplained.append(smallest)
    print(f"{count} documents; {explained.total()} known departures: {dict(explained)}")
    assert not unexplained
    assert explained.total() < count / 100
