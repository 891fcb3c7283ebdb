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

/* The source's bytes for pieces of text. */
typedef struct tl_spellings {
    tl_set texts;
    tl_bytes *raw;
    size_t capacity;
} tl_spellings;

/* Bytes that were read as U+FFFD, and the character of the text that came next. */
typedef struct tl_invalid_bytes {
    tl_bytes raw, next;
} tl_invalid_bytes;

/* A run of the source whose spelling edited text follows, so that a diff shows only the edit.
 * Start from all zeros, and set the first three, which it borrows. */
typedef struct tl_model_text {
    tl_bytes raw;
    unsigned decoding;
    tl_bytes text; /* what the client was told that it says, in UTF-8 */

    /* What has been learnt from it, at its first use. */
    bool is_learnt;
    tl_spellings lines, characters, code;
    tl_bytes line_end;
    tl_invalid_bytes *invalid;
    size_t invalid_count, invalid_capacity;
} tl_model_text;

void tl_model_text_free(tl_model_text *model);

/* Appends text in the page's encoding, escaped unless it `is_raw`. Lines and template code that the
 * model has keep its bytes; other lines get its line end, its references for characters beyond
 * ASCII, and its invalid bytes. `model` may be NULL. */
void tl_spell(const tl_context *context, tl_encoder encoder, tl_bytes text, bool is_raw,
              tl_model_text *model, tl_buffer *out);
