# An element that may hold links, apart from its parser.

cimport cython


@cython.final
@cython.no_gc
@cython.freelist(128)
@cython.auto_pickle(False)
cdef class Candidate:
    """An element or a comment. It owns a copy of its bytes, and decodes them when it is asked."""

    cdef tl_candidate found
    cdef bytes data  # its markup, then its text unless that is shared
    cdef bytes shared_text
    cdef size_t shared_from
    cdef Codec codec
    cdef Engine engine
    cdef c.tl_syntax syntax  # borrows from the engine
    cdef readonly str note, encoding

    def __cinit__(self):
        # One that no finder has filled in is still safe to read.
        self.data, self.codec = b"<a>", UTF8
        self.found.markup_length = 3

    @property
    def tag(self):
        cdef tl_context context = self.context()
        cdef tl_bytes name = c.tl_tag_name(&context, self.markup())
        cdef tl_name atom = c.tl_known_name(name)
        cdef str lower
        if atom == c.TL_NO_NAME:
            lower = self.codec.decode(name, c.TL_DECODE_RAW).lower()
        else:
            name = c.tl_name_text(&context.names, atom, c.TL_NAMESPACE_HTML)
            lower = self.codec.name_string(name)
        return "img" if lower == "image" and self.found.space == c.TL_NAMESPACE_HTML else lower

    @property
    def attrs(self):
        cdef tl_context context = self.context()
        return attributes_of(
            &context, self.codec, self.markup(), <c.tl_namespace>self.found.space
        )

    @property
    def value(self):
        """That of the noted rule's attribute; or a comment, as it is written."""
        if self.found.flags & TL_CANDIDATE_COMMENT:
            return self.codec.decode(self.markup(), c.TL_DECODE_RAW)
        return self.codec.decode(self.raw_value(), c.TL_DECODE_ATTRIBUTE)

    @property
    def rel(self):
        return self.codec.decode(self.raw_rel(), c.TL_DECODE_ATTRIBUTE)

    @property
    def content(self):
        """The text inside it, with marks."""
        return self.codec.string(self.text())

    @property
    def is_whole(self):
        """Whether `content` reaches its end."""
        return self.found.flags & TL_CANDIDATE_CUT == 0

    @property
    def line(self):
        return self.found.line

    @property
    def column(self):
        return self.found.column

    @property
    def offset(self):
        return self.found.offset

    @property
    def span(self):
        """Its place in the finder's transcript."""
        return self.found.source_start, self.found.source_end

    @property
    def is_link(self):
        return self.found.flags & TL_CANDIDATE_LINK != 0

    @property
    def is_directive(self):
        return self.found.flags & TL_CANDIDATE_DIRECTIVE != 0

    @property
    def is_comment(self):
        return self.found.flags & TL_CANDIDATE_COMMENT != 0

    @property
    def is_copy(self):
        return self.found.flags & TL_CANDIDATE_COPY != 0

    def disqualify(self):
        """It is no link after all, though it may still be a directive."""
        self.found.flags &= ~TL_CANDIDATE_LINK
        self.note = None

    def place_at(self, uint64_t line, uint64_t column, uint64_t start, str encoding):
        """Says where in a page, and in its transcript, the text starts that this was found in."""
        if self.found.line == 1:
            self.found.column += column - 1
        self.found.line += line - 1
        self.found.source_start += start
        self.found.source_end += start
        self.encoding = encoding

    cdef inline tl_bytes part(self, size_t start, size_t end) noexcept:
        return tl_bytes(view_of(self.data).data + start, end - start)

    cdef tl_bytes markup(self) noexcept:
        return self.part(0, self.found.markup_length)

    cdef tl_bytes text(self) noexcept:
        if self.shared_text is not None:
            return tl_bytes(
                view_of(self.shared_text).data + self.shared_from, self.found.text_length
            )
        return self.part(self.found.markup_length, len(self.data))

    cdef tl_bytes raw_value(self) noexcept:
        return self.part(self.found.values.start, self.found.values.end)

    cdef tl_bytes raw_rel(self) noexcept:
        return self.part(self.found.values.rel_start, self.found.values.rel_end)

    cdef tl_context context(self) noexcept:
        cdef tl_context context
        memset(&context, 0, sizeof(context))
        context.encoding = self.codec.encoding
        context.syntax = self.syntax
        return context
