# What an element and a document have in common.

@cython.no_gc
cdef class Container(Node):
    """What an element and a document have in common: they hold other nodes."""

    def __iter__(self):
        return iter(self.children)

    @property
    def inner_html(self):
        """Its children, as a browser serializes them."""
        return self.tree.html(self.id, True)

    def readable_text(self, exclude=None, bint hidden=False):
        """The text as a reader sees it: nothing hidden, and a line for each block.

        Elements that match the selector `exclude` are left out. With `hidden`, those that an
        attribute hides are kept.
        """
        return readable_text(self.tree, self.id, exclude, hidden)

    def select(self, selector):
        """The elements under it that match a CSS selector, in document order."""
        return select(self.tree, self.id, selector, SIZE_MAX)

    def select_one(self, selector):
        """The first element under it that matches a CSS selector, or None."""
        return select_one(self.tree, self.id, selector)

    def select_values(self, selector):
        """A str for each match of a CSS selector: its ::text, its ::attr() or its readable text."""
        return values_of(self, program_for(selector, VALUE_PROGRAMS))

    def select_value(self, selector):
        """The first of `select_values`, or None."""
        return first_value_of(self, program_for(selector, VALUE_PROGRAMS))

    def append(self, *content, html=None):
        """Inserts text, nodes or markup after its last child."""
        edit(self, LAST, content, html)

    def prepend(self, *content, html=None):
        """Inserts text, nodes or markup before its first child."""
        edit(self, FIRST, content, html)

    def set_content(self, *content, html=None):
        """Replaces its children with text, nodes or markup."""
        edit(self, AS_CONTENT, content, html)


include "select.pxi"
include "unfinished.pxi"
