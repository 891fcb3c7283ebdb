/* What a search for links looks for, and whether a tag has it. */
#pragma once

#include "select/program.h"
#include "urls/places.h"

/* An element that matters for more than the URLs in its attributes. Names are as in a place. */
typedef struct tl_link_rule {
    tl_bytes tag;
    /* If it is empty, the element's body holds links. Otherwise an element that has it is a
     * directive: it speaks for the whole page, like a base. So it counts wherever it is, whatever
     * the selectors say, but only as an HTML element outside templates. */
    tl_bytes attribute;
    tl_name atom; /* set by tl_link_query_index */
} tl_link_rule;

/* Everything in it is borrowed for a search's life. */
typedef struct tl_link_query {
    const tl_url_table *table;
    tl_link_rule *rules;
    size_t rule_count;
    /* NULL, or selectors of which the first `selecting` keep links and the others exclude them. */
    const tl_program *program;
    size_t selecting;
    bool wants_data;     /* text and positions */
    bool wants_all_text; /* even what is hidden, and at any length */
    bool wants_comments;
    bool names[TL_KNOWN_NAMES]; /* by tl_link_query_index; TL_NO_NAME is for all unknown ones */
} tl_link_query;

/* What a tag has. Offsets are in the tag. */
typedef struct tl_link_values {
    /* Unless it is NULL, the only place that fits. It holds one URL, from `start` to `end`. */
    const tl_url_place *place;
    uint32_t start, end;
    uint32_t rel_start, rel_end;
    bool has_urls, has_style, has_body, is_directive;
} tl_link_values;

void tl_link_query_index(tl_link_query *query);

static inline bool tl_query_may_name(const tl_link_query *query, tl_name name) {
    return query->names[name < TL_KNOWN_NAMES ? name : TL_NO_NAME];
}

/* Fills in values that are all zeros. Links are looked for only if the element `is_selected`. */
void tl_find_link_values(const tl_link_query *query, tl_url_holder *holder, bool is_selected,
                         bool may_direct, tl_link_values *values);
