#include "select/memo.h"

bool tl_memo_add(tl_memo *memo, uint32_t index, uint32_t bits) {
    size_t page = index / TL_MEMO_PAGE_WORDS, known = memo->page_count;
    if (page >= known) {
        if (!TL_RESERVE(memo->pages, memo->page_count, page + 1))
            return false;
        memset(memo->pages + known, 0, (memo->page_count - known) * sizeof *memo->pages);
    }
    if (!memo->pages[page])
        memo->pages[page] = tl_allocate_zeroed(TL_MEMO_PAGE_WORDS * sizeof(uint32_t));
    if (!memo->pages[page])
        return false;
    memo->pages[page][index % TL_MEMO_PAGE_WORDS] |= bits;
    return true;
}

void tl_memo_free(tl_memo *memo) {
    for (size_t page = 0; page < memo->page_count; page++)
        if (memo->pages[page])
            tl_free(memo->pages[page]);
    tl_free(memo->pages);
    *memo = (tl_memo){0};
}
