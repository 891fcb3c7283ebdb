# What handlers are given. A node only notes its edits; the editor makes them once the handlers
# have returned. It holds no pointer into the parse, so a client may keep it.

cimport cython

from tagloom._core.dom import NAMESPACES


@cython.final
cdef class Setting:
    """How one document is read and written, while its encoding stays the same."""

    cdef tl_context context  # it has no names, and needs no freeing
    cdef tl_dialect dialect
    cdef Codec codec
    cdef Engine engine  # the owner of the context's delimiters and the dialect's grammar
    cdef object state
    cdef str given_encoding
    cdef readonly object grammar, limits
    cdef readonly dict notes  # for filters, since `state` is the client's

    @property
    def encoding(self):
        return self.given_encoding or "utf-8" if self.codec.is_text else self.codec.name

    @property
    def scripting(self):
        return self.context.scripting

    @property
    def recover_quotes(self):
        return self.context.syntax.recover_quotes

    cdef Setting with_codec(self, Codec codec):
        cdef Setting other = Setting.__new__(Setting)
        other.context, other.engine = self.context, self.engine
        other.dialect = tl_dialect(&other.context, self.dialect.grammar)
        other.grammar, other.limits = self.grammar, self.limits
        other.state, other.notes = self.state, self.notes
        other.given_encoding = self.given_encoding
        other.codec = codec
        other.context.encoding = codec.encoding
        return other

    cdef tl_holding holding_of(self, str tag, int space) except *:
        cdef bytes name = utf8_of(tag)
        return tl_holding_of(&self.dialect, tl_named(view_of(name), <c.tl_namespace>space))


@cython.final
cdef class TagAttributes(Attributes):
    """The attributes of a streamed element."""

    cdef Setting setting
    cdef bytes held  # the tag, as edited
    cdef list borrowed  # its earlier forms, while a call may still be reading one
    cdef int space, readers
    cdef bint is_live

    cdef int borrow(self, Tag *tag, bint to_edit) except -1:
        if self.setting is None or (to_edit and not self.is_live):
            raise too_late()
        with cython.critical_section(self):
            tag.context, tag.bytes = &self.setting.context, view_of(self.held)
            tag.space = <c.tl_namespace>self.space
            self.readers += 1
        return 0

    cdef void release(self) noexcept:
        with cython.critical_section(self):
            self.readers -= 1
            if not self.readers:
                self.borrowed = None

    cdef int store(self, tl_bytes tag) except -1:
        return self.hold(copy_of(tag), 1)

    cdef int hold(self, bytes tag, int own_readers) except -1:
        with cython.critical_section(self):
            if self.readers > own_readers:
                self.borrowed = [self.held, self.borrowed]
            self.held = tag
        return 0


@cython.final
@cython.no_gc
cdef class Insertion:
    cdef readonly str content
    cdef readonly bint is_markup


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
    cdef tl_edit edit  # `spots` and `fate` are always current; the rest is set once they have run
    cdef uint64_t offset

    def __init__(self):
        raise TypeError("only a Rewriter makes these")

    @property
    def state(self):
        """An object for handlers to share, private to this document: by default a dict."""
        return self.checked_setting().state

    @property
    def _document(self):
        return self.checked_setting()

    cdef Setting checked_setting(self):
        if self.setting is None:
            raise TypeError("only a Rewriter makes these")
        return self.setting

    cdef int check_live(self) except -1:
        if not self.is_live:
            raise too_late()
        return 0

    cdef list insertions_at(self, tl_spot spot):
        """In the order in which they are written."""
        return None

    def _edits(self):
        """What is pending, in a form that differs after any further edit but to attrs or text."""
        edits = {
            verb: [(each.content, each.is_markup) for each in self.insertions_at(spot)]
            for spot, verb in VERBS
            if self.edit.spots & spot and (spot != TL_INSTEAD or self.edit.fate == TL_REMOVED)
        }
        if self.edit.drops_content:
            edits["set_content"] = edits.pop("prepend")
        if self.edit.fate != TL_KEPT and "replace" not in edits:
            edits["remove" if self.edit.fate == TL_REMOVED else "unwrap"] = True
        return edits


cdef tuple VERBS = (
    (TL_BEFORE, "before"),
    (TL_INSTEAD, "replace"),
    (TL_FIRST, "prepend"),
    (TL_LAST, "append"),
    (TL_AFTER, "after"),
)


cdef str in_ascii_lower_case(str name):
    return utf8_of(name).lower().decode("utf-8", "surrogatepass")


cdef object too_late():
    return RuntimeError(
        "this node has been written: edit it within its handler, or use the lossless tree"
    )


@cython.final
cdef class DocumentEnd(Handled):
    """The end of a document."""

    cdef list appended

    @cython.critical_section
    def append(self, text=None, /, *, html=None):
        """Add text or markup after everything else."""
        self.check_live()
        self.appended = with_last(self.appended, insertion_of(text, html))
        self.edit.spots = TL_LAST

    @property
    def _offset(self):
        return None

    cdef list insertions_at(self, tl_spot spot):
        return self.appended


