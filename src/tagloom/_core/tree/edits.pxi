# Changing a tree. An edit checks all that it is given before it moves anything.

cdef enum:
    TRAITS = TL_NODE_TEMPLATE | TL_NODE_VOID | TL_NODE_RAW_TEXT


cdef int retag(Tree tree, tl_node_id id, tl_bytes markup) except -1:
    if not tl_dom_own(&tree.dom, id, markup):
        raise MemoryError
    tree.dom.nodes[id].flags |= TL_NODE_RETAGGED
    if tree.attributes is not None:
        tree.attributes.pop(id, None)
    return 0


cdef inline void put_one(Tree tree, Where where, tl_node_id anchor, tl_node_id id) noexcept:
    """With an id of 0, it puts nothing there."""
    tl_dom_put(&tree.dom, &tree.history, where, anchor, &id, id != 0)


cdef int put(Tree tree, Where where, tl_node_id anchor, list ids) except -1:
    cdef tl_buffer nodes = EMPTY
    cdef tl_node_id id
    for id in ids:
        c.tl_buffer_append(&nodes, tl_bytes(<uint8_t *>&id, sizeof(id)))
    try:
        if nodes.failed:
            raise MemoryError
        if ids and where >= FIRST and has_flag(tree, anchor, TL_NODE_SELF_CLOSED):
            open_up(tree, anchor)
        tl_dom_put(&tree.dom, &tree.history, where, anchor, <tl_node_id *>nodes.data, len(ids))
        return 0
    finally:
        c.tl_buffer_free(&nodes)


cdef void remove(Tree tree, tl_node_id id) noexcept:
    put_one(tree, INSTEAD, id, 0)


cdef int edit(Node node, Where where, tuple content, html) except -1:
    cdef Tree tree = node.tree
    cdef list items = readied_all(tree, content, html)
    tree.hold_to_edit()
    try:
        return put(tree, where, node.id, checked_nodes(tree, where, node.id, items, html))
    finally:
        tree.let_go()


cdef Node wrap(Node node, wrapper, html):
    cdef Tree tree = node.tree
    if isinstance(wrapper, str) and html is None:
        wrapper = node_at(tree, create_element(tree, wrapper, c.TL_NAMESPACE_HTML))
    cdef list items = readied_all(tree, () if wrapper is None else (wrapper,), html)
    tree.hold_to_edit()
    try:
        ids = checked_nodes(tree, INSTEAD, node.id, items, html)
        if len(ids) != 1 or tree.dom.nodes[<tl_node_id>ids[0]].kind != TL_NODE_ELEMENT:
            raise ValueError("a wrapper must be one element, its name, or html= with one element")
        if ids[0] == node.id:
            raise ValueError("a node cannot be wrapped in itself")
        check_place(tree, LAST, ids[0], ids[0], [node.id])
        put(tree, INSTEAD, node.id, ids)
        put(tree, LAST, ids[0], [node.id])
        return node_at(tree, ids[0])
    finally:
        tree.let_go()


cdef list readied_all(Tree tree, tuple content, html):
    """Other documents are read first: two threads that each held two trees could wait for ever."""
    if html is not None and (content or not isinstance(html, str)):
        raise TypeError("html= takes a str of markup, and no other content may come with it")
    return [readied(tree, item) for item in content]


cdef list checked_nodes(Tree tree, Where where, tl_node_id anchor, list items, html):
    cdef tl_node_id parent = parent_for(tree, anchor) if where < FIRST else anchor
    if html is not None:
        items = [exported(parse_inside(tree, parent, html), TL_DOCUMENT, tree)]
    check_no_cycle(tree, parent, {item for item in items if not isinstance(item, list)})
    ids = [id for item in items for id in nodes_for(tree, item)]
    check_place(tree, where, anchor, parent, ids)
    return ids


cdef Tree parse_inside(Tree tree, tl_node_id parent, html):
    """A fragment would ignore a doctype and an html tag, which the top of a page can take."""
    cdef bint is_top = parent == TL_DOCUMENT and tree.fragment is None
    if not (is_top and html.lstrip()[:9].lower().startswith(("<!doctype", "<html"))):
        return parse_like(tree, html, context_of(tree, parent))
    cdef Tree page = parse_like(tree, html, None)
    root = document_of(page).root
    if root is not None and not root.source:  # It was supplied after a lone doctype.
        root.remove()
    return page


