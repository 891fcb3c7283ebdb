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

/* Adds the last block of a range, less its first `overlap` bytes. A CRLF counts at its LF. */
TARGET static inline void tally_last_block(tl_tally *tally, block b, size_t overlap) {
    uint64_t lf = equal(b, '\n'), ends = lf | (equal(b, '\r') & ~(lf >> BITS_PER_BYTE));
    overlap *= BITS_PER_BYTE;
    tally->line_ends += (size_t)__builtin_popcountll(ends >> overlap);
    tally->continuation_bytes += (size_t)__builtin_popcountll(continuation(b) >> overlap);
}

/* The same for whole blocks that a further byte follows. Each lane counts for itself. */
TARGET static inline void tally_blocks(tl_tally *tally, const uint8_t *p, size_t count) {
    typedef int8_t lanes __attribute__((vector_size(BLOCK)));
    lanes ends = {0}, continuations = {0}, b, next;
    for (; count; count--, p += BLOCK) {
        memcpy(&b, p, BLOCK);
        memcpy(&next, p + 1, BLOCK);
        ends -= (b == '\n') | ((b == '\r') & (next != '\n'));
        continuations -= b < (int8_t)0xC0;
    }
    uint8_t counts[2][BLOCK];
    uint16_t sums[2] = {0};
    memcpy(counts[0], &ends, BLOCK);
    memcpy(counts[1], &continuations, BLOCK);
    for (size_t i = 0; i < BLOCK; i++) {
        sums[0] += counts[0][i];
        sums[1] += counts[1][i];
    }
    tally->line_ends += sums[0];
    tally->continuation_bytes += sums[1];
}

TARGET static tl_tally tally(const uint8_t *p, const uint8_t *end) {
    tl_tally result = {0};
    if (end - p < BLOCK) {
        tally_last_block(&result, load_tail(p, end), 0);
        return result;
    }
    while (end - p > BLOCK) {
        size_t count = (size_t)(end - p - 1) / BLOCK;
        count = count < INT8_MAX ? count : INT8_MAX;
        tally_blocks(&result, p, count);
        p += count * BLOCK;
    }
    tally_last_block(&result, load(end - BLOCK), (size_t)(BLOCK - (end - p)));
    return result;
}

TARGET static const uint8_t *find_last_line(const uint8_t *p, const uint8_t *end) {
    for (; end - p >= BLOCK; end -= BLOCK) {
        block b = load(end - BLOCK);
        uint64_t mask = equal(b, '\n') | equal(b, '\r');
        if (mask)
            return end - BLOCK + last_marked(mask) + 1;
    }
    while (end > p && end[-1] != '\n' && end[-1] != '\r')
        end--;
    return end;
}

#include "scan/common_token.inc"

const tl_scanner SCANNER = {
    PATH_NAME,      find_any, find_any_or_high,  find_raw_text_markup,
    find_last_line, tally,    read_common_token, read_next_tag,
};
