# An element and its attributes.

cdef enum:
    # More than one, so that comparing two long tags does not read both afresh for each name.
    REMEMBERED_ELEMENTS = 8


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
        if self.tree.attributes is None or len(self.tree.attributes) > REMEMBERED_ELEMENTS:
            self.tree.attributes = {}
        attributes = self.tree.attributes.get(self.id)
        if attributes is None:
            attributes = attributes_of(tag.context, self.codec, tag.bytes, tag.space)
            self.tree.attributes[self.id] = attributes
        return attributes
