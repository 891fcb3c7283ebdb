/* The standard's tree construction: what a browser does. */
#pragma once

#include "base/sink.h"
#include "tokenizer/tokenizer.h"

/* The element that a fragment is parsed as the contents of. */
typedef struct tl_fragment {
    tl_name name; /* in the context's names, in lower case */
    tl_namespace space;
} tl_fragment;

/* `fragment` is NULL for a document. A fragment's nodes go straight into handle 0, with no html
 * element. A sink of all zeros builds nothing, yet the tokens are those of a full parse.
 * Returns NULL, and fails the context, if memory runs out. */
tl_builder *tl_whatwg_new(tl_context *context, tl_tokenizer *tokenizer, tl_sink *sink,
                          const tl_fragment *fragment);
