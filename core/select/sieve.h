/* A glance at a tag's bytes, which spares reading its attributes if none can pass a test. */
#pragma once

#include "dom/dom.h"
#include "select/program.h"

typedef uint8_t tl_sieve_block __attribute__((vector_size(16)));

/* The first, a middle and the last byte of what a test looks for, with the bit for lower case. */
typedef struct tl_sieve {
    tl_sieve_block first, middle, last;
    size_t span, shortest_tag;
} tl_sieve;

static inline tl_sieve tl_sieve_of(const tl_test *test) {
    const uint8_t *text = test->value.data;
    size_t span =
        test->plain_length < sizeof(tl_sieve_block) ? test->plain_length : sizeof(tl_sieve_block);
    tl_sieve sieve = {.span = span, .shortest_tag = test->shortest_tag};
    if (span) {
        sieve.first |= (uint8_t)(text[0] | 0x20);
        sieve.middle |= (uint8_t)(text[span / 2] | 0x20);
        sieve.last |= (uint8_t)(text[span - 1] | 0x20);
    }
    return sieve;
}

static inline tl_sieve_block tl_sieve_load(const uint8_t *p) {
    tl_sieve_block block;
    memcpy(&block, p, sizeof block);
    return block;
}

/* False only if the element's tag has neither the text, in any letter case, nor a reference. */
static TL_ALWAYS_INLINE bool tl_sieve_passes(const tl_sieve *sieve, const tl_dom *dom,
                                             const tl_node *element) {
    if (TL_UNLIKELY(element->flags & TL_NODE_OWNS_BYTES))
        return true;
    size_t length = element->inner_start - element->start;
    if (length < sieve->shortest_tag)
        return false;
    /* The last block runs on into whatever follows the tag, which can only let more through. */
    if (!sieve->span || dom->source.length - element->inner_start < 2 * sizeof(tl_sieve_block))
        return true;
    const uint8_t *p = dom->source.data + element->start + (sizeof "<a b=" - 1);
    const uint8_t *final = dom->source.data + element->inner_start - 1 - sieve->span;
    tl_sieve_block found = {0};
    do {
        /* A reference in the text starts no later than the text's last byte would lie. */
        tl_sieve_block left = tl_sieve_load(p), right = tl_sieve_load(p + sieve->span - 1);
        found |= (tl_sieve_block)((((left | 0x20) == sieve->first) &
                                   ((tl_sieve_load(p + sieve->span / 2) | 0x20) == sieve->middle) &
                                   ((right | 0x20) == sieve->last)) |
                                  (left == '&') | (right == '&'));
    } while ((p += sizeof found) <= final);
    uint64_t halves[2];
    memcpy(halves, &found, sizeof halves);
    return halves[0] | halves[1];
}
