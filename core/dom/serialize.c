#include "dom/serialize.h"

#include "scan/scan.h"
#include "tokenizer/attributes.h"
#include "tokenizer/declarations.h"
#include "tokenizer/decode.h"

typedef struct serializer {
    const tl_dom *dom;
    tl_buffer *out;
    tl_buffer scratch;
} serializer;

#define WRITE(self, literal) tl_buffer_append((self)->out, TL_LITERAL(literal))

static void write_escaped(serializer *self, tl_bytes text, bool is_value) {
    const uint8_t *copied = text.data, *end = text.data + text.length;
    for (const uint8_t *p = copied; p < end; p++) {
        bool is_nbsp = *p == 0xC2 && p + 1 < end && p[1] == 0xA0;
        const char *reference = *p == '&'               ? "&amp;"
                                : *p == '<'             ? "&lt;"
                                : *p == '>'             ? "&gt;"
                                : *p == '"' && is_value ? "&quot;"
                                : is_nbsp               ? "&nbsp;"
                                                        : NULL;
        if (reference) {
            tl_buffer_append(self->out, tl_bytes_between(copied, p));
            tl_buffer_append(self->out, tl_bytes_of(reference));
            p += is_nbsp;
            copied = p + 1;
        }
    }
    tl_buffer_append(self->out, tl_bytes_between(copied, end));
}

static void write_name(serializer *self, const tl_node *element) {
    tl_buffer_append(self->out,
                     tl_name_text(&self->dom->context->names, element->name, element->space));
}

static void write_attribute(serializer *self, const tl_attribute *attribute, tl_namespace space) {
    const tl_context *context = self->dom->context;
    tl_bytes name = tl_decoded_name(context, attribute->name, &self->scratch);
    WRITE(self, " ");
    tl_buffer_append(self->out,
                     context->syntax.keep_case ? name : tl_adjust_attribute_name(name, space));
    WRITE(self, "=\"");
    write_escaped(
        self, tl_decoded(&context->encoding, attribute->value, TL_DECODE_ATTRIBUTE, &self->scratch),
        true);
    WRITE(self, "\"");
}

static void write_start_tag(serializer *self, tl_node_id id) {
    const tl_node *element = &self->dom->nodes[id];
    WRITE(self, "<");
    write_name(self, element);
    tl_attribute_reader reader;
    tl_attribute attribute;
    tl_attributes_begin(&reader, self->dom->context, tl_dom_tag(self->dom, id));
    while (tl_attributes_next_distinct(&reader, &attribute))
        write_attribute(self, &attribute, element->space);
    self->out->failed |= !tl_attributes_end(&reader);
    WRITE(self, ">");
}

static void write_end_tag(serializer *self, const tl_node *element) {
    WRITE(self, "</");
    write_name(self, element);
    WRITE(self, ">");
}

static void write_text(serializer *self, tl_node_id id) {
    const tl_dom *dom = self->dom;
    tl_node_id parent = dom->nodes[id].parent;
    bool is_raw = parent != TL_NO_PARENT && dom->nodes[parent].flags & TL_NODE_RAW_TEXT;
    TL_EACH_PIECE(piece, dom, id) {
        tl_leaf leaf = tl_dom_leaf(dom, piece);
        if (is_raw)
            tl_decode(leaf.encoding, leaf.content, leaf.decoding, self->out);
        else
            write_escaped(self,
                          tl_decoded(leaf.encoding, leaf.content, leaf.decoding, &self->scratch),
                          false);
    }
}

static void write_doctype(serializer *self, tl_leaf leaf) {
    WRITE(self, "<!DOCTYPE ");
    size_t start = self->out->length;
    tl_bytes name = tl_read_doctype(leaf.content).name;
    if (name.data)
        tl_decode(leaf.encoding, name, TL_DECODE_RAW, self->out);
    for (size_t i = start; i < self->out->length; i++)
        self->out->data[i] = tl_lower(self->out->data[i]);
    WRITE(self, ">");
}

static void write_instruction(serializer *self, tl_leaf leaf) {
    tl_instruction instruction = tl_read_instruction(leaf.content);
    WRITE(self, "<?");
    tl_buffer_append(self->out, instruction.target);
    WRITE(self, " ");
    tl_decode(leaf.encoding, instruction.data, TL_DECODE_RAW, self->out);
    WRITE(self, "?>");
}

/* Cruft and template code are written as they stand, line ends included. */
static void write_markup(serializer *self, tl_leaf leaf) {
    const uint8_t *p = leaf.markup.data, *end = p + leaf.markup.length;
    while (p < end) {
        const uint8_t *stop = tl_scan.find(p, end, '\r');
        tl_decode(leaf.encoding, tl_bytes_between(p, stop), TL_DECODE_KEEP_NUL, self->out);
        if (stop < end)
            tl_buffer_append_byte(self->out, *stop++);
        p = stop;
    }
}

static void write_declaration(serializer *self, tl_node_id id) {
    tl_leaf leaf = tl_dom_leaf(self->dom, id);
    switch (self->dom->nodes[id].kind) {
    case TL_NODE_COMMENT:
        WRITE(self, "<!--");
        tl_decode(leaf.encoding, leaf.content, leaf.decoding, self->out);
        WRITE(self, "-->");
        break;
    case TL_NODE_DOCTYPE:
        write_doctype(self, leaf);
        break;
    case TL_NODE_INSTRUCTION:
        write_instruction(self, leaf);
        break;
    case TL_NODE_OPAQUE:
    case TL_NODE_CRUFT:
        write_markup(self, leaf);
        break;
    }
}

static void write_start(serializer *self, tl_node_id id) {
    if (self->dom->nodes[id].kind == TL_NODE_ELEMENT)
        write_start_tag(self, id);
    else if (self->dom->nodes[id].kind == TL_NODE_TEXT)
        write_text(self, id);
    else
        write_declaration(self, id);
}

static void finish(serializer *self) {
    self->out->failed |= self->scratch.failed;
    tl_buffer_free(&self->scratch);
}

void tl_dom_serialize(const tl_dom *dom, tl_node_id top, bool only_inner, tl_buffer *out) {
    serializer self = {.dom = dom, .out = out};
    tl_walk walk = tl_walk_from(top);
    do {
        const tl_node *node = &dom->nodes[walk.id];
        if (only_inner && walk.id == top)
            continue;
        if (!walk.is_leaving)
            write_start(&self, walk.id);
        else if (node->kind == TL_NODE_ELEMENT && !(node->flags & TL_NODE_VOID))
            write_end_tag(&self, node);
    } while (tl_walk_on(&walk, dom));
    finish(&self);
}

void tl_dom_serialize_start(const tl_dom *dom, tl_node_id id, tl_buffer *out) {
    serializer self = {.dom = dom, .out = out};
    write_start(&self, id);
    finish(&self);
}
