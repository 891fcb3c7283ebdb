# Nodes as plain tuples, which carry them into another document or a pickle.
#
#   an element: (kind, start tag in the page's encoding, name, namespace, is self-closed)
#   a leaf:     (kind, markup in UTF-8, start of content, end of content, decoding)

cdef enum:
    PICKLE_VERSION = 1


cdef tuple leaf_record(Tree tree, int kind, text, str old=""):
    cdef bytes markup
    text = checked_str(text, "text")
    if kind == TL_NODE_TEXT:
        markup = escaped_text(tree.dom.context, text)
        return kind, markup, 0, len(markup), c.TL_DECODE_DATA
    check_comment(tree.dom.context, text, old)
    markup = b"<!--" + utf8_of(text) + b"-->"
    return kind, markup, len(b"<!--"), len(markup) - len(b"-->"), c.TL_DECODE_RAW


cdef bytes in_utf8(Tree tree, const tl_encoding *encoding, tl_bytes raw):
    if encoding.family == c.TL_UTF8:
        return copy_of(raw)
    return utf8_of(tree.page.codec.charset.decode(copy_of(raw)))


cdef tuple record_of(Tree tree, tl_node_id id, Tree target):
    """A node as `target` would hold it. The caller holds the tree."""
    cdef int kind = tree.dom.nodes[id].kind
    if kind == TL_NODE_ELEMENT:
        return element_record(tree, id, target)
    if kind == TL_NODE_TEXT and (
        has_flag(tree, id, TL_NODE_JOINED) or not reads_alike(tree, target)
    ):
        return leaf_record(target, kind, tree.text(id))
    cdef tl_leaf leaf = tl_dom_leaf(&tree.dom, id)
    cdef const uint8_t *end = leaf.markup.data + leaf.markup.length
    opening = in_utf8(tree, leaf.encoding, c.tl_bytes_between(leaf.markup.data, leaf.content.data))
    content = in_utf8(tree, leaf.encoding, leaf.content)
    closing = in_utf8(
        tree, leaf.encoding, c.tl_bytes_between(leaf.content.data + leaf.content.length, end)
    )
    markup = opening + content + closing
    if target.page.codec.is_text and not tree.page.codec.is_text:
        # A str's own bytes are always valid, and so are read without the means to replace any.
        content = utf8_of(content.decode("utf-8", "replace"))
        markup = opening + content + utf8_of(closing.decode("utf-8", "replace"))
    return kind, markup, len(opening), len(opening) + len(content), leaf.decoding


cdef bint reads_alike(Tree tree, Tree target) noexcept:
    return (
        tree.page.engine is target.page.engine
        and tree.page.recover_quotes == target.page.recover_quotes
    )


cdef tuple element_record(Tree tree, tl_node_id id, Tree target):
    cdef tl_bytes raw = tl_dom_tag(&tree.dom, id)
    cdef bint keeps_spelling = tl_dom_has_bytes(&tree.dom, id) and reads_alike(tree, target)
    cdef Codec codec = target.page.codec
    cdef bytes tag = copy_of(raw)
    if not keeps_spelling or (codec is not tree.page.codec and not tag.isascii()):
        # References can stand in for what the encoding lacks in values, but not in names.
        for name in (tree.name(id), *node_at(tree, id).attrs):
            codec.to_core(name, False)
        if keeps_spelling:
            tag = codec.to_core(tree.page.codec.decode(raw, c.TL_DECODE_RAW))
        else:
            tag = codec.to_core(tree.start_tag_html(id))
    cdef bint is_self_closed = keeps_spelling and has_flag(tree, id, TL_NODE_SELF_CLOSED)
    return TL_NODE_ELEMENT, tag, tree.name(id), space_of(tree, id), is_self_closed


cdef int apply_record(Tree tree, tl_node_id id, tuple record) except -1:
    """A pickle may hold anything, so this checks whatever the core relies on."""
    cdef bytes markup = record[1]
    cdef tl_node *node = &tree.dom.nodes[id]
    cdef uint32_t start, end
    cdef tl_name name
    cdef uint8_t space, decoding
    cdef bint is_self_closed
    require(markup is not None and record[0] == node.kind != TL_NODE_DOCUMENT)
    if node.kind == TL_NODE_ELEMENT:
        require(markup[:1] == b"<" and markup[1:2].isalpha() and markup[-1:] == b">")
        name, space, is_self_closed = tree.driver.atom(record[2]), record[3], record[4]
        require(space < len(NAMESPACES))
        retag(tree, id, view_of(markup))
        node.space = space
        set_name(tree, id, name)
        node.flags &= ~TL_NODE_SELF_CLOSED
        node.flags |= TL_NODE_SELF_CLOSED if is_self_closed else 0
        return 0
    start, end, decoding = record[2:]
    require(start <= end <= len(markup))
    retag(tree, id, view_of(markup))
    node.flags &= ~TL_NODE_JOINED
    node.decoding = decoding
    tree.dom.owned[node.owned].inner_start = start
    tree.dom.owned[node.owned].inner_end = end
    return 0


cdef int require(bint condition) except -1:
    if not condition:
        raise ValueError("this pickled document is damaged, or from another version of tagloom")
    return 0


cdef tl_node_id create(Tree tree, tuple record) except 0:
    cdef uint8_t kind = record[0]
    require(kind <= TL_NODE_CRUFT)
    cdef tl_node_id id = tl_dom_create(&tree.dom, kind)
    if not id:
        raise MemoryError
    try:
        apply_record(tree, id, record)
    except BaseException:
        tree.dom.count -= 1
        raise
    return id


