# The way into a tree for other modules. dom.pxd describes it.

cdef inline Node checked_node(node):
    if not isinstance(node, Node):
        raise TypeError(f"a node is needed, not {type(node).__name__}")
    return <Node>node


cdef const tl_dom *hold_tree_of(node, tl_node_id *id) except NULL:
    checked_node(node).tree.hold()
    id[0] = (<Node>node).id
    return &(<Node>node).tree.dom


cdef void let_go_of_tree(node) noexcept:
    (<Node>node).tree.let_go()


cdef Page page_of_tree(node):
    return checked_node(node).tree.page


cdef dict notes_on_tree(node):
    cdef Tree tree = checked_node(node).tree
    tree.hold()
    try:
        if tree.notes is None:
            tree.notes = {}
        return tree.notes
    finally:
        tree.let_go()


cdef dict lasting_notes_on_tree(node):
    cdef Tree tree = checked_node(node).tree
    tree.hold()
    try:
        if tree.lasting_notes is None:
            tree.lasting_notes = {}
        return tree.lasting_notes
    finally:
        tree.let_go()


cdef object node_beside(node, tl_node_id id):
    return node_at((<Node>node).tree, id)


cdef object catalog_of_tree(node, void **catalog):
    cdef Searches searches = searches_of((<Node>node).tree)
    catalog[0] = &searches.catalog
    return searches
