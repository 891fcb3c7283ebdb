# The public classes. Each object names a node of a tree, and keeps that tree alive.

from cpython.object cimport Py_TPFLAGS_BASETYPE, PyTypeObject


cdef extern from "Python.h":
    int PyGC_Disable()
    int PyGC_Enable()


cdef extern from "tables.h":
    enum:
        TL_HTML


cdef tuple KINDS = (
    "document", "element", "text", "comment", "doctype", "instruction", "instruction", "cruft"
)
QUIRKS_MODES = ("no-quirks", "limited-quirks", "quirks")

# Set for the making of one object, which then gets its tree. So Python code can make none.
cdef bint is_making_node = False


cdef Document document_of(Tree tree):
    global is_making_node
    cdef Document document
    if tree.document != NULL:
        return <Document>tree.document
    cdef bint was_collecting = PyGC_Disable()  # No finalizer may come between these steps.
    is_making_node = True
    try:
        document = Document.__new__(Document)
    finally:
        is_making_node = False
        if was_collecting:
            PyGC_Enable()
    document.tree = tree
    tree.document = <PyObject *>document
    return document


cdef inline Node new_node(int kind):
    if kind == TL_NODE_ELEMENT:
        return Element.__new__(Element)
    if kind == TL_NODE_TEXT:
        return Text.__new__(Text)
    if kind == TL_NODE_COMMENT:
        return Comment.__new__(Comment)
    if kind == TL_NODE_DOCTYPE:
        return Doctype.__new__(Doctype)
    if kind == TL_NODE_CRUFT:
        return Cruft.__new__(Cruft)
    return Instruction.__new__(Instruction)


cdef Node node_at(Tree tree, tl_node_id id):
    global is_making_node
    cdef Node node
    if id == TL_DOCUMENT:
        return document_of(tree)
    if id >= tree.object_capacity:
        tree.reserve_objects()
    if tree.objects[id] != NULL:
        return <Node>tree.objects[id]
    is_making_node = True
    try:
        node = new_node(tree.dom.nodes[id].kind)
    finally:
        is_making_node = False
    node.tree = tree
    node.id = id
    tree.objects[id] = <PyObject *>node
    return node


cdef inline Node node_or_none(Tree tree, tl_node_id id):
    return node_at(tree, id) if id else None


cdef inline tl_node *entry(Node node) noexcept:
    """Valid until Python code next runs, unless the tree is held."""
    return &node.tree.dom.nodes[node.id]


cdef inline bint is_created(Node node) noexcept:
    return has_flag(node.tree, node.id, TL_NODE_CREATED)


cdef str excerpt(str text):
    return text if len(text) <= 60 else text[:60] + "…"


cdef str place_of(Node node):
    return "" if is_created(node) else f" at {node.line}:{node.column}"


