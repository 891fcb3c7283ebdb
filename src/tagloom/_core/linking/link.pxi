# Links, and making plain ones without the URL parser and without a call to the policy.

cdef tuple NO_ARGUMENTS = ()


@cython.no_gc
cdef class LinkFields:
    """The fields of `tagloom.Link` that crawlers read from every link."""

    cdef readonly str url, referrer
    cdef readonly object _attribute, _element

    def __init__(self, str url not None, str referrer not None, attribute=None, element=None):
        self.url = url
        self.referrer = referrer
        self._attribute = attribute
        self._element = element

    @property
    def text(self):
        """What a reader sees, on one line; or else alt text. At most 1,024 characters."""
        return None if self._element is None else self._element.text

    @property
    def rel(self):
        """The words of the rel attribute, in lower case."""
        return () if self._element is None else self._element.rel


cdef str written_scheme(tl_bytes raw, Codec codec):
    """What comes up to a colon, if that is all letters; otherwise None."""
    cdef size_t length = 0
    while length < raw.length and c.tl_is_alpha(raw.data[length]):
        length += 1
    if length == 0 or length == raw.length or raw.data[length] != ord(":"):
        return None
    return codec.name_string(c.tl_bytes_between(raw.data, raw.data + length + 1))


@cython.final
cdef class Shortcut:
    """For one page, settles the candidates that hold one URL: if it is a plain http or https one,
    of at most `longest` characters after `normalize`; or if `refuses_rel(tag, rel)` or
    `refuses_scheme(scheme)`."""

    # With None, it makes no links.
    cdef public PlainBase base
    cdef type link_type
    cdef str referrer
    cdef Py_ssize_t longest
    cdef object refuses_rel, refuses_scheme, normalize
    cdef bint keeps_data
    cdef tl_buffer scratch

    def __cinit__(
        self,
        type link_type not None,
        str referrer not None,
        Py_ssize_t longest,
        refuses_rel,
        refuses_scheme,
        normalize,
        bint keeps_data,
    ):
        if not issubclass(link_type, LinkFields):
            raise TypeError("a link's type must derive from LinkFields")
        self.link_type = link_type
        self.referrer = referrer
        self.longest = longest
        self.refuses_rel = refuses_rel
        self.refuses_scheme = refuses_scheme
        self.normalize = normalize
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
        if candidate.found.values.rel_end and self.refuses_rel(candidate.tag, candidate.rel):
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
        if url is None:
            scheme = written_scheme(raw, candidate.codec)
            return scheme is not None and self.refuses_scheme(scheme)
        if self.normalize is not None:
            url = self.normalize(url)
        if len(url) > self.longest:
            return True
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
