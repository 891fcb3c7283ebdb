/* Finding a template language's delimiters, inside which nothing is markup. */
#pragma once

#include "base/context.h"

/* An opening delimiter whose closing one does not end within this many bytes is plain text. */
enum { TL_OPAQUE_LOOKAHEAD = 1 << 16 };

/* How far each closing delimiter is known to be absent, so that no byte is searched twice.
 * All zeros at first. */
typedef struct tl_opaque_search {
    uint64_t absent_before[TL_MOST_DELIMITERS];
} tl_opaque_search;

typedef struct tl_opaque {
    size_t length; /* with both delimiters; 0 if none opens here */
    const tl_delimiter *delimiter;
    bool needs_input;
} tl_opaque;

/* Looks for a delimited span at the start of `input`, which lies at `offset` and is not empty.
 * Offsets must not fall between calls. */
tl_opaque tl_match_opaque(const tl_context *context, tl_opaque_search *search, tl_bytes input,
                          uint64_t offset, bool is_last);

/* How many leading bytes of `input`, whose first character opens nothing, can be passed over
 * without missing a delimiter or a "<". At least that character. */
size_t tl_plain_length(const tl_context *context, tl_bytes input);

/* The first `byte` in [p, end) that no delimiters within that range enclose, or `end`. */
const uint8_t *tl_find_outside_opaque(const tl_context *context, const uint8_t *p,
                                      const uint8_t *end, uint8_t byte);
