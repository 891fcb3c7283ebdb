/* Matching a program's first selector over a tree, in time linear in the tree. Both functions
 * return false if memory runs out, or if the encoding's decoder fails. */
#pragma once

#include "dom/dom.h"
#include "select/memo.h"
#include "select/program.h"

/* All zeros at first. The caller frees `nodes` with tl_free, also after a failure. */
typedef struct tl_selection {
    tl_node_id *nodes;
    size_t count, capacity;
} tl_selection;

/* The first `most` elements under `scope` that match, in document order. */
bool tl_select(const tl_dom *dom, const tl_program *program, tl_node_id scope, size_t most,
               tl_selection *selection);

/* What one program has found out about one tree, so that asking each of many elements is linear.
 * All zeros is empty. It is the caller's, who must clear it once the tree changes. */
typedef struct tl_knowledge {
    tl_memo *memos; /* one for each test, once any is needed */
    size_t count;
} tl_knowledge;

void tl_knowledge_clear(tl_knowledge *known);

/* Finds `element` if it matches; or else, if it `climbs`, the nearest ancestor that does; or 0. */
bool tl_select_closest(const tl_dom *dom, const tl_program *program, tl_node_id element,
                       bool climbs, tl_knowledge *known, tl_node_id *found);
