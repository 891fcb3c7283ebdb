#include "rewrite/resting.h"

void tl_record_skipped(tl_journal *journal) {
    if (journal->has_skipped)
        tl_add_event(journal, TL_EVENT_SKIPPED, NULL, 0, 0);
    journal->has_skipped = false;
}

static void record_still_open(tl_journal *journal) {
    tl_handle next = 0, parent = journal->innermost;
    while (parent != journal->last_recorded) { /* turn the links around */
        tl_handle element = parent;
        parent = data_of(journal, element)->skipped.link;
        data_of(journal, element)->skipped.link = (uint32_t)next;
        next = element;
    }
    while (next) {
        tl_handle element = next;
        element_data data = *data_of(journal, element);
        data_of(journal, element)->wait = 0;
        tl_event *event =
            tl_add_element_event(journal, TL_EVENT_OPEN, element, NULL, 0, (tl_bytes){0});
        if (event) {
            event->parent = (uint32_t)parent;
            event->tag_offset = data.skipped.tag_offset;
            event->flags |= TL_EVENT_COPIED | (data.skipped.is_empty ? TL_EVENT_EMPTY : 0);
        }
        parent = element;
        next = data.skipped.link;
    }
}

void tl_catch_up(tl_journal *journal) {
    journal->is_resting = true; /* These elements matched nothing. */
    tl_record_skipped(journal);
    record_still_open(journal);
    for (size_t i = 0; i < journal->skipped_end_count; i++) {
        tl_event *event =
            tl_add_event(journal, TL_EVENT_IMPLIED_END, NULL, journal->token->offset, 0);
        if (event)
            event->name = journal->skipped_ends[i];
    }
    journal->skipped_end_count = 0;
    journal->is_resting = journal->has_rested = false;
}

void tl_journal_rest(tl_journal *journal, tl_handle innermost) {
    if (journal->tail != UINT64_MAX)
        return;
    if (!journal->has_rested)
        journal->last_recorded = journal->innermost = innermost;
    journal->is_resting = journal->has_rested = true;
}
