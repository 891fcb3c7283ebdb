/* The tokenizer's view of the input: which bytes it has at hand, and where they lie. */
#include "tokenizer/states.h"

static void advance(const tl_tokenizer *t, tl_position *position, uint64_t offset) {
    if (position->offset < t->bom_length && offset >= t->bom_length) {
        position->offset = t->bom_length;
        position->characters = 1;
    }
    if (position->offset < offset)
        tl_position_advance(position, t->context->encoding.family,
                            tl_tokenizer_bytes(t, position->offset, offset));
}

tl_position tl_tokenizer_token_position(tl_tokenizer *t) {
    if (t->latest.offset > t->anchor.offset && t->latest.offset <= t->token_offset)
        t->anchor = t->latest;
    advance(t, &t->anchor, t->token_offset);
    return t->anchor;
}

tl_position tl_tokenizer_locate(tl_tokenizer *t, uint64_t offset) {
    tl_position anchor = tl_tokenizer_token_position(t);
    if (offset <= anchor.offset)
        return anchor;
    if (t->latest.offset < anchor.offset || t->latest.offset > offset)
        t->latest = anchor;
    advance(t, &t->latest, offset);
    return t->latest;
}

/* Where the token being read stands in the input, whatever becomes of the window. */
typedef struct {
    uint64_t start, cursor, mark;
} progress;

static progress progress_of(const tl_tokenizer *t) {
    uint64_t start = tl_tokenizer_offset(t);
    return t->state ? (progress){start, offset_of(t, t->cursor), offset_of(t, t->mark)}
                    : (progress){start, start, start};
}

static void set_window(tl_tokenizer *t, tl_bytes bytes, uint64_t offset, progress so_far) {
    t->window = bytes.data;
    t->end = bytes.data + bytes.length;
    t->window_offset = offset;
    t->start = bytes.data + (so_far.start - offset);
    t->cursor = bytes.data + (so_far.cursor - offset);
    t->mark = bytes.data + (so_far.mark - offset);
    t->takes_shortcut = false;
}

/* Puts what is still needed into `held`, with room for `extra` more bytes. */
static bool hold(tl_tokenizer *t, size_t extra) {
    progress so_far = progress_of(t);
    t->token_offset = so_far.start;
    tl_tokenizer_token_position(t);

    uint64_t from = t->keep_from < so_far.start ? t->keep_from : so_far.start;
    if (from < t->window_offset)
        from = t->window_offset;
    tl_bytes needed = tl_tokenizer_bytes(t, from, offset_of(t, t->end));
    if (t->window != t->held.data) {
        t->held.length = 0;
        tl_buffer_append(&t->held, needed);
    } else if (from - t->window_offset >= needed.length) {
        memmove(t->held.data, needed.data, needed.length);
        t->held.length = needed.length;
    } else {
        /* Moving more than is dropped would not be linear. */
        from = t->window_offset;
    }
    tl_buffer_reserve(&t->held, extra);
    if (t->held.failed) {
        tl_fail(t->context, TL_OUT_OF_MEMORY);
        set_window(t, TL_LITERAL(""), so_far.start,
                   (progress){so_far.start, so_far.start, so_far.start});
        return false;
    }
    set_window(t, tl_buffer_bytes(&t->held), from, so_far);
    return true;
}

void tl_hold_unread_input(tl_tokenizer *t) {
    hold(t, 0);
}

void tl_tokenizer_feed(tl_tokenizer *t, tl_bytes chunk, bool is_last) {
    if (t->context->status != TL_OK || t->is_last)
        return;
    t->is_last = is_last;
    if (!chunk.length || !hold(t, 0))
        return;
    if (t->window == t->end) {
        set_window(t, chunk, t->window_offset, progress_of(t));
        /* Nothing of the next token has been read, and no byte-order mark starts with ASCII. */
        if (*chunk.data < 0x80 && t->content == TL_CONTENT_DATA) {
            t->state = NULL;
            allow_shortcut(t);
        }
    } else if (hold(t, chunk.length)) {
        tl_buffer_append(&t->held, chunk);
        t->end += chunk.length;
    }
}

void tl_tokenizer_insert(tl_tokenizer *t, tl_bytes markup) {
    if (!t->takes_insertions)
        tl_fail(t->context, TL_CLIENT_FAILED);
    if (t->context->status != TL_OK || !markup.length)
        return;
    /* Whatever was read beyond the last token no longer comes next. */
    t->state = NULL;
    t->diagnosis.count = 0;
    t->opaque = (tl_opaque_search){0};
    t->code_free_until = 0;
    t->code_after_text.length = 0;
    if (!hold(t, markup.length))
        return;
    t->latest = t->anchor;
    uint8_t *gap = t->held.data + (t->start - t->window);
    memmove(gap + markup.length, gap, (size_t)(t->end - t->start));
    memcpy(gap, markup.data, markup.length);
    t->held.length += markup.length;
    set_window(t, tl_buffer_bytes(&t->held), t->window_offset, progress_of(t));
}
