/* A sink that queues the elements that may hold links, with the text inside them. What is a link
 * is for the client to say.
 *
 *     while (tl_finder_read(&finder, builder, &token)) {
 *         tl_finder_see(&finder, &token);
 *         builder->process(builder, &token);
 *     }
 *     ... read the candidates from `first` on that are not TL_CANDIDATE_OPEN; tl_finder_drop ...
 */
#pragma once

#include "links/query.h"
#include "links/tape.h"
#include "stream/stream.h"
#include "tokenizer/tokenizer.h"

enum {
    /* A candidate gives no more bytes of text than this, unless it is TL_CANDIDATE_RAW, */
    TL_LONGEST_CONTENT = 1 << 14,
    /* and none from further than this past its start, so that it cannot hold up the queue. */
    TL_CONTENT_REACH = 1 << 20,
};

/* In a candidate's text, NUL and one of these begin a new run. */
enum {
    TL_RUN_TEXT = 't', /* after a line break, a block's edge or an image */
    TL_RUN_ALT = 'a',
    /* Around an element that is not rendered, whose text is there for a candidate within it. */
    TL_RUN_HIDDEN_START = '(',
    TL_RUN_HIDDEN_END = ')',
};

enum {
    TL_CANDIDATE_LINK = 1,
    TL_CANDIDATE_DIRECTIVE = 2,
    TL_CANDIDATE_COMMENT = 4,
    TL_CANDIDATE_COPY = 8,     /* a repair made it from an earlier tag */
    TL_CANDIDATE_SEVERAL = 16, /* more than one rule fits */
    TL_CANDIDATE_OPEN = 32,    /* its text is not complete yet */
    TL_CANDIDATE_CUT = 64,     /* its text is not all there */
    TL_CANDIDATE_RAW = 128,    /* like a style sheet, it cannot nest, so its text may be long */
};

typedef struct tl_candidate {
    uint64_t offset, line, column;
    uint64_t source_start, source_end; /* the client's numbers for the token that made it */
    uint64_t markup_start;             /* its tag, or the whole comment */
    uint64_t text_start, text_floor;
    uint32_t markup_length;
    tl_link_values values;
    uint32_t text_length;
    uint16_t rule; /* one that fits */
    uint8_t space, flags;
} tl_candidate;

typedef struct tl_finder {
    tl_stream stream;
    /* Candidates are numbered from 1. Those from `first` to before `next` are in the queue. */
    uint64_t first, next;
    /* A client may set these before each token. */
    uint64_t source_start, source_end;

    /* The rest is private. */
    const tl_link_query *query;
    tl_tokenizer *tokenizer;
    tl_candidate *candidates;
    uint64_t first_stored;
    size_t capacity;
    tl_tape markup, text;
    tl_buffer scratch;
    size_t open_count;
    uint64_t oldest_open; /* no candidate before this one is open */
    uint64_t text_floor;  /* no future candidate takes text from before here */
    uint64_t deadline;    /* the offset from which tl_finder_see has work to do */
    uint64_t open_void;   /* a void element that is waiting for an end tag, or 0 */
    /* The formatting elements that a repair may be about to take text from, and give it to. */
    uint64_t last_closed, last_adopted;
} tl_finder;

/* Fails the context if memory runs out. Either way, finish with tl_finder_free. */
bool tl_finder_init(tl_finder *finder, tl_context *context, tl_tokenizer *tokenizer,
                    const tl_link_query *query);
/* Also takes a finder of all zeros. */
void tl_finder_free(tl_finder *finder);

void tl_finder_end_overdue(tl_finder *finder, const tl_token *token);

/* As tl_tokenizer_next, but it may leave out text that lies within no candidate. */
static inline bool tl_finder_read(tl_finder *finder, const tl_builder *builder, tl_token *token) {
    return (!finder->open_count && builder->merely_inserts_text &&
            tl_tokenizer_skip_to_tag(finder->tokenizer, token)) ||
           tl_tokenizer_next(finder->tokenizer, token);
}

/* Takes each token before the builder does. */
static inline void tl_finder_see(tl_finder *finder, const tl_token *token) {
    finder->last_closed = finder->last_adopted = 0;
    if (TL_UNLIKELY(token->offset >= finder->deadline || finder->open_void))
        tl_finder_end_overdue(finder, token);
}

/* These results last until the next token or drop. */
static inline tl_candidate *tl_finder_at(const tl_finder *finder, uint64_t number) {
    return &finder->candidates[number - finder->first_stored];
}
tl_bytes tl_candidate_markup(const tl_finder *finder, const tl_candidate *candidate);
/* UTF-8, with the marks of its runs. */
tl_bytes tl_candidate_text(const tl_finder *finder, const tl_candidate *candidate);
/* The same with up to as much again of the text that follows, which holds that of later ones. */
tl_bytes tl_candidate_text_and_more(const tl_finder *finder, const tl_candidate *candidate);

/* Takes candidates that are not open from the front of the queue. */
void tl_finder_drop(tl_finder *finder, size_t count);
