/* Searching a tree for a program's matches, in time linear in the tree. The functions return false
 * if memory runs out, or if the encoding's decoder fails. */
#pragma once

#include "select/catalog.h"
#include "select/matcher.h"

/* It borrows all that it points to. */
typedef struct tl_search {
    const tl_dom *dom;
    const tl_program *program;
    tl_node_id scope;
    size_t most;
    tl_catalog *catalog;
    /* NULL to keep nothing. A search from an element needs it if the program `remembers`, or the
     * catalog `has_long_searches`. */
    tl_knowledge *known;
    const tl_memo *unfinished; /* as in tl_matcher */
} tl_search;

/* Puts the first `most` matches in `selection`, in document order, in place of what it had. */
bool tl_select(const tl_search *search, tl_selection *selection);

/* Finds the scope if it matches; or else, if it `climbs`, the nearest ancestor that does; or 0. */
bool tl_select_closest(const tl_search *search, bool climbs, tl_node_id *found);

/* The value of the attribute that a match gives: in the tree, or else in `scratch`, which is
 * overwritten, and shows a failure. */
tl_bytes tl_matched_attribute(const tl_dom *dom, const tl_program *program, tl_match match,
                              tl_buffer *scratch);