cdef class Node(Handled):
    """What elements, text and comments have in common."""

    cdef list preceding, following  # `following` is written from its last item to its first
    cdef Insertion replacement

    @property
    def removed(self):
        """Whether it has been removed or replaced."""
        return self.edit.fate == TL_REMOVED

    @property
    def _offset(self):
        return None if self.offset == UINT64_MAX else self.offset

    @cython.critical_section
    def before(self, text=None, /, *, html=None):
        """Insert text or markup just before it."""
        self.preceding = with_last(self.preceding, self.beside(text, html))
        self.edit.spots |= TL_BEFORE

    @cython.critical_section
    def after(self, text=None, /, *, html=None):
        """Insert text or markup just after it."""
        self.following = with_last(self.following, self.beside(text, html))
        self.edit.spots |= TL_AFTER

    @cython.critical_section
    def replace(self, text=None, /, *, html=None):
        """Put text or markup in its place."""
        self.replacement = self.beside(text, html)
        self.edit.spots |= TL_INSTEAD
        self.edit.fate = TL_REMOVED

    def remove(self):
        """Take it out, with all that it contains."""
        self.check_live()
        self.edit.fate = TL_REMOVED

    cdef Insertion beside(self, text, html):
        self.check_live()
        return insertion_of(text, html)

    cdef list insertions_at(self, tl_spot spot):
        if spot == TL_INSTEAD:
            return [self.replacement]
        return self.preceding if spot == TL_BEFORE else self.following[::-1]


cdef class Leaf(Node):
    cdef bytes content
    cdef unsigned decoding
    cdef str decoded, first_decoded
    cdef bytes model  # `first_decoded` in UTF-8, which `edit` borrows
    cdef readonly str parent_tag

    @property
    @cython.critical_section
    def text(self):
        """What it says, decoded. Setting it replaces that."""
        return self.present_text()

    @text.setter
    @cython.critical_section
    def text(self, value):
        self.check_live()
        text = checked_str(value, "text")
        if text != self.present_text():
            self.replacement = self.rewritten(text)
            self.edit.spots |= TL_INSTEAD
            self.decoded = text

    def remove(self):
        """Take it out."""
        Node.remove(self)
        self.edit.spots &= ~TL_INSTEAD

    def __repr__(self):
        return f"<{type(self).__name__} {self.text[:60]!r}>"

    cdef inline str present_text(self):
        if self.decoded is None:
            self.decoded = self.as_in_source()
        return self.decoded

    cdef str as_in_source(self):
        if self.first_decoded is None:
            self.first_decoded = self.checked_setting().codec.decode(
                view_of(self.content), self.decoding
            )
        return self.first_decoded

    cdef str code(self):
        """Its text in the source, if that may have template code."""
        return self.as_in_source() if self.setting.context.syntax.delimiter_count else ""

    cdef Insertion rewritten(self, str text):
        return self.beside(text, None)

    cdef tl_edit *finished(self) except? NULL:
        if not self.edit.spots:
            return NULL if self.edit.fate == TL_KEPT else &self.edit
        self.model = utf8_of(self.as_in_source())
        self.edit.text = view_of(self.model)
        return &self.edit


@cython.final
cdef class Text(Leaf):
    """A run of text, or of a run beyond 1 MiB a piece."""

    cdef readonly bint is_raw, continues

    cdef Insertion beside(self, text, html):
        cdef Insertion insertion = Node.beside(self, text, html)
        if self.is_raw and not insertion.is_markup:
            check_raw_text(&self.setting.context, self.parent_tag, insertion.content, self.code())
        return insertion


