/* The end of a run of bytes, of which the first `dropped` are gone. */
#pragma once

#include "base/buffer.h"

typedef struct tl_tape {
    tl_buffer kept;
    uint64_t dropped;
} tl_tape;

static inline uint64_t tl_tape_end(const tl_tape *tape) {
    return tape->dropped + tape->kept.length;
}

static inline tl_bytes tl_tape_bytes(const tl_tape *tape, uint64_t start, size_t length) {
    return length ? (tl_bytes){tape->kept.data + (start - tape->dropped), length} : TL_LITERAL("");
}

/* Moving the rest forward only when a fair share is dead keeps the time linear. */
static inline bool tl_is_worth_moving(uint64_t dead, uint64_t live) {
    return dead && dead >= live / 4;
}

static inline void tl_tape_drop_before(tl_tape *tape, uint64_t position) {
    size_t dead = (size_t)(position - tape->dropped), live = tape->kept.length - dead;
    if (!tl_is_worth_moving(dead, live))
        return;
    memmove(tape->kept.data, tape->kept.data + dead, live);
    tape->kept.length = live;
    tape->dropped = position;
}