cdef list exported(Tree tree, tl_node_id top, Tree target):
    """A subtree, or a document's children, as (depth, record) in document order."""
    cdef list records = []
    cdef dict depths = {}
    tree.hold()
    cdef tl_node_id id = top or tree.dom.nodes[0].first_child
    try:
        while id:
            depths[id] = depth = depths.get(tree.dom.nodes[id].parent, -1) + 1
            records.append((depth, record_of(tree, id, target)))
            id = tl_dom_following(&tree.dom, id, top)
        return records
    finally:
        tree.let_go()


cdef list imported(Tree tree, list records):
    """Makes the nodes that `exported` describes, and returns the ids of the topmost."""
    cdef list tops = [], path = []
    cdef tl_node_id id
    for depth, record in records:
        id = create(tree, record)
        del path[depth:]
        if path:
            check_kinds(tree, path[-1], [id])
            put_one(tree, LAST, path[-1], id)
        else:
            tops.append(id)
        path.append(id)
    return tops


cdef tl_node_id copy_within(Tree tree, tl_node_id id) except 0:
    tree.hold_to_edit()
    try:
        return imported(tree, exported(tree, id, tree))[0]
    finally:
        tree.let_go()


cdef tuple state_of(Tree tree):
    """The arguments of `_restore`: the source, how to parse it, and what edits have changed."""
    cdef tl_node_id id
    cdef list changes = []
    cdef bint has_history
    cdef tl_buffer *log = &tree.history.moves
    cdef size_t index
    tree.hold()
    try:
        if log.failed:
            raise MemoryError
        has_history = tree.history.is_kept
        moves = [(<uint32_t *>log.data)[index] for index in range(log.length // sizeof(uint32_t))]
        for id in range(tree.dom.count if tree.is_edited else 0):
            if has_flag(tree, id, TL_NODE_EDITS):
                changes.append((
                    id,
                    tree.dom.nodes[id].flags & TL_NODE_EDITS,
                    record_of(tree, id, tree) if has_flag(tree, id, TL_NODE_RETAGGED) else None,
                    tree.children(id) if has_flag(tree, id, TL_NODE_REARRANGED) else None,
                ))
    finally:
        tree.let_go()
    options = (
        None if tree.page.codec.is_text else tree.page.codec.name,
        tree.driver.grammar,
        tree.dom.context.scripting,
        tree.page.recover_quotes,
        tree.driver.limits,
        tree.fragment,
    )
    state = PICKLE_VERSION, whole_source(tree), options, tree.parsed_count, changes
    return (*state, moves) if has_history else state


def _restore(version, source, options, parsed_count, changes, moves=None):
    cdef tl_node_id id, child
    cdef uint32_t number
    cdef uint16_t flags
    require(version == PICKLE_VERSION)
    encoding, grammar, scripting, recover_quotes, limits, fragment = options
    require(fragment is None or (type(fragment[1]) is int and 0 <= fragment[1] < len(NAMESPACES)))
    cdef Tree tree = build_tree(
        source, encoding, grammar, scripting, recover_quotes, limits, fragment
    )
    require(tree.parsed_count == parsed_count)
    if moves is not None:
        tl_history_begin(&tree.history, &tree.dom)
        for number in moves:
            c.tl_buffer_append(&tree.history.moves, tl_bytes(<uint8_t *>&number, sizeof(number)))
    tree.history.has_begun |= bool(changes)
    cdef set reachable = reachable_nodes(tree) if changes else set()
    changes = [tuple(change) for change in changes]
    for id, _, record, children in changes:
        if id == tree.dom.count:
            reachable.add(create(tree, record))
        require(id in reachable)
        if record is not None:
            apply_record(tree, id, record)
        while children is not None and tree.dom.nodes[id].first_child:
            tl_dom_unlink(&tree.dom, tree.dom.nodes[id].first_child)
    for id, flags, _, children in changes:
        require(id in reachable)
        for child in children or ():
            require(child and child in reachable and tree.dom.nodes[id].kind <= TL_NODE_ELEMENT)
            require(tree.dom.nodes[child].parent == TL_NO_PARENT)
            tl_dom_link(&tree.dom, id, 0, child)
        require(tree.dom.nodes[id].kind == TL_NODE_ELEMENT or not flags & TL_NODE_UNWRAPPED)
        require(id or not flags & TL_NODE_EDITS & ~TL_NODE_REARRANGED)
        tree.dom.nodes[id].flags |= flags & TL_NODE_EDITS & ~(TL_NODE_RETAGGED | TL_NODE_CREATED)
    require(has_no_cycle(tree, [change[0] for change in changes]))
    tree.is_edited = bool(changes)
    return document_of(tree)


cdef bint has_no_cycle(Tree tree, list ids) except -1:
    """Whether each of these has a topmost ancestor. No path is climbed twice."""
    cdef dict climbs = {}
    cdef tl_node_id id
    for climb, id in enumerate(ids):
        while id != TL_NO_PARENT and id not in climbs:
            climbs[id] = climb
            id = tree.dom.nodes[id].parent
        if climbs.get(id) == climb:
            return False
    return True


cdef set reachable_nodes(Tree tree):
    """Unlike pieces of text, and what the parser itself took out of the tree."""
    cdef set ids = {TL_DOCUMENT}
    cdef tl_node_id id = tree.dom.nodes[0].first_child
    while id:
        ids.add(id)
        id = tl_dom_following(&tree.dom, id, TL_DOCUMENT)
    return ids


def _node_of(Document document not None, tl_node_id id):
    cdef Tree tree = document.tree
    tree.hold()
    try:
        require(id < tree.dom.count)
        require(tree.dom.nodes[id].parent != TL_NO_PARENT or has_flag(tree, id, TL_NODE_EDITS))
        return node_at(tree, id)
    finally:
        tree.let_go()
