# What a reader sees of a node.

cdef str readable_text(Tree tree, tl_node_id id, exclude, bint keeps_hidden):
    cdef tl_buffer out = EMPTY
    tree.hold()
    try:
        tl_dom_readable_text(&tree.dom, id, &out)
        return tree.string(c.tl_buffer_bytes(&out), &out)
    finally:
        c.tl_buffer_free(&out)
        tree.let_go()
