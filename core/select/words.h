/* The words of an attribute such as class. */
#pragma once

#include "base/context.h"

/* Decodes an attribute's value, with a space for each span of template code: the classes of
 * "btn{% if a %} on{% endif %}" are btn and on. An expression is part of its word, as in
 * "btn-{{ size }}", and becomes a NUL, which no selector holds. The result is `raw` itself, or else
 * lies in `scratch`, which is overwritten. */
tl_bytes tl_word_list(const tl_context *context, tl_bytes raw, tl_buffer *scratch);

/* Takes the first word off a list. False if it has none. */
static inline bool tl_take_word(tl_bytes *list, tl_bytes *word) {
    const uint8_t *end = list->data + list->length, *start = tl_skip_space(list->data, end);
    const uint8_t *p = start;
    while (p < end && (*p > ' ' || !tl_is_space(*p)))
        p++;
    *word = tl_bytes_between(start, p);
    *list = tl_bytes_between(p, end);
    return p > start;
}
