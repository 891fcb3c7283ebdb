/* Filling a queue of link candidates from a tree. The queue's context is a copy of the tree's. */
#pragma once

#include "dom/dom.h"
#include "links/queue.h"

/* Borrowed, and rising. */
typedef struct tl_node_ids {
    const tl_node_id *ids;
    size_t count;
} tl_node_ids;

/* What the query's selectors would say of a stream. */
typedef struct tl_link_scope {
    bool selects; /* only what is kept has links */
    tl_node_ids kept, excluded;
    /* If not 0, the walk may stop once it has met this many elements that a directive names. */
    size_t directive_count;
} tl_link_scope;

/* Queues the candidates from `top` down, in tree order. Each has its node in `source_start`. */
void tl_walk_for_links(tl_link_queue *queue, const tl_dom *dom, tl_node_id top,
                       const tl_link_scope *scope);

/* How many elements from node `first` on, in the tree or out of it, a directive names. */
size_t tl_count_directives(const tl_link_query *query, const tl_dom *dom, size_t first);
