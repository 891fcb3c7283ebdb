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
            if (walk.is_leaving)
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
