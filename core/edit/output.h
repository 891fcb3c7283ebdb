/* A stream's output: spans of the input and new bytes, with a joint at each seam that needs one. */
#pragma once

#include "edit/seam.h"
#include "tokenizer/tokenizer.h"

#define TL_NEW_BYTES UINT64_MAX

/* Start from all zeros and set the first four. It owns nothing. */
typedef struct tl_output {
    tl_context *context;
    const tl_tokenizer *tokenizer; /* it must keep the input from `unwritten` on */
    /* `offset` is where the bytes lie in the input, or TL_NEW_BYTES. It fails through tl_fail. */
    void (*emit)(void *client, tl_bytes bytes, uint64_t offset);
    void *client;
    /* The input before `done` has been kept or dropped; from `unwritten` on, it is kept. */
    uint64_t unwritten, done;
    bool is_at_seam;
    tl_seam seam;
    uint64_t marked_at;
} tl_output;

/* Emits the input that has been kept. */
void tl_output_flush(tl_output *output);
/* Keeps the input up to `end`, after a seam. */
void tl_output_resume(tl_output *output, uint64_t end);
void tl_output_drop(tl_output *output, uint64_t end);
void tl_output_write(tl_output *output, tl_bytes bytes);
/* Says what the output so far ends in, where its bytes do not tell. */
void tl_output_mark(tl_output *output, tl_ending ending);

static inline void tl_output_keep(tl_output *output, uint64_t end) {
    if (end <= output->done)
        return;
    if (output->is_at_seam)
        tl_output_resume(output, end);
    output->done = end;
}

static inline tl_bytes tl_output_source(const tl_output *output, uint64_t start, uint64_t end) {
    return tl_tokenizer_bytes(output->tokenizer, start, end);
}
