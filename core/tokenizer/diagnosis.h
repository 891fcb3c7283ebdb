/* The tokenizer's parse errors. The states note those that they meet; the rest lie in text that
 * they pass over, and are found in the finished token. All are then reported in source order. */
#pragma once

#include "base/context.h"
#include "base/token.h"

typedef struct tl_noted_error {
    uint64_t offset;
    size_t rank; /* orders errors at one offset */
    enum tl_error_code code;
} tl_noted_error;

/* All zeros is empty. */
typedef struct tl_diagnosis {
    tl_noted_error *errors;
    size_t count, capacity;
    tl_buffer scratch; /* its `failed` stands for the whole */
} tl_diagnosis;

struct tl_tokenizer;

void tl_note_error(tl_diagnosis *diagnosis, uint64_t offset, enum tl_error_code code);
void tl_report_token_errors(struct tl_tokenizer *tokenizer, const tl_token *token);
void tl_diagnosis_free(tl_diagnosis *diagnosis);
