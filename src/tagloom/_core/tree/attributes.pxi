# An element's attributes, as a mapping that edits the tree.

from cpython.unicode cimport PyUnicode_DATA


cdef extern from "Python.h":
    bint PyUnicode_IS_COMPACT_ASCII(object text)


cdef enum:
    # More than one, so that comparing two long tags does not read both afresh for each name.
    REMEMBERED_ELEMENTS = 8
    SHORT_TAG = 1024


@cython.final
@cython.no_gc
@cython.internal
cdef class ElementAttributes(Attributes):
    cdef Tree tree
    cdef tl_node_id id

    cdef int borrow(self, Tag *tag, bint to_edit) except -1:
        if self.tree is None:
            return Attributes.borrow(self, tag, to_edit)
        if to_edit:
            self.tree.hold_to_edit(True)
        else:
            self.tree.lock()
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

    cdef object find(self, name):
        if self.tree is None:
            return Attributes.find(self, name)
        return attribute_at(self.tree, self.id, name)

    cdef dict everything(self, const Tag *tag):
        if self.tree.attributes is None or len(self.tree.attributes) > REMEMBERED_ELEMENTS:
            self.tree.attributes = {}
        attributes = self.tree.attributes.get(self.id)
        if attributes is None:
            attributes = attributes_of(tag.context, self.codec, tag.bytes, tag.space)
            self.tree.attributes[self.id] = attributes
        return attributes

    cdef Draft draft(self):
        return None if self.tree.drafts is None else self.tree.drafts.get(self.id)

    cdef int keep_draft(self, Draft draft) except -1:
        if self.tree.drafts is None:
            self.tree.drafts = {}
        if draft is not None:
            self.tree.drafts[self.id] = draft
        else:
            del self.tree.drafts[self.id]
        return 0


cdef void settle_drafts(Tree tree) noexcept:
    """If memory runs out, the rest stay for the next try."""
    for id in list(tree.drafts):
        attributes_at(tree, id).settle()
    tree.drafts = None


cdef inline Attributes attributes_at(Tree tree, tl_node_id id):
    cdef ElementAttributes attributes = ElementAttributes.__new__(ElementAttributes)
    attributes.codec = tree.codec
    attributes.tree = tree
    attributes.id = id
    return attributes


cdef object attribute_at(Tree tree, tl_node_id id, name):
    """A value, or None. The usual name in the usual tag is found without the mapping."""
    cdef tl_bytes tag, wanted
    cdef c.tl_attribute attribute
    cdef tl_buffer scratch = EMPTY
    if isinstance(name, str) and PyUnicode_IS_COMPACT_ASCII(name):
        wanted = tl_bytes(<const uint8_t *>PyUnicode_DATA(name), len(<str>name))
        tree.steady()
        try:
            tag = tl_dom_tag(&tree.dom, id)
            if tag.length <= SHORT_TAG and tree.drafts is None:
                if c.tl_find_attribute(tree.dom.context, tag, wanted, &scratch, &attribute):
                    return tree.codec.decode(attribute.value, c.TL_DECODE_ATTRIBUTE)
                if not scratch.failed:
                    return None
        finally:
            tree.unsteady()
            if scratch.capacity:
                c.tl_buffer_free(&scratch)
    return Attributes.find(attributes_at(tree, id), name)
