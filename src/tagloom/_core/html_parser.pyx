# cython: auto_pickle=False
"""Tokens as the callbacks of the standard library's html.parser."""

cimport cython
from libc.stdint cimport uint8_t, uint64_t

from tagloom._core cimport c
from tagloom._core.c cimport tl_buffer, tl_bytes, tl_token
from tagloom._core.source cimport Codec, Driver, copy_of, element_name, utf8_of, view_of

cdef enum:
    # A reference that a chunk may have cut short starts within so many bytes of its end.
    LONGEST_REFERENCE = 40

cdef uint8_t[4] VERBATIM = [ord("\r"), 0, ord("\r"), 0]


cdef inline bint is_plain(tl_bytes raw, unsigned decoding) noexcept:
    """Whether it surely has no reference, and no "</>" to be dropped."""
    cdef const uint8_t *end = raw.data + raw.length
    cdef uint8_t other = ord("<") if decoding & c.TL_DECODE_DROP_EMPTY_END_TAGS else ord("&")
    cdef uint8_t[4] special = [ord("&"), other, other, other]
    return c.tl_scan.find_any(raw.data, end, special) == end


cdef bint ends_in_open_reference(tl_bytes text) noexcept:
    cdef size_t end = text.length
    while end and text.length - end < LONGEST_REFERENCE:
        end -= 1
        if text.data[end] == ord("&"):
            return True
        if not (c.tl_is_alphanumeric(text.data[end]) or text.data[end] in b"#-."):
            break
    return False


