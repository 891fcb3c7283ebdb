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
    TL_NODE_REOPENED = 1 << 4,    /* it has the attributes of an earlier formatting element */
    TL_NODE_JOINED = 1 << 5,      /* text in several pieces */
    TL_NODE_OWNS_BYTES = 1 << 6,
    TL_NODE_MIRRORED = 1 << 7, /* a copy that the parser put in a selectedcontent */

    /* What edits have done. */
    TL_NODE_CREATED = 1 << 8, /* it has no place in the source */
    TL_NODE_MOVED = 1 << 9,   /* it has left its place */
    TL_NODE_UNWRAPPED = 1 << 10,
    TL_NODE_RETAGGED = 1 << 11,
    TL_NODE_NEW_END_TAG = 1 << 12,
    TL_NODE_REARRANGED = 1 << 13, /* its children have changed */
    TL_NODE_EDITS = 0xFF00,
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
    /* An element's start tag, in the page's encoding; or a leaf's markup, in UTF-8. An element
     * that borrows a tag has no data here, only its length. */
    tl_buffer bytes;
    /* An element's inner_start; or where a leaf's content lies in `bytes`. */
    uint32_t inner_start;
    union {
        uint32_t inner_end;
        uint32_t borrowed_start; /* in the source */
    };
} tl_owned;

typedef struct tl_late_tag {
    tl_node_id element;
    uint32_t start, end;
} tl_late_tag;

typedef struct tl_dom {
    /* Borrowed for the tree's life: names, encoding and syntax. */
    tl_context *context;
    tl_bytes source; /* borrowed; see tl_dom_set_source */
    tl_node *nodes;
    size_t count, capacity;
    tl_owned *owned;
    size_t owned_count, owned_capacity;
    /* A grammar's TL_NODE_VOID and TL_NODE_RAW_TEXT for each atom; NULL in a browser's tree. */
    uint8_t *traits;
    size_t trait_count;
    /* For html and for body, if virtual: the tag that came too late, and gave it attributes. */
    tl_late_tag late_tags[2];
    tl_quirks quirks;
} tl_dom;

/* Starts a tree that holds only the document, with room for the nodes that such a source usually
 * has. A failure here, as in every function that adds to a tree, means that memory ran out. */
bool tl_dom_init(tl_dom *dom, tl_context *context, tl_bytes source);
void tl_dom_free(tl_dom *dom);

/* Says where the source is now, after it has moved or grown. */
void tl_dom_set_source(tl_dom *dom, tl_bytes source);

/* Makes it a grammar's tree, before parsing: only what is declared is void or raw text. */
bool tl_dom_declare(tl_dom *dom, tl_name name, unsigned traits);

/* Makes room for one more node. */
bool tl_dom_grow(tl_dom *dom);
/* Gives back the room that nodes do not use, if that is much. */
void tl_dom_trim(tl_dom *dom);

/* Gives a node a copy of `bytes` in place of what it had. They may be its own. */
bool tl_dom_own(tl_dom *dom, tl_node_id id, tl_bytes bytes);
/* The same for an element that has no bytes of its own yet, with a tag that lies in the source. */
bool tl_dom_borrow(tl_dom *dom, tl_node_id element, tl_bytes tag);

/* Puts a node that has no parent before a child of `parent`, or last if `before` is 0. */
void tl_dom_link(tl_dom *dom, tl_node_id parent, tl_node_id before, tl_node_id id);
void tl_dom_unlink(tl_dom *dom, tl_node_id id);

/* The first HTML element of that name outside templates, or 0. */
tl_node_id tl_dom_find(const tl_dom *dom, tl_name name);

/* The flags that follow from an element's name. */
static inline unsigned tl_dom_traits(const tl_dom *dom, tl_name name, tl_namespace space) {
    if (space != TL_NAMESPACE_HTML)
        return 0;
    /* Dialects that keep letter case, such as Vue's, use a template as a plain wrapper. */
    if (name == TL_TEMPLATE && !dom->context->syntax.keep_case)
        return TL_NODE_TEMPLATE;
    if (dom->traits)
        return name < dom->trait_count ? dom->traits[name] : 0;
    uint32_t categories = tl_categories(name);
    bool is_raw = categories & TL_IS_RAW_TEXT || (name == TL_NOSCRIPT && dom->context->scripting);
    return (categories & TL_IS_VOID ? TL_NODE_VOID : 0) | (is_raw ? TL_NODE_RAW_TEXT : 0);
}

