#include "base/memory.h"

#include <stdlib.h>

void *tl_reallocate(void *block, size_t size) {
    return realloc(block, size);
}

void tl_free(void *block) {
    free(block);
}
