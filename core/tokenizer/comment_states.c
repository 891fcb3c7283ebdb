/* The states inside a comment. Its text is all that lies before the dashes that close it. */
#include "tokenizer/states.h"

static tl_state comment_state, comment_end_dash_state, comment_end_state;

/* `closing` bytes before the cursor are not part of the text. */
static void emit_comment(tl_tokenizer *t, int c, size_t closing) {
    t->pending.content_end = length_so_far(t) - closing;
    if (c == END_OF_INPUT)
        emit_before_cursor(t);
    else
        emit(t);
}

static void emit_unfinished_comment(tl_tokenizer *t, size_t closing) {
    parse_error(t, TL_ERROR_EOF_IN_COMMENT);
    emit_comment(t, END_OF_INPUT, closing);
}

void tl_bogus_comment_state(tl_tokenizer *t, int c) {
    if (c == '>' || c == END_OF_INPUT)
        emit_comment(t, c, 0);
    else
        t->cursor = tl_find(t->cursor, t->end, '>');
}

static void comment_start_dash_state(tl_tokenizer *t, int c) {
    if (c == '>') {
        parse_error(t, TL_ERROR_ABRUPT_CLOSING_OF_EMPTY_COMMENT);
        emit_comment(t, c, 1);
    } else {
        reconsume_in(t, comment_end_dash_state);
    }
}

void tl_comment_start_state(tl_tokenizer *t, int c) {
    if (c == '-') {
        switch_to(t, comment_start_dash_state);
    } else if (c == '>') {
        parse_error(t, TL_ERROR_ABRUPT_CLOSING_OF_EMPTY_COMMENT);
        emit_comment(t, c, 0);
    } else {
        reconsume_in(t, comment_state);
    }
}

static void comment_state(tl_tokenizer *t, int c) {
    if (c == '-')
        switch_to(t, comment_end_dash_state);
    else if (c == END_OF_INPUT)
        emit_unfinished_comment(t, 0);
    else
        t->cursor = tl_find(t->cursor, t->end, '-');
}

static void comment_end_dash_state(tl_tokenizer *t, int c) {
    if (c == '-')
        switch_to(t, comment_end_state);
    else if (c == END_OF_INPUT)
        emit_unfinished_comment(t, 1);
    else
        reconsume_in(t, comment_state);
}

static void comment_end_bang_state(tl_tokenizer *t, int c) {
    if (c == '>') {
        parse_error(t, TL_ERROR_INCORRECTLY_CLOSED_COMMENT);
        emit_comment(t, c, 3);
    } else if (c == END_OF_INPUT) {
        emit_unfinished_comment(t, 3);
    } else {
        reconsume_in(t, comment_state);
    }
}

/* The four "comment less-than sign" states only serve to notice this. */
static bool follows_nested_opening(const tl_tokenizer *t) {
    return length_so_far(t) >= t->pending.content_start + 4 &&
           memcmp(t->cursor - 4, "<!--", 4) == 0;
}

static void comment_end_state(tl_tokenizer *t, int c) {
    if (c != '>' && c != END_OF_INPUT && follows_nested_opening(t))
        parse_error(t, TL_ERROR_NESTED_COMMENT);
    if (c == '>')
        emit_comment(t, c, 2);
    else if (c == '!')
        switch_to(t, comment_end_bang_state);
    else if (c == '-')
        t->cursor++;
    else if (c == END_OF_INPUT)
        emit_unfinished_comment(t, 2);
    else
        reconsume_in(t, comment_state);
}
