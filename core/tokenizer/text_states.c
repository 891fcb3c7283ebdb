/* The states that read text. `mark` follows the cursor, but stays at a "<" or "]" that may turn
 * out to end the text. */
#include "tokenizer/states.h"

static tl_state tag_open_state, end_tag_open_state;
static tl_state script_data_escaped_state, script_data_double_escaped_state;

static void append_and_switch_to(tl_tokenizer *t, tl_state *state) {
    switch_to(t, state);
    t->mark = t->cursor;
}

/* Appends everything before `stop`. The byte there, if any, is consumed on the way to `state`. */
static void run_until(tl_tokenizer *t, const uint8_t *stop, tl_state *state) {
    t->cursor = t->mark = stop;
    if (stop < t->end)
        switch_to(t, state);
}

static void emit_all_as_text(tl_tokenizer *t) {
    t->mark = t->cursor;
    emit_before_cursor(t);
}

/* Markup starts at the mark. Text before it is emitted first, and the few bytes since the mark
 * are read again. Returns whether there was such text. */
static bool emit_text_before_mark(tl_tokenizer *t) {
    if (t->mark == t->start)
        return false;
    t->cursor = t->mark;
    emit_before_cursor(t);
    return true;
}

static void data_state_with_delimiters(tl_tokenizer *t, int c) {
    t->mark = t->cursor;
    tl_opaque opaque = t->code_after_text;
    t->code_after_text.length = 0;
    if (!opaque.length)
        opaque = tl_opaque_at_cursor(t, true);
    if (t->needs_input)
        return;
    if (opaque.length && emit_text_before_mark(t)) {
        t->code_after_text = opaque;
        return;
    }
    if (opaque.length) {
        create_token(t, TL_TOKEN_OPAQUE, opaque.content_start);
        t->pending.content_end = opaque.content_end;
        t->cursor += opaque.length;
        emit_before_cursor(t);
    } else if (c == '<') {
        switch_to(t, tag_open_state);
    } else {
        t->cursor += tl_character_length(t->context->encoding.family, t->cursor, t->end);
        t->cursor = tl_skip_plain(t->context, t->cursor, t->end, '<');
    }
}

void tl_data_state(tl_tokenizer *t, int c) {
    if (c == END_OF_INPUT)
        emit_all_as_text(t);
    else if (has_delimiters(t))
        data_state_with_delimiters(t, c);
    else
        run_until(t, tl_find(t->cursor, t->end, '<'), tag_open_state);
}

static void create_tag(tl_tokenizer *t, tl_token_kind kind) {
    create_token(t, kind, length_so_far(t));
    t->attribute_count = 0;
    reconsume_in(t, tl_tag_name_state);
}

/* A "<" that opens nothing stays in the text, where diagnosis.c finds it. */
static void tag_open_state(tl_tokenizer *t, int c) {
    if (c == '/')
        switch_to(t, end_tag_open_state);
    else if (c != '!' && c != '?' && !tl_is_alpha(c))
        reconsume_in(t, tl_data_state);
    else if (emit_text_before_mark(t))
        return;
    else if (c == '!')
        switch_to(t, tl_markup_declaration_open_state);
    else if (c == '?')
        switch_to(t, tl_processing_instruction_open_state);
    else
        create_tag(t, TL_TOKEN_START_TAG);
}

/* With delimiters, "</{{ name }}>" is text like its start tag, not a comment. */
static void end_tag_open_state(tl_tokenizer *t, int c) {
    if (c == '>' || c == END_OF_INPUT ||
        (has_delimiters(t) && tl_opaque_at_cursor(t, true).length)) {
        reconsume_in(t, tl_data_state);
    } else if (t->needs_input || emit_text_before_mark(t)) {
        return;
    } else if (tl_is_alpha(c)) {
        create_tag(t, TL_TOKEN_END_TAG);
    } else {
        parse_error(t, TL_ERROR_INVALID_FIRST_CHARACTER_OF_TAG_NAME);
        create_token(t, TL_TOKEN_COMMENT, length_so_far(t));
        reconsume_in(t, tl_bogus_comment_state);
    }
}

