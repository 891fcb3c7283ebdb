# Plain links, made without the URL parser and without a call to the policy.

cimport cython
from cpython.object cimport PyObject, PyTypeObject

cdef tuple NO_ARGUMENTS = ()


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


cdef str written_scheme(tl_bytes raw, Codec codec):
    """What comes up to a colon, if that is all letters; otherwise None."""
    cdef size_t length = 0
    while length < raw.length and c.tl_is_alpha(raw.data[length]):
        length += 1
    if length == 0 or length == raw.length or raw.data[length] != ord(":"):
        return None
    return codec.name_string(c.tl_bytes_between(raw.data, raw.data + length + 1))


@cython.final
@cython.auto_pickle(False)
cdef class Shortcut:
    """Settles the candidates that hold one URL, if it is a plain http or https one of at most
    `longest` characters, or if `refuses_rel(tag, rel)` or `refuses_scheme(scheme)`."""

    # With None, it makes no links.
    cdef public PlainBase base
    cdef type link_type
    cdef str referrer
    cdef Py_ssize_t longest
    cdef object refuses_rel, refuses_scheme
    cdef bint keeps_data
    cdef tl_buffer scratch

    def __cinit__(
        self,
        type link_type not None,
        str referrer not None,
        Py_ssize_t longest,
        refuses_rel,
        refuses_scheme,
        bint keeps_data,
    ):
        if not issubclass(link_type, LinkFields):
            raise TypeError("a link's type must derive from LinkFields")
        self.link_type = link_type
        self.referrer = referrer
        self.longest = longest
        self.refuses_rel = refuses_rel
        self.refuses_scheme = refuses_scheme
        self.keeps_data = keeps_data

    def __dealloc__(self):
        c.tl_buffer_free(&self.scratch)

    def links(self, list candidates not None, otherwise):
        """The candidates' links, in order. `otherwise` gives those of any other candidate."""
        cdef list links = []
        cdef Candidate candidate
        for each in candidates:
            candidate = <Candidate?>each
            if candidate is None or candidate.note is None or not self.settle(candidate, links):
                links.extend(otherwise(candidate))
        return links

    cdef bint settle(self, Candidate candidate, list links) except -1:
        if candidate.raw_rel().length and self.refuses_rel(candidate.tag, candidate.rel):
            return True
        cdef PlainBase base = self.base
        if base is None:
            return False
        cdef tl_bytes raw = candidate.raw_value()
        # Whatever else decoding would change is not plain, before or after.
        if memchr(raw.data, ord("&"), raw.length):
            raw = c.tl_decoded(&candidate.codec.encoding, raw, c.TL_DECODE_ATTRIBUTE, &self.scratch)
            if self.scratch.failed:
                raise MemoryError
        cdef str url = base.joined_to(raw)
        if url is None or len(url) > self.longest:
            scheme = written_scheme(raw, candidate.codec)
            return scheme is not None and self.refuses_scheme(scheme)
        # Through `__new__`, this would be a Python call for each link.
        cdef LinkFields link = (<PyTypeObject *>self.link_type).tp_new(
            self.link_type, <PyObject *>NO_ARGUMENTS, NULL
        )
        link.url = url
        link.referrer = self.referrer
        if self.keeps_data:
            link._attribute = candidate.note
            link._element = candidate
        links.append(link)
        return True