@cython.final
cdef class CallbackDriver(Driver):
    cdef object client  # only while it is being fed
    cdef Codec codec
    cdef tl_buffer scratch, start_tag
    cdef uint64_t offset  # of what is being handled; otherwise, how far the client has been told
    cdef readonly str last_tag
    cdef public bint is_abandoned

    def __cinit__(self, bint scripting, bint recover_quotes, limits):
        self.configure(None, None, scripting, recover_quotes, limits)
        self.start(NULL, NULL)
        self.push("", False)
        self.codec = self.input.codec
        self.last_tag = "???"

    def __dealloc__(self):
        c.tl_buffer_free(&self.scratch)
        c.tl_buffer_free(&self.start_tag)

    def add(self, client, text, bint is_last):
        outer, self.client = self.client, client
        try:
            self.feed(text, is_last)
        finally:
            self.client = outer

    @property
    def has_ended(self):
        return self.is_finished

    def position(self):
        cdef c.tl_position at = self.failed_at
        if not self.is_broken:
            at = c.tl_tokenizer_locate(&self.tokenizer, self.offset)
        # For html.parser, a byte-order mark takes a column.
        return at.line, at.characters if at.line == 1 else at.column - 1

    def start_tag_text(self):
        if self.start_tag.length == 0:
            return None
        return self.codec.string(c.tl_buffer_bytes(&self.start_tag))

    def set_raw_text(self, name):
        if not self.is_broken:
            content = c.TL_CONTENT_DATA if name is None else c.TL_CONTENT_RAWTEXT
            encoded = utf8_of(name or "")
            c.tl_tokenizer_set_content(&self.tokenizer, content, view_of(encoded))

    cdef int run(self) except -1:
        cdef tl_token token
        while not self.is_abandoned and self.next_token(&token):
            self.builder.process(self.builder, &token)
            if self.context.status == c.TL_OK:
                self._handle(&token)
        if self.context.status == c.TL_OK and not self.is_abandoned:
            self._handle_unfinished_text()
        return 0

    cdef int _handle_unfinished_text(self) except -1:
        """Many programs never call close, so text cannot wait for the tag that ends it."""
        cdef tl_token text = c.tl_tokenizer_unfinished_text(&self.tokenizer)
        if self.is_finished or not text.decoding & c.TL_DECODE_REFERENCES:
            return 0
        if ends_in_open_reference(text.raw):
            return 0  # All of it waits, as in html.parser, so that "AT&T" comes in one piece.
        return self._handle_text(text.raw, text.offset, text.decoding)

    cdef int _handle(self, const tl_token *token) except -1:
        if token.kind == c.TL_TOKEN_TEXT and token.decoding != c.TL_DECODE_CDATA:
            return self._handle_text(token.raw, token.offset, token.decoding)
        self.offset = token.offset
        if token.kind == c.TL_TOKEN_START_TAG:
            self._handle_start_tag(token)
        elif token.kind == c.TL_TOKEN_END_TAG:
            self.client.handle_endtag(self._tag_name(token))
        elif token.kind != c.TL_TOKEN_END:
            self._handle_other(token)
        self.offset = token.offset + token.raw.length
        return 0

    cdef int _handle_text(self, tl_bytes raw, uint64_t offset, unsigned decoding) except -1:
        cdef uint64_t end = offset + raw.length
        if end <= self.offset:
            return 0
        raw = c.tl_bytes_between(raw.data + (self.offset - offset), raw.data + raw.length)
        if not decoding & c.TL_DECODE_REFERENCES:
            self.client.handle_data(self.codec.string(raw))
        elif self.client.convert_charrefs:
            text = self._unescape(raw, decoding)
            if text:
                self.client.handle_data(text)
        else:
            self._handle_references(raw, decoding)
        self.offset = end
        return 0

    cdef int _handle_references(self, tl_bytes raw, unsigned decoding) except -1:
        cdef uint64_t start = self.offset
        if is_plain(raw, decoding):
            self.client.handle_data(self.codec.string(raw))
            return 0
        in_markup = decoding & c.TL_DECODE_DROP_EMPTY_END_TAGS != 0
        for offset, method, piece in self.client._split_references(copy_of(raw), in_markup):
            self.offset = start + offset
            method(self.codec.string(view_of(piece)))
        return 0

    cdef int _handle_start_tag(self, const tl_token *token) except -1:
        cdef c.tl_attribute_reader reader
        cdef c.tl_attribute attribute
        cdef list attributes = []
        self.start_tag.length = 0
        c.tl_buffer_append(&self.start_tag, token.raw)
        if self.start_tag.failed:
            raise MemoryError
        c.tl_attributes_begin(&reader, &self.context, token.raw)
        while c.tl_attributes_next(&reader, &attribute):
            value = None
            if attribute.has_equals:
                value = self._unescape(attribute.value, c.TL_DECODE_ATTRIBUTE)
            attributes.append((self._name(attribute.name), value))
        self.last_tag = self._tag_name(token)
        if token.flags & c.TL_TOKEN_SELF_CLOSING:
            self.client.handle_startendtag(self.last_tag, attributes)
        else:
            self.client.handle_starttag(self.last_tag, attributes)
        return 0

    cdef int _handle_other(self, const tl_token *token) except -1:
        raw = self.codec.string(token.raw)
        if token.kind == c.TL_TOKEN_BOM:
            self.client.handle_data(raw)
        elif token.kind == c.TL_TOKEN_DOCTYPE:
            self.client.handle_decl(raw[2:].removesuffix(">"))
        elif token.kind == c.TL_TOKEN_CRUFT:
            pass
        elif token.kind == c.TL_TOKEN_TEXT:
            self.client.unknown_decl("CDATA[" + self.codec.string(c.tl_token_content(token)))
        elif raw.startswith("<?"):
            self.client.handle_pi(raw[2:].removesuffix(">"))
        elif raw.startswith("<![") and raw.endswith("]>"):
            self.client.unknown_decl(raw[3:-2].removesuffix("]"))
        else:
            self.client.handle_comment(self.codec.string(c.tl_token_content(token)))
        return 0

    cdef str _tag_name(self, const tl_token *token):
        if token.name != c.TL_NO_NAME:
            return element_name(&self.context.names, token.name, c.TL_NAMESPACE_HTML, self.codec)
        return self._name(c.tl_token_content(token))

    cdef str _name(self, tl_bytes raw):
        cdef tl_bytes name = c.tl_decoded_name(&self.context, raw, &self.scratch)
        if self.scratch.failed:
            raise MemoryError
        return self.codec.name_string(name)

    cdef str _unescape(self, tl_bytes raw, unsigned decoding):
        """Resolves references, but leaves CR and NUL as they are, like html.parser."""
        cdef const uint8_t *start = raw.data
        cdef const uint8_t *end = raw.data + raw.length
        cdef const uint8_t *stop
        if is_plain(raw, decoding):
            return self.codec.string(raw)
        self.scratch.length = 0
        while start < end:
            stop = c.tl_scan.find_any(start, end, VERBATIM)
            c.tl_decode(
                &self.context.encoding, c.tl_bytes_between(start, stop), decoding, &self.scratch
            )
            if stop == end:
                break
            c.tl_buffer_append_byte(&self.scratch, stop[0])
            start = stop + 1
        if self.scratch.failed:
            raise MemoryError
        return self.codec.string(c.tl_buffer_bytes(&self.scratch))
