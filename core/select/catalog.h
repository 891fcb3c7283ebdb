/* A tree's indexes, and its nodes' places in document order.
 *
 * Each index is built once searches have spent about as much on walking as building it will take.
 * So a page that is queried once pays nothing, and a loop that edits between queries pays at most a
 * constant factor. A catalog holds for one state of one tree: its owner frees it at each edit. */
#pragma once

#include "dom/dom.h"
#include "select/index.h"

typedef struct tl_order {
    uint32_t order;        /* the document's is 0 */
    unsigned end : 31;     /* one more than the highest order under the node, or than its own */
    unsigned is_apart : 1; /* it is detached, or among a template's contents: no index has it */
} tl_order;

enum { TL_BY_NAME, TL_BY_CLASS_OR_ID, TL_BY_ATTRIBUTE, TL_CATALOG_INDEXES };

/* Walking so few nodes is as quick as finding their place in an index. */
enum { TL_FEW_NODES = 24 };

/* All zeros is empty. */
typedef struct tl_catalog {
    tl_order *places; /* for each node, after tl_catalog_number */
    bool has_template_contents;
    /* After tl_catalog_list: the document's elements in order, each with the key of its name. */
    tl_postings elements;
    tl_index indexes[TL_CATALOG_INDEXES];
    size_t spent[TL_CATALOG_INDEXES]; /* for lack of each index, in nodes walked */
    bool has_long_searches;           /* from an element: see tl_search.known */
} tl_catalog;

/* Leaves it empty. */
void tl_catalog_free(tl_catalog *catalog);

/* Numbers all nodes, unless that is done. A detached subtree comes after the document, in one
 * piece. False, here and below, means that memory ran out. */
bool tl_catalog_number(tl_catalog *catalog, const tl_dom *dom);

/* Lists the elements, unless that is done. It takes less time than one walk with pauses, so a
 * search of the whole document starts with it. */
bool tl_catalog_list(tl_catalog *catalog, const tl_dom *dom);

static inline uint32_t tl_catalog_order(const tl_catalog *catalog, tl_node_id id) {
    return catalog->places[id].order;
}

/* Whether a node is `top` or under it. */
static inline bool tl_catalog_contains(const tl_catalog *catalog, tl_node_id top, tl_node_id id) {
    uint32_t order = catalog->places[id].order;
    return order >= catalog->places[top].order && order < catalog->places[top].end;
}

static inline size_t tl_index_for(tl_key key) {
    tl_key_kind kind = tl_kind_of_key(key);
    return kind == TL_KEY_NAME ? TL_BY_NAME
           : kind <= TL_KEY_ID ? TL_BY_CLASS_OR_ID
                               : TL_BY_ATTRIBUTE;
}

/* Counts work, done or foreseen, that the index for a key would spare. */
static inline void tl_catalog_charge(tl_catalog *catalog, tl_key key, size_t nodes) {
    if (key != TL_ANY_KEY)
        catalog->spent[tl_index_for(key)] += nodes;
}

/* The nodes under `top` that may have a key, in document order: all that do, and perhaps others.
 * It borrows the tree and the catalog, and needs no freeing. */
typedef struct tl_candidates {
    const tl_dom *dom;
    tl_catalog *catalog;
    tl_key key;
    bool is_indexed;
    size_t steps; /* the nodes that it has walked */

    /* The rest is private. */
    tl_bucket bucket; /* of an index, or the list of elements; NULL for a walk */
    tl_key key_mask;  /* 0 if the postings' keys say nothing */
    tl_node_id top, next, last;
    tl_name lowest_name;
    unsigned closed_flags;
} tl_candidates;

/* Private: puts an index or the list in place of the walk, if one serves. */
bool tl_candidates_look_up(tl_candidates *candidates);

static inline bool tl_catalog_is_due(const tl_catalog *catalog, const tl_dom *dom, tl_key key) {
    return catalog->spent[tl_index_for(key)] > dom->count / 2;
}

/* A guess from its source, which spares numbering a page that is read row by row. */
static inline bool tl_catalog_passes_over(const tl_catalog *catalog, const tl_dom *dom, tl_key key,
                                          tl_node_id top) {
    enum { SHORT_SOURCE = 1024 };
    return dom->nodes[top].end - dom->nodes[top].start < SHORT_SOURCE && !catalog->places &&
           catalog->spent[tl_index_for(key)] / 4 <= dom->count;
}

/* The contents of `top` count even if it is a template. */
static inline bool tl_candidates_begin(tl_candidates *candidates, const tl_dom *dom,
                                       tl_catalog *catalog, tl_key key, tl_node_id top,
                                       bool enters_templates) {
    /* Any element may have a class, and any unknown name may be the one wanted. */
    tl_name lowest_name = key == TL_ANY_KEY                    ? TL_NO_NAME
                          : tl_kind_of_key(key) == TL_KEY_NAME ? TL_KNOWN_NAMES
                                                               : TL_NO_NAME + 1;
    *candidates = (tl_candidates){.dom = dom,
                                  .catalog = catalog,
                                  .key = key,
                                  .top = top,
                                  .next = dom->nodes[top].first_child,
                                  .lowest_name = lowest_name,
                                  .closed_flags = enters_templates ? 0 : TL_NODE_TEMPLATE};
    bool walks = key == TL_ANY_KEY ||
                 (top != TL_DOCUMENT && (!tl_catalog_is_due(catalog, dom, key) ||
                                         tl_catalog_passes_over(catalog, dom, key, top)));
    return walks || tl_candidates_look_up(candidates);
}

/* Passes over what lies under the candidate that was last given. */
bool tl_candidates_skip(tl_candidates *candidates, tl_node_id last);

static inline tl_node_id tl_candidates_walk(tl_candidates *candidates) {
    const tl_dom *dom = candidates->dom;
    tl_node_id id = candidates->next, found = 0;
    size_t steps = 0;
    for (; id && !found; steps++) {
        const tl_node *node = &dom->nodes[id];
        if (node->name == candidates->key || node->name >= candidates->lowest_name)
            found = id;
        id = node->first_child && !(node->flags & candidates->closed_flags)
                 ? node->first_child
                 : tl_dom_after(dom, id, candidates->top);
    }
    candidates->next = id;
    candidates->steps += steps;
    if (candidates->steps > TL_FEW_NODES)
        tl_catalog_charge(candidates->catalog, candidates->key, steps);
    return found;
}

/* 0 after the last. */
static inline tl_node_id tl_candidates_next(tl_candidates *candidates) {
    if (!candidates->bucket.next)
        return tl_candidates_walk(candidates);
    while (candidates->bucket.next < candidates->bucket.end) {
        const tl_posting *posting = candidates->bucket.next++;
        /* A tag may repeat a class. */
        if (!((posting->key ^ candidates->key) & candidates->key_mask) &&
            posting->number != candidates->last)
            return candidates->last = posting->number;
    }
    return 0;
}

/* Whether they come from the list of all elements, which it is for the caller to charge. */
static inline bool tl_candidates_are_listed(const tl_candidates *candidates) {
    return candidates->bucket.next && !candidates->is_indexed;
}

/* At least as many as are left. */
static inline size_t tl_candidates_bound(const tl_candidates *candidates) {
    return candidates->is_indexed ? (size_t)(candidates->bucket.end - candidates->bucket.next)
                                  : SIZE_MAX;
}
