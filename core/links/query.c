#include "links/query.h"

#include "tokenizer/attributes.h"
#include "tokenizer/decode.h"

void tl_link_query_index(tl_link_query *query) {
    for (size_t i = 0; i < query->rule_count; i++) {
        if (query->rules[i].tag.length)
            query->names[query->rules[i].atom] = true;
        else
            memset(query->names, true, sizeof query->names);
    }
}

static bool is_named(const tl_context *context, tl_bytes raw, tl_bytes name, tl_buffer *scratch) {
    if (TL_UNLIKELY(context->encoding.family != TL_UTF8))
        raw = tl_decoded_name(context, raw, scratch);
    return tl_equal_ignoring_case(raw, name);
}

bool tl_find_link_values(const tl_context *context, tl_bytes tag, tl_bytes name, tl_buffer *scratch,
                         tl_link_values *values) {
    tl_attribute_reader reader;
    tl_attribute attribute;
    bool has_value = false;
    tl_attributes_begin(&reader, context, tag);
    while (tl_attributes_next(&reader, &attribute)) {
        uint32_t start = (uint32_t)(attribute.value.data - tag.data);
        uint32_t end = start + (uint32_t)attribute.value.length;
        if (!has_value && is_named(context, attribute.name, name, scratch)) {
            has_value = true;
            values->start = start;
            values->end = end;
        }
        if (!values->rel_end && tl_equal_ignoring_case(attribute.name, TL_LITERAL("rel"))) {
            values->rel_start = start;
            values->rel_end = end;
        }
    }
    return has_value;
}
