# An element that may hold links, apart from its parser or tree.

cdef enum:
    LONGEST_OWN_CONTENT = 256

cdef Query NO_QUERY = Query(Table(()), [], [], tuple, 0)


@cython.final
@cython.no_gc
@cython.freelist(128)
cdef class Candidate:
    """An element or a comment. It owns a copy of its bytes, and decodes them when it is asked."""

    cdef tl_candidate found
    cdef bytes data  # its markup, then its content unless that is shared
    cdef bytes shared_content
    cdef size_t shared_from
    cdef Codec codec
    cdef Engine engine
    cdef Query query
    cdef c.tl_syntax syntax  # borrows from the engine
    cdef readonly str note, encoding

    def __cinit__(self):
        # One that no search has filled in is still safe to read.
        self.query, self.data, self.codec = NO_QUERY, b"<a>", UTF8
        self.found.markup_length = 3

    @property
    def tag(self):
        cdef tl_context context = self.context()
        cdef tl_bytes name = c.tl_tag_name(&context, self.markup())
        cdef tl_name atom = c.tl_known_name(name)
        if atom == c.TL_NO_NAME:
            return self.codec.decode(name, c.TL_DECODE_RAW).lower()
        atom = tl_name_of_element(atom, <c.tl_namespace>self.found.space)
        return self.codec.name_string(c.tl_name_text(&context.names, atom, c.TL_NAMESPACE_HTML))

    @property
    def attrs(self):
        cdef tl_context context = self.context()
        return attributes_of(
            &context, self.codec, self.markup(), <c.tl_namespace>self.found.space
        )

    def values(self):
        """The name, syntax and value of each attribute that has a place in the query's table."""
        cdef tl_context context = self.context()
        return self.query.table.values_in(&context, self.codec, self.markup(), self.found.space)

    @property
    def value(self):
        """That of the noted attribute; or a comment, as it is written."""
        if self.found.flags & TL_CANDIDATE_COMMENT:
            return self.codec.decode(self.markup(), c.TL_DECODE_RAW)
        return self.codec.decode(self.raw_value(), c.TL_DECODE_ATTRIBUTE)

    @property
    def rel(self):
        if self.found.values.rel_start == self.found.values.rel_end:
            return ()
        cdef tl_bytes raw = self.part(self.found.values.rel_start, self.found.values.rel_end)
        return self.query.words_of_rel(self.codec.decode(raw, c.TL_DECODE_ATTRIBUTE))

    @property
    def text(self):
        """On one line, the first that is not blank: what is shown, its images' alt, its own alt."""
        cdef str text = self.read(TL_READ_SHOWN)
        if not text or text.isspace():
            text = self.read(TL_READ_ALT)
        if not text or text.isspace():
            text = self.own_alt()
        if len(text) > self.query.longest_text:
            return text[: self.query.longest_text].rstrip(" ")
        return text

    @property
    def body(self):
        """The text in it as it is written, outside what is hidden."""
        return self.read(TL_READ_BODY)

    @property
    def raw_text(self):
        """All the text in it that the query wanted, as it is written."""
        return self.read(TL_READ_ALL)

    @property
    def has_body(self):
        return self.found.flags & TL_CANDIDATE_BODY != 0

    @property
    def is_whole(self):
        """Whether its content reaches its end."""
        return self.found.flags & TL_CANDIDATE_CUT == 0

    @property
    def line(self):
        return self.found.line or None

    @property
    def column(self):
        return self.found.column or None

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

    def stand_in_for(self, Candidate holder not None):
        """Takes the position of the element in whose attribute or text it was found."""
        self.found.line, self.found.column = holder.found.line, holder.found.column

    def take_content_of(self, Candidate other not None):
        self.shared_content, self.shared_from = copy_of(other.content()), 0
        self.found.text_length = other.found.text_length
        self.found.flags &= ~TL_CANDIDATE_CUT
        self.found.flags |= other.found.flags & TL_CANDIDATE_CUT

    cdef inline tl_bytes part(self, size_t start, size_t end) noexcept:
        return tl_bytes(view_of(self.data).data + start, end - start)

    cdef tl_bytes markup(self) noexcept:
        return self.part(0, self.found.markup_length)

    cdef tl_bytes content(self) noexcept:
        if self.shared_content is not None:
            return tl_bytes(
                view_of(self.shared_content).data + self.shared_from, self.found.text_length
            )
        return self.part(self.found.markup_length, len(self.data))

    cdef tl_bytes raw_value(self) noexcept:
        return self.part(self.found.values.start, self.found.values.end)

    cdef tl_context context(self) noexcept:
        cdef tl_context context
        memset(&context, 0, sizeof(context))
        context.encoding = self.codec.encoding
        context.syntax = self.syntax
        return context

    cdef str read(self, tl_content_reading reading):
        cdef tl_buffer text = tl_buffer(NULL, 0, 0, False)
        if not self.found.text_length:
            return ""
        tl_read_content(self.content(), self.found.look, reading, &text)
        return self.taken(&text)

    cdef str own_alt(self):
        cdef tl_context context = self.context()
        cdef tl_buffer text = tl_buffer(NULL, 0, 0, False)
        cdef c.tl_attribute alt
        if c.tl_find_attribute(&context, self.markup(), view_of(b"alt"), &text, &alt):
            c.tl_decode(&context.encoding, alt.value, c.TL_DECODE_ATTRIBUTE, &text)
            tl_fold_to_one_line(&text)
        return self.taken(&text)

    cdef str taken(self, tl_buffer *text):
        try:
            if text.failed:
                raise MemoryError
            return self.codec.string(c.tl_buffer_bytes(text))
        finally:
            c.tl_buffer_free(text)


@cython.final
cdef class Copier:
    """Makes candidates of one queue's entries."""

    cdef Query query
    cdef bytes shared
    cdef uint64_t shared_start, shared_end  # where that lies on the queue's tape

    cdef Candidate candidate(self, const tl_link_queue *queue, uint64_t number):
        """The caller sets how it is decoded."""
        cdef Candidate candidate = Candidate.__new__(Candidate)
        candidate.query = self.query
        cdef tl_candidate *found = &candidate.found
        found[0] = tl_link_queue_at(queue, number)[0]
        cdef tl_bytes markup = tl_candidate_markup(queue, found)
        cdef tl_bytes content = tl_candidate_content(queue, found)
        if content.length > LONGEST_OWN_CONTENT:
            self.share_content(queue, candidate)
            content.length = 0
        cdef bytes data = PyBytes_FromStringAndSize(NULL, markup.length + content.length)
        memcpy(PyBytes_AS_STRING(data), markup.data, markup.length)
        memcpy(PyBytes_AS_STRING(data) + markup.length, content.data, content.length)
        candidate.data = data
        if found.values.place != NULL:
            candidate.note = self.query.notes[found.values.place - self.query.table.places]
        return candidate

    cdef int share_content(self, const tl_link_queue *queue, Candidate candidate) except -1:
        """Nested links have most of their content in common. A copy for each would be quadratic."""
        cdef const tl_candidate *found = &candidate.found
        if not (
            self.shared_start <= found.text_start
            and found.text_start + found.text_length <= self.shared_end
        ):
            self.shared = copy_of(tl_candidate_content_and_more(queue, found))
            self.shared_start = found.text_start
            self.shared_end = found.text_start + len(self.shared)
        candidate.shared_content = self.shared
        candidate.shared_from = found.text_start - self.shared_start
        return 0


cdef Copier copier_for(Query query):
    cdef Copier copier = Copier.__new__(Copier)
    copier.query = query
    return copier
