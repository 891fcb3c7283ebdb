/* A set of byte strings that numbers its members from 1. Its hash has a secret key, so no page
 * can make members collide. All zeros is an empty set; it owns copies of its members. */
#pragma once

#include "base/bytes.h"
#include "base/memory.h"

enum { TL_SET_INLINE_LENGTH = 24 };

typedef struct tl_set_member {
    union {
        uint8_t short_text[TL_SET_INLINE_LENGTH];
        uint8_t *long_text;
    };
    size_t length;
    uint32_t hash;
    uint32_t next; /* in the same bucket, or among the unused numbers */
} tl_set_member;

typedef struct tl_set {
    tl_set_member *members;
    size_t capacity;
    uint32_t *buckets;
    uint32_t bucket_count;
    uint32_t highest; /* no member's number is above this */
    uint32_t unused;
    uint64_t key[2]; /* each linked copy of the core has its own secret, but they share sets */
} tl_set;

/* Keyed by the secret of this linked copy of the core. */
uint64_t tl_hash(tl_bytes bytes);

/* The member's number, or 0 if it is absent. */
uint32_t tl_set_find(const tl_set *set, tl_bytes text);
/* The member's number, or 0 if memory ran out. `added` may be NULL. */
uint32_t tl_set_add(tl_set *set, tl_bytes text, bool *added);
/* A later member may get the same number. */
void tl_set_remove(tl_set *set, uint32_t number);
void tl_set_free(tl_set *set);

/* Valid until the set next changes. */
static inline tl_bytes tl_set_text(const tl_set *set, uint32_t number) {
    const tl_set_member *member = &set->members[number];
    bool is_short = member->length <= TL_SET_INLINE_LENGTH;
    return (tl_bytes){is_short ? member->short_text : member->long_text, member->length};
}
