#include "dom/serialize.h"

#include "tokenizer/attribute_name.h"
#include "tokenizer/attributes.h"
#include "tokenizer/declarations.h"
#include "tokenizer/decode.h"

typedef struct serializer {
    const tl_dom *dom;
    tl_buffer *out;
    tl_buffer scratch;
    size_t blocks_end; /* a whole block can be read at any offset in the source below this */
} serializer;

#define WRITE(self, literal) tl_buffer_append((self)->out, TL_LITERAL(literal))

/* Most runs are a few bytes long, too short to pay for a call to a scanner or to memcpy. So they
 * are copied in whole blocks of the compiler's portable vectors, beyond their end if need be. */
enum { BLOCK = 16 };
typedef int8_t block __attribute__((vector_size(BLOCK)));

enum { NBSP_LEAD = 0xC2, NBSP_TRAIL = 0xA0 };

static inline size_t first_marked(block marks) {
    uint64_t halves[2];
    memcpy(halves, &marks, BLOCK);
    if (!(halves[0] | halves[1]))
        return BLOCK;
    uint64_t half = halves[0] ? halves[0] : halves[1];
    int bit =
        __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? __builtin_ctzll(half) : __builtin_clzll(half);
    return (halves[0] ? 0 : BLOCK / 2) + (size_t)bit / 8;
}

static inline block load(const serializer *self, const uint8_t *p, const uint8_t *end) {
    block bytes = {0};
    uintptr_t offset = (uintptr_t)p - (uintptr_t)self->dom->source.data;
    if (TL_LIKELY(offset < self->blocks_end || end - p >= BLOCK))
        memcpy(&bytes, p, BLOCK);
    else
        memcpy(&bytes, p, (size_t)(end - p));
    return bytes;
}

/* Copies up to the first byte that decoding or escaping might change, and returns that. */
static inline const uint8_t *copy_plain(serializer *self, const uint8_t *p, const uint8_t *end,
                                        int8_t quote, int8_t lowest) {
    tl_buffer *out = self->out;
    if (!tl_buffer_reserve(out, (size_t)(end - p) + BLOCK))
        return end;
    const uint8_t *start = p;
    uint8_t *to = out->data + out->length;
    for (size_t plain = BLOCK; plain == BLOCK && p < end; p += plain, to += plain) {
        block b = load(self, p, end);
        memcpy(to, &b, BLOCK);
        plain = first_marked(((b | 2) == '>') | (b == '&') | (b == quote) | (b == '\r') | (b == 0) |
                             (b == (int8_t)NBSP_LEAD) | (b < lowest));
    }
    p = p < end ? p : end;
    out->length += (size_t)(p - start);
    return p;
}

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
    default:
        return TL_LITERAL("");
    }
}

/* Takes decoded text. `quote` is 0 outside a value. */
static void write_escaped(serializer *self, tl_bytes text, int8_t quote) {
    const uint8_t *p = text.data, *end = p + text.length;
    for (; (p = copy_plain(self, p, end, quote, INT8_MIN)) < end; p++) {
        if (*p == NBSP_LEAD && p + 1 < end && p[1] == NBSP_TRAIL) {
            WRITE(self, "&nbsp;");
            p++;
        } else {
            tl_bytes reference = reference_for(*p);
            tl_buffer_append(self->out, reference.length ? reference : (tl_bytes){p, 1});
        }
    }
}

/* What is plain decodes and escapes to itself. */
static inline void write_decoded(serializer *self, const tl_encoding *encoding, tl_bytes raw,
                                 unsigned decoding, int8_t quote) {
    const uint8_t *end = raw.data + raw.length;
    /* The decoder has to see a last character that may be cut short. */
    bool trusts_high = encoding->family == TL_UTF8 && raw.length && end[-1] < 0x80;
    const uint8_t *p = copy_plain(self, raw.data, end, quote, trusts_high ? INT8_MIN : 0);
    if (p == end)
        return;
    if (p > raw.data && p[-1] >= 0x80 && (*p == 0 || *p == '<')) { /* which may be dropped */
        self->out->length -= (size_t)(p - raw.data);
        p = raw.data;
    }
    tl_bytes rest = tl_decoded(encoding, tl_bytes_between(p, end), decoding, &self->scratch);
    write_escaped(self, rest, quote);
}

/* Writes a tag without attributes, and returns the length of its name. */
static inline size_t write_bare_tag(serializer *self, const tl_node *element, bool is_end) {
    tl_buffer *out = self->out;
    if (TL_LIKELY(element->name < TL_KNOWN_NAMES && element->space != TL_NAMESPACE_SVG)) {
        const tl_name_facts *name = &tl_known_names[element->name];
        if (tl_buffer_reserve(out, sizeof "</>" + sizeof name->text)) {
            uint8_t *to = out->data + out->length;
            to[0] = '<';
            to[1] = '/';
            memcpy(to + 1 + is_end, name->text, sizeof name->text);
            to[1 + is_end + name->length] = '>';
            out->length += 2u + is_end + name->length;
        }
        return name->length;
    }
    tl_bytes name = tl_dom_name(self->dom, element);
    tl_buffer_append(out, is_end ? TL_LITERAL("</") : TL_LITERAL("<"));
    tl_buffer_append(out, name);
    WRITE(self, ">");
    return name.length;
}

