#include "select/catalog.h"

enum { LEAST_BUCKETS = 256, SHORT_SOURCE = 1024 };

void tl_catalog_free(tl_catalog *catalog) {
    /* Nothing is built before the nodes are numbered. */
    if (catalog->places) {
        tl_free(catalog->places);
        for (size_t i = 0; i < TL_CATALOG_INDEXES; i++)
            tl_index_free(&catalog->indexes[i]);
    }
    *catalog = (tl_catalog){0};
}

/* Returns the next free number. */
static uint32_t number_subtree(tl_catalog *catalog, const tl_dom *dom, tl_node_id top,
                               uint32_t order) {
    const tl_node *nodes = dom->nodes;
    tl_order *places = catalog->places;
    size_t apart = top != TL_DOCUMENT; /* and one more for each template around the node */
    for (tl_node_id id = top;; id = nodes[id].next) {
        for (; nodes[id].first_child; id = nodes[id].first_child) {
            places[id].order = order++;
            if (TL_UNLIKELY(nodes[id].flags & TL_NODE_TEMPLATE)) {
                catalog->has_template_contents = true;
                apart++;
            }
        }
        places[id] = (tl_order){order, order + 1, apart != 0};
        order++;
        while (id != top && !nodes[id].next) {
            id = nodes[id].parent;
            apart -= nodes[id].flags & TL_NODE_TEMPLATE;
            places[id] = (tl_order){places[id].order, order, apart != 0};
        }
        if (id == top)
            return order;
    }
}

bool tl_catalog_number(tl_catalog *catalog, const tl_dom *dom) {
    if (catalog->places)
        return true;
    catalog->places = tl_reallocate(NULL, dom->count * sizeof *catalog->places);
    if (!catalog->places)
        return false;
    uint32_t order = 0;
    for (tl_node_id top = TL_DOCUMENT; order < dom->count && top < dom->count; top++)
        if (dom->nodes[top].parent == TL_NO_PARENT)
            order = number_subtree(catalog, dom, top, order);
    return true;
}

static bool build(tl_catalog *catalog, const tl_dom *dom, size_t which) {
    unsigned kinds =
        which == TL_BY_ATTRIBUTE ? 1 << TL_KEY_ATTRIBUTE : 1 << TL_KEY_CLASS | 1 << TL_KEY_ID;
    tl_postings postings = {0};
    tl_buffer scratch = {0};
    postings.failed = !tl_catalog_number(catalog, dom) ||
                      !TL_RESERVE(postings.items, postings.capacity, dom->count / 2);
    for (tl_node_id id = 0; (id = tl_dom_following_outside_templates(dom, id, TL_DOCUMENT));) {
        tl_name name = dom->nodes[id].name;
        if (name == TL_NO_NAME)
            continue;
        if (which == TL_BY_NAME)
            tl_post(&postings, tl_key_of_atom(dom->context, name), id);
        else
            tl_post_attributes(&postings, dom->context, tl_dom_tag(dom, id), kinds, id, &scratch);
    }
    tl_buffer_free(&scratch);
    return tl_index_build(&catalog->indexes[which], &postings, LEAST_BUCKETS);
}

/* The first posting whose node's order is at least `order`. */
static const tl_posting *first_from(const tl_catalog *catalog, tl_bucket bucket, uint32_t order) {
    while (bucket.next < bucket.end) {
        const tl_posting *middle = bucket.next + (bucket.end - bucket.next) / 2;
        if (tl_catalog_order(catalog, middle->number) < order)
            bucket.next = middle + 1;
        else
            bucket.end = middle;
    }
    return bucket.next;
}

/* A guess from its source, which spares numbering a page that is read row by row. */
static bool looks_small(const tl_dom *dom, tl_node_id top) {
    return top != TL_DOCUMENT && dom->nodes[top].end - dom->nodes[top].start < SHORT_SOURCE;
}

static bool would_serve(const tl_catalog *catalog, const tl_dom *dom, tl_node_id top,
                        bool enters_templates) {
    tl_order place = catalog->places[top];
    return !place.is_apart && !(dom->nodes[top].flags & TL_NODE_TEMPLATE) &&
           !(enters_templates && catalog->has_template_contents) &&
           (top == TL_DOCUMENT || place.end - place.order > TL_FEW_NODES);
}

bool tl_candidates_begin(tl_candidates *candidates, const tl_dom *dom, tl_catalog *catalog,
                         tl_key key, tl_node_id top, bool enters_templates) {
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
    size_t which = tl_index_for(key);
    const tl_index *index = &catalog->indexes[which];
    if (key == TL_ANY_KEY || catalog->spent[which] <= dom->count / 2)
        return true;
    if (!catalog->places && looks_small(dom, top) && catalog->spent[which] / 2 <= dom->count)
        return true;
    if (!tl_catalog_number(catalog, dom))
        return false;
    if (!would_serve(catalog, dom, top, enters_templates))
        return true;
    if (!index->starts && !build(catalog, dom, which))
        return false;
    candidates->is_indexed = true;
    tl_bucket *bucket = &candidates->bucket;
    *bucket = tl_index_bucket(index, key);
    if (top != TL_DOCUMENT) {
        bucket->next = first_from(catalog, *bucket, catalog->places[top].order + 1);
        bucket->end = first_from(catalog, *bucket, catalog->places[top].end);
    }
    return true;
}

void tl_candidates_skip(tl_candidates *candidates, tl_node_id last) {
    const tl_catalog *catalog = candidates->catalog;
    if (candidates->is_indexed)
        candidates->bucket.next =
            first_from(catalog, candidates->bucket, catalog->places[last].end);
    else
        candidates->next = tl_dom_after(candidates->dom, last, candidates->top);
}
