/* New text as a page's bytes. */
#pragma once

#include "base/context.h"

/* Turns UTF-8 that goes beyond ASCII into the page's encoding. What that lacks becomes a reference,
 * if it may. On failure it sets out->failed, and the client knows why. */
typedef struct tl_encoder {
    void (*encode)(void *client, tl_bytes utf8, bool may_use_references, tl_buffer *out);
    void *client;
} tl_encoder;

/* Appends UTF-8 in the page's encoding. */
void tl_encode(tl_encoder encoder, tl_bytes utf8, bool may_use_references, tl_buffer *out);

/* A run of the source whose spelling edited text follows, so that a diff shows only the edit. */
typedef struct tl_model_text {
    tl_bytes raw;
    unsigned decoding;
    tl_bytes text; /* what the client was told that it says, in UTF-8 */
} tl_model_text;

/* Appends text in the page's encoding, escaped unless it `is_raw`. Lines that the model has keep
 * its bytes; others get its line end, and its references for characters beyond ASCII. `model` may
 * be NULL. */
void tl_spell(const tl_context *context, tl_encoder encoder, tl_bytes text, bool is_raw,
              const tl_model_text *model, tl_buffer *out);
