# An element.

from tagloom._core import hooks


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
        return attributes_at(self.tree, self.id)

    def __getitem__(self, name):
        if not isinstance(name, str):
            raise TypeError(
                f"an element takes an attribute's name, not {type(name).__name__}; "
                "for a child, use element.children"
            )
        value = attribute_at(self.tree, self.id, name)
        if value is None:
            raise KeyError(name)
        return value

    def __setitem__(self, name, value):
        attributes_at(self.tree, self.id)[name] = value

    def __delitem__(self, name):
        del attributes_at(self.tree, self.id)[name]

    def __contains__(self, item):
        if isinstance(item, Node):
            return item.parent is self
        return attribute_at(self.tree, self.id, item) is not None

    def get(self, name, default=None):
        """The value of an attribute, or `default` if it is absent."""
        value = attribute_at(self.tree, self.id, name)
        return default if value is None else value

    @property
    def classes(self):
        """A new list of the distinct names in its class attribute."""
        return attributes_at(self.tree, self.id).classes()

    @property
    def form(self):
        """The form that a browser gives it to, or None: the one that its form attribute names,
        or that was open when it was parsed, or that it lies in."""
        return hooks.form_owner(self)

    @property
    def start_tag(self):
        """The token of its start tag in the source, or None if it has none there."""
        self.tree.steady()
        cdef uint32_t start = entry(self).start, end = tl_dom_inner_start(&self.tree.dom, self.id)
        self.tree.unsteady()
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
