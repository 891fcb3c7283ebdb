/* What the files of the tree's sink share. */
#pragma once

#include "dom/build.h"

/* Adds a piece to a text node. */
void tl_dom_join(tl_dom *dom, tl_node_id text, tl_node piece);
/* Callbacks of the sink. */
void tl_dom_merge_attributes(tl_sink *sink, tl_handle element, const tl_token *tag);
void tl_dom_mirror(tl_sink *sink, tl_handle option, tl_handle selectedcontent);

static inline tl_dom *dom_of(tl_sink *sink) {
    return ((tl_dom_sink *)sink)->dom;
}

static inline bool succeeded(tl_dom *dom, bool has_memory) {
    if (!has_memory)
        tl_fail(dom->context, TL_OUT_OF_MEMORY);
    return has_memory;
}

/* Adds a node with no links, for the caller to fill in: one made on the stack and then copied
 * stalls the processor. Returns 0 if memory ran out. */
static inline tl_node_id add(tl_dom *dom) {
    if (TL_UNLIKELY(dom->count == dom->capacity) && !succeeded(dom, tl_dom_grow(dom)))
        return 0;
    tl_node *node = &dom->nodes[dom->count];
    node->parent = TL_NO_PARENT;
    node->first_child = node->next = node->previous = 0;
    return (tl_node_id)dom->count++;
}

static inline tl_node_id add_copy(tl_dom *dom, tl_node node) {
    tl_node_id id = add(dom);
    node.parent = TL_NO_PARENT;
    node.first_child = node.next = node.previous = 0;
    if (id)
        dom->nodes[id] = node;
    return id;
}

/* tl_dom_link for a new last child, which nearly every node is. */
static inline void append(tl_node *nodes, tl_node_id parent, tl_node_id id) {
    tl_node_id first = nodes[parent].first_child;
    nodes[id].parent = parent;
    if (first) {
        tl_node_id last = nodes[first].previous;
        nodes[id].previous = last;
        nodes[last].next = nodes[first].previous = id;
    } else {
        nodes[parent].first_child = nodes[id].previous = id;
    }
}

static inline void take_children(tl_node *nodes, tl_node_id from, tl_node_id to) {
    nodes[to].first_child = nodes[from].first_child;
    nodes[from].first_child = 0;
    for (tl_node_id child = nodes[to].first_child; child; child = nodes[child].next)
        nodes[child].parent = to;
}

static inline uint32_t end_of(const tl_token *token) {
    return (uint32_t)tl_token_end(token);
}
