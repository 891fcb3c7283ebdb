/* Adding to a journal's queue. Only the journal's own files use this. */
#pragma once

#include "rewrite/journal.h"

typedef union element_data {
    uint64_t wait; /* of a recorded element: 1 more than the position of its event, if that waits */
    struct {
        uint64_t tag_offset;
        uint32_t link; /* to its parent */
        bool is_empty;
    } skipped;
} element_data;

static inline element_data *data_of(const tl_journal *journal, tl_handle element) {
    return tl_stream_data(&journal->stream, element);
}

static inline uint64_t end_position(const tl_journal *journal) {
    return journal->first + journal->events.length;
}

/* `token` has the event's bytes; without one, the event lies at `offset`. NULL is a failure. */
tl_event *tl_add_event(tl_journal *journal, tl_event_kind kind, const tl_token *token,
                       uint64_t offset, size_t extra);
tl_event *tl_add_element_event(tl_journal *journal, tl_event_kind kind, tl_handle element,
                               const tl_token *token, uint64_t offset, tl_bytes copied_tag);
