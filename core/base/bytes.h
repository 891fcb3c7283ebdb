/* Borrowed runs of bytes, and ASCII as HTML defines it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct tl_bytes {
    const uint8_t *data;
    size_t length;
} tl_bytes;

#define TL_LITERAL(text) ((tl_bytes){(const uint8_t *)(text), sizeof(text) - 1})

static inline tl_bytes tl_bytes_between(const uint8_t *start, const uint8_t *end) {
    return (tl_bytes){start, (size_t)(end - start)};
}

static inline tl_bytes tl_bytes_of(const char *text) {
    return (tl_bytes){(const uint8_t *)text, strlen(text)};
}

static inline uint64_t tl_little_endian_word(const uint8_t *p) {
    uint64_t word;
    memcpy(&word, p, sizeof word);
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? word : __builtin_bswap64(word);
}

static inline bool tl_is_space(int c) {
    return c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f';
}

static inline const uint8_t *tl_skip_space(const uint8_t *p, const uint8_t *end) {
    while (p < end && tl_is_space(*p))
        p++;
    return p;
}

/* The first such byte in [p, end), or `end`. */
static inline const uint8_t *tl_find(const uint8_t *p, const uint8_t *end, uint8_t byte) {
    const uint8_t *found = p < end ? (const uint8_t *)memchr(p, byte, (size_t)(end - p)) : NULL;
    return found ? found : end;
}

static inline bool tl_is_alpha(int c) {
    return (unsigned)((c | 0x20) - 'a') < 26;
}

static inline bool tl_is_digit(int c) {
    return (unsigned)(c - '0') < 10;
}

static inline bool tl_is_alphanumeric(int c) {
    return tl_is_alpha(c) || tl_is_digit(c);
}

static inline uint8_t tl_lower(uint8_t c) {
    return (unsigned)(c - 'A') < 26 ? c | 0x20 : c;
}

static inline bool tl_equal(tl_bytes a, tl_bytes b) {
    return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}

static inline bool tl_starts_with_ignoring_case(tl_bytes text, tl_bytes prefix) {
    if (text.length < prefix.length)
        return false;
    for (size_t i = 0; i < prefix.length; i++)
        if (text.data[i] != prefix.data[i] && tl_lower(text.data[i]) != tl_lower(prefix.data[i]))
            return false;
    return true;
}

static inline bool tl_equal_ignoring_case(tl_bytes a, tl_bytes b) {
    return a.length == b.length && tl_starts_with_ignoring_case(a, b);
}
