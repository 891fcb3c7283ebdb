/* A tree as a browser writes it, in UTF-8. Failure shows in the buffer.
 * https://html.spec.whatwg.org/multipage/parsing.html#serialising-html-fragments */
#pragma once

#include "dom/dom.h"

/* Appends a node with all that is under it, or only the latter. */
void tl_dom_serialize(const tl_dom *dom, tl_node_id top, bool only_inner, tl_buffer *out);

/* Appends an element's start tag, or a whole leaf. */
void tl_dom_serialize_start(const tl_dom *dom, tl_node_id id, tl_buffer *out);
