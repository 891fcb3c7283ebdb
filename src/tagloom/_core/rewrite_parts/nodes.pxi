# What handlers are given. A node only notes its edits; the editor makes them once the handlers
# have returned. It holds no pointer into the parse, so a client may keep it.

cimport cython

from tagloom._core.dom import NAMESPACES
from tagloom.rewrite._markup import content_kind, encode_markup

cdef enum Fate:
    KEPT
    UNWRAPPED
    REMOVED


@cython.final
cdef class Setting:
    """How one document is read and written, while its encoding stays the same."""

    cdef tl_context context  # it has no names, and needs no freeing
    cdef Codec codec
    cdef Engine engine  # the owner of the context's delimiters
    cdef object grammar, state

    cdef Setting with_codec(self, Codec codec):
        cdef Setting other = Setting.__new__(Setting)
        other.context, other.engine = self.context, self.engine
        other.grammar, other.state = self.grammar, self.state
        other.codec = codec
        other.context.encoding = codec.encoding
        return other

    cdef str content_of(self, str tag, int space):
        return content_kind(tag, NAMESPACES[space], self.grammar, self.context.scripting)

    cdef bytes escaped(self, str text):
        utf8 = escaped_text(&self.context, text)
        return self.codec.to_core(utf8.decode("utf-8", "surrogatepass"))

    cdef bytes renamed(self, tl_bytes tag, name):
        return renamed_tag(&self.context, self.codec, tag, name)


@cython.final
cdef class TagAttributes(Attributes):
    """The attributes of a streamed element."""

    cdef Setting setting
    cdef bytes held  # the tag, as edited
    cdef list borrowed  # its earlier forms, while a call may still be reading one
    cdef int space, readers
    cdef bint is_live

    cdef int acquire(self, Tag *tag, bint to_edit) except -1:
        if self.setting is None or (to_edit and not self.is_live):
            raise too_late()
        tag.context, tag.bytes = &self.setting.context, view_of(self.held)
        tag.space = <c.tl_namespace>self.space
        self.readers += 1
        return 0

    cdef void release(self) noexcept:
        self.readers -= 1
        if not self.readers:
            self.borrowed = None

    cdef int store(self, tl_bytes tag) except -1:
        return self.hold(copy_of(tag), self.readers > 1)

    cdef int hold(self, bytes tag, bint is_being_read) except -1:
        if is_being_read:
            self.borrowed = [self.held, self.borrowed]
        self.held = tag
        return 0


@cython.final
@cython.no_gc
cdef class Insertion:
    cdef str content
    cdef bint is_markup


cdef Insertion insertion_of(text, html):
    if (text is None) == (html is None):
        raise TypeError("give either a string, which is text, or html=, which is markup")
    cdef Insertion insertion = Insertion.__new__(Insertion)
    insertion.is_markup = text is None
    insertion.content = checked_str(html, "html") if text is None else checked_str(text, "text")
    return insertion


cdef list with_last(list insertions, Insertion insertion):
    if insertions is None:
        return [insertion]
    insertions.append(insertion)
    return insertions


cdef class Handled:
    cdef Setting setting
    cdef bint is_live  # its handlers are running

    def __init__(self):
        raise TypeError("only a Rewriter makes these")

    @property
    def state(self):
        """An object for handlers to share, private to this document: by default a dict."""
        return self.checked_setting().state

    cdef Setting checked_setting(self):
        if self.setting is None:
            raise TypeError("only a Rewriter makes these")
        return self.setting

    cdef int check_live(self) except -1:
        if not self.is_live:
            raise too_late()
        return 0


cdef object too_late():
    return RuntimeError(
        "this node has been written: edit it within its handler, or use the lossless tree"
    )


@cython.final
cdef class DocumentEnd(Handled):
    """The end of a document."""

    cdef list appended

    def append(self, text=None, /, *, html=None):
        """Add text or markup after everything else."""
        self.check_live()
        self.appended = with_last(self.appended, insertion_of(text, html))


cdef class Node(Handled):
    """What elements, text and comments have in common."""

    cdef Fate fate
    cdef list preceding, following  # `following` is written from its last item to its first
    cdef Insertion replacement

    @property
    def removed(self):
        """Whether it has been removed or replaced."""
        return self.fate == REMOVED

    def before(self, text=None, /, *, html=None):
        """Insert text or markup just before it."""
        self.preceding = with_last(self.preceding, self.beside(text, html))

    def after(self, text=None, /, *, html=None):
        """Insert text or markup just after it."""
        self.following = with_last(self.following, self.beside(text, html))

    def replace(self, text=None, /, *, html=None):
        """Put text or markup in its place."""
        self.replacement = self.beside(text, html)
        self.fate = REMOVED

    def remove(self):
        """Take it out, with all that it contains."""
        self.check_live()
        self.fate = REMOVED

    cdef Insertion beside(self, text, html):
        self.check_live()
        return insertion_of(text, html)


cdef class Leaf(Node):
    cdef bytes content
    cdef unsigned decoding
    cdef str decoded
    cdef readonly str parent_tag

    @property
    def text(self):
        """What it says, decoded. Setting it replaces that."""
        if self.decoded is None:
            self.decoded = self.checked_setting().codec.decode(view_of(self.content), self.decoding)
        return self.decoded

    @text.setter
    def text(self, value):
        self.check_live()
        text = checked_str(value, "text")
        if text != self.text:
            self.replacement = self.rewritten(text)
            self.decoded = text

    def remove(self):
        """Take it out."""
        Node.remove(self)
        self.replacement = None

    def __repr__(self):
        return f"<{type(self).__name__} {self.text[:60]!r}>"

    cdef Insertion rewritten(self, str text):
        return self.beside(text, None)


