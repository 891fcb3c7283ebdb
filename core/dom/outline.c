#include "dom/outline.h"

#include "dom/serialize.h"
#include "dom/text.h"
#include "tokenizer/decode.h"

/* Marks that UTF-8 never holds. */
enum { OPENS = 0xFE, CLOSES = 0xFF };

static void append_solid(tl_buffer *out, tl_bytes text) {
    for (size_t i = 0; i < text.length; i++)
        if (!tl_is_space(text.data[i]) && text.data[i])
            tl_buffer_append_byte(out, text.data[i]);
}

static bool is_supplied(const tl_node *element) {
    tl_name name = element->name;
    return name == TL_HTML || name == TL_HEAD || name == TL_BODY || name == TL_TBODY ||
           name == TL_TR || name == TL_COLGROUP;
}

static void close_element(const tl_dom *dom, const tl_node *element, tl_buffer *out) {
    size_t bare_tag = tl_dom_name(dom, element).length + 3;
    if (is_supplied(element) && out->length >= bare_tag &&
        out->data[out->length - bare_tag] == OPENS && out->data[out->length - 1] == '>')
        out->length -= bare_tag;
    else
        tl_buffer_append_byte(out, CLOSES);
}

/* The empty comment that keeps code apart from the text before it: see tl_seam_joint. */
static bool is_joint(const tl_dom *dom, tl_node_id id) {
    const tl_node *node = &dom->nodes[id];
    return node->kind == TL_NODE_COMMENT && node->next &&
           dom->nodes[node->next].kind == TL_NODE_OPAQUE && !tl_dom_leaf(dom, id).content.length;
}

static void add_leaf(const tl_dom *dom, tl_node_id id, bool structure, tl_buffer *scratch,
                     tl_buffer *out) {
    if (dom->nodes[id].kind == TL_NODE_TEXT) {
        append_solid(out, tl_dom_text(dom, id, scratch));
    } else if (dom->nodes[id].kind == TL_NODE_CRUFT) {
        tl_leaf leaf = tl_dom_leaf(dom, id);
        if (leaf.markup.length && leaf.markup.data[0] != '<')
            append_solid(out, tl_decoded(leaf.encoding, leaf.content, leaf.decoding, scratch));
    } else if (structure || dom->nodes[id].kind != TL_NODE_DOCTYPE) {
        tl_buffer_append_byte(out, OPENS);
        tl_dom_serialize_start(dom, id, out);
        tl_buffer_append_byte(out, CLOSES);
    }
}

tl_node_id tl_dom_outline(const tl_dom *dom, bool structure, size_t length, tl_buffer *out) {
    tl_buffer scratch = {0};
    tl_node_id reached = TL_DOCUMENT;
    tl_walk walk = tl_walk_from(TL_DOCUMENT);
    while (out->length <= length && tl_walk_on(&walk, dom) && walk.id != TL_DOCUMENT) {
        const tl_node *node = &dom->nodes[walk.id];
        if (!(node->flags & TL_NODE_CREATED))
            reached = walk.id;
        if (node->flags & TL_NODE_MIRRORED && !(node->flags & TL_NODE_EDITS)) {
            /* The parser makes these afresh from the option. */
        } else if (node->kind != TL_NODE_ELEMENT) {
            if (walk.is_leaving && !is_joint(dom, walk.id))
                add_leaf(dom, walk.id, structure, &scratch, out);
        } else if (structure && walk.is_leaving) {
            close_element(dom, node, out);
        } else if (structure) {
            tl_buffer_append_byte(out, OPENS);
            tl_dom_serialize_start(dom, walk.id, out);
        }
    }
    out->failed |= scratch.failed;
    tl_buffer_free(&scratch);
    return reached;
}

/* Reads a tree as marks, with the bytes of the text between them. */
typedef struct reader {
    const tl_dom *dom;
    tl_walk walk;
    tl_node_id piece; /* the next one of the present text */
    tl_bytes text;
    bool has_references;
} reader;

static bool is_at_text(const reader *self) {
    return self->dom->nodes[self->walk.id].kind == TL_NODE_TEXT;
}

static inline void step_on(reader *self) {
    tl_walk_on(&self->walk, self->dom);
    self->piece = is_at_text(self) ? tl_dom_first_piece(self->dom, self->walk.id) : 0;
}

/* Afterwards it has text, or else stands at a mark. */
static inline void read_text(reader *self) {
    while (!self->text.length && is_at_text(self)) {
        if (!self->piece) {
            self->walk.is_leaving = true;
            step_on(self);
            continue;
        }
        tl_leaf leaf = tl_dom_leaf(self->dom, self->piece);
        self->text = leaf.content;
        self->has_references = leaf.decoding & TL_DECODE_REFERENCES;
        self->piece = tl_dom_next_piece(self->dom, self->walk.id, self->piece);
    }
}

static void pass(reader *self, size_t length) {
    self->text = (tl_bytes){self->text.data + length, self->text.length - length};
}

static bool pass_space(reader *self) {
    size_t length = 0;
    while (length < self->text.length && tl_is_space(self->text.data[length]))
        length++;
    pass(self, length);
    return length;
}

static inline bool are_same_marks(const reader *a, const reader *b) {
    const tl_node *one = &a->dom->nodes[a->walk.id], *other = &b->dom->nodes[b->walk.id];
    if (one->kind != other->kind || a->walk.is_leaving != b->walk.is_leaving)
        return false;
    if (a->walk.is_leaving)
        return true;
    if (one->kind != TL_NODE_ELEMENT)
        return tl_equal(tl_dom_leaf(a->dom, a->walk.id).markup,
                        tl_dom_leaf(b->dom, b->walk.id).markup);
    /* An unknown name is in the tag, and each tree has an atom of its own for it. */
    bool is_same_name =
        one->name == other->name || (one->name >= TL_KNOWN_NAMES && other->name >= TL_KNOWN_NAMES);
    return is_same_name && one->space == other->space &&
           (one->name < TL_KNOWN_NAMES || tl_dom_has_bytes(a->dom, a->walk.id)) &&
           tl_equal(tl_dom_tag(a->dom, a->walk.id), tl_dom_tag(b->dom, b->walk.id));
}

bool tl_dom_is_spelled_alike(const tl_dom *dom, const tl_dom *other) {
    reader a = {.dom = dom, .walk = tl_walk_from(TL_DOCUMENT), .text = TL_LITERAL("")}, b = a;
    b.dom = other;
    step_on(&a), step_on(&b);
    while (true) {
        read_text(&a), read_text(&b);
        size_t shared = a.text.length < b.text.length ? a.text.length : b.text.length;
        if (shared && a.has_references == b.has_references &&
            memcmp(a.text.data, b.text.data, shared) == 0) {
            pass(&a, shared), pass(&b, shared);
        } else if (a.text.length || b.text.length) {
            if (!pass_space(&a) && !pass_space(&b))
                return false;
        } else if (!are_same_marks(&a, &b)) {
            return false;
        } else if (a.walk.id == TL_DOCUMENT) {
            return true;
        } else {
            step_on(&a), step_on(&b);
        }
    }
}
