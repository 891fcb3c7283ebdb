/* What a template language adds to the standard's states: its code, and front matter. */
#include "tokenizer/states.h"

/* Template code is looked for this far ahead, so that little of a script is searched in vain. */
enum { SHORTCUT_REACH = 1 << 13 };

tl_opaque tl_opaque_at_cursor(tl_tokenizer *t, bool is_in_text) {
    tl_bytes input = tl_bytes_between(t->cursor, t->end);
    if (!input.length)
        return (tl_opaque){0};
    if (!tl_may_open(&t->context->syntax, *t->cursor)) {
        /* A character is stepped over whole, so all its bytes must be at hand. */
        t->needs_input = *t->cursor >= 0x80 && input.length < 4 && !t->is_last;
        return (tl_opaque){.needs_input = t->needs_input};
    }
    tl_opaque_place place = {input, offset_of(t, t->cursor),
                             t->cursor > t->start ? t->cursor[-1] : 0, t->is_last, is_in_text};
    tl_opaque opaque = tl_read_opaque(t->context, &t->opaque, &place);
    /* Only code that the end of input may close can grow so long. */
    size_t held = opaque.needs_input ? input.length : opaque.length;
    if (held > TL_OPAQUE_LOOKAHEAD && held > t->context->limits.held_bytes)
        tl_fail(t->context, TL_TOO_MUCH_HELD_BACK);
    t->needs_input = opaque.needs_input;
    return opaque;
}

/* Where no delimiter opens, a template's tokens are those of any page. */
void tl_limit_shortcut(tl_tokenizer *t) {
    uint64_t start = tl_tokenizer_offset(t), known = t->code_free_until;
    const uint8_t *from = t->start + (known > start ? known - start : 0);
    const uint8_t *reach = t->end - t->start > SHORTCUT_REACH ? t->start + SHORTCUT_REACH : t->end;
    t->shortcut_end = from < reach ? tl_find_opening(&t->context->syntax, from, reach) : from;
    t->code_free_until = offset_of(t, t->shortcut_end);
    t->takes_shortcut = t->shortcut_end - t->window >= TL_WIDEST_BLOCK && start > t->bom_length;
}

static bool is_line_end(int c) {
    return c == '\n' || c == '\r';
}

static void leave_front_matter(tl_tokenizer *t) {
    t->cursor = t->start;
    reconsume_in(t, tl_data_state);
}

/* Where a fence starts, if one is all that a later line has before the cursor. */
static const uint8_t *closing_fence(const tl_tokenizer *t, tl_bytes fence) {
    const uint8_t *p = t->cursor;
    while (p > t->start && (p[-1] == ' ' || p[-1] == '\t'))
        p--;
    if ((size_t)(p - t->start) <= 2 * fence.length)
        return NULL;
    p -= fence.length;
    return is_line_end(p[-1]) && memcmp(p, fence.data, fence.length) == 0 ? p : NULL;
}

static void front_matter_body_state(tl_tokenizer *t, int c) {
    tl_bytes fence = t->context->syntax.marks->fence;
    const uint8_t *closing = is_line_end(c) || c == END_OF_INPUT ? closing_fence(t, fence) : NULL;
    if (closing) {
        create_token(t, TL_TOKEN_OPAQUE, fence.length);
        t->pending.content_end = (size_t)(closing - t->start);
        t->cursor = closing + fence.length;
        emit_before_cursor(t);
    } else if (c == END_OF_INPUT || length_so_far(t) >= TL_OPAQUE_LOOKAHEAD) {
        leave_front_matter(t);
    } else {
        t->cursor++;
    }
}

void tl_front_matter_state(tl_tokenizer *t, int c) {
    tl_bytes fence = t->context->syntax.marks->fence;
    size_t length = length_so_far(t);
    if (length < fence.length ? c == fence.data[length]
                              : (c == ' ' || c == '\t') && length < TL_OPAQUE_LOOKAHEAD)
        t->cursor++;
    else if (length >= fence.length && is_line_end(c))
        switch_to(t, front_matter_body_state);
    else
        leave_front_matter(t);
}
