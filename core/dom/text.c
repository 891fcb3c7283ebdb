#include "dom/text.h"

#include "tokenizer/declarations.h"
#include "tokenizer/decode.h"

static tl_bytes decoded(const tl_dom *dom, tl_node_id piece, tl_buffer *scratch) {
    tl_leaf leaf = tl_dom_leaf(dom, piece);
    switch (dom->nodes[piece].kind) {
    case TL_NODE_INSTRUCTION:
        leaf.content = tl_read_instruction(leaf.content).data;
        break;
    case TL_NODE_DOCTYPE:
    case TL_NODE_CRUFT:
        return TL_LITERAL("");
    }
    return tl_decoded(leaf.encoding, leaf.content, leaf.decoding, scratch);
}

tl_bytes tl_dom_text(const tl_dom *dom, tl_node_id top, tl_buffer *scratch) {
    const tl_node *node = &dom->nodes[top];
    if (node->first_child && !dom->nodes[node->first_child].next &&
        dom->nodes[node->first_child].kind == TL_NODE_TEXT) {
        top = node->first_child;
        node = &dom->nodes[top];
    }
    if (node->kind > TL_NODE_ELEMENT && !(node->flags & TL_NODE_JOINED))
        return decoded(dom, top, scratch);

    scratch->length = 0;
    tl_node_id id = top;
    do {
        if (dom->nodes[id].kind != TL_NODE_TEXT)
            continue;
        TL_EACH_PIECE(piece, dom, id) {
            tl_leaf leaf = tl_dom_leaf(dom, piece);
            tl_decode(leaf.encoding, leaf.content, leaf.decoding, scratch);
        }
    } while ((id = tl_dom_following_outside_templates(dom, id, top)));
    return tl_buffer_bytes(scratch);
}

typedef struct reader {
    tl_buffer *out;
    uint8_t gap; /* what is owed before the next character: nothing, a space, a tab or a newline */
    size_t preformatted_depth;
} reader;

static void owe(reader *self, uint8_t gap) {
    if (gap == '\n' || !self->gap || (gap == '\t' && self->gap == ' '))
        self->gap = gap;
}

static void write_run(reader *self, tl_bytes run) {
    tl_buffer *out = self->out;
    if (self->gap && out->length && out->data[out->length - 1] != '\n')
        tl_buffer_append_byte(out, self->gap);
    self->gap = 0;
    tl_buffer_append(out, run);
}

static void write_text(reader *self, tl_bytes text) {
    const uint8_t *p = text.data, *end = p + text.length;
    while (p < end) {
        const uint8_t *word = p;
        while (p < end && (self->preformatted_depth || !tl_is_space(*p)))
            p++;
        if (p > word)
            write_run(self, tl_bytes_between(word, p));
        if (p < end) {
            owe(self, ' ');
            p++;
        }
    }
}

static void pass_tag(reader *self, const tl_node *element, bool is_leaving) {
    uint32_t categories = tl_categories(element->name);
    if (categories & TL_IS_PREFORMATTED)
        self->preformatted_depth += is_leaving ? (size_t)-1 : 1;
    if (categories & TL_IS_BLOCK)
        owe(self, '\n');
    if (categories & TL_IS_TABLE_CELL)
        owe(self, '\t');
    if (element->name == TL_BR && is_leaving && self->out->length)
        tl_buffer_append_byte(self->out, '\n');
}

void tl_dom_readable_text(const tl_dom *dom, tl_node_id top, tl_buffer *out) {
    reader self = {.out = out};
    tl_buffer scratch = {0};
    tl_walk walk = tl_walk_from(top);
    do {
        const tl_node *node = &dom->nodes[walk.id];
        bool is_unrendered = node->name == TL_TEMPLATE ? node->flags & TL_NODE_TEMPLATE
                             : node->name == TL_NOSCRIPT
                                 ? node->flags & TL_NODE_RAW_TEXT
                                 : tl_categories(node->name) & TL_IS_UNRENDERED;
        if (is_unrendered && walk.id != top)
            walk.is_leaving = true;
        else if (node->kind == TL_NODE_ELEMENT)
            pass_tag(&self, node, walk.is_leaving);
        else if (node->kind == TL_NODE_TEXT && walk.is_leaving)
            write_text(&self, tl_dom_text(dom, walk.id, &scratch));
    } while (tl_walk_on(&walk, dom));
    while (out->length && out->data[out->length - 1] == '\n')
        out->length--;
    out->failed |= scratch.failed;
    tl_buffer_free(&scratch);
}
