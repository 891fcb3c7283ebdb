#include "dom/markup.h"

#include "markup/escape.h"
#include "markup/tag_edit.h"
#include "tokenizer/decode.h"

static tl_buffer *output(tl_markup_writer *self) {
    return &self->splicing->output;
}

/* The last copy, if nothing has been written since. */
static tl_copy *current_copy(tl_markup_writer *self) {
    tl_buffer *copies = &self->splicing->copies;
    tl_copy *last = copies->length ? (tl_copy *)(copies->data + copies->length) - 1 : NULL;
    bool is_current = last && last->output_start + last->end - last->start == output(self)->length;
    return is_current ? last : NULL;
}

static bool continues_source(tl_markup_writer *self, uint32_t start) {
    const tl_copy *copy = current_copy(self);
    return copy && copy->end == start;
}

void tl_write_source(tl_markup_writer *self, uint32_t start, uint32_t end) {
    tl_copy copy = {output(self)->length, start, end};
    if (continues_source(self, start))
        current_copy(self)->end = end;
    else
        tl_buffer_append(&self->splicing->copies, (tl_bytes){(uint8_t *)&copy, sizeof copy});
    tl_buffer_append(output(self), tl_dom_source(self->dom, start, end));
}

/* Valid until the next call. */
static tl_bytes encoded(tl_markup_writer *self, tl_bytes utf8, bool may_use_references) {
    self->encoded.length = 0;
    tl_encode((tl_encoder){self->splicing->encode, self->splicing->client}, utf8,
              may_use_references, &self->encoded);
    return tl_buffer_bytes(&self->encoded);
}

/* Prepares for text that is new to this place. Returns how many of its bytes that has written. */
static uint32_t start_text(tl_markup_writer *self, tl_bytes text, bool may_use_references) {
    const tl_syntax *syntax = &self->dom->context->syntax;
    tl_bytes written = tl_buffer_bytes(output(self));
    tl_seam_pass(&self->seam, syntax,
                 (tl_bytes){written.data + self->seam_at, written.length - self->seam_at});
    self->seam_at = written.length;
    if (self->newline_eater_end && self->newline_eater_end == written.length)
        self->seam.ending = TL_ENDS_IN_NEWLINE_IGNORER;
    self->seam.is_in_raw_text = !may_use_references;
    self->seam.escapes_line_feed = true;
    tl_joint joint = tl_seam_joint(&self->seam, syntax, text);
    tl_buffer_append(output(self), tl_joint_bytes(&joint));
    return joint.replaced;
}

void tl_write_source_leaf(tl_markup_writer *self, tl_node_id id, uint32_t start, uint32_t end) {
    const tl_node *node = &self->dom->nodes[id];
    if (node->kind == TL_NODE_TEXT && !continues_source(self, start))
        start += start_text(self, tl_dom_source(self->dom, start, end),
                            node->decoding & TL_DECODE_REFERENCES);
    else if (node->kind == TL_NODE_OPAQUE && !continues_source(self, start))
        start += start_text(self, tl_dom_source(self->dom, start, end), true);
    tl_write_source(self, start, end);
}

static void write_utf8(tl_markup_writer *self, tl_bytes utf8, bool may_use_references) {
    tl_bytes bytes = encoded(self, utf8, may_use_references);
    uint32_t written = start_text(self, bytes, may_use_references);
    tl_buffer_append(output(self), (tl_bytes){bytes.data + written, bytes.length - written});
}

/* Text that has changed its surroundings keeps its spelling if that means the same there. */
static void write_piece(tl_markup_writer *self, tl_node_id id, tl_node_id piece) {
    const tl_node *node = &self->dom->nodes[id];
    tl_leaf leaf = tl_dom_leaf(self->dom, piece);
    bool is_text = node->kind == TL_NODE_TEXT;
    bool is_raw = self->dom->nodes[node->parent].flags & TL_NODE_RAW_TEXT;
    bool was_plain =
        leaf.decoding & TL_DECODE_REFERENCES && !memchr(leaf.markup.data, '<', leaf.markup.length);
    if (is_text && node->flags & TL_NODE_EDITS && (is_raw || !was_plain)) {
        tl_bytes text = tl_decoded(leaf.encoding, leaf.content, leaf.decoding, &self->decoded);
        self->escaped.length = 0;
        if (!is_raw)
            tl_escape_text(self->dom->context, text, &self->escaped);
        write_utf8(self, is_raw ? text : tl_buffer_bytes(&self->escaped), !is_raw);
    } else if (node->flags & TL_NODE_OWNS_BYTES) {
        write_utf8(self, leaf.markup, is_text || node->kind == TL_NODE_OPAQUE);
    } else {
        tl_write_source_leaf(self, id, self->dom->nodes[piece].start, self->dom->nodes[piece].end);
    }
}

