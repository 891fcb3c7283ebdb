# URLs so plain that they need neither the parser nor the normalizer.

@cython.final
cdef class PlainBase:
    """Resolves references that are plainly simple, against a serialized URL or an empty string."""

    def __cinit__(self, str url not None):
        self.url = utf8_of(url) if url.isascii() else b""
        self.base = tl_split_base_url(view_of(self.url))

    def join(self, str reference not None):
        """The URL, or None if only the URL parser can tell."""
        cdef bytes utf8 = utf8_of(reference)
        return self.joined_to(view_of(utf8))

    def is_needed_by(self, str reference not None):
        """False for a bare fragment, and for a trimmed URL that plainly owes nothing to a base."""
        cdef bytes utf8 = utf8_of(reference)
        return not tl_needs_no_base(&self.base, view_of(utf8))

    cdef str joined_to(self, tl_bytes reference):
        cdef tl_plain_url pieces
        if not tl_join_plain_url(&self.base, reference, &pieces):
            return None
        cdef str url = PyUnicode_New(tl_plain_url_length(&pieces), 127)
        tl_write_plain_url(&pieces, <uint8_t *>PyUnicode_DATA(url))
        return url


def if_normal(str url not None, bint keeps_fragment):
    """The URL, with or without its fragment, if its spelling is plainly normal; otherwise None."""
    if not PyUnicode_IS_COMPACT_ASCII(url):
        return None
    cdef tl_bytes view = tl_bytes(<const uint8_t *>PyUnicode_DATA(url), PyUnicode_GET_LENGTH(url))
    cdef Py_ssize_t length = tl_normal_length(view, keeps_fragment)
    return url[:length] if length else None
