#include "dom/dom.h"

#include "tokenizer/decode.h"

const tl_encoding tl_dom_utf8 = {0};

/* Few pages have more nodes than this allows for; memory that stays untouched costs nothing. */
enum { SOURCE_BYTES_PER_NODE = 20, SPARE_NODES = 12, MOST_NODES_AT_FIRST = 1 << 20 };
enum { FEW_NODES = 100, MOST_NODES_MOVED = 1 << 16 };

bool tl_dom_init(tl_dom *dom, tl_context *context, tl_bytes source) {
    *dom = (tl_dom){.context = context};
    size_t expected = source.length / SOURCE_BYTES_PER_NODE + SPARE_NODES;
    if (!TL_RESERVE(dom->nodes, dom->capacity,
                    expected < MOST_NODES_AT_FIRST ? expected : MOST_NODES_AT_FIRST))
        return false;
    dom->nodes[dom->count++] = (tl_node){.parent = TL_NO_PARENT};
    tl_dom_set_source(dom, source);
    return true;
}

void tl_dom_set_source(tl_dom *dom, tl_bytes source) {
    dom->source = source;
    dom->nodes[TL_DOCUMENT].inner_end = dom->nodes[TL_DOCUMENT].end = (uint32_t)source.length;
}

void tl_dom_free(tl_dom *dom) {
    for (size_t i = 0; i < dom->owned_count; i++)
        tl_buffer_free(&dom->owned[i].bytes);
    tl_free(dom->owned);
    tl_free(dom->nodes);
    tl_free(dom->traits);
    *dom = (tl_dom){0};
}

bool tl_dom_declare(tl_dom *dom, tl_name name, unsigned traits) {
    size_t before = dom->trait_count;
    if (!TL_RESERVE(dom->traits, dom->trait_count, (size_t)name + 1))
        return false;
    memset(dom->traits + before, 0, dom->trait_count - before);
    dom->traits[name] |= (uint8_t)traits;
    return true;
}

bool tl_dom_grow(tl_dom *dom) {
    /* Doubling stops short of TL_NO_PARENT. */
    return dom->count < TL_NO_PARENT / 2 && TL_RESERVE(dom->nodes, dom->capacity, dom->count + 1);
}

/* An allocator learns to keep large blocks at hand from those that are freed whole. After one
 * that was shrunk, the next parse would get fresh pages from the system, and fault on each. */
void tl_dom_trim(tl_dom *dom) {
    if (dom->count >= dom->capacity / 3 * 2)
        return;
    size_t size = dom->count * sizeof(tl_node);
    bool moves = dom->count > FEW_NODES && dom->count < MOST_NODES_MOVED;
    tl_node *nodes = tl_reallocate(moves ? NULL : dom->nodes, size);
    if (!nodes)
        return;
    if (moves) {
        memcpy(nodes, dom->nodes, size);
        tl_free(dom->nodes);
    }
    dom->nodes = nodes;
    dom->capacity = dom->count;
}

static tl_owned *owned_by(tl_dom *dom, tl_node_id id) {
    tl_node *node = &dom->nodes[id];
    if (!(node->flags & TL_NODE_OWNS_BYTES)) {
        if (!TL_RESERVE(dom->owned, dom->owned_capacity, dom->owned_count + 1))
            return NULL;
        dom->owned[dom->owned_count] = (tl_owned){.inner_start = node->inner_start};
        node->owned = (uint32_t)dom->owned_count++;
        node->flags |= TL_NODE_OWNS_BYTES;
    }
    return &dom->owned[node->owned];
}

bool tl_dom_own(tl_dom *dom, tl_node_id id, tl_bytes bytes) {
    tl_buffer copy = {0};
    tl_buffer_append(&copy, bytes);
    tl_owned *owned = copy.failed || bytes.length > UINT32_MAX ? NULL : owned_by(dom, id);
    tl_buffer_free(owned ? &owned->bytes : &copy);
    if (owned)
        owned->bytes = copy;
    return owned != NULL;
}

bool tl_dom_borrow(tl_dom *dom, tl_node_id element, tl_bytes tag) {
    tl_owned *owned = owned_by(dom, element);
    if (owned) {
        owned->borrowed_start = (uint32_t)(tag.data - dom->source.data);
        owned->bytes.length = tag.length;
    }
    return owned != NULL;
}

void tl_dom_link(tl_dom *dom, tl_node_id parent, tl_node_id before, tl_node_id id) {
    tl_node *nodes = dom->nodes;
    tl_node_id first = nodes[parent].first_child;
    tl_node_id successor = before ? before : first; /* whose `previous` the node becomes */
    nodes[id].parent = parent;
    nodes[id].next = before;
    nodes[id].previous = first ? nodes[successor].previous : id;
    if (before == first)
        nodes[parent].first_child = id;
    else
        nodes[nodes[id].previous].next = id;
    if (first)
        nodes[successor].previous = id;
}

void tl_dom_unlink(tl_dom *dom, tl_node_id id) {
    tl_node *nodes = dom->nodes, *node = &nodes[id];
    if (node->parent == TL_NO_PARENT)
        return;
    tl_node_id first = nodes[node->parent].first_child;
    nodes[node->next ? node->next : first].previous = node->previous;
    if (id == first)
        nodes[node->parent].first_child = node->next;
    else
        nodes[node->previous].next = node->next;
    node->parent = TL_NO_PARENT;
    node->next = node->previous = 0;
}

tl_node_id tl_dom_find(const tl_dom *dom, tl_name name) {
    tl_node_id id = dom->nodes[TL_DOCUMENT].first_child;
    while (id && (dom->nodes[id].name != name || dom->nodes[id].space != TL_NAMESPACE_HTML))
        id = tl_dom_following_outside_templates(dom, id, TL_DOCUMENT);
    return id;
}

bool tl_dom_is_blank(const tl_dom *dom, tl_node_id piece) {
    tl_leaf leaf = tl_dom_leaf(dom, piece);
    return tl_leading_space(leaf.content, leaf.decoding) == leaf.content.length;
}
