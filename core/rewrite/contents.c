/* Looking ahead in the journal, from the event of an element that is wanted whole. */
#include "rewrite/editing.h"
#include "tokenizer/decode.h"

typedef struct marks {
    bool *is_inside; /* by handle */
    size_t count, capacity;
} marks;

static bool mark(marks *self, uint32_t handle, bool is_inside) {
    if (!TL_RESERVE(self->is_inside, self->capacity, (size_t)handle + 1))
        return false;
    for (; self->count <= handle; self->count++)
        self->is_inside[self->count] = false;
    self->is_inside[handle] = is_inside;
    return true;
}

static bool is_marked(const marks *self, uint32_t handle) {
    return handle < self->count && self->is_inside[handle];
}

static bool closes(const tl_event *event, const tl_event *first) {
    return event->kind == TL_EVENT_CLOSE && event->element == first->element;
}

void tl_editor_text_within(const tl_editor *editor, tl_buffer *out) {
    const tl_journal *journal = &editor->journal;
    const tl_output *output = &editor->writer.output;
    uint64_t position = journal->next;
    const tl_event *first = tl_journal_at(journal, position), *event = first;
    marks inside = {0};
    out->failed |= !mark(&inside, first->element, true);
    while (!out->failed && !closes(event, first)) {
        position += tl_event_size(event);
        event = tl_journal_at(journal, position);
        if (event->kind == TL_EVENT_LEAF) {
            if (event->token_kind == TL_TOKEN_TEXT && is_marked(&inside, event->parent))
                tl_decode(&output->context->encoding,
                          tl_output_source(output, event->start + event->before_content,
                                           event->end - event->after_content),
                          event->decoding, out);
        } else if ((event->kind == TL_EVENT_OPEN || event->kind == TL_EVENT_MOVE) &&
                   event->element != first->element) {
            bool is_template = event->name == TL_TEMPLATE && event->space == TL_NAMESPACE_HTML;
            out->failed |=
                !mark(&inside, event->element, is_marked(&inside, event->parent) && !is_template);
        }
    }
    tl_free(inside.is_inside);
}

void tl_editor_source_within(const tl_editor *editor, tl_buffer *out) {
    const tl_journal *journal = &editor->journal;
    const tl_output *output = &editor->writer.output;
    uint64_t position = journal->next;
    const tl_event *first = tl_journal_at(journal, position), *event = first;
    while (!closes(event, first)) {
        position += tl_event_size(event);
        event = tl_journal_at(journal, position);
        /* The last "</body>" ends all that is still open, but for the html element. */
        if (event->kind == TL_EVENT_END_TAG_READ && position >= journal->tail &&
            (event->element == first->element || first->name != TL_HTML))
            break;
    }
    tl_decode(&output->context->encoding, tl_output_source(output, first->end, event->start),
              TL_DECODE_KEEP_NUL, out);
}
