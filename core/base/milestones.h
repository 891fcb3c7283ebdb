/* The position of any offset in a whole input, in constant time after one pass. */
#pragma once

#include "base/encoding.h"

/* All zeros is ready. Every call must be about the same input. */
typedef struct tl_milestones {
    tl_position *positions;
    size_t count;
    tl_position last; /* the latest answer, from which the next is often a short way */
} tl_milestones;

/* `offset` is at most the input's length. False if memory ran out. */
bool tl_locate(tl_milestones *milestones, tl_encoding_family family, tl_bytes input,
               uint64_t offset, tl_position *position);
void tl_milestones_free(tl_milestones *milestones);