static tl_bytes name_of(tl_markup_writer *self, const tl_node *element) {
    return encoded(self, tl_dom_name(self->dom, element), false);
}

static bool has_start_tag(const tl_dom *dom, tl_node_id id) {
    return tl_dom_inner_start(dom, id) > dom->nodes[id].start;
}

void tl_write_start_tag(tl_markup_writer *self, tl_node_id id, bool in_place) {
    const tl_dom *dom = self->dom;
    const tl_node *node = &dom->nodes[id];
    bool owns_tag = node->flags & TL_NODE_OWNS_BYTES;
    if (has_start_tag(dom, id) && (!owns_tag || (in_place && !(node->flags & TL_NODE_RETAGGED))))
        tl_write_source(self, node->start, tl_dom_inner_start(dom, id));
    else if (owns_tag)
        tl_buffer_append(output(self), tl_dom_tag(dom, id));
    else
        tl_tag_rename(dom->context, TL_LITERAL("<x>"), name_of(self, node), output(self));
    if (tl_dom_ignores_newline(dom, node))
        self->newline_eater_end = output(self)->length;
}

void tl_write_end_tag(tl_markup_writer *self, tl_node_id id, bool even_if_virtual) {
    const tl_dom *dom = self->dom;
    const tl_node *node = &dom->nodes[id];
    bool has_end_tag = node->inner_end < node->end, is_new = node->flags & TL_NODE_NEW_END_TAG;
    if (has_end_tag && !is_new) {
        tl_write_source(self, node->inner_end, node->end);
    } else if (node->flags & (TL_NODE_VOID | TL_NODE_SELF_CLOSED) || !(is_new || even_if_virtual)) {
        return;
    } else {
        tl_bytes old =
            has_end_tag ? tl_dom_source(dom, node->inner_end, node->end) : TL_LITERAL("</x>");
        tl_bytes name = node->flags & TL_NODE_RETAGGED || has_start_tag(dom, id)
                            ? tl_tag_name(dom->context, tl_dom_tag(dom, id))
                            : name_of(self, node);
        tl_tag_rename(dom->context, old, name, output(self));
    }
}

void tl_write_subtree(tl_markup_writer *self, tl_node_id top) {
    const tl_dom *dom = self->dom;
    tl_explicitness explicitness = self->splicing->explicitness;
    tl_walk walk = tl_walk_from(top);
    do {
        const tl_node *node = &dom->nodes[walk.id];
        if (node->kind != TL_NODE_ELEMENT) {
            if (walk.is_leaving) {
                TL_EACH_PIECE(piece, dom, walk.id) {
                    write_piece(self, walk.id, piece);
                }
            }
            continue;
        }
        bool is_at_edit =
            node->flags & TL_NODE_EDITS || dom->nodes[node->parent].flags & TL_NODE_REARRANGED;
        bool is_explicit = node->flags & TL_NODE_CREATED || explicitness == TL_ALL_TAGS_AT_EDITS ||
                           (explicitness == TL_END_TAGS_AT_EDITS && is_at_edit);
        if (walk.is_leaving)
            tl_write_end_tag(self, walk.id, is_explicit);
        else if (is_explicit || node->flags & TL_NODE_EDITS || has_start_tag(dom, walk.id))
            tl_write_start_tag(self, walk.id, false);
    } while (tl_walk_on(&walk, dom));
}

void tl_markup_writer_finish(tl_markup_writer *self) {
    output(self)->failed |= self->decoded.failed || self->escaped.failed || self->encoded.failed;
    tl_buffer_free(&self->decoded);
    tl_buffer_free(&self->escaped);
    tl_buffer_free(&self->encoded);
}
