from libc.stdint cimport int64_t, uint32_t

from tagloom._core.c cimport c_bool, tl_bytes


cdef extern from "select/program.h":
    enum:
        TL_REJECT
        TL_ACCEPT
        TL_FIRST_TEST
        TL_DEEPEST_PROGRAM
        TL_AT_SCOPE
        TL_UNDER_SCOPE
        TL_BESIDE_SCOPE
        TL_GIVES_ELEMENT
        TL_GIVES_TEXT

    const uint32_t TL_UNBOUNDED

    ctypedef uint32_t tl_key

    ctypedef struct tl_test:
        int kind, folding
        uint32_t if_true, if_false, operand, barrier, relation
        tl_bytes name, value
        int64_t step, first

    ctypedef struct tl_clause:
        uint32_t entry, outcome
        tl_key key, name, around
        unsigned regions

    ctypedef struct tl_program:
        tl_test *tests
        size_t test_count
        const tl_clause *clauses
        size_t clause_count
        c_bool streams, remembers
        uint32_t selector_count, relation_count, depth, siblings


cdef class Program:
    cdef tl_program program
    cdef dict strings

    cdef int read_tests(self, list branches, dict relations) except -1
    cdef int read_clauses(self, list given) except -1
