/* A further html or body tag gives its element the attributes that it lacks. */
#include "dom/building.h"

#include "markup/tag_edit.h"
#include "tokenizer/attributes.h"
#include "tokenizer/decode.h"

/* Notes the names of a tag's attributes, and adds those that are new to `merged`, if given. */
static bool note_attributes(const tl_context *context, tl_set *names, tl_bytes tag,
                            tl_buffer *merged) {
    tl_attribute_reader reader;
    tl_attribute attribute;
    tl_buffer scratch = {0};
    bool has_memory = true, is_new;
    tl_attributes_begin(&reader, context, tag);
    while (has_memory && tl_attributes_next(&reader, &attribute)) {
        has_memory = tl_set_add(names, tl_decoded_name(context, attribute.name, &scratch), &is_new);
        if (has_memory && is_new && merged)
            tl_tag_extend(merged, &attribute);
    }
    has_memory = has_memory && !scratch.failed && !(merged && merged->failed);
    tl_buffer_free(&scratch);
    return has_memory;
}

static bool start_merging(tl_dom *dom, tl_node_id id, tl_set *names) {
    tl_bytes tag = tl_dom_tag(dom, id);
    tl_buffer copy = {0};
    tl_tag_make_extensible(dom->context, tag, &copy);
    bool has_memory = !copy.failed && note_attributes(dom->context, names, tag, NULL) &&
                      tl_dom_own(dom, id, tl_buffer_bytes(&copy));
    tl_buffer_free(&copy);
    return has_memory;
}

void tl_dom_merge_attributes(tl_sink *sink, tl_handle element, const tl_token *tag) {
    tl_dom *dom = dom_of(sink);
    tl_node_id id = (tl_node_id)element;
    const tl_node *node = &dom->nodes[id];
    bool is_body = node->name == TL_BODY, owns_tag = node->flags & TL_NODE_OWNS_BYTES;
    if (!tl_dom_has_bytes(dom, id)) {
        tl_late_tag late = dom->late_tags[is_body] =
            (tl_late_tag){id, (uint32_t)tag->offset, end_of(tag)};
        succeeded(dom, tl_dom_borrow(dom, id, tl_dom_source(dom, late.start, late.end)));
        return;
    }
    tl_set *names = &((tl_dom_sink *)sink)->merged_names[is_body];
    bool is_merging = owns_tag && dom->owned[node->owned].bytes.capacity;
    succeeded(dom,
              (is_merging || start_merging(dom, id, names)) &&
                  note_attributes(dom->context, names, tag->raw, &dom->owned[node->owned].bytes));
}