void tl_plaintext_state(tl_tokenizer *t, int c) {
    if (c == END_OF_INPUT)
        emit_all_as_text(t);
    else
        t->cursor = t->mark = t->end;
}

typedef enum { NAME_DIFFERS, NAME_GOES_ON, NAME_ENDS } name_match;

/* Compares one more byte of a name that starts `skipped` bytes after the mark. The standard
 * gathers all the letters first, but after one that differs they change nothing. */
static name_match match_name(const tl_tokenizer *t, int c, size_t skipped, tl_bytes name) {
    size_t matched = (size_t)(t->cursor - t->mark) - skipped;
    if (matched < name.length)
        return c >= 0 && tl_lower((uint8_t)c) == tl_lower(name.data[matched]) ? NAME_GOES_ON
                                                                              : NAME_DIFFERS;
    return matched && (tl_is_space(c) || c == '/' || c == '>') ? NAME_ENDS : NAME_DIFFERS;
}

/* All four "end tag open" and "end tag name" states. The appropriate end tag is then read from
 * the data state, like any other. */
static void match_end_tag(tl_tokenizer *t, int c, tl_state *text_state) {
    switch (match_name(t, c, 2, tl_buffer_bytes(&t->end_tag_name))) {
    case NAME_GOES_ON:
        t->cursor++;
        break;
    case NAME_DIFFERS:
        reconsume_in(t, text_state);
        break;
    case NAME_ENDS:
        t->cursor = t->mark;
        emit_before_cursor(t);
        break;
    }
}

static void rawtext_end_tag_name_state(tl_tokenizer *t, int c) {
    match_end_tag(t, c, tl_rawtext_state);
}

static void rawtext_less_than_sign_state(tl_tokenizer *t, int c) {
    if (c == '/')
        switch_to(t, rawtext_end_tag_name_state);
    else
        reconsume_in(t, tl_rawtext_state);
}

void tl_rawtext_state(tl_tokenizer *t, int c) {
    if (c == END_OF_INPUT)
        emit_all_as_text(t);
    else
        run_until(t, tl_scan.find_raw_text_markup(t->cursor, t->end), rawtext_less_than_sign_state);
}

/* It ends where raw text does; the two differ only in how they are decoded. */
void tl_rcdata_state(tl_tokenizer *t, int c) {
    t->pending.decoding = TL_DECODE_REFERENCES;
    tl_rawtext_state(t, c);
}

static void script_data_end_tag_name_state(tl_tokenizer *t, int c) {
    match_end_tag(t, c, tl_script_data_state);
}

static tl_state script_data_escaped_dash_dash_state;

static void script_data_escape_start_dash_state(tl_tokenizer *t, int c) {
    if (c == '-')
        append_and_switch_to(t, script_data_escaped_dash_dash_state);
    else
        reconsume_in(t, tl_script_data_state);
}

static void script_data_escape_start_state(tl_tokenizer *t, int c) {
    if (c == '-')
        append_and_switch_to(t, script_data_escape_start_dash_state);
    else
        reconsume_in(t, tl_script_data_state);
}

static void script_data_less_than_sign_state(tl_tokenizer *t, int c) {
    if (c == '/')
        switch_to(t, script_data_end_tag_name_state);
    else if (c == '!')
        append_and_switch_to(t, script_data_escape_start_state);
    else
        reconsume_in(t, tl_script_data_state);
}

void tl_script_data_state(tl_tokenizer *t, int c) {
    if (c == END_OF_INPUT)
        emit_all_as_text(t);
    else
        run_until(t, tl_scan.find_raw_text_markup(t->cursor, t->end),
                  script_data_less_than_sign_state);
}

/* The escaped and the double escaped state. */
static void read_escaped(tl_tokenizer *t, int c, tl_state *after_dash, tl_state *after_less_than) {
    static const uint8_t stops[4] = {'-', '<', '-', '<'};
    if (c == END_OF_INPUT) {
        parse_error(t, TL_ERROR_EOF_IN_SCRIPT_HTML_COMMENT_LIKE_TEXT);
        emit_all_as_text(t);
        return;
    }
    const uint8_t *stop = tl_scan.find_any(t->cursor, t->end, stops);
    run_until(t, stop, stop < t->end && *stop == '-' ? after_dash : after_less_than);
}

