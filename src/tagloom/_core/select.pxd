from libc.stdint cimport int64_t, uint32_t

from tagloom._core.c cimport tl_bytes, tl_name


cdef extern from "select/program.h":
    enum:
        TL_REJECT
        TL_ACCEPT
        TL_FIRST_TEST
        TL_DEEPEST_PROGRAM

    ctypedef struct tl_test:
        int kind, folding
        uint32_t if_true, if_false, operand, barrier
        tl_name atom
        tl_bytes name, value
        int64_t step, first

    ctypedef struct tl_program:
        const tl_test *tests
        size_t test_count
        const uint32_t *entries
        size_t entry_count


cdef class Program:
    cdef tl_program program
    cdef list strings
    # No test needs the future, so core/stream can run it.
    cdef readonly bint streams
