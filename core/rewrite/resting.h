/* A resting journal skips what it would record, and catches up when it wakes: see tl_journal_rest.
 */
#pragma once

#include "rewrite/events.h"

/* Accounts for the bytes that were skipped. */
void tl_record_skipped(tl_journal *journal);
/* Also records the elements that are still open, and ends the rest. */
void tl_catch_up(tl_journal *journal);

static inline void wake(tl_journal *journal) {
    if (journal->has_rested)
        tl_catch_up(journal);
}

static inline void skip(tl_journal *journal, const tl_token *token) {
    journal->claimed = tl_token_end(token);
    journal->has_skipped = true;
    journal->skipped_end_count = 0;
}

/* The head takes children after its end, a template shuts scopes out, and the others ignore a line
 * feed after their start. */
static inline bool is_always_recorded(tl_name name) {
    return name == TL_HEAD || name == TL_TEMPLATE || tl_categories(name) & TL_IS_NEWLINE_IGNORING;
}

static inline bool may_skip_open(const tl_journal *journal, tl_place place,
                                 const tl_element *element) {
    return journal->is_resting && element->origin == TL_FROM_TAG &&
           place.parent == journal->innermost && !is_always_recorded(element->name);
}

static inline tl_handle skip_open(tl_journal *journal, tl_handle handle,
                                  const tl_element *element) {
    element_data *data = data_of(journal, handle);
    data->skipped.tag_offset = element->offset;
    data->skipped.link = (uint32_t)journal->innermost;
    data->skipped.is_empty = element->is_empty;
    journal->innermost = handle;
    skip(journal, element->tag);
    return handle;
}

/* Paragraphs, items and cells end this way all the time. */
static inline bool skip_virtual_end(tl_journal *journal, tl_handle element) {
    const tl_stream_element *record = tl_stream_at(&journal->stream, element);
    if (!(tl_categories(record->name) & TL_IS_THOROUGHLY_IMPLIED_END) ||
        record->space != TL_NAMESPACE_HTML || journal->claimed != journal->token->offset ||
        journal->skipped_end_count == TL_MOST_SKIPPED_ENDS)
        return false;
    journal->skipped_ends[journal->skipped_end_count++] = record->name;
    return true;
}