@cython.no_gc
cdef class Node:
    """A part of a document. It keeps the document alive."""

    cdef Tree tree
    cdef tl_node_id id

    def __cinit__(self):
        if not is_making_node:
            raise TypeError(
                "nodes cannot be made directly; use tagloom.parse, or a Document's "
                "create_element, create_text and create_comment"
            )

    def __dealloc__(self):
        if self.id:
            self.tree.objects[self.id] = NULL

    def __hash__(self):
        return <size_t><void *>self.tree // 16 + self.id

    def __repr__(self):
        return f"<{type(self).__name__} {excerpt(self.text or self.html)!r}{place_of(self)}>"

    def __reduce__(self):
        return _node_of, (document_of(self.tree), self.id)

    def __copy__(self):
        return node_at(self.tree, copy_within(self.tree, self.id))

    @property
    def kind(self):
        """One of document, element, text, comment, doctype, instruction and cruft."""
        return KINDS[entry(self).kind]

    @property
    def document(self):
        """The Document that it belongs to, even after its removal."""
        return document_of(self.tree)

    @property
    def parent(self):
        """The element or document that holds it, or None."""
        cdef tl_node_id parent = entry(self).parent
        return None if parent == TL_NO_PARENT else node_at(self.tree, parent)

    @property
    def children(self):
        """A new list of all the nodes directly inside it."""
        cdef list nodes = []
        cdef tl_node_id id = entry(self).first_child
        while id:
            nodes.append(node_at(self.tree, id))
            id = self.tree.dom.nodes[id].next
        return nodes

    @property
    def next(self):
        """The next sibling, or None."""
        return node_or_none(self.tree, entry(self).next)

    @property
    def previous(self):
        """The previous sibling, or None."""
        return node_or_none(self.tree, tl_dom_previous_sibling(&self.tree.dom, self.id))

    def descendants(self):
        """Iterates over the nodes that are under it now, in document order, whatever is edited."""
        cdef Descendants nodes = Descendants.__new__(Descendants)
        cdef tl_node_id id = tl_dom_following(&self.tree.dom, self.id, self.id)
        nodes.tree = self.tree
        while id:
            c.tl_buffer_append(&nodes.ids, tl_bytes(<uint8_t *>&id, sizeof(id)))
            id = tl_dom_following(&self.tree.dom, id, self.id)
        if nodes.ids.failed:
            raise MemoryError
        return nodes

    def ancestors(self):
        """Iterates from its parent up to the document."""
        node = self.parent
        while node is not None:
            yield node
            node = node.parent

    @property
    def text(self):
        """All the text under it, decoded; or what a comment or an instruction says.

        It can be set on an element, a text node and a comment.
        """
        return self.tree.text(self.id)

    @text.setter
    def text(self, text):
        text = checked_str(text, "text")
        if isinstance(self, Container):
            edit(self, AS_CONTENT, (text,), None)
        else:
            set_leaf_text(self.tree, self.id, text)

    @property
    def html(self):
        """The node and all under it, as a browser serializes them. For cruft, its source."""
        return self.tree.html(self.id, False)

    @property
    def line(self):
        """The line that it starts on, from 1; None for a node that an edit made."""
        return None if is_created(self) else self.tree.page.locate(entry(self).start).line

    @property
    def column(self):
        """The column that it starts at, in characters from 1; None like `line`."""
        return None if is_created(self) else self.tree.page.locate(entry(self).start).column

    @property
    def span(self):
        """Its start and end in the source as that was given; None like `line`."""
        cdef tl_node node = entry(self)[0]
        if is_created(self):
            return None
        return self.tree.page.source_offset(node.start), self.tree.page.source_offset(node.end)

    @property
    def source(self):
        """The part of the source that `span` names, without any edits; None like `line`."""
        cdef tl_node node = entry(self)[0]
        return None if is_created(self) else self.tree.page.original(node.start, node.end)

    def before(self, *content, html=None):
        """Inserts text, nodes or markup before it."""
        edit(self, BEFORE, content, html)

    def after(self, *content, html=None):
        """Inserts text, nodes or markup after it."""
        edit(self, AFTER, content, html)

    def replace(self, *content, html=None):
        """Puts text, nodes or markup in its place."""
        edit(self, INSTEAD, content, html)

    def remove(self):
        """Takes it out of its parent, if it has one. The text that follows it stays."""
        self.tree.hold_to_edit()
        detach(self.tree, self.id)
        self.tree.let_go()


@cython.final
@cython.no_gc
@cython.internal
cdef class Descendants:
    cdef Tree tree
    cdef tl_buffer ids
    cdef size_t done

    def __dealloc__(self):
        c.tl_buffer_free(&self.ids)

    def __iter__(self):
        return self

    def __next__(self):
        if self.done * sizeof(tl_node_id) == self.ids.length:
            raise StopIteration
        self.done += 1
        return node_at(self.tree, (<tl_node_id *>self.ids.data)[self.done - 1])


@cython.no_gc
cdef class Container(Node):
    """What an element and a document have in common: they hold other nodes."""

    def __iter__(self):
        return iter(self.children)

    @property
    def inner_html(self):
        """Its children, as a browser serializes them."""
        return self.tree.html(self.id, True)

    def readable_text(self):
        """The text as a reader sees it: no scripts or styles, and a line for each block."""
        return self.tree.readable_text(self.id)

    def select(self, selector):
        """The elements under it that match a CSS selector, in document order."""
        return select(self.tree, self.id, selector, SIZE_MAX)

    def select_one(self, selector):
        """The first element under it that matches a CSS selector, or None."""
        found = select(self.tree, self.id, selector, 1)
        return found[0] if found else None

    def append(self, *content, html=None):
        """Inserts text, nodes or markup after its last child."""
        edit(self, LAST, content, html)

    def prepend(self, *content, html=None):
        """Inserts text, nodes or markup before its first child."""
        edit(self, FIRST, content, html)

    def set_content(self, *content, html=None):
        """Replaces its children with text, nodes or markup."""
        edit(self, AS_CONTENT, content, html)


