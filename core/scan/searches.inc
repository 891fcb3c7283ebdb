/* The searches, written once for every path. The path's `high`, `at_most` (an ASCII byte), `equal`
 * and `continuation` return a mask with the highest of BITS_PER_BYTE bits set for each byte that
 * matches. */

TARGET static inline size_t first(uint64_t mask) {
    return (size_t)__builtin_ctzll(mask) / BITS_PER_BYTE;
}

TARGET static inline size_t last_marked(uint64_t mask) {
    return (size_t)(63 - __builtin_clzll(mask)) / BITS_PER_BYTE;
}

/* Up to a block's worth of a range's last bytes, padded with a letter that nobody looks for. */
TARGET static inline block load_tail(const uint8_t *p, const uint8_t *end) {
    uint8_t padded[BLOCK];
    memset(padded, 'z', BLOCK);
    for (size_t i = 0; p + i < end; i++)
        padded[i] = p[i];
    return load(padded);
}

/* The body of a search for the bytes of a block `b` that `matches` marks. */
#define SEARCH(matches)                                   \
    const uint8_t *from = p;                              \
    uint64_t mask;                                        \
    block b;                                              \
    for (; end - p >= BLOCK; p += BLOCK) {                \
        b = load(p);                                      \
        mask = (matches);                                 \
        if (mask)                                         \
            return p + first(mask);                       \
    }                                                     \
    if (p == from) {                                      \
        b = load_tail(p, end);                            \
    } else {                                              \
        p = end - BLOCK; /* what overlaps has no match */ \
        b = load(p);                                      \
    }                                                     \
    mask = (matches);                                     \
    return mask && first(mask) < (size_t)(end - p) ? p + first(mask) : end

TARGET static inline uint64_t any_of(block b, const uint8_t bytes[4]) {
    return equal(b, bytes[0]) | equal(b, bytes[1]) | equal(b, bytes[2]) | equal(b, bytes[3]);
}

TARGET static const uint8_t *find_any(const uint8_t *p, const uint8_t *end,
                                      const uint8_t bytes[4]) {
    SEARCH(any_of(b, bytes));
}

TARGET static const uint8_t *find_any_or_high(const uint8_t *p, const uint8_t *end,
                                              const uint8_t bytes[4]) {
    SEARCH(any_of(b, bytes) | high(b));
}

TARGET static const uint8_t *find_raw_text_markup(const uint8_t *p, const uint8_t *end) {
    for (; end - p > BLOCK; p += BLOCK) {
        uint64_t mask = equal(load(p), '<');
        if (TL_LIKELY(!mask))
            continue;
        block next = load(p + 1);
        mask &= equal(next, '/') | equal(next, '!');
        if (mask)
            return p + first(mask);
    }
    while (p < end && !(*p == '<' && (p + 1 == end || p[1] == '/' || p[1] == '!')))
        p++;
    return p;
}

/* A CRLF counts at its LF. */
TARGET static inline uint64_t line_ends(block b, uint64_t before_lf) {
    return equal(b, '\n') | (equal(b, '\r') & ~before_lf);
}

TARGET static tl_tally tally(const uint8_t *p, const uint8_t *end) {
    tl_tally result = {.last_line = p};
    bool is_short = end - p < BLOCK;
    const uint8_t *with_line_end = NULL;
    uint64_t ends, last_ends = 0;
    for (; end - p > BLOCK; p += BLOCK) {
        block b = load(p);
        ends = line_ends(b, equal(load(p + 1), '\n'));
        result.line_ends += (size_t)__builtin_popcountll(ends);
        result.continuation_bytes += (size_t)__builtin_popcountll(continuation(b));
        with_line_end = ends ? p : with_line_end;
        last_ends = ends ? ends : last_ends;
    }
    block b = is_short ? load_tail(p, end) : load(end - BLOCK);
    size_t overlap = is_short ? 0 : (size_t)(BLOCK - (end - p)) * BITS_PER_BYTE;
    ends = line_ends(b, equal(b, '\n') >> BITS_PER_BYTE) >> overlap;
    result.line_ends += (size_t)__builtin_popcountll(ends);
    result.continuation_bytes += (size_t)__builtin_popcountll(continuation(b) >> overlap);
    if (ends || last_ends)
        result.last_line = (ends ? p : with_line_end) + last_marked(ends ? ends : last_ends) + 1;
    return result;
}

#include "scan/common_token.inc"

const tl_scanner SCANNER = {
    PATH_NAME, find_any, find_any_or_high, find_raw_text_markup, tally, read_common_token, read_next_tag,
};
