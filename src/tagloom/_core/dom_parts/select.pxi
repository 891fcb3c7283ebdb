# Running selectors, whose compiler loads on first use.

from tagloom._core.select cimport Program, tl_program


cdef extern from "select/tree.h":
    ctypedef struct tl_selection:
        tl_node_id *nodes
        size_t count, capacity

    ctypedef struct tl_knowledge:
        pass

    void tl_knowledge_clear(tl_knowledge *known)
    bint tl_select(
        const tl_dom *dom,
        const tl_program *program,
        tl_node_id scope,
        size_t most,
        tl_selection *selection,
    )
    bint tl_select_closest(
        const tl_dom *dom,
        const tl_program *program,
        tl_node_id element,
        bint climbs,
        tl_knowledge *known,
        tl_node_id *found,
    )


cdef object compile_selector = None


cdef Program program_for(selector):
    global compile_selector
    if compile_selector is None:
        from tagloom.select import compile_selector
    return compile_selector(selector)


cdef list select(Tree tree, tl_node_id scope, selector, size_t most):
    cdef Program program = program_for(selector)
    cdef tl_selection found = tl_selection(NULL, 0, 0)
    cdef size_t index
    tree.hold()
    try:
        if not tl_select(&tree.dom, &program.program, scope, most, &found):
            raise MemoryError
        return [node_at(tree, found.nodes[index]) for index in range(found.count)]
    finally:
        c.tl_free(found.nodes)
        tree.let_go()


cdef enum:
    MOST_KNOWN_PROGRAMS = 32


@cython.final
@cython.internal
cdef class Knowledge:
    cdef tl_knowledge known

    def __dealloc__(self):
        tl_knowledge_clear(&self.known)


cdef Knowledge knowledge_of(Tree tree, Program program):
    if tree.holds > 1:  # A finalizer has interrupted an edit, or a search that uses the kept one.
        return Knowledge.__new__(Knowledge)
    if tree.knowledge is None or len(tree.knowledge) > MOST_KNOWN_PROGRAMS:
        tree.knowledge = {}
    if program not in tree.knowledge:
        tree.knowledge[program] = Knowledge.__new__(Knowledge)
    return tree.knowledge[program]


cdef tl_node_id closest(Tree tree, tl_node_id element, selector, bint climbs) except? 0:
    cdef Program program = program_for(selector)
    cdef tl_node_id found = 0
    cdef Knowledge kept
    tree.hold()
    try:
        kept = knowledge_of(tree, program)
        if not tl_select_closest(&tree.dom, &program.program, element, climbs, &kept.known, &found):
            raise MemoryError
        return found
    finally:
        tree.let_go()
