#include "select/index.h"

enum { POSTINGS_IN_BUCKET = 8 };

/* A counting sort. Each bucket's count lies two places on, and ends up as the next one's start. */
static void gather(tl_index *index, const tl_postings *postings) {
    const tl_posting *items = postings->items;
    uint32_t *starts = index->starts, mask = index->mask;
    for (size_t i = 0; i < postings->count; i++)
        starts[(items[i].key & mask) + 2]++;
    for (size_t bucket = 0; bucket <= mask; bucket++)
        starts[bucket + 2] += starts[bucket + 1];
    for (size_t i = 0; i < postings->count; i++)
        index->postings[starts[(items[i].key & mask) + 1]++] = items[i];
}

bool tl_index_build(tl_index *index, const tl_postings *postings, size_t least_buckets) {
    size_t buckets = 1;
    *index = (tl_index){0};
    if (!postings->failed && postings->count < UINT32_MAX / sizeof(tl_posting)) {
        while (buckets < least_buckets || buckets < postings->count / POSTINGS_IN_BUCKET)
            buckets *= 2;
        index->mask = (uint32_t)buckets - 1;
        index->starts = tl_allocate_zeroed((buckets + 2) * sizeof *index->starts);
        index->postings = tl_reallocate(NULL, (postings->count + 1) * sizeof(tl_posting));
    }
    if (index->starts && index->postings)
        gather(index, postings);
    else
        tl_index_free(index);
    return index->starts != NULL;
}

void tl_index_free(tl_index *index) {
    tl_free(index->postings);
    tl_free(index->starts);
    *index = (tl_index){0};
}
