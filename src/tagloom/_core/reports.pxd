from libc.stdint cimport uint64_t

from tagloom._core.c cimport tl_report
from tagloom._core.source cimport Driver, Page


# A driver that can turn the core's reports into ParseError and Repair objects.
cdef class ReportingDriver(Driver):
    cdef bint is_strict
    cdef Page page  # None in a stream
    cdef object classes  # the module tagloom._reports, from the first report on
    cdef uint64_t described_offset
    cdef tuple description  # of the token there

    # Before `start`. With `strict`, the first error fails the parse.
    cdef void listen(self, bint errors, bint repairs, bint strict) noexcept
    # These run inside the builder.
    cdef int take_error(self, error) except -1
    cdef int take_repair(self, repair) except -1

    cdef tuple _fields_of(self, const tl_report *report)
