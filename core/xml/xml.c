#include "xml/xml.h"

#include "dom/serialize.h"
#include "dom/text.h"
#include "scan/scan.h"
#include "tokenizer/attribute_name.h"
#include "tokenizer/attributes.h"
#include "tokenizer/decode.h"

typedef struct writer {
    const tl_dom *dom;
    tl_buffer *out, *odd;
    tl_buffer scratch;
    tl_buffer open; /* for each open element, whether it is odd */
} writer;

#define WRITE(self, literal) tl_buffer_append((self)->out, TL_LITERAL(literal))

/* An XML parser would change white space in a value, and a carriage return anywhere. */
static tl_bytes reference_for(uint8_t byte) {
    switch (byte) {
    case '&':
        return TL_LITERAL("&amp;");
    case '<':
        return TL_LITERAL("&lt;");
    case '>':
        return TL_LITERAL("&gt;");
    case '"':
        return TL_LITERAL("&quot;");
    case '\t':
        return TL_LITERAL("&#9;");
    case '\n':
        return TL_LITERAL("&#10;");
    default:
        return TL_LITERAL("&#13;");
    }
}

static bool ends_with_brackets(const tl_buffer *out) {
    return out->length >= 2 && out->data[out->length - 1] == ']' &&
           out->data[out->length - 2] == ']';
}

/* References slow an XML parser down, and ">" needs one only in "]]>". */
static void write_text(writer *self, tl_bytes text) {
    const uint8_t *p = text.data, *end = p + text.length;
    while (p < end) {
        const uint8_t *stop = tl_scan.find_any(p, end, (const uint8_t *)"&<>\r");
        tl_buffer_append(self->out, tl_bytes_between(p, stop));
        if (stop == end)
            break;
        if (*stop == '>' && !ends_with_brackets(self->out))
            tl_buffer_append_byte(self->out, '>');
        else
            tl_buffer_append(self->out, reference_for(*stop));
        p = stop + 1;
    }
}

static void write_value(writer *self, tl_bytes value) {
    static const bool is_escaped[256] = {
        ['&'] = true, ['<'] = true, ['"'] = true, ['\t'] = true, ['\n'] = true, ['\r'] = true};
    const uint8_t *p = value.data, *end = p + value.length;
    while (p < end) {
        const uint8_t *start = p;
        while (p < end && !is_escaped[*p])
            p++;
        tl_buffer_append(self->out, tl_bytes_between(start, p));
        if (p < end)
            tl_buffer_append(self->out, reference_for(*p++));
    }
}

/* "_" alone marks an odd node, and "_x" starts the client's escapes. */
static bool is_plain_name(tl_bytes name) {
    if (!name.length || tl_equal(name, TL_LITERAL("xmlns")))
        return false;
    if (!tl_is_alpha(name.data[0]) && !(name.data[0] == '_' && name.length > 1))
        return false;
    for (size_t i = 1; i < name.length; i++) {
        uint8_t byte = name.data[i];
        if (!(tl_is_alphanumeric(byte) || byte == '-' || byte == '.' || byte == '_') ||
            (byte == 'x' && name.data[i - 1] == '_'))
            return false;
    }
    return true;
}

static bool is_plain_comment(tl_bytes text) {
    for (size_t i = 0; i < text.length; i++)
        if (text.data[i] == '\r' ||
            (text.data[i] == '-' && (i + 1 == text.length || text.data[i + 1] == '-')))
            return false;
    return true;
}

/* False, with some of them written, if one is odd. */
static bool write_attributes(writer *self, tl_node_id id) {
    const tl_context *context = self->dom->context;
    tl_namespace space = self->dom->nodes[id].space;
    tl_attribute_reader reader;
    tl_attribute attribute;
    bool is_plain = true;
    tl_attributes_begin(&reader, context, tl_dom_tag(self->dom, id));
    while (is_plain && tl_attributes_next_distinct(&reader, &attribute)) {
        tl_bytes name = tl_attribute_name(context, attribute.name, space, &self->scratch);
        is_plain = is_plain_name(name);
        WRITE(self, " ");
        tl_buffer_append(self->out, name);
        WRITE(self, "=\"");
        write_value(self, tl_decoded(&context->encoding, attribute.value, TL_DECODE_ATTRIBUTE,
                                     &self->scratch));
        WRITE(self, "\"");
    }
    self->out->failed |= !tl_attributes_end(&reader);
    return is_plain;
}

static void write_odd(writer *self, tl_node_id id, tl_bytes tag) {
    tl_buffer_append(self->out, tag);
    tl_buffer_append(self->odd, (tl_bytes){(const uint8_t *)&id, sizeof id});
}

static void write_start_tag(writer *self, tl_node_id id) {
    tl_bytes name = tl_dom_name(self->dom, &self->dom->nodes[id]);
    size_t start = self->out->length;
    WRITE(self, "<");
    tl_buffer_append(self->out, name);
    bool is_plain = is_plain_name(name) && write_attributes(self, id);
    WRITE(self, ">");
    if (!is_plain) {
        self->out->length = start;
        write_odd(self, id, TL_LITERAL("<_>"));
    }
    tl_buffer_append_byte(&self->open, !is_plain);
}

static void write_end_tag(writer *self, const tl_node *element) {
    bool is_odd = self->open.failed || self->open.data[--self->open.length];
    WRITE(self, "</");
    tl_buffer_append(self->out, is_odd ? TL_LITERAL("_") : tl_dom_name(self->dom, element));
    WRITE(self, ">");
}

static void write_leaf(writer *self, tl_node_id id) {
    tl_node_kind kind = self->dom->nodes[id].kind;
    if (kind == TL_NODE_OPAQUE) {
        self->scratch.length = 0;
        tl_dom_serialize_start(self->dom, id, &self->scratch);
        write_text(self, tl_buffer_bytes(&self->scratch));
        return;
    }
    tl_bytes text = tl_dom_text(self->dom, id, &self->scratch);
    if (kind == TL_NODE_TEXT) {
        write_text(self, text);
    } else if (kind == TL_NODE_COMMENT && is_plain_comment(text)) {
        WRITE(self, "<!--");
        tl_buffer_append(self->out, text);
        WRITE(self, "-->");
    } else {
        write_odd(self, id, TL_LITERAL("<_/>"));
    }
}

void tl_write_xml(const tl_dom *dom, tl_node_id top, tl_buffer *out, tl_buffer *odd) {
    writer self = {.dom = dom, .out = out, .odd = odd};
    size_t spanned = dom->nodes[top].end - dom->nodes[top].start;
    tl_buffer_reserve(out, spanned + spanned / 8);
    tl_walk walk = tl_walk_from(top);
    do {
        const tl_node *node = &dom->nodes[walk.id];
        if (node->kind == TL_NODE_ELEMENT && walk.is_leaving)
            write_end_tag(&self, node);
        else if (node->kind == TL_NODE_ELEMENT)
            write_start_tag(&self, walk.id);
        else if (node->kind != TL_NODE_DOCUMENT && walk.is_leaving)
            write_leaf(&self, walk.id);
    } while (tl_walk_on(&walk, dom));
    out->failed |= self.scratch.failed || self.open.failed;
    tl_buffer_free(&self.scratch);
    tl_buffer_free(&self.open);
}
