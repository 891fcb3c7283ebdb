/* What one test has found out about each node, so that no search is made twice. Pages are made
 * on first use, so a question about a corner of a large tree costs little. All zeros is empty. */
#pragma once

#include "base/memory.h"

enum { TL_MEMO_PAGE_WORDS = 128 };

typedef struct tl_memo {
    uint32_t **pages;
    size_t page_count;
} tl_memo;

/* 0 until it is written. */
static inline uint32_t tl_memo_read(const tl_memo *memo, uint32_t index) {
    size_t page = index / TL_MEMO_PAGE_WORDS;
    bool exists = page < memo->page_count && memo->pages[page];
    return exists ? memo->pages[page][index % TL_MEMO_PAGE_WORDS] : 0;
}

/* Sets further bits in a word. False if memory ran out. */
bool tl_memo_add(tl_memo *memo, uint32_t index, uint32_t bits);
/* Leaves it empty. */
void tl_memo_free(tl_memo *memo);
