/* A node's text, as UTF-8. Failure shows in the buffer. */
#pragma once

#include "dom/dom.h"

/* A leaf's text, or all the text under another node, outside other templates. The result lies in
 * the tree or else in `scratch`, which is overwritten. */
tl_bytes tl_dom_text(const tl_dom *dom, tl_node_id id, tl_buffer *scratch);

/* Writes to an empty buffer what a reader would see: nothing unrendered, white space collapsed,
 * and a line for each block. */
void tl_dom_readable_text(const tl_dom *dom, tl_node_id top, tl_buffer *out);
