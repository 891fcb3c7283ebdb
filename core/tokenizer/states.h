/* What the states share. They carry the standard's names, but only find where a token ends:
 * references.c has the character reference states, and declarations.c the doctype states.
 * https://html.spec.whatwg.org/multipage/parsing.html#tokenization */
#pragma once

#include "tokenizer/tokenizer.h"

enum { END_OF_INPUT = -1 };

tl_state tl_data_state, tl_rcdata_state, tl_rawtext_state, tl_script_data_state;
tl_state tl_plaintext_state, tl_cdata_section_state, tl_tag_name_state;
tl_state tl_markup_declaration_open_state, tl_processing_instruction_open_state;
tl_state tl_comment_start_state, tl_bogus_comment_state, tl_front_matter_state;

/* Moves the unread input out of the client's chunk. */
void tl_hold_unread_input(tl_tokenizer *t);

/* The delimited span at the cursor. If that cannot be told yet, it makes the tokenizer wait. */
tl_opaque tl_opaque_at_cursor(tl_tokenizer *t, bool is_in_text);

/* Lets the shortcut read as far as no template code can start. */
void tl_limit_shortcut(tl_tokenizer *t);

static inline uint64_t offset_of(const tl_tokenizer *t, const uint8_t *p) {
    return t->window_offset + (uint64_t)(p - t->window);
}

static inline size_t length_so_far(const tl_tokenizer *t) {
    return (size_t)(t->cursor - t->start);
}

/* A stream meets this limit wherever a chunk ends. So that the outcome is the same for any chunks,
 * it is also checked before another limit is, and before the cursor goes back. */
static inline void check_held_bytes(tl_tokenizer *t) {
    if (t->pending.kind != TL_TOKEN_TEXT && length_so_far(t) > t->context->limits.held_bytes)
        tl_fail(t->context, TL_TOO_MUCH_HELD_BACK);
}

static inline bool has_delimiters(const tl_tokenizer *t) {
    return t->context->syntax.delimiter_count > 0;
}

static inline void allow_shortcut(tl_tokenizer *t) {
    t->shortcut_end = t->end;
    t->takes_shortcut = t->longest_common_token && t->content == TL_CONTENT_DATA &&
                        t->end - t->window >= TL_WIDEST_BLOCK;
    if (TL_UNLIKELY(t->context->syntax.marks != NULL) && t->takes_shortcut)
        tl_limit_shortcut(t);
}

static inline void switch_to(tl_tokenizer *t, tl_state *state) {
    t->cursor++;
    t->state = state;
}

static inline void reconsume_in(tl_tokenizer *t, tl_state *state) {
    t->state = state;
}

static inline void error_at(tl_tokenizer *t, const uint8_t *p, enum tl_error_code code) {
    if (t->context->reporter.error)
        tl_note_error(&t->diagnosis, offset_of(t, p), code);
}

static inline void parse_error(tl_tokenizer *t, enum tl_error_code code) {
    error_at(t, t->cursor, code);
}

/* Turns the pending token into markup whose content starts `content_start` bytes in. */
static inline void create_token(tl_tokenizer *t, tl_token_kind kind, size_t content_start) {
    t->pending =
        (tl_token){.kind = kind, .content_start = content_start, .content_end = content_start};
}

/* The token ends before the cursor, and the data state follows. */
static inline void emit_before_cursor(tl_tokenizer *t) {
    t->is_complete = true;
    t->content = TL_CONTENT_DATA;
}

static inline void emit(tl_tokenizer *t) {
    t->cursor++;
    emit_before_cursor(t);
}

/* The standard drops a tag or instruction that the input cuts short; its bytes become cruft. */
static inline void discard_at_end(tl_tokenizer *t, enum tl_error_code code) {
    parse_error(t, code);
    create_token(t, TL_TOKEN_CRUFT, 0);
    t->pending.content_end = length_so_far(t);
    emit_before_cursor(t);
}
