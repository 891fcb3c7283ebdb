# The nodes that hold no others.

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
