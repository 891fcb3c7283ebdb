/* The one path for every allocation. Tests link their own tl_reallocate to make it fail. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* As realloc, for a size above zero. On failure it returns NULL and the block stays valid. */
void *tl_reallocate(void *block, size_t size);
void tl_free(void *block);

static inline void *tl_allocate_zeroed(size_t size) {
    void *block = tl_reallocate(NULL, size);
    return block ? memset(block, 0, size) : NULL;
}

/* Enlarges the array that `*items_address` points to, at least doubling it. New items are not
 * initialized. On failure nothing changes. It is in buffer.c, as tests replace memory.c whole. */
bool tl_grow(void *items_address, size_t *capacity, size_t needed, size_t item_size);

/* Makes room for `needed` items in the array `items`, whose size_t `capacity` is updated. */
#define TL_RESERVE(items, capacity, needed) \
    ((needed) <= (capacity) || tl_grow(&(items), &(capacity), (needed), sizeof *(items)))

#define TL_NOINLINE __attribute__((noinline))
#define TL_ALWAYS_INLINE inline __attribute__((always_inline))
#define TL_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define TL_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
