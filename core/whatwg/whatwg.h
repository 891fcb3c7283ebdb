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

/* How an HTML element's contents are read. */
tl_content tl_whatwg_content(tl_name name, bool scripting);

/* The rest take a builder from tl_whatwg_new that has had no token yet. */

/* Puts a fragment in quirks mode. */
void tl_whatwg_assume_quirks(tl_builder *builder);

/* Sees each token within a confined noscript, and must hand it to `builder`. All zeros is none. */
typedef struct tl_noscript_client {
    void (*process)(void *client, tl_builder *builder, const tl_token *token);
    void *client;
} tl_noscript_client;

/* For edits, with scripting off: a noscript still holds elements, but all else has the place that
 * it has with scripting on. There must be no reporter. */
void tl_whatwg_confine_noscript(tl_builder *builder, tl_noscript_client client);
