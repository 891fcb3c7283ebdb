/* Moving a tree's nodes, with the marks that splice.h reads. The client has checked that an edit
 * makes no cycle, and that a parent can hold what it gets. */
#pragma once

#include "dom/dom.h"

typedef enum tl_where {
    TL_PUT_BEFORE,
    TL_PUT_AFTER,
    TL_PUT_INSTEAD,
    TL_PUT_CHILDREN_INSTEAD, /* it takes no nodes, and unwraps an element */
    TL_PUT_FIRST,
    TL_PUT_LAST,
    TL_PUT_AS_CONTENT,
} tl_where;

/* What tl_dom_replay needs. It is kept only for a tree with a leaking noscript. Start from all
 * zeros; failure shows in the buffers. */
typedef struct tl_history {
    bool has_begun, is_kept;
    tl_buffer nodes; /* as they were parsed */
    tl_buffer moves; /* uint32_t each: a tl_where, the anchor, a count, and so many nodes */
} tl_history;

/* Call it before a tree's first edit. Later calls do nothing. */
void tl_history_begin(tl_history *history, const tl_dom *dom);
void tl_history_free(tl_history *history);

/* Puts nodes, in this order, at a place beside or within `anchor`, which may be one of them. Beside
 * a node that has no parent, it does nothing. `history` may be NULL. */
void tl_dom_put(tl_dom *dom, tl_history *history, tl_where where, tl_node_id anchor,
                const tl_node_id *nodes, size_t count);

/* Adds a node that is not in the tree and has no bytes yet. 0 if memory runs out. */
tl_node_id tl_dom_create(tl_dom *dom, tl_node_kind kind);

/* Whether an element with this name and these flags can hold nothing but text. */
static inline bool tl_holds_only_text(tl_name name, tl_namespace space, unsigned flags) {
    return flags & TL_NODE_RAW_TEXT ||
           (space == TL_NAMESPACE_HTML && tl_categories(name) & TL_IS_ESCAPABLE_RAW_TEXT);
}
