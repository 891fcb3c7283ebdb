/* Which option each open select has selected, for its selectedcontent elements to mirror.
 * https://html.spec.whatwg.org/multipage/form-elements.html#the-selectedcontent-element */
#pragma once

#include "whatwg/stack.h"

typedef struct tl_option {
    tl_handle handle; /* retained; 0 for none */
    uint64_t size;    /* of its markup; while it is open or removed, the output before it */
} tl_option;

typedef struct tl_mirror {
    tl_handle handle; /* retained */
    uint64_t offset;
    tl_option shown;
} tl_mirror;

typedef struct tl_open_select {
    bool is_multiple, selects_first;
    tl_option selected, removed;
    tl_open_id selected_open, mirror_open; /* while they are on the stack */
    uint64_t emptied_at; /* what had opened in `mirror_open` by this offset has left the tree */
    size_t first_mirror;
} tl_open_select;

/* All zeros is empty. */
typedef struct tl_selects {
    tl_open_select *open;
    size_t count, capacity;
    tl_mirror *mirrors; /* in source order; only those in templates go when their select ends */
    size_t mirror_count, mirror_capacity;
} tl_selects;

struct tl_whatwg;

/* The current element is a new select, optgroup, option or selectedcontent. */
void tl_select_part_opened(struct tl_whatwg *b);
/* For an element that the above marked with TL_PART_OF_SELECT. */
void tl_select_part_closing(struct tl_whatwg *b, const tl_open_element *element);
/* The adoption agency has inserted a block anew under `ancestor`, with all that it holds. */
void tl_refill_mirrors_in(struct tl_whatwg *b, const tl_open_element *block,
                          const tl_open_element *ancestor);
/* Lets go of the mirrors from number `first` on. */
void tl_release_mirrors(struct tl_whatwg *b, size_t first);
void tl_selects_free(tl_selects *selects);
