# Which form was open when a control was parsed. That need not be one of its ancestors.

def parsed_form(Element control not None):
    """That form, or None: also once an edit has moved either of them."""
    cdef Tree tree = control.tree
    cdef tl_node_id form
    tree.hold()
    try:
        if tree.forms is None:
            tree.forms = forms_by_control(tree)
        form = tree.forms.get(control.id, 0)
        if tree.is_edited and (has_moved(tree, control.id) or has_moved(tree, form)):
            return None
        return node_or_none(tree, form)
    finally:
        tree.let_go()


cdef bint has_moved(Tree tree, tl_node_id id) noexcept:
    while id != TL_NO_PARENT and not has_flag(tree, id, TL_NODE_MOVED):
        id = tree.dom.nodes[id].parent
    return id != TL_NO_PARENT


cdef dict forms_by_control(Tree tree):
    """Parses again, which gives each node the same id, so that those who never ask pay nothing."""
    cdef Tree twin = new_tree(
        None,
        tree.driver.grammar,
        tree.dom.context.scripting,
        tree.page.recover_quotes,
        tree.driver.limits,
        tree.fragment,
    )
    cdef tl_dom_sink sink
    cdef tl_association pair
    cdef dict forms = {}
    tl_dom_sink_init(&sink, &twin.dom)
    tl_dom_sink_note_forms(&sink)
    try:
        start_tree(twin, &sink, view_of(tree.page.data))
        twin.driver.parse_whole(tree.page, True)
        for pair in sink.associations[:sink.association_count]:
            forms[pair.control] = pair.form
        return forms
    finally:
        twin.driver.release()
        tl_dom_sink_finish(&sink)
