# Links as columns, in Arrow's layout: https://arrow.apache.org/docs/format/Columnar.html

@cython.final
@cython.no_gc
cdef class Column:
    """Strings, lists or numbers. A failure shows when the buffers are taken."""

    cdef tl_buffer validity, ends, data
    cdef size_t count

    def __dealloc__(self):
        c.tl_buffer_free(&self.validity)
        c.tl_buffer_free(&self.ends)
        c.tl_buffer_free(&self.data)

    cdef size_t size(self) noexcept:
        return self.validity.length + self.ends.length + self.data.length

    cdef void count_one(self, bint is_valid) noexcept:
        if self.count % 8 == 0:
            c.tl_buffer_append_byte(&self.validity, 0)
        if not self.validity.failed:
            self.validity.data[self.count // 8] |= is_valid << self.count % 8
        self.count += 1

    cdef void end_at(self, size_t end, bint is_valid) noexcept:
        cdef int32_t offset = <int32_t>end
        self.ends.failed |= end > INT32_MAX
        c.tl_buffer_append(&self.ends, tl_bytes(<const uint8_t *>&offset, sizeof(offset)))
        self.count_one(is_valid)

    cdef void add_number(self, int64_t number) noexcept:
        """0 is none."""
        c.tl_buffer_append(&self.data, tl_bytes(<const uint8_t *>&number, sizeof(number)))
        self.count_one(number != 0)

    cdef void add_utf8(self, tl_bytes utf8) noexcept:
        c.tl_buffer_append(&self.data, utf8)
        self.end_at(self.data.length, True)

    cdef int add_string(self, str text) except -1:
        cdef bytes utf8
        if text is None:
            self.end_at(self.data.length, False)
        elif PyUnicode_IS_COMPACT_ASCII(text):
            self.add_utf8(ascii_view(text))
        else:
            utf8 = text.encode("utf-8", "backslashreplace")
            self.add_utf8(view_of(utf8))
        return 0

    cdef int add_decoded(self, tl_bytes utf8, Codec codec) except -1:
        """What the core has decoded may still be invalid, unless it is ASCII."""
        cdef uint8_t bits = 0
        cdef size_t index
        for index in range(utf8.length):
            bits |= utf8.data[index]
        if bits >= 0x80:
            return self.add_string(codec.string(utf8))
        self.add_utf8(utf8)
        return 0

    cdef tuple buffers(self):
        if self.validity.failed or self.ends.failed or self.data.failed:
            raise MemoryError("a column of links is too large")
        return (
            self.count,
            copy_of(c.tl_buffer_bytes(&self.validity)),
            bytes(sizeof(int32_t)) + copy_of(c.tl_buffer_bytes(&self.ends)),
            copy_of(c.tl_buffer_bytes(&self.data)),
        )


cdef inline tl_bytes ascii_view(str text) noexcept:
    return tl_bytes(<const uint8_t *>PyUnicode_DATA(text), PyUnicode_GET_LENGTH(text))


cdef tuple COLUMN_NAMES = (
    "url", "referrer", "tag", "attribute", "line", "column", "text",
    "attrs", "attribute_names", "attribute_values", "rel", "rel_words",
)


@cython.final
cdef class Columns:
    """The fields of links. `attrs` and `rel` are lists of the items in the columns after them."""

    cdef Column url, referrer, tag, attribute, line, column, text
    cdef Column attrs, attribute_names, attribute_values, rel, rel_words
    cdef tuple all
    cdef tl_buffer scratch

    def __cinit__(self):
        self.all = tuple([Column.__new__(Column) for _ in COLUMN_NAMES])
        self.url, self.referrer, self.tag, self.attribute, self.line, self.column = self.all[:6]
        self.text, self.attrs, self.attribute_names, self.attribute_values = self.all[6:10]
        self.rel, self.rel_words = self.all[10:]

    def __dealloc__(self):
        c.tl_buffer_free(&self.scratch)

    def __len__(self):
        return self.url.count

    @property
    def nbytes(self):
        return sum([(<Column>column).size() for column in self.all])

    def buffers(self):
        """By name, each column's length, and its validity, offsets and data as bytes."""
        return {name: (<Column>column).buffers() for name, column in zip(COLUMN_NAMES, self.all)}

    def extend(self, links):
        cdef LinkFields link
        for each in links:
            if not isinstance(each, LinkFields):
                raise TypeError(f"a link must be a tagloom.Link, not {type(each).__name__}")
            link = each
            if type(link._element) is Candidate:
                self.add_candidate(link._element, link._attribute)
            else:
                self.add_data_of(link)
            self.attrs.end_at(self.attribute_names.count, True)
            for word in link.rel:
                self.rel_words.add_string(word)
            self.rel.end_at(self.rel_words.count, True)
            self.text.add_string(link.text)
            self.attribute.add_string(link._attribute)
            self.referrer.add_string(link.referrer)
            self.url.add_string(link.url)

    cdef int add_data_of(self, link) except -1:
        self.tag.add_string(link.tag)
        self.line.add_number(link.line or 0)
        self.column.add_number(link.column or 0)
        for name, value in link.attrs.items():
            self.attribute_names.add_string(name)
            self.attribute_values.add_string(value)
        return 0

    cdef int add_candidate(self, Candidate candidate, str left_out) except -1:
        """As `add_data_of`, with no str for an attribute in ASCII."""
        cdef tl_context context = candidate.context()
        cdef c.tl_attribute_reader reader
        cdef c.tl_attribute attribute
        cdef tl_bytes utf8
        self.tag.add_string(candidate.tag)
        self.line.add_number(candidate.found.line)
        self.column.add_number(candidate.found.column)
        c.tl_attributes_begin(&reader, &context, candidate.markup())
        try:
            while tl_attributes_next_distinct(&reader, &attribute):
                utf8 = c.tl_decoded_name(&context, attribute.name, &self.scratch)
                if not context.syntax.keep_case:
                    utf8 = c.tl_adjust_attribute_name(utf8, <c.tl_namespace>candidate.found.space)
                name = candidate.codec.name_string(utf8)
                if name == left_out:
                    continue
                self.attribute_names.add_string(name)
                utf8 = c.tl_decoded(
                    &context.encoding, attribute.value, c.TL_DECODE_ATTRIBUTE, &self.scratch
                )
                self.attribute_values.add_decoded(utf8, candidate.codec)
        finally:
            if not tl_attributes_end(&reader) or self.scratch.failed:
                raise MemoryError
        return 0