/* Cruft and template code are written as they stand, line ends included. */
static void write_markup(serializer *self, const tl_encoding *encoding, tl_bytes markup) {
    const uint8_t *p = markup.data, *end = p + markup.length;
    while (p < end) {
        const uint8_t *stop = tl_find(p, end, '\r');
        tl_decode(encoding, tl_bytes_between(p, stop), TL_DECODE_KEEP_NUL, self->out);
        if (stop < end)
            tl_buffer_append_byte(self->out, *stop++);
        p = stop;
    }
}

static void write_attribute(serializer *self, const tl_attribute *attribute, tl_namespace space) {
    const tl_context *context = self->dom->context;
    WRITE(self, " ");
    if (attribute->has_opaque_name) {
        write_markup(self, &context->encoding, attribute->name);
        if (!attribute->has_equals)
            return;
    } else {
        tl_buffer_append(self->out,
                         tl_attribute_name(context, attribute->name, space, &self->scratch));
    }
    WRITE(self, "=\"");
    write_decoded(self, &context->encoding, attribute->value, TL_DECODE_ATTRIBUTE, '"');
    WRITE(self, "\"");
}

static bool has_template_code(const tl_context *context, tl_bytes tag) {
    if (TL_LIKELY(!context->syntax.delimiter_count))
        return false;
    tl_attribute_reader reader;
    tl_attribute attribute;
    tl_attributes_begin(&reader, context, tag);
    while (tl_attributes_next(&reader, &attribute))
        if (attribute.has_opaque_name)
            return true;
    return false;
}

static void write_attributes(serializer *self, tl_bytes tag, tl_namespace space) {
    tl_attribute_reader reader;
    tl_attribute attribute;
    /* Among template code a repeat is meant: the other one is in another branch. */
    bool keeps_repeats = has_template_code(self->dom->context, tag);
    tl_attributes_begin(&reader, self->dom->context, tag);
    while (keeps_repeats ? tl_attributes_next(&reader, &attribute)
                         : tl_attributes_next_distinct(&reader, &attribute))
        write_attribute(self, &attribute, space);
    self->out->failed |= !tl_attributes_end(&reader);
}

static inline void write_start_tag(serializer *self, tl_node_id id) {
    const tl_node *element = &self->dom->nodes[id];
    tl_bytes tag = tl_dom_tag(self->dom, id);
    size_t name_length = write_bare_tag(self, element, false);
    /* Only a known name is sure to take as many bytes in the tag as in UTF-8. */
    if ((element->name < TL_KNOWN_NAMES && tag.length == name_length + 2) || self->out->failed)
        return;
    self->out->length--;
    write_attributes(self, tag, element->space);
    WRITE(self, ">");
}

static inline void write_text(serializer *self, tl_node_id id) {
    const tl_dom *dom = self->dom;
    tl_node_id parent = dom->nodes[id].parent;
    bool is_raw = parent != TL_NO_PARENT && dom->nodes[parent].flags & TL_NODE_RAW_TEXT;
    TL_EACH_PIECE(piece, dom, id) {
        tl_leaf leaf = tl_dom_leaf(dom, piece);
        if (is_raw)
            tl_decode(leaf.encoding, leaf.content, leaf.decoding, self->out);
        else
            write_decoded(self, leaf.encoding, leaf.content, leaf.decoding, 0);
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
        write_markup(self, leaf.encoding, leaf.markup);
        break;
    }
}

static inline void write_start(serializer *self, tl_node_id id) {
    if (self->dom->nodes[id].kind == TL_NODE_ELEMENT)
        write_start_tag(self, id);
    else if (self->dom->nodes[id].kind == TL_NODE_TEXT)
        write_text(self, id);
    else
        write_declaration(self, id);
}

static serializer start(const tl_dom *dom, tl_buffer *out) {
    size_t length = dom->source.length;
    return (serializer){.dom = dom, .out = out, .blocks_end = length > BLOCK ? length - BLOCK : 0};
}

static void finish(serializer *self) {
    self->out->failed |= self->scratch.failed;
    tl_buffer_free(&self->scratch);
}

void tl_dom_serialize(const tl_dom *dom, tl_node_id top, bool only_inner, tl_buffer *out) {
    serializer self = start(dom, out);
    size_t spanned = dom->nodes[top].end - dom->nodes[top].start;
    tl_buffer_reserve(out, spanned + spanned / 8);
    tl_walk walk = tl_walk_from(top);
    do {
        const tl_node *node = &dom->nodes[walk.id];
        if (only_inner && walk.id == top)
            continue;
        if (!walk.is_leaving)
            write_start(&self, walk.id);
        else if (node->kind == TL_NODE_ELEMENT && !(node->flags & TL_NODE_VOID))
            write_bare_tag(&self, node, true);
    } while (tl_walk_on(&walk, dom));
    finish(&self);
}

void tl_dom_serialize_start(const tl_dom *dom, tl_node_id id, tl_buffer *out) {
    serializer self = start(dom, out);
    write_start(&self, id);
    finish(&self);
}
