# What all nodes can do. Each object names a node of a tree, and keeps that tree alive.

from cpython.ref cimport Py_INCREF, Py_XDECREF

from tagloom._core.source cimport is_unique

from tagloom._core import hooks


cdef enum:
    NODE_KINDS = 8

cdef tuple KINDS = (
    "document", "element", "text", "comment", "doctype", "instruction", "instruction", "cruft"
)


cdef inline tl_node entry(Node node) noexcept:
    return node.tree.node(node.id)


cdef Node sibling_of(Node node, bint is_forward, bint needs_element):
    cdef const tl_dom *dom = &node.tree.dom
    cdef tl_node_id id = node.id
    node.tree.steady()
    while True:
        id = dom.nodes[id].next if is_forward else tl_dom_previous_sibling(dom, id)
        if not (id and needs_element and dom.nodes[id].kind != TL_NODE_ELEMENT):
            break
    node.tree.unsteady()
    return node_or_none(node.tree, id)


cdef inline bint is_created(Node node) noexcept:
    return has_flag(node.tree, node.id, TL_NODE_CREATED)


cdef str excerpt(str text):
    return text if len(text) <= 60 else text[:60] + "…"


cdef str place_of(Node node):
    return "" if is_created(node) else f" at {node.line}:{node.column}"


@cython.no_gc
@cython.freelist(64)
cdef class Node:
    """A part of a document. It keeps the document alive."""

    cdef Tree tree
    cdef tl_node_id id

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
        self.tree.steady()
        cdef tl_node_id id = self.tree.dom.nodes[self.id].first_child
        try:
            while id:
                nodes.append(node_at(self.tree, id))
                id = self.tree.dom.nodes[id].next
            return nodes
        finally:
            self.tree.unsteady()

    @property
    def next(self):
        """The next sibling, or None."""
        return sibling_of(self, is_forward=True, needs_element=False)

    @property
    def previous(self):
        """The previous sibling, or None."""
        return sibling_of(self, is_forward=False, needs_element=False)

    @property
    def next_element(self):
        """The next sibling that is an element, or None."""
        return sibling_of(self, is_forward=True, needs_element=True)

    @property
    def previous_element(self):
        """The previous sibling that is an element, or None."""
        return sibling_of(self, is_forward=False, needs_element=True)

    def descendants(self):
        """Iterates over the nodes that are under it now, in document order, whatever is edited."""
        cdef Descendants nodes = Descendants.__new__(Descendants)
        nodes.tree = self.tree
        self.tree.steady()
        cdef tl_node_id id = tl_dom_following(&self.tree.dom, self.id, self.id)
        while id:
            c.tl_buffer_append(&nodes.ids, tl_bytes(<uint8_t *>&id, sizeof(id)))
            id = tl_dom_following(&self.tree.dom, id, self.id)
        self.tree.unsteady()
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
        cdef tl_node node = entry(self)
        if is_created(self):
            return None
        return self.tree.page.source_offset(node.start), self.tree.page.source_offset(node.end)

    @property
    def source(self):
        """The part of the source that `span` names, without any edits; None like `line`."""
        cdef tl_node node = entry(self)
        return None if is_created(self) else self.tree.page.original(node.start, node.end)

    def xpath(self, expression, /, **variables):
        """What an XPath 1.0 expression gives: a list of nodes and strings, or a str, float or bool.
        """
        return hooks.evaluate_xpath(self, expression, variables)

    def before(self, *content, html=None):
        """Inserts text, nodes or markup before it."""
        edit(self, BEFORE, content, html)

    def after(self, *content, html=None):
        """Inserts text, nodes or markup after it."""
        edit(self, AFTER, content, html)

    def replace(self, *content, html=None):
        """Puts text, nodes or markup in its place."""
        edit(self, INSTEAD, content, html)

    def wrap(self, wrapper=None, /, *, html=None):
        """Puts an element in its place, and itself last in that element, which it returns.

        Give the element, its name, or its markup as `html`.
        """
        return wrap(self, wrapper, html)

    def remove(self):
        """Takes it out of its parent, if it has one. The text that follows it stays."""
        self.tree.hold_to_edit()
        remove(self.tree, self.id)
        self.tree.let_go()


@cython.final
@cython.no_gc
@cython.internal
cdef class Descendants:
    cdef Tree tree
    cdef tl_buffer ids
    cdef size_t done
    # A loop drops each node after taking the next, so an earlier one of its kind can serve again.
    cdef PyObject *given[2][NODE_KINDS]

    def __dealloc__(self):
        c.tl_buffer_free(&self.ids)
        for kind in range(NODE_KINDS):
            Py_XDECREF(self.given[0][kind])
            Py_XDECREF(self.given[1][kind])

    def __iter__(self):
        return self

    def __next__(self):
        cdef size_t index
        with cython.critical_section(self):
            index = self.done
            self.done += index * sizeof(tl_node_id) < self.ids.length
        if index * sizeof(tl_node_id) == self.ids.length:
            raise StopIteration
        cdef tl_node_id id = (<tl_node_id *>self.ids.data)[index]
        if FREE_THREADED:
            return node_at(self.tree, id)
        cdef PyObject **given = &self.given[index % 2][self.tree.dom.nodes[id].kind]
        if not (given[0] != NULL and is_unique(given[0]) and stand_for(<Node>given[0], id)):
            Py_XDECREF(given[0])
            given[0] = NULL
            node = node_at(self.tree, id)
            Py_INCREF(node)
            given[0] = <PyObject *>node
        return <object>given[0]
