# What a str holds, by the core's readers.

cdef str string_of(tl_bytes utf8):
    return PyUnicode_DecodeUTF8(<const char *>utf8.data, utf8.length, "surrogatepass")


# Turns rising places in the UTF-8 of a str into its indexes.
cdef struct Counter:
    const uint8_t *at
    Py_ssize_t index
    bint is_ascii


cdef Py_ssize_t characters_in(const uint8_t *start, const uint8_t *end) noexcept:
    cdef Py_ssize_t count = 0, at
    for at in range(end - start):
        count += start[at] & 0xC0 != 0x80
    return count


cdef Py_ssize_t index_of(Counter *counter, const uint8_t *place) noexcept:
    counter.index += place - counter.at if counter.is_ascii else characters_in(counter.at, place)
    counter.at = place
    return counter.index


cdef bint has_any_of(tl_bytes text, tuple marks) except -1:
    cdef const uint8_t *end = text.data + text.length
    cdef const uint8_t *at
    cdef tl_bytes mark
    for each in marks:
        mark = view_of(<bytes?>each)
        at = c.tl_find(text.data, end, mark.data[0])
        while at < end and <size_t>(end - at) >= mark.length:
            if at[mark.length - 1] == mark.data[mark.length - 1] and not memcmp(
                at, mark.data, mark.length
            ):
                return True
            at = c.tl_find(at + 1, end, mark.data[0])
    return False


def spans_in(str value not None, tl_url_syntax syntax):
    """Each URL as (url, start, end, quote, is_cut); and for CSS that may go on, the index from
    which it would have to be read again."""
    return spans_of(utf8_of(value), len(value), syntax)


def spans_unless_marked(str value not None, tl_url_syntax syntax, tuple marks not None):
    """The same, or None if the value holds any of these bytes objects."""
    cdef bytes utf8 = utf8_of(value)
    return None if has_any_of(view_of(utf8), marks) else spans_of(utf8, len(value), syntax)


cdef tuple spans_of(bytes utf8, Py_ssize_t length, tl_url_syntax syntax):
    cdef Counter counter = Counter(view_of(utf8).data, 0, len(utf8) == length)
    cdef tl_url_reader reader = tl_urls_begin(view_of(utf8), syntax)
    cdef tl_url_span span
    cdef list spans = []
    try:
        while tl_urls_next(&reader, &span):
            start = index_of(&counter, span.written.data)
            end = index_of(&counter, span.written.data + span.written.length)
            quote = chr(span.quote) if span.quote else ""
            spans.append((string_of(span.url), start, end, quote, span.is_cut))
    finally:
        if not tl_urls_end(&reader):
            raise MemoryError
    if syntax != TL_CSS:
        return spans, length
    # It lies near the end, so counting from there is quicker.
    return spans, length - characters_in(reader.css.settled, view_of(utf8).data + len(utf8))


def declarations_in(str style not None):
    """Each declaration as (name, all of it as written). A malformed one has an empty name."""
    cdef bytes utf8 = utf8_of(style)
    cdef tl_bytes rest = view_of(utf8)
    cdef tl_css_declaration declaration
    cdef tl_buffer name = tl_buffer(NULL, 0, 0, False)
    cdef list declarations = []
    try:
        while tl_css_next_declaration(&rest, &declaration):
            name.length = 0
            tl_css_unescape(declaration.name, &name)
            if name.failed:
                raise MemoryError
            declarations.append((string_of(c.tl_buffer_bytes(&name)), string_of(declaration.whole)))
    finally:
        c.tl_buffer_free(&name)
    return declarations
