/* What must be equal in two trees for one's source to stand for the other. */
#pragma once

#include "dom/dom.h"

/* Writes the outline to an empty buffer, in which failure shows. It leaves out what a parser
 * moves or supplies on its own: white space, and an empty head, tbody or the like. Without
 * `structure` it is the text alone. It stops once it is longer than `length`, and returns the last
 * node from the source that it has reached. */
tl_node_id tl_dom_outline(const tl_dom *dom, bool structure, size_t length, tl_buffer *out);

/* A shortcut: true only if the outlines with structure are equal, since the trees have the same
 * tags and text, byte for byte. They must be in one encoding. */
bool tl_dom_is_spelled_alike(const tl_dom *dom, const tl_dom *other);
