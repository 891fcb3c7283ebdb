/* What a link finder looks for, and whether a tag has it. */
#pragma once

#include "base/sink.h"
#include "select/program.h"

typedef enum tl_link_role {
    TL_ROLE_ATTRIBUTE,
    TL_ROLE_BODY,
    /* It speaks for the whole page, like a base: so it counts wherever it is, whatever the
     * selectors say, but only as an HTML element outside templates. */
    TL_ROLE_DIRECTIVE,
} tl_link_role;

/* Names are UTF-8, in lower case. An empty one stands for any. */
typedef struct tl_link_rule {
    tl_bytes tag, attribute;
    tl_name atom; /* tl_known_name(tag) */
    tl_link_role role;
} tl_link_rule;

/* Everything in it is borrowed for the finder's life. */
typedef struct tl_link_query {
    const tl_link_rule *rules;
    size_t rule_count;
    /* NULL, or selectors of which the first `selecting` keep links and the others exclude them. */
    const tl_program *program;
    size_t selecting;
    bool wants_data; /* text and positions */
    bool wants_comments;
    bool names[TL_KNOWN_NAMES]; /* by tl_link_query_index; TL_NO_NAME is for all unknown ones */
} tl_link_query;

/* Offsets in a tag. */
typedef struct tl_link_values {
    uint32_t start, end; /* the value of a rule's attribute */
    uint32_t rel_start, rel_end;
} tl_link_values;

void tl_link_query_index(tl_link_query *query);

static inline bool tl_query_may_name(const tl_link_query *query, tl_name name) {
    return query->names[name < TL_KNOWN_NAMES ? name : TL_NO_NAME];
}

static inline bool tl_rule_names(const tl_context *context, const tl_link_rule *rule,
                                 tl_name name) {
    if (TL_LIKELY(name < TL_KNOWN_NAMES))
        return name == rule->atom || !rule->tag.length;
    return !rule->tag.length ||
           tl_equal_ignoring_case(tl_name_text(&context->names, name, TL_NAMESPACE_HTML),
                                  rule->tag);
}

/* Notes where an attribute's value is, and in the same pass the rel. False if the former is absent.
 */
bool tl_find_link_values(const tl_context *context, tl_bytes tag, tl_bytes name, tl_buffer *scratch,
                         tl_link_values *values);
