#include "dom/text.h"

#include <stdlib.h>

#include "text/writer.h"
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

/* Looking further would make reading every leaf of a deep page quadratic. */
enum { MOST_ANCESTORS_ASKED = 64 };

static bool is_preformatted(const tl_dom *dom, tl_node_id id) {
    for (size_t asked = 0; id != TL_NO_PARENT && asked <= MOST_ANCESTORS_ASKED; asked++) {
        if (tl_categories(dom->nodes[id].name) & TL_IS_PREFORMATTED)
            return true;
        id = dom->nodes[id].parent;
    }
    return false;
}

static tl_look look_of(const tl_dom *dom, tl_node_id element, tl_buffer *scratch) {
    const tl_node *node = &dom->nodes[element];
    return tl_look_of(dom->context, node->name, node->space, tl_dom_tag(dom, element), scratch);
}

static tl_look look_of_top(const tl_dom *dom, tl_node_id top, tl_buffer *scratch) {
    tl_look look = dom->nodes[top].kind == TL_NODE_ELEMENT ? look_of(dom, top, scratch) : 0;
    if (!(look & TL_LOOK_WHITE_SPACE) && is_preformatted(dom, top))
        look |= TL_LOOK_KEEPS_SPACE;
    return look | TL_LOOK_TOP;
}

static int compare_ids(const void *a, const void *b) {
    tl_node_id first = *(const tl_node_id *)a, second = *(const tl_node_id *)b;
    return (first > second) - (first < second);
}

static bool is_excluded(const tl_reading *reading, tl_node_id id) {
    return reading->excluded_count &&
           bsearch(&id, reading->excluded, reading->excluded_count, sizeof id, compare_ids);
}

void tl_dom_readable_text(const tl_dom *dom, tl_node_id top, const tl_reading *reading,
                          tl_buffer *out) {
    tl_text_writer writer = {.out = out, .keeps_hidden = reading->keeps_hidden};
    tl_buffer scratch = {0};
    tl_walk walk = tl_walk_from(top);
    tl_text_enter(&writer, look_of_top(dom, top, &scratch));
    while (tl_walk_on(&walk, dom) && walk.id != top) {
        unsigned kind = dom->nodes[walk.id].kind;
        if (kind != TL_NODE_ELEMENT) {
            if (kind == TL_NODE_TEXT)
                tl_text_write(&writer, tl_dom_text(dom, walk.id, &scratch));
            walk.is_leaving = true;
            continue;
        }
        if (!walk.is_leaving) {
            tl_text_enter(&writer, look_of(dom, walk.id, &scratch));
            walk.is_leaving = tl_text_is_skipping(&writer) || is_excluded(reading, walk.id);
        }
        if (walk.is_leaving)
            tl_text_leave(&writer);
    }
    tl_text_finish(&writer);
    out->failed |= scratch.failed;
    tl_buffer_free(&scratch);
}
