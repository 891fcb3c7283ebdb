# The top node, which also stands for the page as a whole.

cdef extern from "tables.h":
    enum:
        TL_BODY
        TL_FRAMESET
        TL_HEAD
        TL_HTML
        TL_TITLE


QUIRKS_MODES = ("no-quirks", "limited-quirks", "quirks")


@cython.final
@cython.no_gc_clear
cdef class Document(Container):
    """The top node of a page or a fragment."""

    # Not in the tree, which the collector cannot see: a raised error may refer back to it.
    cdef list found_errors, found_repairs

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
        self.tree.steady()
        cdef tl_node *nodes = self.tree.dom.nodes
        cdef tl_node_id id = nodes[0].first_child, first = 0
        while id and nodes[id].name != TL_HTML:
            if not first and nodes[id].kind == TL_NODE_ELEMENT:
                first = id
            id = nodes[id].next
        self.tree.unsteady()
        return node_or_none(self.tree, id or first)

    @property
    def head(self):
        """The head element, or None."""
        return first_named(self.tree, TL_HEAD)

    @property
    def body(self):
        """The body element, or else the frameset, or None."""
        return first_named(self.tree, TL_BODY) or first_named(self.tree, TL_FRAMESET)

    @property
    def title(self):
        """The text of the first title element, with its white space collapsed; or None."""
        element = first_named(self.tree, TL_TITLE)
        return None if element is None else " ".join(words_of(element.text))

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
        with cython.critical_section(self):
            if self.found_errors is None:
                found = reports_of(self.tree, "errors")
                if self.found_errors is None:  # The section is suspended during the parse.
                    self.found_errors = found
            return self.found_errors

    @property
    def repairs(self):
        """What the builder did to make a tree of the source, found on first use."""
        with cython.critical_section(self):
            if self.found_repairs is None:
                found = reports_of(self.tree, "repairs")
                if self.found_repairs is None:  # The section is suspended during the parse.
                    self.found_repairs = found
            return self.found_repairs

    def to_source(self):
        """The source with only the edits changed: a str for a str, otherwise bytes.

        It raises ValueError if no such source would parse back to the edited tree.
        """
        return to_source(self.tree)

    def create_element(self, name, attrs=None, *, namespace="html"):
        """A new element of this document, not yet in its tree."""
        if namespace not in NAMESPACES:
            raise ValueError(f"namespace must be one of {NAMESPACES}, not {namespace!r}")
        space = <tl_namespace><int>NAMESPACES.index(namespace)
        element = node_at(self.tree, create_element(self.tree, name, space))
        element.attrs.update(() if attrs is None else attrs)
        return element

    def create_text(self, text):
        """A new text node of this document, not yet in its tree."""
        return node_at(self.tree, create_leaf(self.tree, TL_NODE_TEXT, text))

    def create_comment(self, text):
        """A new comment of this document, not yet in its tree."""
        return node_at(self.tree, create_leaf(self.tree, TL_NODE_COMMENT, text))


cdef Node first_named(Tree tree, tl_name name):
    tree.hold()
    try:
        return node_or_none(tree, tl_dom_find(&tree.dom, name))
    finally:
        tree.let_go()
