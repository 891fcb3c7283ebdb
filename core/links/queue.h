/* The elements that may hold links, with their content, as a stream or a tree yields them. What is
 * a link is for the client to say. It reads the candidates from `first` on that are not
 * TL_CANDIDATE_OPEN, and then drops them. */
#pragma once

#include "base/sink.h"
#include "links/content.h"
#include "links/query.h"
#include "links/tape.h"

/* A candidate gives no more bytes of content than this, unless it is TL_CANDIDATE_RAW. */
enum { TL_LONGEST_CONTENT = 1 << 14 };

enum {
    TL_CANDIDATE_LINK = 1,
    TL_CANDIDATE_DIRECTIVE = 2,
    TL_CANDIDATE_COMMENT = 4,
    TL_CANDIDATE_COPY = 8,  /* its tag is not where it is: a repair or an edit made it */
    TL_CANDIDATE_BODY = 16, /* its body holds links */
    TL_CANDIDATE_OPEN = 32, /* its content is not complete yet */
    TL_CANDIDATE_CUT = 64,  /* its content is not all there */
    TL_CANDIDATE_RAW = 128, /* like a style sheet, it cannot nest, so its content may be long */
};

typedef struct tl_candidate {
    uint64_t offset;
    /* These are for whoever fills the queue to set. */
    uint64_t line, column, source_start, source_end;
    uint64_t markup_start; /* its tag, or the whole comment */
    uint64_t text_start, text_floor;
    tl_link_values values;
    uint32_t markup_length, text_length;
    tl_look look;
    uint8_t space, flags;
} tl_candidate;

typedef enum tl_selection { TL_OUTSIDE, TL_SELECTED, TL_EXCLUDED } tl_selection;

/* What is kept for each open element. The outermost is all zeros, but for its selection. */
typedef struct tl_link_level {
    uint64_t candidate;  /* its number if it collects content, or 0 */
    uint64_t text_start; /* where its content would begin */
    uint8_t selection;
    bool is_hidden; /* as seen from the nearest candidate around it */
    bool is_marked, arranges_children;
} tl_link_level;

typedef struct tl_link_queue {
    /* Candidates are numbered from 1. Those from `first` to before `next` are in the queue. */
    uint64_t first, next;
    size_t open_count;
    uint64_t text_floor; /* no future candidate takes content from before here */
    const tl_link_query *query;
    tl_context *context;
    tl_tape markup, text;

    /* The rest is private. */
    tl_candidate *candidates;
    uint64_t first_stored;
    size_t capacity;
    tl_buffer scratch;
    struct {
        tl_name name;
        uint8_t space;
        tl_look look;
    } last;
} tl_link_queue;

/* Both are borrowed. Whatever adds to the queue fails the context if memory runs out. */
void tl_link_queue_init(tl_link_queue *queue, tl_context *context, const tl_link_query *query);
/* Also takes a queue of all zeros. */
void tl_link_queue_free(tl_link_queue *queue);

/* The nearest match decides, and an exclusion counts only within what is selected. */
static inline tl_selection tl_select_for_links(tl_selection around, bool is_kept,
                                               bool is_excluded) {
    tl_selection result = is_kept ? TL_SELECTED : around;
    return is_excluded && result == TL_SELECTED ? TL_EXCLUDED : result;
}

/* These results last until the queue next changes. */

static inline tl_candidate *tl_link_queue_at(const tl_link_queue *queue, uint64_t number) {
    return &queue->candidates[number - queue->first_stored];
}

/* NULL if the candidate has had all its content. */
static inline tl_candidate *tl_link_queue_if_open(const tl_link_queue *queue, uint64_t number) {
    tl_candidate *candidate = number < queue->first ? NULL : tl_link_queue_at(queue, number);
    return candidate && candidate->flags & TL_CANDIDATE_OPEN ? candidate : NULL;
}

tl_bytes tl_candidate_markup(const tl_link_queue *queue, const tl_candidate *candidate);
tl_bytes tl_candidate_content(const tl_link_queue *queue, const tl_candidate *candidate);
/* The same with up to as much again of what follows, which holds the content of later ones. */
tl_bytes tl_candidate_content_and_more(const tl_link_queue *queue, const tl_candidate *candidate);

/* The steps of tl_link_queue_enter. */
void tl_link_queue_mark(tl_link_queue *queue, const tl_link_level *parent, tl_link_level *level,
                        const tl_element *element);
tl_candidate *tl_link_queue_consider(tl_link_queue *queue, tl_link_level *level,
                                     const tl_element *element, bool in_template);

/* Fills in an element's level, and returns its candidate if it is one. */
static inline tl_candidate *tl_link_queue_enter(tl_link_queue *queue, const tl_link_level *parent,
                                                tl_link_level *level, const tl_element *element,
                                                tl_selection selection, bool in_template) {
    *level = (tl_link_level){.selection = (uint8_t)selection};
    if (queue->open_count)
        tl_link_queue_mark(queue, parent, level, element);
    level->text_start = tl_tape_end(&queue->text);
    return tl_query_may_name(queue->query, element->name) && element->tag
               ? tl_link_queue_consider(queue, level, element, in_template)
               : NULL;
}

void tl_link_queue_leave(tl_link_queue *queue, const tl_link_level *level);

static inline bool tl_link_queue_wants_text(const tl_link_queue *queue,
                                            const tl_link_level *level) {
    return queue->open_count && !level->is_hidden;
}

void tl_link_queue_add_text(tl_link_queue *queue, const tl_encoding *encoding, tl_bytes raw,
                            unsigned decoding);
/* NULL unless the comment is wanted at that level. */
tl_candidate *tl_link_queue_add_comment(tl_link_queue *queue, const tl_link_level *level,
                                        tl_bytes markup, uint64_t offset);

/* Gives an open candidate no more content, and these flags. */
void tl_link_queue_finish(tl_link_queue *queue, uint64_t number, uint8_t flags);
/* Sets where on the tape a candidate's content ends. */
void tl_candidate_end_at(const tl_link_queue *queue, tl_candidate *candidate, uint64_t end);

/* Takes candidates that are not open from the front of the queue. */
void tl_link_queue_drop(tl_link_queue *queue, size_t count);