@cython.final
cdef class Comment(Leaf):
    """A comment."""

    cdef Insertion rewritten(self, str text):
        check_comment(&self.setting.context, text, self.code())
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
    cdef bytes new_name, new_tag  # `edit` borrows these
    cdef list prepended, appended  # `prepended` is written from its last item to its first
    cdef const tl_editor *editor  # only while its handlers run, and if it was wanted whole
    cdef str whole_text, whole_markup

    @property
    @cython.critical_section
    def tag(self):
        """Its name. Setting it renames the element."""
        return self.name

    @tag.setter
    @cython.critical_section
    def tag(self, value):
        self.check_live()
        name = checked_str(value, "an element's name")
        if self.space == c.TL_NAMESPACE_HTML and not self.setting.context.syntax.keep_case:
            name = in_ascii_lower_case(name)
        if name == self.name:
            return
        old = self.setting.holding_of(self.source_name, self.space)
        new = self.setting.holding_of(name, self.space)
        if (new == TL_HOLDS_RAW_TEXT != old) or (
            new == TL_HOLDS_ESCAPABLE_TEXT and old == TL_HOLDS_MARKUP
        ):
            raise ValueError(
                f"the contents of <{self.source_name}> would mean something else within <{name}>; "
                "use replace() instead"
            )
        cdef bytes tag = self.present_tag()
        tag = renamed_tag(&self.setting.context, self.setting.codec, view_of(tag), name)
        self.held_attributes().hold(tag, 0)
        self.name = name

    @property
    def namespace(self):
        """One of "html", "svg" and "mathml"."""
        return NAMESPACES[self.space]

    @property
    def attrs(self):
        """Its attributes, as a mutable mapping."""
        return self.held_attributes()

    def __getitem__(self, name):
        return self.held_attributes()[name]

    def __setitem__(self, name, value):
        self.held_attributes()[name] = value

    def __delitem__(self, name):
        del self.held_attributes()[name]

    def __contains__(self, name):
        return self.held_attributes().find(name) is not None

    def __iter__(self):
        raise TypeError("a streamed element has no children to iterate over; see its attrs")

    def get(self, name, default=None):
        """The value of an attribute, or `default` if it is absent."""
        value = self.held_attributes().find(name)
        return default if value is None else value

    @property
    def classes(self):
        """A new list of the distinct names in its class attribute."""
        return self.held_attributes().classes()

    @property
    @cython.critical_section
    def text(self):
        """All the text within it, as the source has it. Reading it needs `whole=True`.

        Setting it is `set_content`.
        """
        if self.whole_text is None:
            self.whole_text = self.looking_ahead(tl_editor_text_within)
        return self.whole_text

    @text.setter
    def text(self, value):
        self.set_content(checked_str(value, "text"))
        with cython.critical_section(self):
            self.whole_text = value

    @property
    @cython.critical_section
    def inner_html(self):
        """The source between its tags. It needs `whole=True`."""
        if self.whole_markup is None:
            self.whole_markup = self.looking_ahead(tl_editor_source_within)
        return self.whole_markup

    @cython.critical_section
    def prepend(self, text=None, /, *, html=None):
        """Insert text or markup before its contents."""
        self.prepended = with_last(self.prepended, self.within(text, html))
        self.edit.spots |= TL_FIRST

    @cython.critical_section
    def append(self, text=None, /, *, html=None):
        """Insert text or markup after its contents."""
        self.appended = with_last(self.appended, self.within(text, html))
        self.edit.spots |= TL_LAST

    @cython.critical_section
    def set_content(self, text=None, /, *, html=None):
        """Put text or markup in place of its contents."""
        self.prepended = [self.within(text, html)]
        self.appended = None
        self.edit.spots = self.edit.spots & ~TL_LAST | TL_FIRST
        self.edit.drops_content = True

    def unwrap(self):
        """Take its tags out, and keep its contents."""
        self.check_live()
        if self.edit.fate == TL_KEPT:
            self.edit.fate = TL_UNWRAPPED

    def __repr__(self):
        return f"<Element {self.name}>"

    cdef int check_live(self) except -1:
        if not self.is_live and self.attributes is not None and self.attributes.is_live:
            raise ValueError(f"a late <{self.name}> tag makes no element; edit only its attrs")
        return Node.check_live(self)

    cdef Insertion within(self, text, html):
        cdef Insertion insertion = self.beside(text, html)
        holding = self.setting.holding_of(self.name, self.space)
        if holding == TL_HOLDS_NOTHING:
            raise ValueError(f"<{self.name}> can have no contents; use before() or after()")
        if holding == TL_HOLDS_RAW_TEXT and self.edit.fate == TL_KEPT and not insertion.is_markup:
            check_raw_text(&self.setting.context, self.name, insertion.content, "")
        return insertion

    cdef list insertions_at(self, tl_spot spot):
        if spot == TL_FIRST:
            return self.prepended[::-1]
        return self.appended if spot == TL_LAST else Node.insertions_at(self, spot)

    cdef str looking_ahead(self, Lookahead look):
        cdef tl_buffer out = tl_buffer(NULL, 0, 0, False)
        cdef bint is_whole
        # The handler may have given the element to another thread, and be about to return.
        with cython.critical_section(self):
            is_whole = self.editor != NULL
            if is_whole:
                look(self.editor, &out)
        if not is_whole:
            raise RuntimeError(
                "an element's contents follow its start tag: to have them held back, register the "
                "handler with on(selector, whole=True), and read them within it"
            )
        cdef bytes utf8 = taken(&out)
        return self.setting.codec.string(view_of(utf8))

    @cython.critical_section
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
            if self.attributes.own_draft is not None:
                self.attributes.settle()
            return self.attributes.held
        if self.source_tag is None:
            self.source_tag = b"<" + self.setting.codec.to_core(self.name, False) + b">"
        return self.source_tag

    cdef void expire(self) noexcept:
        with cython.critical_section(self):
            self.is_live = False
            self.editor = NULL
        if self.attributes is not None:
            self.attributes.is_live = False

    cdef tl_edit *finished(self) except? NULL:
        if self.attributes is not None and self.present_tag() != self.source_tag:
            self.new_tag = self.attributes.held
            self.edit.tag = view_of(self.new_tag)
        if self.name is not self.source_name and self.name != self.source_name:
            self.new_name = utf8_of(self.name)
            self.edit.name = view_of(self.new_name)
        if self.edit.fate == TL_KEPT and not self.edit.spots and self.new_tag is None:
            return NULL
        return &self.edit
