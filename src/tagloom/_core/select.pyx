"""Holds a compiled selector in the form that the core runs: see core/select/program.h."""

cimport cython
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.stdint cimport int32_t, uint8_t


cdef extern from "select/keys.h":
    cpdef enum KeyKind "tl_key_kind":
        BY_NAME "TL_KEY_NAME"
        BY_CLASS "TL_KEY_CLASS"
        BY_ID "TL_KEY_ID"
        BY_ATTRIBUTE "TL_KEY_ATTRIBUTE"
        BY_VALUE_START "TL_KEY_VALUE_START"
        BY_INITIALS "TL_KEY_INITIALS"

    enum:
        TL_ANY_KEY
        TL_VALUE_START
        TL_INITIALS

    tl_key tl_key_of(KeyKind kind, tl_bytes text)


cdef extern from "select/program.h":
    enum:
        TL_ANYWHERE_AFTER

    bint tl_program_prepare(tl_program *program)
    void tl_program_free(tl_program *program)

    cpdef enum Kind "tl_test_kind":
        NAME "TL_TEST_NAME"
        HTML "TL_TEST_HTML"
        SVG "TL_TEST_SVG"
        ATTRIBUTE_PREFIX "TL_TEST_ATTRIBUTE_PREFIX"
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
        TOP "TL_TEST_TOP"
        PARENT "TL_TEST_PARENT"
        ANCESTOR "TL_TEST_ANCESTOR"
        PREVIOUS "TL_TEST_PREVIOUS"
        EARLIER "TL_TEST_EARLIER"
        NTH "TL_TEST_NTH"
        NTH_OF_TYPE "TL_TEST_NTH_OF_TYPE"
        EMPTY "TL_TEST_EMPTY"
        CONTAINS "TL_TEST_CONTAINS"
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
AT_SCOPE = TL_AT_SCOPE
UNDER_SCOPE = TL_UNDER_SCOPE
BESIDE_SCOPE = TL_BESIDE_SCOPE
ANYWHERE_AFTER = TL_ANYWHERE_AFTER
GIVES_ELEMENT = TL_GIVES_ELEMENT
GIVES_TEXT = TL_GIVES_TEXT
UNBOUNDED = TL_UNBOUNDED
ANY_KEY = TL_ANY_KEY
VALUE_START = TL_VALUE_START
INITIALS = TL_INITIALS


cdef uint32_t index_below(uint32_t index, size_t bound) except? 0:
    if index >= bound:
        raise ValueError("a program's jumps must lead to earlier tests")
    return index


cdef inline bytes utf8_of(str text):
    return text.encode("utf-8", "surrogatepass")


cdef inline tl_bytes view_of(bytes utf8) noexcept:
    return tl_bytes(<const uint8_t *><const char *>utf8, len(utf8))


def key_of(KeyKind kind, str text not None):
    return tl_key_of(kind, view_of(utf8_of(text)))


@cython.final
@cython.no_gc
cdef class Program:
    """One or more compiled selectors. It never changes."""

    def __cinit__(self, layout):
        self.strings = {}
        self.program.streams = layout.streams
        self.program.selector_count = layout.selector_count
        self.program.relation_count = len(layout.relations)
        self.program.depth = layout.depth
        self.program.siblings = layout.siblings
        self.read_tests(layout.branches, layout.relations)
        self.read_clauses(layout.clauses)
        if not tl_program_prepare(&self.program):
            raise MemoryError

    def __dealloc__(self):
        tl_program_free(&self.program)
        PyMem_Free(self.program.tests)
        PyMem_Free(<void *>self.program.clauses)

    @property
    def streams(self):
        """Whether it was compiled for core/stream, and not for a tree."""
        return self.program.streams

    cdef int read_tests(self, list branches, dict relations) except -1:
        cdef size_t count = TL_FIRST_TEST + len(branches), index
        cdef tl_test *tests = <tl_test *>PyMem_Calloc(count, sizeof(tl_test))
        if not tests:
            raise MemoryError
        self.program.tests, self.program.test_count = tests, count
        for index, (test, if_true, if_false) in enumerate(branches, TL_FIRST_TEST):
            kind, name, value, folding, operand, barrier, step, first = test
            tests[index].kind = kind
            tests[index].folding = folding
            tests[index].if_true = index_below(if_true, index)
            tests[index].if_false = index_below(if_false, index)
            tests[index].operand = index_below(operand, index)
            tests[index].barrier = index_below(barrier, index)
            tests[index].relation = relations.get((kind, operand, barrier), 0)
            tests[index].name = view_of(self.strings.setdefault(name, utf8_of(name)))
            tests[index].value = view_of(self.strings.setdefault(value, utf8_of(value)))
            tests[index].step = <int32_t>step
            tests[index].first = <int32_t>first
        return 0

    cdef int read_clauses(self, list given) except -1:
        cdef size_t index
        cdef tl_clause *clauses = <tl_clause *>PyMem_Calloc(len(given) + 1, sizeof(tl_clause))
        if not clauses:
            raise MemoryError
        self.program.clauses, self.program.clause_count = clauses, len(given)
        for index, (outcome, entry, key, name, around, regions) in enumerate(given):
            entry = index_below(entry, self.program.test_count)
            clauses[index] = tl_clause(entry, outcome, key, name, around, regions)
        return 0
