/* Copying an option's children into a selectedcontent. */
#include "dom/building.h"

static tl_node mirror_image(tl_dom_sink *sink, tl_node_id original) {
    tl_node node = sink->dom->nodes[original];
    sink->mirrored_bytes += node.kind == TL_NODE_ELEMENT ? tl_dom_tag(sink->dom, original).length
                                                         : node.end - node.start;
    node.flags |= TL_NODE_MIRRORED;
    return node;
}

/* Copies a node without its children. Returns 0 on failure. */
static tl_node_id mirror_node(tl_dom_sink *sink, tl_node_id original) {
    tl_dom *dom = sink->dom;
    tl_node_id copy = 0;
    if (dom->nodes[original].kind == TL_NODE_ELEMENT) {
        tl_node node = mirror_image(sink, original);
        node.inner_start = tl_dom_inner_start(dom, original);
        node.flags &= ~TL_NODE_OWNS_BYTES;
        copy = add_copy(dom, node);
        if (copy && node.flags & TL_NODE_REOPENED)
            succeeded(dom, tl_dom_borrow(dom, copy, tl_dom_tag(dom, original)));
    } else {
        TL_EACH_PIECE(piece, dom, original) {
            if (copy)
                tl_dom_join(dom, copy, mirror_image(sink, piece));
            else
                copy = add_copy(dom, mirror_image(sink, piece));
        }
    }
    /* Options can hold copies of options, which only the tree can count. */
    if (tl_is_too_much_cloned(&dom->context->limits, sink->mirrored_bytes,
                              dom->nodes[original].end))
        tl_fail(dom->context, TL_TOO_MUCH_CLONED);
    return dom->context->status == TL_OK ? copy : 0;
}

/* The copy grows outside the tree. Returns 0 on failure. */
static tl_node_id mirror_subtree(tl_dom_sink *sink, tl_node_id top) {
    tl_dom *dom = sink->dom;
    tl_node_id parent = TL_NO_PARENT, copy = 0;
    tl_walk walk = tl_walk_from(top);
    do {
        copy = walk.is_leaving ? parent : mirror_node(sink, walk.id);
        if (!copy)
            return 0;
        if (!walk.is_leaving && parent != TL_NO_PARENT)
            append(dom->nodes, parent, copy);
        parent = walk.is_leaving ? dom->nodes[copy].parent : copy;
    } while (tl_walk_on(&walk, dom));
    return copy;
}

void tl_dom_mirror(tl_sink *sink, tl_handle option, tl_handle selectedcontent) {
    tl_dom *dom = dom_of(sink);
    /* It comes first, since either element may hold the other. */
    tl_node_id copy = option ? mirror_subtree((tl_dom_sink *)sink, (tl_node_id)option) : 0;
    while (dom->nodes[selectedcontent].first_child)
        tl_dom_unlink(dom, dom->nodes[selectedcontent].first_child);
    if (copy)
        take_children(dom->nodes, copy, (tl_node_id)selectedcontent);
}
