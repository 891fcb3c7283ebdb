# Where a page's tokens come from.

from tagloom._core.dom import fragment_context


@cython.final
cdef class TokenReader(Driver):
    """The tokens of a source, and new ones that fit in where the last was read."""

    cdef object page
    cdef tl_dialect dialect
    cdef EditableToken last
    cdef bint repeats_last
    cdef uint64_t count  # of the tokens read or made
    cdef str text_context  # the name of a fragment's context, if that holds only text
    cdef bint has_raw_context
    # The first exception of this or a later stage, which a filter might catch and hide.
    cdef public object failure

    def __cinit__(
        self,
        source,
        *,
        encoding=None,
        grammar=None,
        bint scripting=False,
        bint recover_quotes=False,
        limits=None,
        context=None,
    ):
        cdef c.tl_fragment fragment
        self.page = object()
        self.last = NO_TOKEN
        self.configure(encoding, grammar, scripting, recover_quotes, limits)
        if context is not None:
            name, space = fragment_context(context)
            fragment = c.tl_fragment(self.atom(name), space)
        self.start(NULL, NULL if context is None else &fragment)
        self.dialect.context = &self.context
        if self.engine is not None:
            self.dialect.grammar = tl_slippers_grammar(self.builder)
        if context is not None and self.tokenizer.content != c.TL_CONTENT_DATA:
            self.text_context, self.has_raw_context = name, self.is_in_raw_text()
        self.open(source)

    def __iter__(self):
        return self

    def __next__(self):
        if self.repeats_last:
            self.repeats_last = False
            return self.last
        if self.is_finished and not self.is_broken:
            raise StopIteration
        self.enter()
        try:
            self.read()
        except BaseException as error:
            self.note_failure(error)
            self.fail(error)
        if self.context.status == c.TL_OK:
            self.leave()
        else:
            self.leave_in_failure()
        if self.is_finished:
            self.release()
            raise StopIteration
        return self.last

    def opening(self):
        """What precedes the filters' output: a byte-order mark, or nothing in the page's type."""
        if next(self, None) is not None:
            if self.last.token.kind == c.TL_TOKEN_BOM:
                return self.last.raw
            self.repeats_last = True
        return self.codec.from_core(b"")

    cdef int leave_in_failure(self) except -1:
        try:
            return self.leave()
        except Exception as error:
            self.note_failure(error)
            raise

    cdef void note_failure(self, error) noexcept:
        if self.failure is None and isinstance(error, Exception):
            self.failure = error

    cdef inline bint is_in_raw_text(self) noexcept:
        return self.tokenizer.content in (
            c.TL_CONTENT_RAWTEXT, c.TL_CONTENT_SCRIPT, c.TL_CONTENT_PLAINTEXT
        )

    cdef int read(self) except -1:
        cdef tl_token token
        while not self.next_token(&token):
            if self.context.status != c.TL_OK:
                return 0
            self.pull()
        if self.is_finished:
            self.builder.process(self.builder, &token)
            return 0
        cdef EditableToken new = EditableToken.__new__(EditableToken)
        self.fill_token(new, &token)
        self.count += 1
        new.page, new.number, new.follows = self.page, self.count, self.last.number
        if self.last.ignores_newline and token.kind == c.TL_TOKEN_TEXT:
            new.has_ignored_newline = tl_leading_newline(token.raw, token.decoding) != 0
        self.last = new
        self.builder.process(self.builder, &token)
        if token.kind == c.TL_TOKEN_START_TAG:
            new.is_judged, new.opens_raw_text = True, self.is_in_raw_text()
            new.opens_text = self.tokenizer.content != c.TL_CONTENT_DATA
            new.ignores_newline = not self.tokenizer.allows_cdata and tl_ignores_newline(
                &self.dialect, token.name, c.TL_NAMESPACE_HTML
            )
        return 0

    @property
    def codec(self):
        """The encoding as far as the tokens read have shown it, for any chunking."""
        return self.input.codec if self.last is NO_TOKEN else self.last.codec

    cdef EditableToken text_token(self, str text, str raw_container):
        """A token for text: escaped, unless it goes in that raw-text element."""
        cdef EditableToken token = self.inserted(EditableToken.__new__(EditableToken))
        if raw_container is None:
            text = escaped_text(&self.context, text).decode("utf-8", "surrogatepass")
            token.token.decoding = c.TL_DECODE_DATA
        else:
            # It may be a filter's version of the text that has just been read.
            has_code = self.context.syntax.delimiter_count and self.last.container is not None
            check_raw_text(&self.context, raw_container, text, self.last.text if has_code else "")
        token.token.kind = c.TL_TOKEN_TEXT
        token.container = raw_container
        data = token.codec.to_core(text, raw_container is None)
        token.hold(data, len(data))
        return token

    cdef EditableToken adopt(self, Token stranger, bint takes_references):
        """A copy of a token from another parse, in this page's encoding."""
        if isinstance(stranger, EditableToken):
            (<EditableToken>stranger).settle()
        cdef EditableToken token = self.inserted(editable(stranger, None))
        cdef bytes data = copy_of(stranger.token.raw)
        cdef size_t start = stranger.token.content_start, end = stranger.token.content_end
        head, content, tail = [
            token.codec.to_core(characters(stranger.codec, part), takes_references)
            for part in (data[:start], data[start:end], data[end:])
        ]
        token.hold(head + content + tail, len(head) + len(content))
        token.token.content_start = len(head)
        return token

    cdef EditableToken inserted(self, EditableToken token):
        self.count += 1
        token.page, token.codec, token.is_edited = self.page, self.codec, True
        token.number = token.follows = self.count
        token.start, token.line, token.column = self.last.start, self.last.line, self.last.column
        return token


cdef str characters(Codec codec, bytes data):
    if codec.charset is None or codec.is_transcoded:
        return codec.string(view_of(data))
    return codec.charset.decode(data)
