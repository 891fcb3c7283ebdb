# The walk that looks for candidates in a tree.

cdef extern from "links/walk.h" nogil:
    ctypedef struct tl_node_ids:
        const tl_node_id *ids
        size_t count

    ctypedef struct tl_link_scope:
        c_bool selects
        tl_node_ids kept, excluded
        size_t directive_count

    void tl_walk_for_links(
        tl_link_queue *queue, const tl_dom *dom, tl_node_id top, const tl_link_scope *scope
    )
    size_t tl_count_directives(const tl_link_query *query, const tl_dom *dom, size_t first)


cdef bytes packed_ids(nodes):
    cdef tl_node_id id
    cdef list ids = []
    for node in nodes:
        hold_tree_of(node, &id)
        let_go_of_tree(node)
        ids.append(id)
    ids.sort()
    cdef bytes packed = PyBytes_FromStringAndSize(NULL, len(ids) * sizeof(tl_node_id))
    for index, id in enumerate(ids):
        (<tl_node_id *>PyBytes_AS_STRING(packed))[<size_t>index] = id
    return packed


cdef tl_node_ids ids_in(bytes packed) noexcept:
    return tl_node_ids(<tl_node_id *>PyBytes_AS_STRING(packed), len(packed) // sizeof(tl_node_id))


cdef list walk(
    Query query, const tl_dom *dom, Page page, tl_node_id top, tl_link_scope *scope, str encoding
):
    # A failure here must not stick to the tree.
    cdef tl_context context = dom.context[0]
    cdef tl_link_queue queue
    cdef Copier copier = copier_for(query)
    cdef Candidate candidate
    cdef c.tl_position at
    cdef uint64_t number, offset = 0
    cdef list candidates = []
    context.status = c.TL_OK
    tl_link_queue_init(&queue, &context, &query.query)
    try:
        tl_walk_for_links(&queue, dom, top, scope)
        if context.status != c.TL_OK:
            raise MemoryError
        for number in range(queue.first, queue.next):
            candidate = copier.candidate(&queue, number)
            flags = dom.nodes[candidate.found.source_start].flags
            is_utf8 = candidate.found.flags & TL_CANDIDATE_COMMENT and flags & TL_NODE_OWNS_BYTES
            candidate.codec = UTF8 if is_utf8 else page.codec
            candidate.encoding, candidate.engine = encoding, page.engine
            candidate.syntax = context.syntax
            if not flags & TL_NODE_CREATED:
                offset = candidate.found.offset
                at = page.locate(offset)
                candidate.found.line, candidate.found.column = at.line, at.column
            candidate.found.offset = offset
            candidates.append(candidate)
    finally:
        tl_link_queue_free(&queue)
    return candidates


def candidates_under(Query query not None, node, str encoding not None, kept, excluded):
    """The candidates from a node down, in tree order. `kept` is None or, like `excluded`, elements
    of its tree. One that an edit made has no line, and the offset of the one before it."""
    cdef bytes kept_ids = packed_ids(kept or ()), excluded_ids = packed_ids(excluded)
    cdef tl_link_scope scope = tl_link_scope(
        kept is not None, ids_in(kept_ids), ids_in(excluded_ids), 0
    )
    cdef tl_node_id top
    cdef const tl_dom *dom = hold_tree_of(node, &top)
    try:
        return walk(query, dom, page_of_tree(node), top, &scope, encoding)
    finally:
        let_go_of_tree(node)


def directives_around(Query query not None, node, str encoding not None):
    """The directives of a node's whole document, in tree order. The query must have no places."""
    cdef tl_link_scope scope
    cdef tl_node_id ignored
    cdef const tl_dom *dom = hold_tree_of(node, &ignored)
    try:
        # Nodes are only ever added, so after an edit only the new ones need counting.
        lasting = lasting_notes_on_tree(node)
        counted, count = lasting.get(query, (0, 0))
        count += tl_count_directives(&query.query, dom, counted)
        lasting[query] = dom.count, count
        memset(&scope, 0, sizeof(scope))
        scope.selects, scope.directive_count = True, count
        return walk(query, dom, page_of_tree(node), TL_DOCUMENT, &scope, encoding) if count else []
    finally:
        let_go_of_tree(node)


def notes_on(node, bint lasting=False):
    """A dict that lives with a node's tree. Any edit empties it; or if `lasting`, few do."""
    cdef tl_node_id ignored
    hold_tree_of(node, &ignored)
    try:
        return lasting_notes_on_tree(node) if lasting else notes_on_tree(node)
    finally:
        let_go_of_tree(node)
