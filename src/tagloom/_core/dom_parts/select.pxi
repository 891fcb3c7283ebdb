# Running selectors, whose compiler loads on first use.

from tagloom._core.select cimport Program, tl_program


cdef extern from "select/tree.h":
    ctypedef struct tl_selection:
        tl_node_id *nodes
        size_t count, capacity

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


cdef tl_node_id closest(Tree tree, tl_node_id element, selector, bint climbs) except? 0:
    cdef Program program = program_for(selector)
    cdef tl_node_id found = 0
    tree.hold()
    cdef bint has_memory = tl_select_closest(&tree.dom, &program.program, element, climbs, &found)
    tree.let_go()
    if not has_memory:
        raise MemoryError
    return found
