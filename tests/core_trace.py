"""Runs core/tests/trace.c, and builds a plain tree from the sink calls that it prints."""

import collections
import functools
import json
import subprocess
from dataclasses import dataclass, field

import native
from tagloom._error_codes import ERROR_CODES

TEXT, START_TAG, END_TAG, COMMENT, DOCTYPE, INSTRUCTION, OPAQUE, CRUFT, BOM, END = range(10)
CONTENTS = ["Data", "RCDATA", "RAWTEXT", "Script data", "PLAINTEXT", "CDATA section"]
NAMESPACES = ["html", "svg", "mathml"]
REPAIRS = ["virtual start", "virtual end", "cruft", "fostered", "adopted", "reopened"]
CODES = list(ERROR_CODES)

Token = collections.namedtuple("Token", "kind offset length flags fields")


@dataclass
class Job:
    data: str
    builds: bool = True
    content: str = "Data"
    name: str = ""  # the last start tag; or, with a builder, the context, as "td" or "svg path"
    scripting: bool = False
    reports: bool = False
    recovers: bool = False
    has_delimiters: bool = False
    chunk_size: int = 0

    def __bytes__(self):
        prefix, _, name = self.name.rpartition(" ")
        name, data = name.lower().encode(), self.data.encode("utf-8", "surrogatepass")
        numbers = (
            *(self.builds, CONTENTS.index(self.content), ["", "svg", "math"].index(prefix)),
            *(self.scripting, self.reports, self.recovers, self.has_delimiters, self.chunk_size),
            *(len(name), len(data)),
        )
        return b" ".join(b"%d" % number for number in numbers) + b"\n" + name + data


def _program():
    return native.build("core/tests/trace.c")


@functools.cache
def scan_paths():
    """The ways of scanning that this processor has."""
    paths = [
        path
        for path in ("scalar", "sse2", "avx2", "neon")
        if subprocess.run([*_program(), path], input=b"").returncode == 0
    ]
    assert "scalar" in paths
    return paths


def run(jobs, path=None):
    """For each job, one line of the program's output. `Trace` reads such a line."""
    command = [*_program(), path or scan_paths()[-1]]
    result = subprocess.run(command, input=b"".join(map(bytes, jobs)), capture_output=True)
    assert result.returncode == 0, result.stderr.decode(errors="replace")
    lines = result.stdout.split(b"\n")[:-1]
    assert len(lines) == len(jobs)
    return lines


def traces(jobs):
    return [Trace(line) for line in run(jobs)]


def pairs(fields):
    return dict(zip(fields[::2], fields[1::2], strict=True))


@dataclass(eq=False)
class Node:
    kind: str
    tag: str = ""
    namespace: str = "html"
    attrs: dict = field(default_factory=dict)
    text: str = ""
    target: str = ""
    name: str = ""
    public_id: str | None = None
    system_id: str | None = None
    children: list = field(default_factory=list)
    parent: "Node | None" = None

    def detach(self):
        if self.parent:
            self.parent.children.remove(self)
        self.parent = None

    def adopt(self, children):
        self.children = children
        for child in children:
            child.parent = self

    def copy(self):
        twin = Node(**vars(self))
        twin.adopt([child.copy() for child in self.children])
        return twin


class Trace:
    """One job's tokens, errors, repairs and tree. It checks the promises of base/sink.h."""

    def __init__(self, line):
        self.tokens, self.errors, self.repairs = [], [], []
        self.document = Node("document")
        self._nodes = {0: self.document}
        self._open, self._references = set(), collections.Counter()
        for name, *arguments, _ in json.loads(line.decode("utf-8", "surrogatepass")):
            getattr(self, f"_on_{name}")(*arguments)
        assert self.status or not (self._open or any(self._references.values()))

    def _node(self, handle):
        assert handle == 0 or self._references[handle] > 0
        return self._nodes[handle]

    def _insert(self, node, parent, before):
        table = self._node(before) if before else None
        node.parent = table.parent if table and table.parent else self._node(parent)
        siblings = node.parent.children
        index = siblings.index(table) if table and table.parent else len(siblings)
        if node.kind == "text" and index and siblings[index - 1].kind == "text":
            siblings[index - 1].text += node.text
        else:
            siblings.insert(index, node)

    def _on_status(self, status):
        self.status = status

    def _on_token(self, kind, offset, length, flags, *fields):
        self.tokens.append(Token(kind, offset, length, flags, fields))

    def _on_error(self, code, line, column):
        self.errors.append((CODES[code], line, column))

    def _on_repair(self, kind, offset, element):
        self.repairs.append((REPAIRS[kind], offset, element))

    def _on_open(self, handle, parent, before, wraps, space, tag, *attributes):
        node = self._nodes[handle] = Node("element", tag, NAMESPACES[space], pairs(attributes))
        if wraps:
            node.adopt(self._node(parent).children)
            self._node(parent).children = []
        self._insert(node, parent, before)
        self._open.add(handle)
        self._references[handle] = 1

    def _on_close(self, handle, *_):
        self._open.remove(handle)

    def _on_leaf(self, parent, before, kind, _offset, _length, _flags, *fields):
        if kind == DOCTYPE:
            node = Node("doctype", name=fields[0], public_id=fields[1], system_id=fields[2])
        elif kind == INSTRUCTION:
            node = Node("instruction", target=fields[0], text=fields[1])
        else:
            node = Node("text" if kind == TEXT else "comment", text=fields[0])
            assert node.text or kind != TEXT
        self._insert(node, parent, before)

    def _on_move(self, handle, parent, before):
        self._node(handle).detach()
        self._insert(self._node(handle), parent, before)

    def _on_detach(self, handle, *_):
        self._node(handle).detach()

    def _on_add_attributes(self, handle, *attributes):
        for name, value in pairs(attributes).items():
            self._node(handle).attrs.setdefault(name, value)

    def _on_mirror(self, option, selectedcontent, _):
        copies = self._node(option).copy().children if option else []
        for child in self._node(selectedcontent).children:
            child.parent = None
        self._node(selectedcontent).adopt(copies)

    def _on_retain(self, handle, *_):
        self._node(handle)
        self._references[handle] += 1

    def _on_release(self, handle, *_):
        self._node(handle)
        self._references[handle] -= 1
