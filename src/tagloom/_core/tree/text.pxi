# What a reader sees of a node.

cdef extern from "dom/text.h" nogil:
    ctypedef struct tl_reading:
        c_bool keeps_hidden
        const tl_node_id *excluded
        size_t excluded_count

    void tl_dom_readable_text(
        const tl_dom *dom, tl_node_id top, const tl_reading *reading, tl_buffer *out
    )


cdef str readable_text(Tree tree, tl_node_id top, exclude, bint keeps_hidden):
    cdef tl_buffer out = EMPTY, excluded = EMPTY
    cdef tl_reading reading = tl_reading(keeps_hidden, NULL, 0)
    cdef tl_node_id id
    tree.hold()
    try:
        if exclude is not None:
            for id in sorted([(<Node>node).id for node in select(tree, top, exclude, SIZE_MAX)]):
                c.tl_buffer_append(&excluded, tl_bytes(<uint8_t *>&id, sizeof(id)))
            reading.excluded = <tl_node_id *>excluded.data
            reading.excluded_count = excluded.length // sizeof(id)
            out.failed = excluded.failed
        tl_dom_readable_text(&tree.dom, top, &reading, &out)
        return tree.string(c.tl_buffer_bytes(&out), &out)
    finally:
        c.tl_buffer_free(&excluded)
        c.tl_buffer_free(&out)
        tree.let_go()
