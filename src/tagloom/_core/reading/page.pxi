# A whole input, with positions and tags on demand.

cimport cython


cdef extern from "base/milestones.h":
    bint tl_locate(
        tl_milestones *milestones,
        c.tl_encoding_family family,
        tl_bytes input,
        uint64_t offset,
        tl_position *position,
    )
    void tl_milestones_free(tl_milestones *milestones)


cdef inline tl_bytes between(Page page, uint64_t start, uint64_t end) noexcept:
    return tl_bytes(view_of(page.data).data + start, end - start)


cdef int check_span(Page page, uint64_t start, uint64_t end) except -1:
    if not start <= end <= <uint64_t>len(page.data):
        raise IndexError(f"the span from {start} to {end} is not within the page")
    return 0


cdef bint is_self_closing(const tl_context *context, tl_bytes tag) noexcept:
    cdef c.tl_attribute_reader reader
    cdef c.tl_attribute attribute
    cdef const uint8_t *slash = tag.data + tag.length - 2
    if slash[0] != ord("/"):
        return False
    c.tl_attributes_begin(&reader, context, tag)
    while c.tl_attributes_next(&reader, &attribute):
        if attribute.end > slash:
            return False
    return True


@cython.final
@cython.no_gc
cdef class Page:
    """A whole input, as a tree keeps it."""

    def __dealloc__(self):
        tl_milestones_free(&self.milestones)

    cdef tl_position locate(self, uint64_t offset) except *:
        cdef tl_position position
        check_span(self, 0, offset)
        with cython.critical_section(self):
            if not tl_locate(
                &self.milestones, self.codec.encoding.family, view_of(self.data), offset, &position
            ):
                raise MemoryError
        return position

    cpdef uint64_t source_offset(self, uint64_t offset) except? 0:
        """The index, in the source as it was given, of an offset in `data`."""
        cdef tl_position at = c.TL_FIRST_POSITION
        check_span(self, 0, offset)
        at.offset = offset
        return self.input.source_offset(self.locate(offset) if self.codec.is_text else at)

    cpdef object original(self, uint64_t start, uint64_t end):
        """The source's own str or bytes between two offsets in `data`."""
        check_span(self, start, end)
        return self.input.original(between(self, start, end), start)

    cdef Token tag(self, uint64_t start, uint64_t end):
        cdef tl_context context
        cdef tl_token tag
        check_span(self, start + 2, end)
        memset(&context, 0, sizeof(context))
        context.encoding = self.codec.encoding
        context.syntax = syntax_of(self.engine, self.recover_quotes)
        tag.raw = between(self, start, end)
        cdef tl_bytes name = c.tl_tag_name(&context, tag.raw)
        tag.offset = start
        tag.content_start = name.data - tag.raw.data
        tag.content_end = tag.content_start + name.length
        tag.name = c.tl_known_name(name)
        tag.kind = c.TL_TOKEN_END_TAG if tag.raw.data[1] == ord("/") else c.TL_TOKEN_START_TAG
        tag.flags = c.TL_TOKEN_SELF_CLOSING if is_self_closing(&context, tag.raw) else 0
        tag.decoding = c.TL_DECODE_RAW
        cdef tl_position at = self.locate(start)
        cdef Token copy = Token.__new__(Token)
        copy_token(copy, &tag, &at, self.input, self.engine, self.recover_quotes)
        return copy
