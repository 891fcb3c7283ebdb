/* The searches, written once for every path. The path's `high`, `at_most` (an ASCII byte) and
 * `equal` return a mask with one bit set among the BITS_PER_BYTE of each byte that matches. */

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

#include "scan/common_token.inc"

const tl_scanner SCANNER = {
    PATH_NAME, find, find_any, find_any_or_high, find_raw_text_markup, read_common_token,
};
