/* The states after "<!" and "<?". */
#include "tokenizer/states.h"

/* Every doctype state ends the token at ">", so declarations.c can run them afterwards. */
static void doctype_state(tl_tokenizer *t, int c) {
    if (c != '>' && c != END_OF_INPUT) {
        t->cursor = tl_find(t->cursor, t->end, '>');
        return;
    }
    t->cursor += c == '>';
    t->pending.content_end = length_so_far(t);
    emit_before_cursor(t);
}

/* Consumes `word` if it comes next. If the input ends within it, the tokenizer waits. */
static bool accept(tl_tokenizer *t, tl_bytes word, bool (*are_equal)(tl_bytes, tl_bytes)) {
    size_t left = (size_t)(t->end - t->cursor), length = left < word.length ? left : word.length;
    if (!are_equal((tl_bytes){t->cursor, length}, (tl_bytes){word.data, length}))
        return false;
    if (length < word.length) {
        t->needs_input = !t->is_last;
        return false;
    }
    t->cursor += length;
    return true;
}

void tl_markup_declaration_open_state(tl_tokenizer *t, int c) {
    (void)c;
    create_token(t, TL_TOKEN_COMMENT, length_so_far(t));
    if (accept(t, TL_LITERAL("--"), tl_equal)) {
        create_token(t, TL_TOKEN_COMMENT, length_so_far(t));
        reconsume_in(t, tl_comment_start_state);
    } else if (accept(t, TL_LITERAL("doctype"), tl_equal_ignoring_case)) {
        create_token(t, TL_TOKEN_DOCTYPE, length_so_far(t));
        reconsume_in(t, doctype_state);
    } else if (accept(t, TL_LITERAL("[CDATA["), tl_equal)) {
        if (t->allows_cdata) {
            create_token(t, TL_TOKEN_TEXT, length_so_far(t));
            t->mark = t->cursor;
            t->content = TL_CONTENT_CDATA;
            reconsume_in(t, tl_cdata_section_state);
        } else {
            error_at(t, t->cursor - 1, TL_ERROR_CDATA_IN_HTML_CONTENT);
            reconsume_in(t, tl_bogus_comment_state);
        }
    } else if (!t->needs_input) {
        parse_error(t, TL_ERROR_INCORRECTLY_OPENED_COMMENT);
        reconsume_in(t, tl_bogus_comment_state);
    }
}

static void convert_to_comment(tl_tokenizer *t, enum tl_error_code code) {
    parse_error(t, code);
    create_token(t, TL_TOKEN_COMMENT, sizeof "<" - 1);
    reconsume_in(t, tl_bogus_comment_state);
}

/* Also the states after the target and after a "?": all end the token at ">". */
static void processing_instruction_data_state(tl_tokenizer *t, int c) {
    if (c == '>') {
        t->pending.content_end = length_so_far(t) - (t->cursor[-1] == '?');
        emit(t);
    } else if (c == END_OF_INPUT) {
        discard_at_end(t, TL_ERROR_EOF_IN_PROCESSING_INSTRUCTION);
    } else {
        t->cursor = tl_find(t->cursor, t->end, '>');
    }
}

static void processing_instruction_target_state(tl_tokenizer *t, int c) {
    tl_bytes target = tl_bytes_between(t->start + t->pending.content_start, t->cursor);
    if (tl_is_alphanumeric(c) || c == '-' || c == '_')
        t->cursor++;
    else if (c == END_OF_INPUT)
        discard_at_end(t, TL_ERROR_EOF_IN_PROCESSING_INSTRUCTION);
    else if (!tl_is_space(c) && c != '?' && c != '>')
        convert_to_comment(t, TL_ERROR_INVALID_PROCESSING_INSTRUCTION_TARGET);
    else if (tl_equal_ignoring_case(target, TL_LITERAL("xml")) ||
             tl_equal_ignoring_case(target, TL_LITERAL("xml-stylesheet")))
        convert_to_comment(t, TL_ERROR_DISALLOWED_PROCESSING_INSTRUCTION_TARGET);
    else
        reconsume_in(t, processing_instruction_data_state);
}

void tl_processing_instruction_open_state(tl_tokenizer *t, int c) {
    create_token(t, TL_TOKEN_INSTRUCTION, length_so_far(t));
    if (tl_is_alpha(c) || c == '_')
        reconsume_in(t, processing_instruction_target_state);
    else if (c == END_OF_INPUT)
        discard_at_end(t, TL_ERROR_EOF_IN_PROCESSING_INSTRUCTION);
    else
        convert_to_comment(t, TL_ERROR_INVALID_FIRST_CHARACTER_OF_PROCESSING_INSTRUCTION_TARGET);
}
