/* The Ruby Slippers builder: what a grammar says. It never reorders or drops a token. */
#pragma once

#include "base/sink.h"
#include "slippers/grammar.h"
#include "whatwg/whatwg.h"

/* A rejected token, where several tags could be accepted. Valid during the callback only. */
typedef struct tl_question {
    const tl_token *token;
    const uint16_t *candidates; /* symbols, with the grammar's own choices first */
    size_t candidate_count;
    size_t depth; /* how many elements are open, given the inventions so far */
    const struct tl_trial *trial;
} tl_question;

typedef struct tl_open_element {
    tl_bytes name;
    /* While this stays the same, so do the element and all outside it. 0 for an invention. */
    uint64_t stamp;
} tl_open_element;

/* The open element at `index`, from 0 for the outermost to below the question's depth. */
tl_open_element tl_question_element(const tl_question *question, size_t index);

/* A client's replacement for the grammar's rules of thumb. All zeros is none. */
typedef struct tl_chooser {
    /* Returns a candidate's index, or their count to give up. It fails through tl_fail. */
    size_t (*choose)(void *client, const tl_question *question);
    void *client;
} tl_chooser;

/* The builder borrows the grammar too. `fragment` is as for tl_whatwg_new. Returns NULL, and fails
 * the context, if memory runs out. */
tl_builder *tl_slippers_new(tl_context *context, tl_tokenizer *tokenizer, tl_sink *sink,
                            const tl_fragment *fragment, const tl_grammar *grammar,
                            tl_chooser chooser);

/* The grammar of a builder that tl_slippers_new has made. */
const tl_grammar *tl_slippers_grammar(const tl_builder *builder);
