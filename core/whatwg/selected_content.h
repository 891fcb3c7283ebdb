/* Which option each open select has selected, for its selectedcontent elements to mirror. */
#pragma once

#include "whatwg/stack.h"

typedef struct tl_open_select {
    bool is_multiple, selects_first;
    bool has_selected;
    tl_handle selected;       /* retained */
    tl_open_id selected_open; /* while it is on the stack */
    uint64_t selected_size;   /* of its markup; while it is open, the output before it */
    size_t first_mirror;
} tl_open_select;

/* All zeros is empty. */
typedef struct tl_selects {
    tl_open_select *open;
    size_t count, capacity;
    tl_handle *mirrors; /* retained; each select's follow those of the one around it */
    size_t mirror_count, mirror_capacity;
} tl_selects;

struct tl_whatwg;

/* The current element is a new select, optgroup, option or selectedcontent. */
void tl_select_part_opened(struct tl_whatwg *b);
/* For an element that the above marked with TL_PART_OF_SELECT. */
void tl_select_part_closing(struct tl_whatwg *b, const tl_open_element *element);
void tl_selects_free(tl_selects *selects);
