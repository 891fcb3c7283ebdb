#include "dom/edits.h"

#include "dom/noscript.h"

void tl_history_begin(tl_history *history, const tl_dom *dom) {
    if (history->has_begun)
        return;
    history->has_begun = true;
    history->is_kept = tl_dom_has_leaking_noscript(dom);
    if (history->is_kept)
        tl_buffer_append(&history->nodes,
                         (tl_bytes){(const uint8_t *)dom->nodes, dom->count * sizeof *dom->nodes});
}

void tl_history_free(tl_history *history) {
    tl_buffer_free(&history->nodes);
    tl_buffer_free(&history->moves);
}

static void record(tl_history *history, tl_where where, tl_node_id anchor, const tl_node_id *nodes,
                   size_t count) {
    const uint32_t move[] = {where, anchor, (uint32_t)count};
    tl_buffer_append(&history->moves, (tl_bytes){(const uint8_t *)move, sizeof move});
    tl_buffer_append(&history->moves, (tl_bytes){(const uint8_t *)nodes, count * sizeof *nodes});
}

static void mark_moved(tl_dom *dom, tl_node_id id) {
    tl_node_id parent = dom->nodes[id].parent;
    if (parent != TL_NO_PARENT) {
        dom->nodes[id].flags |= TL_NODE_MOVED;
        dom->nodes[parent].flags |= TL_NODE_REARRANGED;
    }
}

static void detach(tl_dom *dom, tl_node_id id) {
    mark_moved(dom, id);
    tl_dom_unlink(dom, id);
}

static void unwrap(tl_dom *dom, tl_node_id id) {
    tl_node *element = &dom->nodes[id];
    /* Otherwise the children stay as they are in the source, and only the tags go. */
    bool children_move = element->flags & (TL_NODE_MOVED | TL_NODE_CREATED) ||
                         tl_holds_only_text(element->name, element->space, element->flags);
    for (tl_node_id child; (child = element->first_child);) {
        if (children_move)
            mark_moved(dom, child);
        tl_dom_unlink(dom, child);
        tl_dom_link(dom, element->parent, id, child);
    }
    detach(dom, id);
    if (!children_move)
        element->flags |= TL_NODE_UNWRAPPED | TL_NODE_REARRANGED;
}

void tl_dom_put(tl_dom *dom, tl_history *history, tl_where where, tl_node_id anchor,
                const tl_node_id *nodes, size_t count) {
    const tl_node *at = &dom->nodes[anchor];
    tl_node_id parent = where < TL_PUT_FIRST ? at->parent : anchor;
    if (parent == TL_NO_PARENT)
        return;
    if (history && history->is_kept)
        record(history, where, anchor, nodes, count);
    if (where == TL_PUT_CHILDREN_INSTEAD) {
        unwrap(dom, anchor);
        return;
    }
    tl_node_id before = where == TL_PUT_BEFORE  ? anchor
                        : where == TL_PUT_FIRST ? at->first_child
                        : where < TL_PUT_FIRST  ? at->next
                                                : 0;
    if (where == TL_PUT_INSTEAD)
        detach(dom, anchor);
    while (where == TL_PUT_AS_CONTENT && at->first_child)
        detach(dom, at->first_child);
    for (size_t i = 0; i < count; i++) {
        if (nodes[i] == before)
            before = dom->nodes[before].next;
        detach(dom, nodes[i]);
        tl_dom_link(dom, parent, before, nodes[i]);
        mark_moved(dom, nodes[i]);
    }
}

tl_node_id tl_dom_create(tl_dom *dom, tl_node_kind kind) {
    if (!tl_dom_grow(dom))
        return 0;
    dom->nodes[dom->count] =
        (tl_node){.parent = TL_NO_PARENT, .kind = (uint8_t)kind, .flags = TL_NODE_CREATED};
    return (tl_node_id)dom->count++;
}
