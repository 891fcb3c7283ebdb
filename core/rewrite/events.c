#include "rewrite/events.h"

tl_event *tl_add_event(tl_journal *journal, tl_event_kind kind, const tl_token *token,
                       uint64_t offset, size_t extra) {
    size_t size = sizeof(tl_event) + ((extra + 7) & ~(size_t)7);
    if (TL_UNLIKELY(!tl_buffer_reserve(&journal->events, size))) {
        tl_fail(journal->stream.context, TL_OUT_OF_MEMORY);
        return NULL;
    }
    tl_event *event = (tl_event *)(journal->events.data + journal->events.length);
    journal->last = end_position(journal);
    journal->events.length += size;
    *event = (tl_event){.kind = kind};
    if (token && token->offset >= journal->claimed) {
        event->start = token->offset;
        event->end = journal->claimed = tl_token_end(token);
    } else {
        event->start = event->end = offset > journal->claimed ? offset : journal->claimed;
        if (journal->claimed > journal->token->offset && journal->token->kind != TL_TOKEN_TEXT)
            event->flags = TL_EVENT_LATE;
    }
    return event;
}

tl_event *tl_add_element_event(tl_journal *journal, tl_event_kind kind, tl_handle element,
                               const tl_token *token, uint64_t offset, tl_bytes copied_tag) {
    const tl_stream *stream = &journal->stream;
    const tl_stream_element *record = tl_stream_at(stream, element);
    bool is_known = record->name < TL_KNOWN_NAMES;
    tl_bytes name = is_known ? (tl_bytes){0}
                             : tl_name_text(&stream->context->names, record->name, record->space);
    bool was_matched =
        kind != TL_EVENT_CLOSE && kind != TL_EVENT_END_TAG_READ && !journal->is_resting;
    size_t match_count = was_matched ? stream->matched_count : 0;
    size_t extra = match_count * sizeof(uint32_t) + name.length + copied_tag.length;
    tl_event *event = tl_add_event(journal, kind, token, offset, extra);
    if (!event)
        return NULL;
    event->element = (uint32_t)element;
    event->name = is_known ? record->name : TL_NO_NAME;
    event->space = record->space;
    event->flags |= record->in_template ? TL_EVENT_IN_TEMPLATE : 0;
    if (extra) {
        event->match_count = (uint32_t)match_count;
        event->name_length = (uint32_t)name.length;
        event->tag_length = copied_tag.length;
        memcpy(event + 1, stream->matched, match_count * sizeof(uint32_t));
        if (name.length)
            memcpy((uint8_t *)tl_event_name(event).data, name.data, name.length);
        if (copied_tag.length)
            memcpy((uint8_t *)tl_event_tag(event).data, copied_tag.data, copied_tag.length);
    }
    return event;
}