cdef object readied(Tree tree, item):
    """The id of a node of this tree, or else records to make nodes from."""
    if isinstance(item, str):
        return [(0, leaf_record(tree, TL_NODE_TEXT, item))] if item else []
    if not isinstance(item, Node):
        raise TypeError(f"content must be a str or a node, not {type(item).__name__}")
    if (<Node>item).tree is not tree:
        return exported((<Node>item).tree, (<Node>item).id, tree)
    if (<Node>item).id == TL_DOCUMENT:
        raise ValueError("a document cannot be put inside itself")
    return (<Node>item).id


cdef list nodes_for(Tree tree, item):
    return imported(tree, item) if isinstance(item, list) else [item]


cdef tl_node_id parent_for(Tree tree, tl_node_id id) except? 0:
    if tree.dom.nodes[id].parent == TL_NO_PARENT:
        raise ValueError("this node has no parent, so nothing can go beside it or in its place")
    return tree.dom.nodes[id].parent


cdef tuple context_of(Tree tree, tl_node_id parent):
    if parent != TL_DOCUMENT:
        return tree.name(parent), space_of(tree, parent)
    return tree.fragment or ("body", c.TL_NAMESPACE_HTML)


cdef int check_place(
    Tree tree, Where where, tl_node_id anchor, tl_node_id parent, list ids
) except -1:
    check_kinds(tree, parent, ids)
    if not (ids and has_flag(tree, parent, TL_NODE_RAW_TEXT)):
        return 0
    cdef list old = [] if where == AS_CONTENT else tree.children(parent)
    cdef size_t index = 0 if where == FIRST else len(old) if where > FIRST else old.index(anchor)
    cdef set coming = set(ids)
    before, after = old[:index + (where == AFTER)], old[index + (where in (AFTER, INSTEAD)):]
    before, after = [[id for id in side if id not in coming] for side in (before, after)]
    return check_raw_children(tree, context_of(tree, parent)[0], before + ids + after, parent)


cdef int check_no_cycle(Tree tree, tl_node_id parent, set coming) except -1:
    cdef tl_node_id id
    cdef bint has_depth = False
    for id in coming:
        has_depth |= tree.dom.nodes[id].first_child != 0
    while parent != TL_NO_PARENT:
        if parent in coming:
            raise ValueError("a node cannot be put inside itself or its own descendant")
        parent = tree.dom.nodes[parent].parent if has_depth else TL_NO_PARENT
    return 0


cdef int check_kinds(Tree tree, tl_node_id parent, list ids) except -1:
    cdef tl_node *node = &tree.dom.nodes[parent]
    return check_contents(tree, node.name, <tl_namespace>node.space, node.flags, ids)


cdef int check_contents(
    Tree tree, tl_name name, tl_namespace space, unsigned traits, list ids
) except -1:
    cdef tl_node_id id
    cdef bint takes_only_text = tl_holds_only_text(name, space, traits)
    for id in ids:
        if traits & TL_NODE_VOID:
            problem = "is void, and can have no content"
        elif takes_only_text and tree.dom.nodes[id].kind not in (TL_NODE_TEXT, TL_NODE_OPAQUE):
            problem = "can hold nothing but text"
        else:
            continue
        tag = element_name(&tree.dom.context.names, name, space, tree.page.codec)
        raise ValueError(f"<{tag}> {problem}" if name else f"this fragment {problem}")
    return 0


cdef int check_raw_children(Tree tree, str name, list ids, tl_node_id parent) except -1:
    cdef tl_node_id id
    texts = [tree.text(id) if tree.dom.nodes[id].kind == TL_NODE_TEXT else " " for id in ids]
    has_code = tree.dom.context.syntax.delimiter_count and has_flag(tree, parent, TL_NODE_RAW_TEXT)
    old = tree.text(parent) if has_code else ""
    return check_raw_text(tree.dom.context, name, "".join(texts), old)


