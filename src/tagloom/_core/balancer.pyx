# cython: auto_pickle=False
"""A driver whose sink turns what a builder does into properly nested start and end events."""

cimport cython
from libc.stdint cimport uint64_t
from libc.string cimport memset

from tagloom._core cimport c
from tagloom._core.c cimport tl_sink, tl_token
from tagloom._core.events cimport EventDriver
from tagloom._core.source cimport Token, attributes_of, element_name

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
cdef class Balancer(EventDriver):
    """An element's handle is its depth. One that the builder closes from further out, in
    misnested markup, ends here only once everything inside it has ended."""

    cdef BalancerLink link
    cdef list stack
    cdef uint64_t token_offset

    cdef tl_sink *sink(self) except? NULL:
        self.stack = []
        self.link.balancer = <void *>self
        self.link.sink.open = on_open
        self.link.sink.close = on_close
        self.link.sink.end_tag_read = on_end_tag_read
        self.link.sink.leaf = on_leaf
        self.link.sink.cruft = on_cruft
        return &self.link.sink

    cdef int _read(self, const tl_token *token) except -1:
        self.token_offset = token.offset
        if token.kind == c.TL_TOKEN_END:
            return EventDriver._read(self, token)
        self.builder.process(self.builder, token)
        return 0

    cdef int open_element(self, const c.tl_element *element) except -1:
        cdef OpenElement opened = OpenElement.__new__(OpenElement)
        cdef Token tag
        opened.name = element_name(
            &self.context.names, element.name, <c.tl_namespace>element.space, self.input.codec
        )
        self.stack.append(opened)
        if <uint64_t>len(self.stack) - element.is_empty > self.context.limits.open_elements:
            c.tl_fail(&self.context, c.TL_TOO_MANY_OPEN_ELEMENTS)
        method = self.methods[c.TL_TOKEN_START_TAG]
        if method is None:
            return 0
        if element.origin == c.TL_FROM_TAG:
            tag = self.make_token(element.tag)
        else:
            tag = self.virtual_tag(c.TL_TOKEN_START_TAG)
        tag.element = opened.name
        if element.tag != NULL and (tag.virtual or element.space != c.TL_NAMESPACE_HTML):
            tag.attributes = attributes_of(
                &self.context, self.input.codec, element.tag.raw, <c.tl_namespace>element.space
            )
        return self.schedule(method, tag)

    cdef int note_end_tag(self, c.tl_handle handle, const tl_token *end_tag) except -1:
        cdef OpenElement element = self.stack[handle - 1]
        if end_tag != NULL and self.methods[c.TL_TOKEN_END_TAG] is not None:
            element.end_tag = self.make_token(end_tag)
        return 0

    cdef int close_element(self, c.tl_handle handle, const tl_token *end_tag) except -1:
        cdef OpenElement element = self.stack[handle - 1]
        cdef Token tag
        method = self.methods[c.TL_TOKEN_END_TAG]
        element.is_closed = True
        self.note_end_tag(handle, end_tag)
        while self.stack and (<OpenElement>self.stack[-1]).is_closed:
            element = self.stack.pop()
            if method is not None:
                tag = element.end_tag or self.virtual_tag(c.TL_TOKEN_END_TAG)
                tag.element = element.name
                self.schedule(method, tag)
        return 0

    cdef int pass_on(self, const tl_token *token, int kind) except -1:
        method = self.methods[kind]
        if method is None:
            return 0
        return self.schedule(method, self.make_token(token))

    cdef Token virtual_tag(self, int kind):
        """A tag without bytes, just before the token that caused it."""
        cdef tl_token token
        memset(&token, 0, sizeof(token))
        token.raw = c.tl_bytes_of("")
        token.offset = self.token_offset
        token.kind = kind
        cdef Token tag = self.make_token(&token)
        tag.attributes = {}
        return tag


cdef inline Balancer balancer_of(tl_sink *sink):
    return <Balancer>(<BalancerLink *>sink).balancer


cdef c.tl_handle on_open(tl_sink *sink, c.tl_place _place, const c.tl_element *element) noexcept:
    cdef Balancer balancer = balancer_of(sink)
    try:
        balancer.open_element(element)
    except BaseException as error:
        balancer.fail(error)
    return len(balancer.stack)


cdef void on_close(
    tl_sink *sink, c.tl_handle element, const tl_token *end_tag, uint64_t _offset
) noexcept:
    try:
        balancer_of(sink).close_element(element, end_tag)
    except BaseException as error:
        balancer_of(sink).fail(error)


cdef void on_end_tag_read(tl_sink *sink, c.tl_handle element, const tl_token *end_tag) noexcept:
    try:
        balancer_of(sink).note_end_tag(element, end_tag)
    except BaseException as error:
        balancer_of(sink).fail(error)


cdef void on_leaf(tl_sink *sink, c.tl_place _place, const tl_token *token) noexcept:
    try:
        balancer_of(sink).pass_on(token, token.kind)
    except BaseException as error:
        balancer_of(sink).fail(error)


cdef void on_cruft(tl_sink *sink, c.tl_place _place, const tl_token *token) noexcept:
    try:
        balancer_of(sink).pass_on(token, c.TL_TOKEN_CRUFT)
    except BaseException as error:
        balancer_of(sink).fail(error)