/* Both "dash dash" states. */
static void read_after_dashes(tl_tokenizer *t, int c, tl_state *escaped_state) {
    if (c == '-')
        t->mark = ++t->cursor;
    else if (c == '>')
        append_and_switch_to(t, tl_script_data_state);
    else
        reconsume_in(t, escaped_state);
}

/* The double escape start and end states. */
static void match_script(tl_tokenizer *t, int c, size_t skipped, tl_state *if_script,
                         tl_state *otherwise) {
    name_match match = match_name(t, c, skipped, TL_LITERAL("script"));
    if (match == NAME_GOES_ON)
        t->cursor++;
    else
        reconsume_in(t, match == NAME_ENDS ? if_script : otherwise);
}

static void script_data_escaped_dash_dash_state(tl_tokenizer *t, int c) {
    read_after_dashes(t, c, script_data_escaped_state);
}

static void script_data_escaped_dash_state(tl_tokenizer *t, int c) {
    if (c == '-')
        append_and_switch_to(t, script_data_escaped_dash_dash_state);
    else
        reconsume_in(t, script_data_escaped_state);
}

static void script_data_escaped_end_tag_name_state(tl_tokenizer *t, int c) {
    match_end_tag(t, c, script_data_escaped_state);
}

static void script_data_double_escape_start_state(tl_tokenizer *t, int c) {
    match_script(t, c, 1, script_data_double_escaped_state, script_data_escaped_state);
}

static void script_data_escaped_less_than_sign_state(tl_tokenizer *t, int c) {
    if (c == '/')
        switch_to(t, script_data_escaped_end_tag_name_state);
    else
        reconsume_in(t, script_data_double_escape_start_state);
}

static void script_data_escaped_state(tl_tokenizer *t, int c) {
    read_escaped(t, c, script_data_escaped_dash_state, script_data_escaped_less_than_sign_state);
}

static void script_data_double_escaped_dash_dash_state(tl_tokenizer *t, int c) {
    read_after_dashes(t, c, script_data_double_escaped_state);
}

static void script_data_double_escaped_dash_state(tl_tokenizer *t, int c) {
    if (c == '-')
        append_and_switch_to(t, script_data_double_escaped_dash_dash_state);
    else
        reconsume_in(t, script_data_double_escaped_state);
}

static void script_data_double_escape_end_state(tl_tokenizer *t, int c) {
    match_script(t, c, 2, script_data_escaped_state, script_data_double_escaped_state);
}

static void script_data_double_escaped_less_than_sign_state(tl_tokenizer *t, int c) {
    if (c == '/')
        switch_to(t, script_data_double_escape_end_state);
    else
        reconsume_in(t, script_data_double_escaped_state);
}

static void script_data_double_escaped_state(tl_tokenizer *t, int c) {
    read_escaped(t, c, script_data_double_escaped_dash_state,
                 script_data_double_escaped_less_than_sign_state);
}

static void cdata_section_end_state(tl_tokenizer *t, int c) {
    if (c == ']') {
        t->cursor++;
        t->mark++;
    } else if (c == '>') {
        emit(t);
    } else {
        reconsume_in(t, tl_cdata_section_state);
    }
}

static void cdata_section_bracket_state(tl_tokenizer *t, int c) {
    if (c == ']')
        switch_to(t, cdata_section_end_state);
    else
        reconsume_in(t, tl_cdata_section_state);
}

void tl_cdata_section_state(tl_tokenizer *t, int c) {
    t->pending.decoding = TL_DECODE_CDATA;
    if (c == END_OF_INPUT) {
        parse_error(t, TL_ERROR_EOF_IN_CDATA);
        emit_all_as_text(t);
    } else {
        run_until(t, tl_find(t->cursor, t->end, ']'), cdata_section_bracket_state);
    }
}
