# Values from a tree that is still being built, for the Extractor.

cdef extern from "select/unfinished.h" nogil:
    bint tl_select_final(const tl_dom *dom, const tl_program *program, tl_match *match)
    tl_match tl_build_until_final(
        const tl_dom *dom,
        const tl_program *program,
        c.tl_tokenizer *tokenizer,
        c.tl_builder *builder,
    )


cdef enum:
    # The tree starts with room for the nodes of so many bytes, since it may never need more.
    LIKELY_READ = 4096


def final_value_of(TreeBuilder builder not None, Program program not None):
    """The first value in an unfinished tree; None unless the rest cannot change it."""
    cdef tl_match match
    builder.driver()
    builder.tree.hold()
    try:
        if not tl_select_final(&builder.tree.dom, &program.program, &match):
            raise MemoryError
        return value_of(builder.tree, program, match) if match.node else None
    finally:
        builder.tree.let_go()


def read_until_final(bytes source not None, tuple options not None, tuple programs not None):
    """The first value of each program, in a list; or the Document, if that took all of it."""
    encoding, grammar, scripting, recover_quotes, limits = options
    cdef Tree tree = new_tree(encoding, grammar, scripting, recover_quotes, limits, None)
    cdef Driver driver = tree.driver
    cdef tl_dom_sink sink
    cdef list values = []
    cdef tl_bytes start = tl_bytes(view_of(source).data, min(len(source), LIKELY_READ))
    tl_dom_sink_init(&sink, &tree.dom)
    try:
        start_tree(tree, &sink, start)
        driver.enter()
        try:
            driver.push(source, True)
            check_tree_input(driver, len(driver.chunk))
            tree.page = page_of(driver, driver.chunk)
            tree.codec = tree.page.codec
            tl_dom_set_source(&tree.dom, view_of(tree.page.data))
            for program in programs:
                if not add_final_value(tree, driver, <Program?>program, values):
                    break
        except BaseException as error:
            driver.fail(error)
        driver.leave()
    finally:
        driver.release()
        tl_dom_sink_finish(&sink)
    tree.parsed_count = tree.dom.count
    return values if len(values) == len(programs) else document_of(tree)


cdef bint add_final_value(Tree tree, Driver driver, Program program, list values) except -1:
    cdef tl_match match
    with nogil:
        match = tl_build_until_final(&tree.dom, &program.program, &driver.tokenizer, driver.builder)
    if match.node:
        values.append(value_of(tree, program, match))
    return match.node != 0
