/* Finding a template language's delimiters, inside which nothing is markup. */
#pragma once

#include "base/context.h"

/* An opening delimiter whose closing one does not end within this many bytes is plain text, unless
 * the end of input may close it. */
enum { TL_OPAQUE_LOOKAHEAD = 1 << 16 };

/* What earlier searches have learnt, which keeps them linear together. All zeros at first. */
typedef struct tl_opaque_search {
    uint64_t absent_before[TL_MOST_DELIMITERS]; /* each closing mark */
    uint64_t unreadable_before;                 /* strings and brackets made no sense up to here */
    uint64_t retry_at; /* long unfinished code is read again once the input gets here */
} tl_opaque_search;

typedef struct tl_opaque {
    size_t length; /* with both delimiters; 0 if none opens here */
    size_t content_start, content_end;
    const tl_delimiter *delimiter;
    bool needs_input;
} tl_opaque;

/* Where template code is looked for. Offsets must not fall between the calls of one search. */
typedef struct tl_opaque_place {
    tl_bytes input; /* not empty */
    uint64_t offset;
    uint8_t previous; /* the byte before the input, or 0 */
    bool is_last, is_in_text;
} tl_opaque_place;

/* Gives a syntax delimiters and a fence, which may be empty, and fills `marks`. It borrows all. */
void tl_use_marks(tl_syntax *syntax, tl_marks *marks, const tl_delimiter *delimiters, size_t count,
                  tl_bytes fence);

/* Looks for a delimited span at the start of the input. */
tl_opaque tl_read_opaque(const tl_context *context, tl_opaque_search *search,
                         const tl_opaque_place *place);

static inline bool tl_may_open(const tl_syntax *syntax, uint8_t byte) {
    return syntax->delimiter_count && syntax->marks->opens[byte];
}

static inline bool tl_ends_value(tl_opaque code) {
    return code.length && code.delimiter->traits & TL_DELIMITER_ENDS_VALUE;
}

/* The same, in a tag or a value. Unless `offset` is 0, the byte before `input` must be readable. */
static inline tl_opaque tl_match_opaque(const tl_context *context, tl_opaque_search *search,
                                        tl_bytes input, uint64_t offset, bool is_last) {
    if (!tl_may_open(&context->syntax, input.data[0]))
        return (tl_opaque){0};
    tl_opaque_place place = {input, offset, offset ? input.data[-1] : 0, is_last, false};
    return tl_read_opaque(context, search, &place);
}

/* A place in [p, end) before which no delimiter opens, or `end`. The syntax must have marks. */
const uint8_t *tl_find_opening(const tl_syntax *syntax, const uint8_t *p, const uint8_t *end);

/* Passes over bytes that are not `stop`, open nothing and cannot start a longer character that
 * hides a mark. The syntax must have marks. */
const uint8_t *tl_skip_plain(const tl_context *context, const uint8_t *p, const uint8_t *end,
                             uint8_t stop);

/* The first `byte` in [p, end) that no delimiters within that range enclose, or `end`. */
const uint8_t *tl_find_outside_opaque(const tl_context *context, const uint8_t *p,
                                      const uint8_t *end, uint8_t byte);
