# The stage before the tokenizer: it settles the encoding, and holds back what has to wait for that.

cimport cython

from tagloom._encoding.signatures import signed_encoding


cdef extern from "sniff/sniff.h":
    tl_bytes tl_sniffer_lead_in(const tl_sniffer *sniffer)


cdef extern from "utf8/utf8.h":
    bint tl_looks_like_utf8(tl_bytes bytes, bint cut)


cdef enum:
    UNTOUCHED
    AWAITING_SIGNATURE
    SNIFFING
    DECIDED


cdef inline bint may_have_signature(tl_bytes data) noexcept:
    return data.length < 2 or data.data[0] >= 0xEF or data.data[0] == 0 or data.data[1] == 0


cdef c_bool judge_label(void *client, tl_bytes label) noexcept:
    cdef Input input = <Input>client
    try:
        input.chosen = codec_in_meta(label)
    except BaseException as error:
        input.exception = error
        return True
    return input.chosen is not None


cdef Codec undeclared_codec(const tl_sniffer *sniffer, tl_bytes rest):
    """The encoding of a page that declares none, from its first byte that needs one."""
    cdef tl_bytes sample = tl_bytes(rest.data, min(rest.length, <size_t>TL_SNIFF_WINDOW))
    # ISO-2022-JP is valid UTF-8 too, but gives itself away by its first shift.
    cdef bint is_shifted = sample.length > 2 and memcmp(sample.data, b"\x1b$", 2) == 0
    if tl_looks_like_utf8(sample, sample.length == TL_SNIFF_WINDOW) and not (
        is_shifted and copy_of(sample).isascii()
    ):
        return UTF8
    from tagloom._encoding.detection import guess_encoding

    return codec_named(guess_encoding(copy_of(tl_sniffer_lead_in(sniffer)) + copy_of(sample)))


@cython.final
@cython.no_gc
cdef class Input:
    def __cinit__(self):
        self.codec = UNDECIDED
        self.known_from = UINT64_MAX

    def __dealloc__(self):
        tl_sniffer_free(self.sniffer)

    cdef bytes push(self, chunk, bint is_last):
        cdef bytes data = b""
        if chunk is not None or not is_last:
            self.check(chunk)
            data = self._bytes_of(chunk)
        self.has_ended = is_last
        if self.stage == DECIDED:
            return data if self.transcoder is None else self.transcoder.push(data, is_last)
        if self.stage == SNIFFING:
            return self._sniff(data, is_last)
        return self._begin(data, is_last)

    cdef int check(self, chunk) except -1:
        if not is_chunk(chunk):
            raise TypeError(f"a chunk must be a str or bytes, not {type(chunk).__name__}")
        cdef bint has_type = self.stage != UNTOUCHED and not self.has_ended
        if has_type and isinstance(chunk, str) != self.is_text:
            raise TypeError(
                f"a {type(chunk).__name__} chunk follows {'str' if self.is_text else 'bytes'} "
                "chunks; give all of one document as str, or all as bytes"
            )
        return 0

    cdef bytes _bytes_of(self, chunk):
        self.is_text = isinstance(chunk, str)
        if self.is_text:
            return utf8_of(<str>chunk)
        return <bytes>chunk if type(chunk) is bytes else memoryview(chunk).tobytes()

    cdef bytes _begin(self, bytes data, bint is_last):
        if self.is_text:
            return self._decide(TEXT, 0, data, 0, is_last)
        if self.held:
            data = bytes(self.held) + data
            self.held = None
        if may_have_signature(view_of(data)):
            name = signed_encoding(data, self.chosen is not None)
            if name:
                return self._decide(codec_named(name), 0, data, 0, is_last)
            if name is not None and not is_last:
                self.stage = AWAITING_SIGNATURE
                self.held = bytearray(data)
                return b""
        if self.chosen is not None:
            return self._decide(self.chosen, 0, data, 0, is_last)
        self.sniffer = tl_sniffer_new(&self.limits, judge_label, <void *>self)
        if self.sniffer == NULL:
            raise MemoryError
        self.stage = SNIFFING
        self.opening = b""
        return self._sniff(data, is_last)

    cdef bytes _sniff(self, bytes data, bint is_last):
        cdef tl_sniffer *sniffer = self.sniffer
        if sniffer.length < TL_PRESCAN_LENGTH:
            self.opening += data[:TL_PRESCAN_LENGTH - sniffer.length]
        tl_sniffer_feed(sniffer, view_of(data), is_last)
        if self.exception is not None:
            exception, self.exception = self.exception, None
            raise exception
        if sniffer.context.status == c.TL_OUT_OF_MEMORY:
            raise MemoryError
        cdef uint64_t offset = min(sniffer.needed_at, sniffer.declared_at)
        if offset == UINT64_MAX:
            if not is_last:
                return data
            return self._decide(self._declared() or UTF8, offset, data, len(data), True)

        cdef size_t undecided = sniffer.length - offset
        cdef bint must_wait = self.chosen is None and not is_last and undecided < TL_SNIFF_WINDOW
        if self.held:
            self.held += data
            if must_wait:
                return b""
            data = bytes(self.held)
        cdef size_t start = len(data) - undecided
        if must_wait:
            self.held = bytearray(data[start:])
            return data[:start]
        cdef tl_bytes rest = tl_bytes(view_of(data).data + start, undecided)
        codec = self._declared() or undeclared_codec(sniffer, rest)
        return self._decide(codec, offset, data, start, is_last)

    cdef Codec _declared(self):
        """By a meta or, once the search for one has failed, by an XML declaration."""
        if self.chosen is not None or not self.opening.startswith(b"<?xml"):
            return self.chosen
        from tagloom._encoding.labels import name_in_xml_declaration

        name = name_in_xml_declaration(self.opening)
        return None if name is None else codec_named(name)

    cdef bytes _decide(self, Codec codec, uint64_t offset, bytes data, size_t start, bint is_last):
        """Settles the encoding from `offset` on, which is `data[start]`, and lets `data` pass."""
        tl_sniffer_free(self.sniffer)
        self.sniffer = NULL
        self.held = self.opening = None
        self.stage = DECIDED
        self.codec = codec
        self.known_from = offset
        if not codec.is_transcoded:
            return data
        from tagloom._encoding.transcoders import transcoder_for

        self.transcoder = transcoder_for(codec.name, offset)
        return data[:start] + self.transcoder.push(data[start:], is_last)

    cdef Codec codec_at(self, uint64_t offset):
        return self.codec if offset >= self.known_from else UNDECIDED

    cdef object original(self, tl_bytes data, uint64_t offset):
        if self.is_text:
            return TEXT.string(data)
        if self.transcoder is None:
            return copy_of(data)
        cdef size_t new = min(max(self.insertion_end, offset) - offset, data.length)
        original = self.transcoder.original(
            copy_of(tl_bytes(data.data + new, data.length - new)), self._without_insertions(offset)
        )
        if new == 0:
            return original
        return self.codec.from_core(copy_of(tl_bytes(data.data, new))) + original

    cdef uint64_t source_offset(self, tl_position at) except? 0:
        if self.is_text:
            return at.characters
        if self.transcoder is None:
            return at.offset
        return self.transcoder.source_offset(self._without_insertions(at.offset))

    cdef int forget(self, uint64_t offset) except -1:
        if self.transcoder is not None:
            self.transcoder.forget(self._without_insertions(offset))
        return 0

    cdef uint64_t _without_insertions(self, uint64_t offset) noexcept:
        return max(offset, self.insertion_end) - self.inserted

    @property
    def encoding(self):
        return None if self.codec is UNDECIDED else self.codec.name
