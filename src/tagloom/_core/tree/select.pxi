# Running selectors on a tree.

from tagloom._core.select cimport TL_GIVES_ELEMENT, TL_GIVES_TEXT, Program, tl_key, tl_program


cdef extern from "select/tree.h":
    ctypedef struct tl_catalog:
        bint has_long_searches

    ctypedef struct tl_knowledge:
        pass

    ctypedef struct tl_memo:
        pass

    ctypedef struct tl_search:
        const tl_dom *dom
        const tl_program *program
        tl_node_id scope
        size_t most
        tl_catalog *catalog
        tl_knowledge *known
        const tl_memo *unfinished

    ctypedef struct tl_match:
        tl_node_id node
        uint32_t outcome

    ctypedef struct tl_selection:
        tl_match *matches
        size_t count, capacity
        bint is_provisional

    void tl_catalog_free(tl_catalog *catalog)
    void tl_knowledge_clear(tl_knowledge *known)
    bint tl_select(const tl_search *search, tl_selection *selection)
    bint tl_select_closest(const tl_search *search, bint climbs, tl_node_id *found)
    tl_bytes tl_matched_attribute(
        const tl_dom *dom, const tl_program *program, tl_match match, tl_buffer *scratch
    )


cdef enum:
    MOST_CACHED_PROGRAMS = 2048
    MOST_KNOWN_PROGRAMS = 256


@cython.final
@cython.no_gc
@cython.internal
cdef class Knowledge:
    cdef tl_knowledge known

    def __dealloc__(self):
        tl_knowledge_clear(&self.known)


@cython.final
@cython.no_gc
@cython.internal
cdef class Searches:
    """What queries have found out about a tree since its last edit."""

    cdef tl_catalog catalog
    cdef dict knowledge  # by program, or None
    cdef tl_selection found  # by the latest query

    def __dealloc__(self):
        tl_catalog_free(&self.catalog)
        c.tl_free(self.found.matches)

    cdef tl_knowledge *knowledge_of(self, Program program) except NULL:
        if self.knowledge is None or len(self.knowledge) > MOST_KNOWN_PROGRAMS:
            self.knowledge = {}
        kept = self.knowledge.get(program)
        if kept is None:
            kept = self.knowledge[program] = Knowledge.__new__(Knowledge)
        return &(<Knowledge>kept).known

    cdef inline int prepare(
        self, tl_search *search, Tree tree, tl_node_id scope, Program program, size_t most
    ) except -1:
        search[0] = tl_search(&tree.dom, &program.program, scope, most, &self.catalog, NULL, NULL)
        # Only a search from an element is likely to be one of many, which share their findings.
        if scope != TL_DOCUMENT and (program.program.remembers or self.catalog.has_long_searches):
            search.known = self.knowledge_of(program)
        return 0

    cdef inline int run(self, Tree tree, tl_node_id scope, Program program, size_t most) except -1:
        cdef tl_search search
        self.prepare(&search, tree, scope, program, most)
        if not tl_select(&search, &self.found):
            raise MemoryError
        return 0


cdef inline Searches searches_of(Tree tree):
    """The caller holds the tree."""
    if tree.holds > 1:  # A finalizer may have interrupted an edit, or a search.
        return Searches.__new__(Searches)
    if tree.searches is None:
        tree.searches = Searches.__new__(Searches)
    return <Searches>tree.searches


# Calling the compiler, even for a program that it has cached, would take longer than most searches.
cdef dict ELEMENT_PROGRAMS = {}, VALUE_PROGRAMS = {}


cdef inline Program program_for(selector, dict programs):
    if not isinstance(selector, str):
        raise TypeError(f"a selector is a str, not {type(selector).__name__}")
    program = programs.get(selector)
    if program is None:
        program = <Program?>hooks.compile_selector(selector, programs is VALUE_PROGRAMS)
        if len(programs) >= MOST_CACHED_PROGRAMS:
            programs.clear()
        programs[selector] = program
    return <Program>program


cdef list select(Tree tree, tl_node_id scope, selector, size_t most):
    return elements(tree, scope, program_for(selector, ELEMENT_PROGRAMS), most)


cdef list elements(Tree tree, tl_node_id scope, Program program, size_t most):
    cdef Searches searches
    cdef size_t index
    tree.hold()
    try:
        searches = searches_of(tree)
        searches.run(tree, scope, program, most)
        return [
            node_at(tree, searches.found.matches[index].node)
            for index in range(searches.found.count)
        ]
    finally:
        tree.let_go()


cdef Node select_one(Tree tree, tl_node_id scope, selector):
    cdef Program program = program_for(selector, ELEMENT_PROGRAMS)
    cdef Searches searches
    tree.hold()
    try:
        searches = searches_of(tree)
        searches.run(tree, scope, program, 1)
        return node_at(tree, searches.found.matches[0].node) if searches.found.count else None
    finally:
        tree.let_go()


cdef tl_node_id closest(Tree tree, tl_node_id element, selector, bint climbs) except? 0:
    cdef Program program = program_for(selector, ELEMENT_PROGRAMS)
    cdef Searches searches
    cdef tl_search search
    cdef tl_node_id found = 0
    tree.hold()
    try:
        searches = searches_of(tree)
        searches.prepare(&search, tree, element, program, 1)
        if not tl_select_closest(&search, climbs, &found):
            raise MemoryError
        return found
    finally:
        tree.let_go()


cdef str value_of(Tree tree, Program program, tl_match match):
    """The caller holds the tree."""
    cdef tl_buffer scratch = EMPTY
    if match.outcome == TL_GIVES_ELEMENT:
        return readable_text(tree, match.node, None, False)
    if match.outcome == TL_GIVES_TEXT:
        return tree.text(match.node)
    try:
        return tree.string(
            tl_matched_attribute(&tree.dom, &program.program, match, &scratch), &scratch
        )
    finally:
        c.tl_buffer_free(&scratch)


def values_of(Container node not None, Program program not None):
    cdef Tree tree = node.tree
    cdef Searches searches
    cdef size_t index
    tree.hold()
    try:
        searches = searches_of(tree)
        searches.run(tree, node.id, program, SIZE_MAX)
        return [
            value_of(tree, program, searches.found.matches[index])
            for index in range(searches.found.count)
        ]
    finally:
        tree.let_go()


def first_value_of(Container node not None, Program program not None):
    cdef Tree tree = node.tree
    cdef Searches searches
    tree.hold()
    try:
        searches = searches_of(tree)
        searches.run(tree, node.id, program, 1)
        return value_of(tree, program, searches.found.matches[0]) if searches.found.count else None
    finally:
        tree.let_go()


def elements_of(Container node not None, Program program not None):
    return elements(node.tree, node.id, program, SIZE_MAX)