# The finalizer of a Python subclass would get to see an object that was refused its tree.
(<PyTypeObject *>Node).tp_flags &= ~Py_TPFLAGS_BASETYPE
(<PyTypeObject *>Container).tp_flags &= ~Py_TPFLAGS_BASETYPE


@cython.final
@cython.no_gc
cdef class Element(Container):
    """An element, whether its tags are in the source or virtual."""

    def __repr__(self):
        return f"<Element {excerpt(self.tree.start_tag_html(self.id))}{place_of(self)}>"

    @property
    def tag(self):
        """Its name: in lower case, except in SVG or where the grammar keeps case. It can be set."""
        return self.tree.name(self.id)

    @tag.setter
    def tag(self, name):
        rename(self.tree, self.id, name)

    @property
    def namespace(self):
        """One of html, svg and mathml."""
        return NAMESPACES[entry(self).space]

    @property
    def attrs(self):
        """Its attributes, as a mutable mapping."""
        cdef ElementAttributes attributes = ElementAttributes.__new__(ElementAttributes)
        attributes.codec = self.tree.page.codec
        attributes.tree = self.tree
        attributes.id = self.id
        return attributes

    @property
    def start_tag(self):
        """The token of its start tag in the source, or None if it has none there."""
        cdef uint32_t start = entry(self).start, end = tl_dom_inner_start(&self.tree.dom, self.id)
        return self.tree.page.tag(start, end) if start < end else None

    @property
    def end_tag(self):
        """The token of its end tag in the source, or None if it has none there."""
        cdef uint32_t start = entry(self).inner_end, end = entry(self).end
        return self.tree.page.tag(start, end) if start < end else None

    def matches(self, selector):
        """Whether it matches a CSS selector."""
        return closest(self.tree, self.id, selector, False) != 0

    def closest(self, selector):
        """Itself or its nearest ancestor that matches a CSS selector, or None."""
        return node_or_none(self.tree, closest(self.tree, self.id, selector, True))

    def unwrap(self):
        """Puts its children in its place."""
        unwrap(self.tree, self.id)


@cython.final
@cython.no_gc
@cython.internal
cdef class ElementAttributes(Attributes):
    cdef Tree tree
    cdef tl_node_id id

    cdef int acquire(self, Tag *tag, bint to_edit) except -1:
        if self.tree is None:
            return Attributes.acquire(self, tag, to_edit)
        if to_edit:
            self.tree.hold_to_edit()
        else:
            self.tree.hold()
        tag.context = self.tree.dom.context
        tag.bytes = tl_dom_tag(&self.tree.dom, self.id)
        tag.space = space_of(self.tree, self.id)
        return 0

    cdef void release(self) noexcept:
        self.tree.let_go()

    cdef int store(self, tl_bytes tag) except -1:
        if tl_dom_has_bytes(&self.tree.dom, self.id):
            return retag(self.tree, self.id, tag)
        named = renamed_tag(self.tree.dom.context, self.codec, tag, self.tree.name(self.id))
        return retag(self.tree, self.id, view_of(named))

    cdef dict everything(self, const Tag *tag):
        if self.tree.attributes_owner != self.id:
            self.tree.attributes = attributes_of(tag.context, self.codec, tag.bytes, tag.space)
            self.tree.attributes_owner = self.id
        return self.tree.attributes


@cython.final
@cython.no_gc
cdef class Text(Node):
    """A run of text."""


@cython.final
@cython.no_gc
cdef class Comment(Node):
    """A comment."""


@cython.final
@cython.no_gc
cdef class Cruft(Node):
    """A token that a grammar found no place for. `html` is its source."""


