/* A glance at a tag's bytes, which spares reading its attributes if none can hold a wanted value.
 */
#pragma once

#include "base/bytes.h"

/* Three bytes of a value, with the bit for lower case set. A span of 0 lets every tag through. */
typedef struct tl_sieve {
    uint8_t first, middle, last;
    uint8_t span; /* from the first to the last, with both */
} tl_sieve;

typedef uint8_t tl_sieve_block __attribute__((vector_size(16)));

/* Printable ASCII is spelled in a tag as itself or as a reference, in every encoding. */
static inline tl_sieve tl_sieve_for(tl_bytes value) {
    size_t span = 0;
    while (span < value.length && span < sizeof(tl_sieve_block) && value.data[span] >= ' ' &&
           value.data[span] <= '~')
        span++;
    if (!span)
        return (tl_sieve){0};
    return (tl_sieve){value.data[0] | 0x20, value.data[span / 2] | 0x20,
                      value.data[span - 1] | 0x20, (uint8_t)span};
}

static inline tl_sieve_block tl_sieve_load(const uint8_t *p) {
    tl_sieve_block block;
    memcpy(&block, p, sizeof block);
    return block;
}

/* False only if the tag has neither the value, in any letter case, nor a reference. */
static inline bool tl_sieve_passes(tl_sieve sieve, tl_bytes tag) {
    if (!sieve.span)
        return true;
    const size_t shortest_start = sizeof "<a b=" - 1, middle = sieve.span / 2,
                 last = sieve.span - 1;
    if (tag.length <= shortest_start + sieve.span)
        return false;
    const uint8_t *p = tag.data, *end = p + tag.length;
    if (tag.length < last + sizeof(tl_sieve_block)) {
        for (p += shortest_start; p < end; p++)
            if (*p == '&' || ((*p | 0x20) == sieve.first && last < (size_t)(end - p) &&
                              (p[last] | 0x20) == sieve.last))
                return true;
        return false;
    }
    tl_sieve_block found = {0};
    for (const uint8_t *final = end - last - sizeof found;; p += sizeof found) {
        p = p < final ? p : final;
        tl_sieve_block left = tl_sieve_load(p), right = tl_sieve_load(p + last);
        found |= (tl_sieve_block)((((left | 0x20) == sieve.first) &
                                   ((tl_sieve_load(p + middle) | 0x20) == sieve.middle) &
                                   ((right | 0x20) == sieve.last)) |
                                  (left == '&') | (right == '&'));
        if (p == final)
            break;
    }
    uint64_t halves[2];
    memcpy(halves, &found, sizeof halves);
    return halves[0] | halves[1];
}
