/* A sink that fills a queue of link candidates from a stream.
 *
 *     while (tl_finder_read(&finder, builder, &token)) {
 *         tl_finder_see(&finder, &token);
 *         builder->process(builder, &token);
 *     }
 */
#pragma once

#include "links/queue.h"
#include "stream/stream.h"
#include "tokenizer/tokenizer.h"

/* A candidate gets no content from further than this past its start, so that it cannot hold up the
 * queue. Nothing can open within one that is raw, so that may go further. */
enum { TL_CONTENT_REACH = 1 << 20, TL_RAW_CONTENT_REACH = 1 << 23 };

typedef struct tl_finder {
    tl_stream stream;
    tl_link_queue queue;
    /* A client may set these before each token, for its candidates. */
    uint64_t source_start, source_end;

    /* The rest is private. */
    tl_tokenizer *tokenizer;
    uint64_t oldest_open; /* no candidate before this one is open */
    uint64_t deadline;    /* the offset from which tl_finder_see has work to do */
    uint64_t open_void;   /* a void element that is waiting for an end tag, or 0 */
    /* The formatting elements that a repair may be about to take content from, and give it to. */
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
    return (!finder->queue.open_count && builder->merely_inserts_text &&
            tl_tokenizer_skip_to_tag(finder->tokenizer, token)) ||
           tl_tokenizer_next(finder->tokenizer, token);
}

/* Takes each token before the builder does. */
static inline void tl_finder_see(tl_finder *finder, const tl_token *token) {
    finder->last_closed = finder->last_adopted = 0;
    if (TL_UNLIKELY(token->offset >= finder->deadline || finder->open_void))
        tl_finder_end_overdue(finder, token);
}
