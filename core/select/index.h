/* Postings, gathered by key. A tree's index gives the elements that could match a selector, and a
 * stream's the selectors that could match an element. It never changes once it is built. */
#pragma once

#include "select/keys.h"

/* All zeros is not built. */
typedef struct tl_index {
    tl_posting *postings;
    uint32_t *starts; /* of each bucket, and then the end of the last */
    uint32_t mask;
} tl_index;

typedef struct tl_bucket {
    const tl_posting *next, *end;
} tl_bucket;

/* Copies the postings. False if memory ran out, now or before. */
bool tl_index_build(tl_index *index, const tl_postings *postings, size_t least_buckets);
void tl_index_free(tl_index *index);

/* All postings of a key, among those of a few others, in the order in which they were posted. */
static inline tl_bucket tl_index_bucket(const tl_index *index, tl_key key) {
    const uint32_t *start = &index->starts[key & index->mask];
    return (tl_bucket){index->postings + start[0], index->postings + start[1]};
}
