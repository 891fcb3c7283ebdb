#include "links/query.h"

#include "tokenizer/decode.h"

void tl_link_query_index(tl_link_query *query) {
    memcpy(query->names, query->table->names, sizeof query->names);
    for (size_t i = 0; i < query->rule_count; i++) {
        tl_link_rule *rule = &query->rules[i];
        rule->atom = tl_known_name(rule->tag);
        if (rule->tag.length)
            query->names[rule->atom] = true;
        else
            memset(query->names, true, sizeof query->names);
    }
}

/* Most style attributes have none, and are not worth a client's time. */
static bool may_have_url(const tl_url_holder *holder, tl_bytes raw, tl_url_syntax syntax) {
    if (syntax != TL_CSS)
        return true;
    tl_bytes css =
        tl_decoded(&holder->context->encoding, raw, TL_DECODE_ATTRIBUTE, holder->scratch);
    return memchr(css.data, '(', css.length);
}

static void read_attributes(const tl_link_query *query, tl_url_holder *holder,
                            tl_link_values *values) {
    /* Only the client knows which of these elements' attributes an earlier tag has given. */
    bool merges = holder->name == TL_HTML || holder->name == TL_BODY;
    tl_attribute_reader reader;
    tl_attribute attribute;
    tl_attributes_begin(&reader, holder->context, holder->tag);
    while (tl_attributes_next(&reader, &attribute)) {
        uint32_t start = (uint32_t)(attribute.value.data - holder->tag.data);
        uint32_t end = start + (uint32_t)attribute.value.length;
        bool is_for_client = values->has_urls && !values->place;
        const tl_url_place *place =
            is_for_client ? NULL : tl_url_place_of(query->table, holder, attribute.name);
        if (place && (merges || may_have_url(holder, attribute.value, place->syntax))) {
            bool is_all = !values->has_urls && !merges && place->syntax == TL_ONE_URL;
            values->place = is_all ? place : NULL;
            values->start = start;
            values->end = end;
            values->has_urls = true;
        }
        if (tl_equal_ignoring_case(attribute.name, TL_LITERAL("rel")) && !values->rel_end) {
            values->rel_start = start;
            values->rel_end = end;
        }
        values->has_style |= tl_equal_ignoring_case(attribute.name, TL_LITERAL("style"));
    }
}

void tl_find_link_values(const tl_link_query *query, tl_url_holder *holder, bool is_selected,
                         bool may_direct, tl_link_values *values) {
    for (size_t i = 0; i < query->rule_count; i++) {
        const tl_link_rule *rule = &query->rules[i];
        tl_attribute ignored;
        if (!tl_holder_is_named(holder, rule->atom, rule->tag))
            continue;
        if (!rule->attribute.length)
            values->has_body |= is_selected;
        else if (may_direct)
            values->is_directive |= tl_find_attribute(holder->context, holder->tag, rule->attribute,
                                                      holder->scratch, &ignored);
    }
    if (is_selected)
        read_attributes(query, holder, values);
    if (values->has_body || values->is_directive)
        values->place = NULL;
}