@cython.final
cdef class Text(Leaf):
    """A run of text, or of a run beyond 1 MiB a piece."""

    cdef readonly bint is_raw, continues

    cdef Insertion beside(self, text, html):
        cdef Insertion insertion = Node.beside(self, text, html)
        if self.is_raw and not insertion.is_markup:
            check_raw_text(&self.setting.context, self.parent_tag, insertion.content)
        return insertion


@cython.final
cdef class Comment(Leaf):
    """A comment."""

    cdef Insertion rewritten(self, str text):
        check_comment(&self.setting.context, text)
        self.setting.codec.to_core(text, False)
        return insertion_of(None, f"<!--{text}-->")


@cython.final
cdef class Element(Node):
    """An element, at its start tag."""

    cdef str name, source_name
    cdef int space
    cdef bytes source_tag  # None if it is virtual
    cdef TagAttributes attributes  # once they are asked for, they hold the tag
    cdef readonly bint is_virtual
    cdef bint drops_content
    cdef list prepended, appended  # `prepended` is written from its last item to its first
    cdef Editor editor  # only while its handlers run, and if it was wanted whole
    cdef str whole_text, whole_markup

    @property
    def tag(self):
        """Its name. Setting it renames the element."""
        return self.name

    @tag.setter
    def tag(self, value):
        self.check_live()
        name = checked_str(value, "an element's name")
        if self.space == c.TL_NAMESPACE_HTML and not self.setting.context.syntax.keep_case:
            name = utf8_of(name).lower().decode("utf-8", "surrogatepass")
        if name == self.name:
            return
        old = self.setting.content_of(self.source_name, self.space)
        new = self.setting.content_of(name, self.space)
        if (new == "raw" and old != "raw") or (new == "escapable" and old == "markup"):
            raise ValueError(
                f"the contents of <{self.source_name}> would mean something else within <{name}>; "
                "use replace() instead"
            )
        cdef bytes tag = self.present_tag()
        self.store(self.setting.renamed(view_of(tag), name))
        self.name = name

    @property
    def namespace(self):
        """One of "html", "svg" and "mathml"."""
        return NAMESPACES[self.space]

    @property
    def attrs(self):
        """Its attributes, as a mutable mapping."""
        return self.held_attributes()

    @property
    def text(self):
        """All the text within it, as the source has it. Reading it needs `whole=True`.

        Setting it is `set_content`.
        """
        if self.whole_text is None:
            self.whole_text = text_within(self)
        return self.whole_text

    @text.setter
    def text(self, value):
        self.set_content(checked_str(value, "text"))
        self.whole_text = value

    @property
    def inner_html(self):
        """The source between its tags. It needs `whole=True`."""
        if self.whole_markup is None:
            self.whole_markup = source_within(self)
        return self.whole_markup

    def prepend(self, text=None, /, *, html=None):
        """Insert text or markup before its contents."""
        self.prepended = with_last(self.prepended, self.within(text, html))

    def append(self, text=None, /, *, html=None):
        """Insert text or markup after its contents."""
        self.appended = with_last(self.appended, self.within(text, html))

    def set_content(self, text=None, /, *, html=None):
        """Put text or markup in place of its contents."""
        self.prepended = [self.within(text, html)]
        self.appended = None
        self.drops_content = True

    def unwrap(self):
        """Take its tags out, and keep its contents."""
        self.check_live()
        if self.fate == KEPT:
            self.fate = UNWRAPPED

    def __repr__(self):
        return f"<Element {self.name}>"

    cdef int check_live(self) except -1:
        if not self.is_live and self.attributes is not None and self.attributes.is_live:
            raise ValueError(f"a late <{self.name}> tag makes no element; edit only its attrs")
        return Node.check_live(self)

    cdef Insertion within(self, text, html):
        cdef Insertion insertion = self.beside(text, html)
        kind = self.setting.content_of(self.name, self.space)
        if kind == "void":
            raise ValueError(f"<{self.name}> can have no contents; use before() or after()")
        if kind == "raw" and self.fate == KEPT and not insertion.is_markup:
            check_raw_text(&self.setting.context, self.name, insertion.content)
        return insertion

    cdef Editor checked_editor(self):
        if self.editor is None:
            raise RuntimeError(
                "an element's contents follow its start tag: to have them held back, register the "
                "handler with on(selector, whole=True), and read them within it"
            )
        return self.editor

    cdef TagAttributes held_attributes(self):
        cdef TagAttributes attributes
        if self.attributes is None:
            attributes = TagAttributes.__new__(TagAttributes)
            attributes.setting, attributes.codec = self.checked_setting(), self.setting.codec
            attributes.held, attributes.space = self.present_tag(), self.space
            attributes.is_live = self.is_live
            self.attributes = attributes
        return self.attributes

    cdef bytes present_tag(self):
        if self.attributes is not None:
            return self.attributes.held
        if self.source_tag is None:
            self.source_tag = b"<" + self.setting.codec.to_core(self.name, False) + b">"
        return self.source_tag

    cdef int store(self, bytes tag) except -1:
        return self.held_attributes().hold(tag, True)

    cdef bint has_new_tag(self) except -1:
        return self.attributes is not None and self.attributes.held != self.source_tag

    cdef bint is_renamed(self) except -1:
        return self.name is not self.source_name and self.name != self.source_name

    cdef bint has_new_content(self) noexcept:
        return self.prepended is not None or self.appended is not None

    cdef void expire(self) noexcept:
        self.is_live = False
        self.editor = None
        if self.attributes is not None:
            self.attributes.is_live = False