cdef int open_up(Tree tree, tl_node_id element) except -1:
    cdef tl_buffer tag = EMPTY
    tl_tag_open(tree.dom.context, tl_dom_tag(&tree.dom, element), &tag)
    retag(tree, element, view_of(taken(&tag)))
    tree.dom.nodes[element].flags &= ~TL_NODE_SELF_CLOSED
    tree.dom.nodes[element].flags |= TL_NODE_NEW_END_TAG
    return 0


cdef int unwrap(Tree tree, tl_node_id element) except -1:
    tree.hold_to_edit()
    try:
        parent_for(tree, element)
        put_one(tree, CHILDREN_INSTEAD, element, 0)
        return 0
    finally:
        tree.let_go()


cdef int rename(Tree tree, tl_node_id element, name) except -1:
    cdef tl_namespace space = space_of(tree, element)
    cdef tl_name atom
    cdef unsigned traits
    cdef tl_node_id child
    tree.hold_to_edit()
    try:
        tag = renamed_tag(tree.dom.context, tree.page.codec, tl_dom_tag(&tree.dom, element), name)
        name = checked_str(name, "a name")
        atom = tree.driver.atom(name)
        if atom == tree.dom.nodes[element].name:
            return 0
        traits = tl_dom_traits(&tree.dom, atom, space)
        children = tree.children(element)
        check_contents(tree, atom, space, traits, children)
        if traits & TL_NODE_RAW_TEXT:
            check_raw_children(tree, name, children, element)
        retag(tree, element, view_of(tag))
        if has_flag(tree, element, TL_NODE_VOID) and not traits & TL_NODE_VOID:
            open_up(tree, element)
        if traits & TL_NODE_RAW_TEXT or tl_holds_only_text(
            tree.dom.nodes[element].name, space, tree.dom.nodes[element].flags
        ):
            for child in children:
                put_one(tree, INSTEAD, child, child)  # so that it is spelled anew
        set_name(tree, element, atom)
        tree.lasting_notes = None
        tree.dom.nodes[element].flags |= TL_NODE_NEW_END_TAG
        return 0
    finally:
        tree.let_go()


cdef void set_name(Tree tree, tl_node_id element, tl_name name) noexcept:
    cdef tl_node *node = &tree.dom.nodes[element]
    node.name = name
    node.flags = node.flags & ~TRAITS | tl_dom_traits(&tree.dom, name, <tl_namespace>node.space)


cdef int set_leaf_text(Tree tree, tl_node_id id, str text) except -1:
    cdef int kind = tree.node(id).kind
    cdef tl_node_id parent, sibling
    if kind not in (TL_NODE_TEXT, TL_NODE_COMMENT):
        raise AttributeError(f"the text of this {KINDS[kind]} node cannot be set; replace the node")
    record = leaf_record(tree, kind, text, tree.text(id) if kind == TL_NODE_COMMENT else "")
    tree.hold_to_edit()
    try:
        if text == tree.text(id):
            return 0
        parent = tree.dom.nodes[id].parent
        if parent != TL_NO_PARENT and has_flag(tree, parent, TL_NODE_RAW_TEXT):
            stand_in = create(tree, record)
            future = [stand_in if sibling == id else sibling for sibling in tree.children(parent)]
            check_raw_children(tree, context_of(tree, parent)[0], future, parent)
        apply_record(tree, id, record)
        put_one(tree, INSTEAD, id, id)
        return 0
    finally:
        tree.let_go()


cdef tl_node_id create_element(Tree tree, name, tl_namespace space) except 0:
    tag = renamed_tag(tree.dom.context, tree.page.codec, c.tl_bytes_of("<x>"), name)
    return create_alone(tree, (TL_NODE_ELEMENT, tag, checked_str(name, "a name"), space, False))


cdef tl_node_id create_leaf(Tree tree, int kind, text) except 0:
    return create_alone(tree, leaf_record(tree, kind, text))


cdef tl_node_id create_alone(Tree tree, tuple record) except 0:
    tree.hold_to_edit()
    try:
        return create(tree, record)
    finally:
        tree.let_go()
