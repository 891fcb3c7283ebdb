"""Holds a compiled selector in the form that the core runs: see core/select/program.h."""

cimport cython
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.stdint cimport int32_t, uint8_t

from tagloom._core.c cimport tl_known_name


cdef extern from "select/program.h":
    cpdef enum Kind "tl_test_kind":
        NAME "TL_TEST_NAME"
        HTML "TL_TEST_HTML"
        SVG "TL_TEST_SVG"
        ATTRIBUTE "TL_TEST_ATTRIBUTE"
        EQUALS "TL_TEST_EQUALS"
        WORD "TL_TEST_WORD"
        DASH_PREFIX "TL_TEST_DASH_PREFIX"
        PREFIX "TL_TEST_PREFIX"
        SUFFIX "TL_TEST_SUFFIX"
        SUBSTRING "TL_TEST_SUBSTRING"
        LANGUAGE "TL_TEST_LANGUAGE"
        ROOT "TL_TEST_ROOT"
        SCOPE "TL_TEST_SCOPE"
        PARENT "TL_TEST_PARENT"
        ANCESTOR "TL_TEST_ANCESTOR"
        PREVIOUS "TL_TEST_PREVIOUS"
        EARLIER "TL_TEST_EARLIER"
        NTH "TL_TEST_NTH"
        NTH_OF_TYPE "TL_TEST_NTH_OF_TYPE"
        EMPTY "TL_TEST_EMPTY"
        CHILD "TL_TEST_CHILD"
        DESCENDANT "TL_TEST_DESCENDANT"
        NEXT "TL_TEST_NEXT"
        LATER "TL_TEST_LATER"
        NTH_LAST "TL_TEST_NTH_LAST"
        NTH_LAST_OF_TYPE "TL_TEST_NTH_LAST_OF_TYPE"

    cpdef enum Folding "tl_folding":
        NEVER "TL_FOLD_NEVER"
        ALWAYS "TL_FOLD_ALWAYS"
        IN_HTML "TL_FOLD_IN_HTML"
        IN_QUIRKS "TL_FOLD_IN_QUIRKS"


REJECT = TL_REJECT
ACCEPT = TL_ACCEPT
FIRST_TEST = TL_FIRST_TEST
DEEPEST_PROGRAM = TL_DEEPEST_PROGRAM


cdef uint32_t index_below(uint32_t index, size_t bound) except? 0:
    if index >= bound:
        raise ValueError("a program's jumps must lead to earlier tests")
    return index


cdef tl_bytes kept_utf8(str text, list keeper) except *:
    cdef bytes utf8 = text.encode("utf-8", "surrogatepass")
    keeper.append(utf8)
    return tl_bytes(<const uint8_t *><const char *>utf8, len(utf8))


@cython.final
@cython.no_gc
cdef class Program:
    """One or more compiled selectors. It never changes."""

    def __cinit__(self, tuple branches not None, tuple entries not None):
        cdef size_t count = TL_FIRST_TEST + len(branches), index
        cdef tl_test *tests = <tl_test *>PyMem_Calloc(count, sizeof(tl_test))
        cdef uint32_t *starts = <uint32_t *>PyMem_Calloc(len(entries) + 1, sizeof(uint32_t))
        self.program = tl_program(tests, count, starts, len(entries))
        if not tests or not starts:
            raise MemoryError
        self.strings = []
        self.streams = True
        for index, (test, if_true, if_false) in enumerate(branches, TL_FIRST_TEST):
            tests[index].kind = test.kind
            tests[index].folding = test.folding
            tests[index].if_true = index_below(if_true, index)
            tests[index].if_false = index_below(if_false, index)
            tests[index].operand = index_below(test.operand, index)
            tests[index].barrier = index_below(test.barrier, index)
            tests[index].name = kept_utf8(test.name, self.strings)
            tests[index].value = kept_utf8(test.value, self.strings)
            tests[index].atom = tl_known_name(tests[index].name)
            tests[index].step = <int32_t>test.step
            tests[index].first = <int32_t>test.first
            self.streams &= tests[index].kind < EMPTY
        for index, entry in enumerate(entries):
            starts[index] = index_below(entry, count)

    def __dealloc__(self):
        PyMem_Free(<void *>self.program.tests)
        PyMem_Free(<void *>self.program.entries)
