from tagloom._core.c cimport tl_sink, tl_token
from tagloom._core.reports cimport ReportingDriver


# A handler's method of that name, or None.
cdef object method_of(handler, str name)


# The driver behind a Parser with a handler. It reads one token at a time and, between tokens,
# delivers the events that this one caused. So handlers never run inside the builder.
#
# To build a tree as well, subclass it and override `sink` and `result`; `events` may be None.
cdef class EventDriver(ReportingDriver):
    cdef readonly bint is_paused, is_stopped
    cdef bint is_closing
    cdef tuple methods  # by token kind; None where the handler has none
    cdef object on_error, on_repair
    cdef list due  # methods and their arguments, in turn
    cdef Py_ssize_t delivered
    cdef object waiting  # chunks that the tokenizer has not had yet
    cdef list insertions
    cdef object outcome

    cdef tl_sink *sink(self) except? NULL
    # What `close` returns once the parse has finished.
    cdef object result(self)
    # Calls `method(argument)` once the builder is done with the current token.
    cdef int schedule(self, method, argument) except -1

    cdef int _accept_input(self) except -1
    cdef int _enqueue(self, chunk) except -1
    cdef object _proceed(self)
    cdef bint _refill(self) except -1
    cdef int _read(self, const tl_token *token) except -1
    cdef int _deliver(self) except -1
