/* The searches, written once for every path. The path's `high`, `at_most` (an ASCII byte), `equal`
 * and `continuation` return a mask with the highest of BITS_PER_BYTE bits set for each byte that
 * matches. */

TARGET static inline size_t first(uint64_t mask) {
    return (size_t)__builtin_ctzll(mask) / BITS_PER_BYTE;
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

TARGET static const uint8_t *find(const uint8_t *p, const uint8_t *end, uint8_t byte) {
    SEARCH(equal(b, byte));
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

/* Counts the bytes of the block at `p` that `wanted` marks. It returns whether the last is a CR. */
TARGET static inline bool add_to_tally(tl_tally *tally, const uint8_t *p, block b, uint64_t wanted,
                                       bool after_cr) {
    const uint64_t first_byte = 1ULL << (BITS_PER_BYTE - 1);
    uint64_t cr = equal(b, '\r'), lf = equal(b, '\n'), ends = (cr | lf) & wanted;
    uint64_t in_pairs = lf & (cr << BITS_PER_BYTE | (after_cr ? first_byte : 0));
    tally->line_ends += (size_t)__builtin_popcountll(ends & ~in_pairs);
    tally->continuation_bytes += (size_t)__builtin_popcountll(continuation(b) & wanted);
    const uint8_t *after_last = p + (63 - __builtin_clzll(ends | 1)) / BITS_PER_BYTE + 1;
    tally->last_line = ends ? after_last : tally->last_line;
    return cr >> (BLOCK * BITS_PER_BYTE - 1);
}

TARGET static tl_tally tally(const uint8_t *p, const uint8_t *end) {
    tl_tally result = {.last_line = p};
    bool after_cr = false, is_short = end - p < BLOCK;
    for (; end - p >= BLOCK; p += BLOCK)
        after_cr = add_to_tally(&result, p, load(p), ~0ULL, after_cr);
    if (p < end && is_short)
        add_to_tally(&result, p, load_tail(p, end), ~0ULL, false);
    else if (p < end)
        add_to_tally(&result, end - BLOCK, load(end - BLOCK),
                     ~0ULL << (BLOCK - (end - p)) * BITS_PER_BYTE, false);
    return result;
}

#include "scan/common_token.inc"

const tl_scanner SCANNER = {
    PATH_NAME, find, find_any, find_any_or_high, find_raw_text_markup, tally, read_common_token,
};
