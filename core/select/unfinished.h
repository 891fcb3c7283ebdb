/* Searching a tree that is still being built, for an answer that the rest of the input cannot
 * change. Only a later <html>, <body> or <frameset> tag is not allowed for. */
#pragma once

#include "select/tree.h"
#include "tokenizer/tokenizer.h"

/* Finds the document's first match if it, and what it gives, are final; otherwise node 0. Call it
 * between tokens. False if memory ran out. */
bool tl_select_final(const tl_dom *dom, const tl_program *program, tl_match *match);

/* Gives the builder of `dom` tokens until that match is final, and returns it; or node 0 once the
 * tokens have run out, or the context has failed. It may read somewhat further than it must. */
tl_match tl_build_until_final(const tl_dom *dom, const tl_program *program, tl_tokenizer *tokenizer,
                              tl_builder *builder);
