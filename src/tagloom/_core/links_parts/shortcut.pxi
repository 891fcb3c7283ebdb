# Plain links, made without the URL parser and without a call to the policy.

cimport cython


@cython.final
@cython.auto_pickle(False)
cdef class PlainBase:
    """Resolves references that are plainly simple, against a serialized URL or an empty string."""

    cdef bytes url
    cdef tl_base_url base
    cdef tl_buffer joined

    def __cinit__(self, str url not None):
        self.url = utf8_of(url) if url.isascii() else b""
        self.base = tl_split_base_url(view_of(self.url))

    def __dealloc__(self):
        c.tl_buffer_free(&self.joined)

    def join(self, str reference not None):
        """The URL, or None if only the URL parser can tell."""
        cdef bytes utf8 = utf8_of(reference)
        return self.joined_to(view_of(utf8))

    cdef str joined_to(self, tl_bytes reference):
        if not tl_join_plain_url(&self.base, reference, &self.joined):
            return None
        cdef str url = PyUnicode_New(self.joined.length, 127)
        memcpy(PyUnicode_DATA(url), self.joined.data, self.joined.length)
        return url


@cython.no_gc
cdef class LinkFields:
    """The fields of `tagloom.Link`. They live here because every link sets them."""

    cdef readonly str url, referrer
    cdef readonly object _attribute, _element

    def __init__(self, str url not None, str referrer not None, attribute=None, element=None):
        self.url = url
        self.referrer = referrer
        self._attribute = attribute
        self._element = element


cdef bint may_say(tl_bytes raw, tl_bytes word) noexcept:
    """False only if an attribute's raw value cannot contain a word, in any letter case."""
    cdef size_t index
    for index in range(raw.length):
        if raw.data[index] == ord("&") or c.tl_starts_with_ignoring_case(
            c.tl_bytes_between(raw.data + index, raw.data + raw.length), word
        ):
            return True
    return False


@cython.final
@cython.auto_pickle(False)
cdef class Shortcut:
    """Makes the links about which there is nothing to decide: one plain http or https URL, of at
    most `longest` characters, in an element whose rel lacks the `telling_word`."""

    # None leaves every candidate to the policy.
    cdef public PlainBase base
    cdef type link_type
    cdef str referrer
    cdef Py_ssize_t longest
    cdef bytes telling_word
    cdef bint keeps_data

    def __cinit__(
        self,
        type link_type not None,
        str referrer not None,
        Py_ssize_t longest,
        bytes telling_word not None,
        bint keeps_data,
    ):
        if not issubclass(link_type, LinkFields):
            raise TypeError("a link's type must derive from LinkFields")
        self.link_type = link_type
        self.referrer = referrer
        self.longest = longest
        self.telling_word = telling_word
        self.keeps_data = keeps_data

    def links(self, list candidates not None, otherwise):
        """The candidates' links, in order. `otherwise` gives those of any other candidate."""
        cdef list links = []
        cdef Candidate candidate
        cdef LinkFields link
        for each in candidates:
            candidate = <Candidate?>each
            url = self.url_of(candidate)
            if url is None or len(url) > self.longest:
                links.extend(otherwise(candidate))
                continue
            link = LinkFields.__new__(self.link_type)
            link.url = url
            link.referrer = self.referrer
            if self.keeps_data:
                link._attribute = candidate.note
                link._element = candidate
            links.append(link)
        return links

    cdef str url_of(self, Candidate candidate):
        if self.base is None or candidate is None or candidate.note is None:
            return None
        if may_say(candidate.raw_rel(), view_of(self.telling_word)):
            return None
        cdef tl_bytes raw = candidate.raw_value()
        if memchr(raw.data, ord("&"), raw.length):
            return self.base.join(candidate.value)
        return self.base.joined_to(raw)