cdef str leaf_part(Node node, tl_bytes (*part_of)(tl_bytes content) noexcept):
    cdef tl_buffer scratch = EMPTY
    cdef tl_leaf leaf
    cdef tl_bytes part
    node.tree.hold()
    try:
        leaf = tl_dom_leaf(&node.tree.dom, node.id)
        part = part_of(leaf.content)
        if part.data == NULL:
            return ""
        part = c.tl_decoded(leaf.encoding, part, c.TL_DECODE_RAW, &scratch)
        return node.tree.string(part, &scratch)
    finally:
        c.tl_buffer_free(&scratch)
        node.tree.let_go()


cdef tl_bytes public_id_of(tl_bytes content) noexcept:
    return c.tl_read_doctype(content).public_id


cdef tl_bytes system_id_of(tl_bytes content) noexcept:
    return c.tl_read_doctype(content).system_id


cdef tl_bytes target_of(tl_bytes content) noexcept:
    return c.tl_read_instruction(content).target


@cython.final
@cython.no_gc
cdef class Doctype(Node):
    """A doctype. A part that is missing is "", as in a browser."""

    @property
    def name(self):
        """Its name, in lower case."""
        return self.html[len("<!DOCTYPE "):-1]

    @property
    def public_id(self):
        """Its public identifier."""
        return leaf_part(self, public_id_of)

    @property
    def system_id(self):
        """Its system identifier."""
        return leaf_part(self, system_id_of)


@cython.final
@cython.no_gc
cdef class Instruction(Node):
    """A processing instruction, or template code between a grammar's opaque delimiters."""

    @property
    def target(self):
        """The name after "<?", or None for template code."""
        return None if entry(self).kind == TL_NODE_OPAQUE else leaf_part(self, target_of)


@cython.final
@cython.no_gc_clear
cdef class Document(Container):
    """The top node of a page or a fragment."""

    # Not in the tree, which the collector cannot see: a raised error may refer back to it.
    cdef tuple reports

    def __dealloc__(self):
        if self.tree is not None:
            self.tree.document = NULL

    def __repr__(self):
        kind = "Document" if self.tree.fragment is None else "Document fragment"
        return f"<{kind} of {len(self.tree.page.data):,} bytes in {self.encoding}>"

    def __reduce__(self):
        return _restore, state_of(self.tree)

    def __copy__(self):
        return _restore(*state_of(self.tree))

    @property
    def root(self):
        """The html element. Without one, as in a fragment, the first element, or None."""
        cdef tl_node *nodes = self.tree.dom.nodes
        cdef tl_node_id id = nodes[0].first_child, first = 0
        while id and nodes[id].name != TL_HTML:
            if not first and nodes[id].kind == TL_NODE_ELEMENT:
                first = id
            id = nodes[id].next
        return node_or_none(self.tree, id or first)

    @property
    def encoding(self):
        """The name of the source's encoding in the Encoding standard, in lower case."""
        return self.tree.page.codec.name

    @property
    def quirks_mode(self):
        """One of no-quirks, limited-quirks and quirks."""
        return QUIRKS_MODES[<int>self.tree.dom.quirks]

    @property
    def errors(self):
        """The source's parse errors, found on first use."""
        if self.reports is None:
            self.reports = reports_of(self.tree)
        return self.reports[0]

    @property
    def repairs(self):
        """What the builder did to make a tree of the source, found on first use."""
        if self.reports is None:
            self.reports = reports_of(self.tree)
        return self.reports[1]

    def to_source(self):
        """The source with only the edits changed: a str for a str, otherwise bytes.

        It raises ValueError if no such source would parse back to the edited tree.
        """
        return to_source(self.tree)

    def create_element(self, name, attrs=(), *, namespace="html"):
        """A new element of this document, not yet in its tree."""
        if namespace not in NAMESPACES:
            raise ValueError(f"namespace must be one of {NAMESPACES}, not {namespace!r}")
        space = <tl_namespace><int>NAMESPACES.index(namespace)
        element = node_at(self.tree, create_element(self.tree, name, space))
        element.attrs.update(attrs)
        return element

    def create_text(self, text):
        """A new text node of this document, not yet in its tree."""
        return node_at(self.tree, create_leaf(self.tree, TL_NODE_TEXT, text))

    def create_comment(self, text):
        """A new comment of this document, not yet in its tree."""
        return node_at(self.tree, create_leaf(self.tree, TL_NODE_COMMENT, text))
