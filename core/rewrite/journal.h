/* A queue of what the builder did, for a rewriter to replay in order.
 *
 * Replaying, rather than editing in the sink's callbacks, lets a rewriter wait at an element until
 * its end is known, and still run its handlers in document order. Events hold offsets, which never
 * fall; the bytes stay with the tokenizer. Bytes between events are text that the builder ignored.
 */
#pragma once

#include "stream/stream.h"
#include "tokenizer/tokenizer.h"

typedef enum tl_event_kind {
    TL_EVENT_OPEN,
    TL_EVENT_CLOSE,
    TL_EVENT_MOVE,
    TL_EVENT_END_TAG_READ,
    TL_EVENT_LATE_TAG, /* the start tag of a body that has started already */
    TL_EVENT_MATCHED,  /* such a tag has given the body matches, too late for its handlers */
    TL_EVENT_LEAF,
    TL_EVENT_STRAY,       /* a token that made no node; only a start tag has a name */
    TL_EVENT_SKIPPED,     /* all the tokens that went unrecorded, up to its end */
    TL_EVENT_IMPLIED_END, /* the virtual end of an element that went unrecorded */
    TL_EVENT_END,
} tl_event_kind;

enum {
    TL_EVENT_EMPTY = 1,        /* the element is void or self-closing */
    TL_EVENT_IN_TEMPLATE = 2,  /* the element is part of a template's contents */
    TL_EVENT_WAITS = 4,        /* the element is wanted whole, and has not ended yet */
    TL_EVENT_LATE = 8,         /* the token behind it belongs to an earlier event */
    TL_EVENT_CONTINUES = 16,   /* the next leaf is a further piece of the same text */
    TL_EVENT_UNFINISHED = 32,  /* the end of input cut the token short */
    TL_EVENT_COPIED = 64,      /* the element's tag was among the skipped tokens */
    TL_EVENT_AWAITS_TAG = 128, /* a virtual body, whose tag is likely to follow */
    /* A leaf's: text that the input has run dry in. Unless it is replayed, it grows as more comes.
     */
    TL_EVENT_GROWS = TL_EVENT_EMPTY,
};

/* Its matches, name and tag follow it in memory. */
typedef struct tl_event {
    uint64_t start, end; /* its own bytes; none for a virtual tag */
    union {
        uint64_t tag_offset; /* an element's: the same for all copies of one tag */
        uint64_t late_tag;   /* a virtual body's: the position of its TL_EVENT_LATE_TAG, or 0 */
        struct {
            uint32_t before_content, after_content; /* a leaf's: how long its delimiters are */
        };
    };
    uint64_t tag_length; /* only for a copied or moved element */
    uint32_t element, parent;
    tl_name name;         /* TL_NO_NAME if it is not a known one */
    uint32_t name_length; /* only then */
    uint32_t match_count;
    uint8_t kind; /* a tl_event_kind */
    uint8_t flags;
    union {
        uint8_t origin;     /* an element's tl_origin */
        uint8_t token_kind; /* a tl_token_kind */
    };
    union {
        uint8_t space;    /* an element's tl_namespace */
        uint8_t decoding; /* a leaf's TL_DECODE_ bits */
    };
} tl_event;

enum { TL_MOST_SKIPPED_ENDS = 4 };

/* A position counts the bytes of all events so far. */
typedef struct tl_journal {
    tl_stream stream;
    uint64_t next; /* the position of the first event not yet replayed; the client moves it */
    /* The position of a "</body>" or "</html>" that no content has followed, or UINT64_MAX. */
    uint64_t tail;
    bool has_ended;
    bool may_rest;   /* the client sets it if it will call tl_journal_rest whenever it can */
    bool text_flows; /* the client sets it to get the start of a text before its end has come */

    /* The rest is private. */
    const bool *wants_whole;
    tl_buffer events;
    uint64_t first, last; /* the positions of the events in `events` */
    const tl_token *token;
    bool is_in_noscript, is_early; /* the token: it lies in one; it is only the start of a text */
    uint64_t given;                /* the builder has had the unfinished text up to here */
    uint64_t blank;                /* or else it is all white space up to here */
    uint64_t growing;              /* 1 more than the position of the leaf that may grow, or 0 */
    uint64_t claimed, tail_offset;
    bool is_resting, has_rested, has_skipped;
    /* If it `has_rested`, the open elements between these went unrecorded. */
    tl_handle last_recorded, innermost;
    tl_handle visitor; /* an empty element that is being recorded without them */
    /* What a token has ended without a tag, in case that token is yet recorded. */
    tl_name skipped_ends[TL_MOST_SKIPPED_ENDS];
    size_t skipped_end_count;
    bool has_unclosed_head; /* it has a start tag, and no end tag so far */
    uint64_t awaiting_body; /* the position of its event, or 0 */
    size_t waiting_count;
    uint64_t wait_position, wait_offset;
} tl_journal;

/* `wants_whole` is borrowed, and has an item for each of the program's selectors. Give the builder
 * `&journal->stream.sink`. Whatever this returns, finish with tl_journal_free. */
bool tl_journal_init(tl_journal *journal, tl_context *context, const tl_program *program,
                     const bool *wants_whole);
void tl_journal_free(tl_journal *journal);
/* For the browser's builder, before the first token: see tl_whatwg_confine_noscript. */
void tl_journal_confine_noscript(tl_journal *journal, tl_builder *builder);

/* Forgets replayed events, and records a batch of tokens. False if the tokenizer has no more for
 * now, or the context has failed. */
bool tl_journal_record(tl_journal *journal, tl_tokenizer *tokenizer, tl_builder *builder);

/* Says that all events are replayed, and that the client will merely copy what follows within
 * `innermost`, until a selector matches or the builder makes a repair. Till then nothing is
 * recorded; at that point the elements that are still open are, as if their tags had no bytes.
 * An empty element may come before them, and then has `innermost` for its parent. */
void tl_journal_rest(tl_journal *journal, tl_handle innermost);

/* NULL past the last. An event is valid until the next tl_journal_record. */
static inline tl_event *tl_journal_at(const tl_journal *journal, uint64_t position) {
    size_t index = (size_t)(position - journal->first);
    return index < journal->events.length ? (tl_event *)(journal->events.data + index) : NULL;
}

static inline size_t tl_event_size(const tl_event *event) {
    size_t extra = event->match_count * sizeof(uint32_t) + event->name_length + event->tag_length;
    return sizeof *event + ((extra + 7) & ~(size_t)7);
}

static inline const uint32_t *tl_event_matches(const tl_event *event) {
    return (const uint32_t *)(event + 1);
}

/* In UTF-8. */
static inline tl_bytes tl_event_name(const tl_event *event) {
    if (event->name)
        return tl_name_text(NULL, event->name, event->space);
    return (tl_bytes){(const uint8_t *)(tl_event_matches(event) + event->match_count),
                      event->name_length};
}

static inline tl_bytes tl_event_tag(const tl_event *event) {
    const uint8_t *name = (const uint8_t *)(tl_event_matches(event) + event->match_count);
    return (tl_bytes){name + event->name_length, (size_t)event->tag_length};
}
