/* A node's text, as UTF-8. Failure shows in the buffer. */
#pragma once

#include "dom/dom.h"

/* A leaf's text, or all the text under another node, outside other templates. The result lies in
 * the tree or else in `scratch`, which is overwritten. */
tl_bytes tl_dom_text(const tl_dom *dom, tl_node_id id, tl_buffer *scratch);

/* All zeros reads as a browser shows. */
typedef struct tl_reading {
    bool keeps_hidden;
    /* Borrowed, and in rising order. These count as empty, so they still part lines and cells. */
    const tl_node_id *excluded;
    size_t excluded_count;
} tl_reading;

/* Writes to an empty buffer what a reader would see under a node: see text/writer.h. */
void tl_dom_readable_text(const tl_dom *dom, tl_node_id top, const tl_reading *reading,
                          tl_buffer *out);