/* An element's name in UTF-8. */
static inline tl_bytes tl_dom_name(const tl_dom *dom, const tl_node *element) {
    return tl_name_text(&dom->context->names, element->name, element->space);
}

/* Where a node's start tag, or its first delimiter, ends in the source. */
static inline uint32_t tl_dom_inner_start(const tl_dom *dom, tl_node_id id) {
    const tl_node *node = &dom->nodes[id];
    return node->flags & TL_NODE_OWNS_BYTES ? dom->owned[node->owned].inner_start
                                            : node->inner_start;
}

static inline tl_bytes tl_dom_source(const tl_dom *dom, uint32_t start, uint32_t end) {
    return (tl_bytes){dom->source.data + start, end - start};
}

/* What a node other than an element or the document is made of, undecoded. */
typedef struct tl_leaf {
    tl_bytes markup, content;
    const tl_encoding *encoding;
    unsigned decoding;
} tl_leaf;

extern const tl_encoding tl_dom_utf8;

/* Takes a piece: a leaf that is not joined is its own only piece. */
static inline tl_leaf tl_dom_leaf(const tl_dom *dom, tl_node_id piece) {
    const tl_node *node = &dom->nodes[piece];
    if (TL_UNLIKELY(node->flags & TL_NODE_OWNS_BYTES)) {
        const tl_owned *owned = &dom->owned[node->owned];
        tl_bytes markup = tl_buffer_bytes(&owned->bytes);
        tl_bytes content = {markup.data + owned->inner_start,
                            owned->inner_end - owned->inner_start};
        return (tl_leaf){markup, content, &tl_dom_utf8, node->decoding};
    }
    return (tl_leaf){tl_dom_source(dom, node->start, node->end),
                     tl_dom_source(dom, node->inner_start, node->inner_end),
                     &dom->context->encoding, node->decoding};
}

/* Whether a piece of text is all white space. */
bool tl_dom_is_blank(const tl_dom *dom, tl_node_id piece);

static inline tl_node_id tl_dom_first_piece(const tl_dom *dom, tl_node_id leaf) {
    return dom->nodes[leaf].flags & TL_NODE_JOINED ? dom->nodes[leaf].first_piece : leaf;
}

static inline tl_node_id tl_dom_next_piece(const tl_dom *dom, tl_node_id leaf, tl_node_id piece) {
    return piece == leaf ? 0 : dom->nodes[piece].next;
}

#define TL_EACH_PIECE(piece, dom, leaf)                           \
    for (tl_node_id piece = tl_dom_first_piece(dom, leaf); piece; \
         (piece) = tl_dom_next_piece(dom, leaf, piece))

/* Whether an element has the bytes of a tag, its own or another's. */
static inline bool tl_dom_has_bytes(const tl_dom *dom, tl_node_id element) {
    const tl_node *node = &dom->nodes[element];
    return node->flags & TL_NODE_OWNS_BYTES || node->inner_start > node->start;
}

/* An element's start tag, for tokenizer/attributes.h. One without a tag gets "<x>". */
static inline tl_bytes tl_dom_tag(const tl_dom *dom, tl_node_id element) {
    const tl_node *node = &dom->nodes[element];
    if (TL_UNLIKELY(node->flags & TL_NODE_OWNS_BYTES)) {
        const tl_owned *owned = &dom->owned[node->owned];
        const uint8_t *data = owned->bytes.data;
        return (tl_bytes){data ? data : dom->source.data + owned->borrowed_start,
                          owned->bytes.length};
    }
    if (TL_UNLIKELY(node->inner_start == node->start))
        return TL_LITERAL("<x>");
    return tl_dom_source(dom, node->start, node->inner_start);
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

/* A walk that meets `top` and every node under it twice: on entering and on leaving. */
typedef struct tl_walk {
    tl_node_id id, top;
    bool is_leaving;
} tl_walk;

static inline tl_walk tl_walk_from(tl_node_id top) {
    return (tl_walk){top, top, false};
}

/* Takes a step, unless it has left `top`. Set `is_leaving` first to pass over the present node. */
static inline bool tl_walk_on(tl_walk *walk, const tl_dom *dom) {
    const tl_node *node = &dom->nodes[walk->id];
    if (!walk->is_leaving) {
        walk->is_leaving = !node->first_child;
        walk->id = node->first_child ? node->first_child : walk->id;
    } else if (walk->id == walk->top) {
        return false;
    } else {
        walk->is_leaving = !node->next;
        walk->id = node->next ? node->next : node->parent;
    }
    return true;
}
