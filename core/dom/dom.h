/* The arena tree: every node of a document in one array, linked by indices.
 *
 * Nodes point into the source and are decoded when somebody reads them. A node is never freed
 * before its tree, so an index stays valid; a pointer to a node lasts until the next edit. */
#pragma once

#include "base/sink.h"

/* The document is node 0. It is nobody's child or sibling, so in those links 0 means none. */
typedef uint32_t tl_node_id;

#define TL_DOCUMENT ((tl_node_id)0)
/* The parent of the document, and of a node that is not in the tree. */
#define TL_NO_PARENT ((tl_node_id)UINT32_MAX)

typedef enum tl_node_kind {
    TL_NODE_DOCUMENT,
    TL_NODE_ELEMENT,
    TL_NODE_TEXT,
    TL_NODE_COMMENT,
    TL_NODE_DOCTYPE,
    TL_NODE_INSTRUCTION,
    TL_NODE_OPAQUE,
    TL_NODE_CRUFT,
} tl_node_kind;

enum {
    /* The children are a template's contents: selectors and text do not enter from outside. */
    TL_NODE_TEMPLATE = 1 << 0,
    TL_NODE_VOID = 1 << 1,
    TL_NODE_RAW_TEXT = 1 << 2,
    TL_NODE_SELF_CLOSED = 1 << 3, /* its start tag also ends it */
    TL_NODE_VIRTUAL = 1 << 4,     /* the source has no start tag of its own for it */
    TL_NODE_JOINED = 1 << 5,      /* text in several pieces */
    TL_NODE_OWNS_BYTES = 1 << 6,
    TL_NODE_MIRRORED = 1 << 7, /* a copy that the parser put in a selectedcontent */

    /* What edits have done. */
    TL_NODE_CREATED = 1 << 8, /* it has no place in the source */
    TL_NODE_MOVED = 1 << 9,   /* it has left its place */
    TL_NODE_UNWRAPPED = 1 << 10,
    TL_NODE_RETAGGED = 1 << 11,
    TL_NODE_RENAMED = 1 << 12,
};

typedef struct tl_node {
    tl_node_id parent, first_child, next;
    tl_node_id previous; /* the first child's is the last child */
    /* Offsets in the source. An element's tags lie before inner_start and after inner_end; a
     * leaf's content lies between them. */
    uint32_t start;
    union {
        uint32_t inner_start;
        uint32_t owned;         /* with TL_NODE_OWNS_BYTES: its index in tl_dom.owned */
        tl_node_id first_piece; /* with TL_NODE_JOINED: text nodes, linked by `next` alone */
    };
    union {
        uint32_t inner_end;
        tl_node_id last_piece;
    };
    uint32_t end;
    tl_name name; /* TL_NO_NAME unless it is an element */
    uint8_t kind; /* a tl_node_kind */
    union {
        uint8_t space;    /* an element's tl_namespace */
        uint8_t decoding; /* a leaf's TL_DECODE_ bits */
    };
    uint16_t flags;
} tl_node;

/* The bytes of a node that the source does not spell out. */
typedef struct tl_owned {
    /* An element's start tag, in the page's encoding; or a leaf's markup, in UTF-8. */
    tl_buffer bytes;
    /* An element's inner_start; or where a leaf's content lies in `bytes`. */
    uint32_t inner_start, inner_end;
} tl_owned;

typedef struct tl_dom {
    /* Borrowed for the tree's life: names, encoding and syntax. */
    tl_context *context;
    /* Borrowed for the tree's life. The client sets it once the whole input is known. */
    tl_bytes source;
    tl_node *nodes;
    size_t count, capacity;
    tl_owned *owned;
    size_t owned_count, owned_capacity;
    /* A grammar's TL_NODE_VOID and TL_NODE_RAW_TEXT for each atom; NULL in a browser's tree. */
    uint8_t *traits;
    size_t trait_count;
    tl_quirks quirks;
} tl_dom;

/* An element's start tag, for tokenizer/attributes.h. One without a tag gets "<x>". */
static inline tl_bytes tl_dom_tag(const tl_dom *dom, tl_node_id element) {
    const tl_node *node = &dom->nodes[element];
    if (TL_UNLIKELY(node->flags & TL_NODE_OWNS_BYTES))
        return tl_buffer_bytes(&dom->owned[node->owned].bytes);
    if (TL_UNLIKELY(node->inner_start == node->start))
        return TL_LITERAL("<x>");
    return (tl_bytes){dom->source.data + node->start, node->inner_start - node->start};
}

static inline tl_node_id tl_dom_last_child(const tl_dom *dom, tl_node_id parent) {
    tl_node_id first = dom->nodes[parent].first_child;
    return first ? dom->nodes[first].previous : 0;
}

static inline tl_node_id tl_dom_previous_sibling(const tl_dom *dom, tl_node_id id) {
    const tl_node *node = &dom->nodes[id];
    bool has_none = node->parent == TL_NO_PARENT || dom->nodes[node->parent].first_child == id;
    return has_none ? 0 : node->previous;
}

/* The node under `top` that follows `id` and its descendants in document order, or 0. */
static inline tl_node_id tl_dom_after(const tl_dom *dom, tl_node_id id, tl_node_id top) {
    for (; id != top; id = dom->nodes[id].parent)
        if (dom->nodes[id].next)
            return dom->nodes[id].next;
    return 0;
}

/* The node under `top` that follows `id` in document order, or 0. Start with `top` itself. */
static inline tl_node_id tl_dom_following(const tl_dom *dom, tl_node_id id, tl_node_id top) {
    tl_node_id child = dom->nodes[id].first_child;
    return child ? child : tl_dom_after(dom, id, top);
}

/* The same, but it enters no template other than `top`. */
static inline tl_node_id tl_dom_following_outside_templates(const tl_dom *dom, tl_node_id id,
                                                            tl_node_id top) {
    bool is_closed = dom->nodes[id].flags & TL_NODE_TEMPLATE && id != top;
    return is_closed ? tl_dom_after(dom, id, top) : tl_dom_following(dom, id, top);
}
