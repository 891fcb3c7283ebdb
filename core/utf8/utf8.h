/* Checking and writing UTF-8. Markup is mostly ASCII, which these pass many bytes at a time;
 * Python's own codec would take a fifth of a whole parse. */
#pragma once

#include "base/bytes.h"

/* Whether bytes look like UTF-8. They may end inside a character if they are `cut` from a longer
 * input, or if a whole character beyond ASCII came before. */
bool tl_looks_like_utf8(tl_bytes bytes, bool cut);

/* Writes code points, surrogates too, and returns the length. Each needs room for three bytes. */
size_t tl_utf8_from_ucs2(const uint16_t *code_points, size_t count, uint8_t *out);

/* The length that a lead byte announces; 0 for any other byte beyond ASCII. */
static inline size_t tl_utf8_announced_length(uint8_t lead) {
    if (lead < 0xC2 || lead > 0xF4)
        return 0;
    return 2 + (size_t)(lead >= 0xE0) + (size_t)(lead >= 0xF0);
}

/* The second byte rules out overlong forms, surrogates and what lies beyond Unicode. */
static inline bool tl_utf8_continues_well(const uint8_t *lead, size_t length) {
    uint8_t low = *lead == 0xE0 ? 0xA0 : *lead == 0xF0 ? 0x90 : 0x80;
    uint8_t high = *lead == 0xED ? 0x9F : *lead == 0xF4 ? 0x8F : 0xBF;
    for (size_t i = 1; i < length; i++, low = 0x80, high = 0xBF)
        if (lead[i] < low || lead[i] > high)
            return false;
    return true;
}
