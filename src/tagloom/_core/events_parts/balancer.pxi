# A sink that turns what a builder does into properly nested start and end events.

cimport cython
from libc.stdint cimport uint64_t
from libc.string cimport memset

from tagloom._core.source cimport attributes_of, element_name

ctypedef struct BalancerLink:
    tl_sink sink
    void *balancer


@cython.final
@cython.no_gc
cdef class OpenElement:
    cdef str name
    cdef Token end_tag
    cdef bint is_closed


@cython.final
cdef class Balancer:
    """An element's handle is its depth. One that the builder closes from further out, in
    misnested markup, ends here only once everything inside it has ended."""

    cdef BalancerLink link
    cdef EventDriver driver
    cdef list stack

    def __cinit__(self, EventDriver driver not None):
        self.driver = driver
        self.stack = []
        self.link.balancer = <void *>self
        self.link.sink.open = on_open
        self.link.sink.close = on_close
        self.link.sink.end_tag_read = on_end_tag_read
        self.link.sink.leaf = on_leaf
        self.link.sink.cruft = on_cruft

    cdef int open(self, const c.tl_element *element) except -1:
        cdef EventDriver driver = self.driver
        cdef OpenElement opened = OpenElement.__new__(OpenElement)
        cdef Token tag
        opened.name = element_name(
            &driver.context.names, element.name, <c.tl_namespace>element.space, driver.input.codec
        )
        self.stack.append(opened)
        if <uint64_t>len(self.stack) - element.is_empty > driver.context.limits.open_elements:
            c.tl_fail(&driver.context, c.TL_TOO_MANY_OPEN_ELEMENTS)
        method = driver.methods[c.TL_TOKEN_START_TAG]
        if method is None:
            return 0
        if element.origin == c.TL_FROM_TAG:
            tag = driver.make_token(element.tag)
        else:
            tag = self.virtual_tag(c.TL_TOKEN_START_TAG)
        tag.element = opened.name
        if element.tag != NULL and (tag.virtual or element.space != c.TL_NAMESPACE_HTML):
            tag.attributes = attributes_of(
                &driver.context, driver.input.codec, element.tag.raw, <c.tl_namespace>element.space
            )
        return driver.schedule(method, tag)

    cdef int note_end_tag(self, c.tl_handle handle, const tl_token *end_tag) except -1:
        cdef OpenElement element = self.stack[handle - 1]
        if end_tag != NULL and self.driver.methods[c.TL_TOKEN_END_TAG] is not None:
            element.end_tag = self.driver.make_token(end_tag)
        return 0

    cdef int close(self, c.tl_handle handle, const tl_token *end_tag) except -1:
        cdef OpenElement element = self.stack[handle - 1]
        cdef Token tag
        method = self.driver.methods[c.TL_TOKEN_END_TAG]
        element.is_closed = True
        self.note_end_tag(handle, end_tag)
        while self.stack and (<OpenElement>self.stack[-1]).is_closed:
            element = self.stack.pop()
            if method is not None:
                tag = element.end_tag or self.virtual_tag(c.TL_TOKEN_END_TAG)
                tag.element = element.name
                self.driver.schedule(method, tag)
        return 0

    cdef int pass_on(self, const tl_token *token, int kind) except -1:
        method = self.driver.methods[kind]
        if method is None:
            return 0
        return self.driver.schedule(method, self.driver.make_token(token))

    cdef Token virtual_tag(self, int kind):
        """A tag without bytes, just before the token that caused it."""
        cdef tl_token token
        memset(&token, 0, sizeof(token))
        token.raw = c.tl_bytes_of("")
        token.offset = self.driver.token_offset
        token.kind = kind
        cdef Token tag = self.driver.make_token(&token)
        tag.attributes = {}
        return tag


cdef inline Balancer balancer_of(tl_sink *sink):
    return <Balancer>(<BalancerLink *>sink).balancer


cdef c.tl_handle on_open(tl_sink *sink, c.tl_place _place, const c.tl_element *element) noexcept:
    cdef Balancer balancer = balancer_of(sink)
    try:
        balancer.open(element)
    except BaseException as error:
        balancer.driver.fail(error)
    return len(balancer.stack)


cdef void on_close(
    tl_sink *sink, c.tl_handle element, const tl_token *end_tag, uint64_t _offset
) noexcept:
    try:
        balancer_of(sink).close(element, end_tag)
    except BaseException as error:
        balancer_of(sink).driver.fail(error)


cdef void on_end_tag_read(tl_sink *sink, c.tl_handle element, const tl_token *end_tag) noexcept:
    try:
        balancer_of(sink).note_end_tag(element, end_tag)
    except BaseException as error:
        balancer_of(sink).driver.fail(error)


cdef void on_leaf(tl_sink *sink, c.tl_place _place, const tl_token *token) noexcept:
    try:
        balancer_of(sink).pass_on(token, token.kind)
    except BaseException as error:
        balancer_of(sink).driver.fail(error)


cdef void on_cruft(tl_sink *sink, c.tl_place _place, const tl_token *token) noexcept:
    try:
        balancer_of(sink).pass_on(token, c.TL_TOKEN_CRUFT)
    except BaseException as error:
        balancer_of(sink).driver.fail(error)
