#include "select/catalog.h"

enum { LEAST_BUCKETS = 256 };

void tl_catalog_free(tl_catalog *catalog) {
    /* No index is built before the elements are listed. */
    if (catalog->places || catalog->elements.items) {
        tl_free(catalog->places);
        tl_free(catalog->elements.items);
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

/* A walk's turns are hard to foresee, so this one has no branch for them. The siblings that it has
 * yet to visit wait at the far end of the list, which never grows to meet them. */
static size_t list_elements(const tl_dom *dom, tl_posting *list) {
    const tl_node *nodes = dom->nodes;
    tl_posting *end = list, *waiting = list + dom->count + 1;
    waiting->number = 0;
    for (tl_node_id id = nodes[TL_DOCUMENT].first_child; id;) {
        const tl_node *node = &nodes[id];
        *end = (tl_posting){tl_key_of_atom(dom->context, node->name), id};
        end += node->name != TL_NO_NAME;
        tl_node_id child = node->flags & TL_NODE_TEMPLATE ? 0 : node->first_child;
        waiting[-1].number = node->next;
        waiting -= node->next != 0;
        waiting[-1].number = child;
        waiting -= child != 0;
        /* Nodes are mostly made in order, and a processor that bets on it need not wait. */
        tl_node_id following = waiting++->number;
        if (TL_UNLIKELY(following != ++id)) {
            __asm__ volatile("");
            id = following;
        }
    }
    return (size_t)(end - list);
}

bool tl_catalog_list(tl_catalog *catalog, const tl_dom *dom) {
    if (catalog->elements.items)
        return true;
    tl_posting *list = tl_reallocate(NULL, (dom->count + 2) * sizeof *list);
    if (!list)
        return false;
    size_t count = list_elements(dom, list);
    tl_posting *trimmed = tl_reallocate(list, (count + 1) * sizeof *list);
    catalog->elements = (tl_postings){.items = trimmed ? trimmed : list, .count = count};
    return trimmed;
}

/* Leaves the index unbuilt if memory runs out. */
static void build(tl_catalog *catalog, const tl_dom *dom, size_t which) {
    const tl_postings *elements = &catalog->elements;
    if (!tl_catalog_list(catalog, dom))
        return;
    if (which == TL_BY_NAME) {
        tl_index_build(&catalog->indexes[which], elements, LEAST_BUCKETS);
        return;
    }
    unsigned kinds =
        which == TL_BY_ATTRIBUTE ? 1 << TL_KEY_ATTRIBUTE : 1 << TL_KEY_CLASS | 1 << TL_KEY_ID;
    tl_postings postings = {0};
    tl_buffer scratch = {0};
    postings.failed = !TL_RESERVE(postings.items, postings.capacity, elements->count);
    for (size_t i = 0; i < elements->count; i++) {
        tl_node_id id = elements->items[i].number;
        tl_post_attributes(&postings, dom->context, tl_dom_tag(dom, id), kinds, id, &scratch);
    }
    tl_index_build(&catalog->indexes[which], &postings, LEAST_BUCKETS);
    tl_buffer_free(&scratch);
    tl_free(postings.items);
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

static bool would_serve(const tl_catalog *catalog, const tl_dom *dom, tl_node_id top,
                        bool enters_templates) {
    tl_order place = catalog->places[top];
    return !place.is_apart && !(dom->nodes[top].flags & TL_NODE_TEMPLATE) &&
           !(enters_templates && catalog->has_template_contents) &&
           (top == TL_DOCUMENT || place.end - place.order > TL_FEW_NODES);
}

bool tl_candidates_look_up(tl_candidates *candidates) {
    const tl_dom *dom = candidates->dom;
    tl_catalog *catalog = candidates->catalog;
    tl_key key = candidates->key;
    tl_node_id top = candidates->top;
    tl_bucket *bucket = &candidates->bucket;
    bool enters_templates = !candidates->closed_flags;
    if (!tl_catalog_is_due(catalog, dom, key)) {
        const tl_postings *elements = &catalog->elements;
        if (elements->items && !enters_templates) {
            *bucket = (tl_bucket){elements->items, elements->items + elements->count};
            candidates->key_mask = tl_kind_of_key(key) == TL_KEY_NAME ? UINT32_MAX : 0;
        }
        return true;
    }
    if (top != TL_DOCUMENT || enters_templates) {
        if (!tl_catalog_number(catalog, dom))
            return false;
        if (!would_serve(catalog, dom, top, enters_templates))
            return true;
    }
    size_t which = tl_index_for(key);
    if (!catalog->indexes[which].starts)
        build(catalog, dom, which);
    if (!catalog->indexes[which].starts)
        return false;
    candidates->is_indexed = true;
    candidates->key_mask = UINT32_MAX;
    *bucket = tl_index_bucket(&catalog->indexes[which], key);
    if (top != TL_DOCUMENT) {
        bucket->next = first_from(catalog, *bucket, catalog->places[top].order + 1);
        bucket->end = first_from(catalog, *bucket, catalog->places[top].end);
    }
    return true;
}

bool tl_candidates_skip(tl_candidates *candidates, tl_node_id last) {
    tl_catalog *catalog = candidates->catalog;
    if (!candidates->bucket.next)
        candidates->next = tl_dom_after(candidates->dom, last, candidates->top);
    else if (tl_catalog_number(catalog, candidates->dom))
        candidates->bucket.next =
            first_from(catalog, candidates->bucket, catalog->places[last].end);
    else
        return false;
    return true;
}
