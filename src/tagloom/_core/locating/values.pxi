# What a str holds, by the core's readers.

cdef str string_of(tl_bytes utf8):
    return PyUnicode_DecodeUTF8(<const char *>utf8.data, utf8.length, "surrogatepass")


# Turns rising places in the UTF-8 of a str into its indexes.
cdef struct Counter:
    const uint8_t *at
    Py_ssize_t index
    bint is_ascii


cdef Py_ssize_t index_of(Counter *counter, const uint8_t *place) noexcept:
    if counter.is_ascii:
        counter.index += place - counter.at
        counter.at = place
    while counter.at < place:
        counter.index += counter.at[0] & 0xC0 != 0x80
        counter.at += 1
    return counter.index


def spans_in(str value not None, tl_url_syntax syntax):
    """Each URL as (url, start, end, quote, is_cut); and for CSS that may go on, the index from
    which it would have to be read again."""
    cdef bytes utf8 = utf8_of(value)
    cdef Counter first = Counter(view_of(utf8).data, 0, len(utf8) == len(value))
    cdef Counter counter = first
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
    return spans, index_of(&first, reader.css.settled) if syntax == TL_CSS else len(value)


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
