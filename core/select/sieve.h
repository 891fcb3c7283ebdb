/* A glance at a tag's bytes, which spares reading its attributes if none can hold a wanted value.
 */
#pragma once

#include "base/bytes.h"

typedef uint8_t tl_sieve_block __attribute__((vector_size(16)));

/* The start of a value that the sieve can look for. Printable ASCII is spelled in a tag as itself
 * or as a reference, in every encoding. */
static inline tl_bytes tl_sieve_for(tl_bytes value) {
    size_t length = 0;
    while (length < value.length && length < sizeof(tl_sieve_block) && value.data[length] >= ' ' &&
           value.data[length] <= '~')
        length++;
    return (tl_bytes){value.data, length};
}

static inline tl_sieve_block tl_sieve_load(const uint8_t *p) {
    tl_sieve_block block;
    memcpy(&block, p, sizeof block);
    return block;
}

/* False only if the tag has neither the text, in any letter case, nor a reference. It compares the
 * text's first, middle and last byte, at a block of places at a time. */
static inline bool tl_sieve_passes(tl_bytes text, tl_bytes tag) {
    const size_t block = sizeof(tl_sieve_block);
    if (!text.length || tag.length < block)
        return true;
    size_t last = text.length - 1 < tag.length - block ? text.length - 1 : tag.length - block;
    size_t middle = last / 2;
    uint8_t wanted[] = {text.data[0] | 0x20, text.data[middle] | 0x20, text.data[last] | 0x20};
    tl_sieve_block found = {0};
    for (const uint8_t *p = tag.data, *final = p + tag.length - last - block;; p += block) {
        p = p < final ? p : final;
        tl_sieve_block left = tl_sieve_load(p), right = tl_sieve_load(p + last);
        found |= (tl_sieve_block)((((left | 0x20) == wanted[0]) &
                                   ((tl_sieve_load(p + middle) | 0x20) == wanted[1]) &
                                   ((right | 0x20) == wanted[2])) |
                                  (left == '&') | (right == '&'));
        if (p == final)
            break;
    }
    uint64_t halves[2];
    memcpy(halves, &found, sizeof halves);
    return halves[0] | halves[1];
}
