/* The states inside a start or end tag. attributes.c reads the same syntax from a finished tag. */
#include "tokenizer/states.h"

static tl_state before_attribute_name_state, attribute_name_state, after_attribute_name_state;
static tl_state before_attribute_value_state, attribute_value_quoted_state;
static tl_state attribute_value_unquoted_state, after_attribute_value_quoted_state;
static tl_state self_closing_start_tag_state;

/* In </h{{ level }}>, what reads as an attribute is the rest of the name. */
static bool has_templated_name(const tl_tokenizer *t) {
    if (!has_delimiters(t))
        return false;
    uint8_t after_name = (t->cursor - length_so_far(t))[t->pending.content_end];
    return !tl_is_space(after_name) && after_name != '/';
}

static void emit_tag(tl_tokenizer *t) {
    if (t->pending.kind == TL_TOKEN_END_TAG && t->attribute_count && !has_templated_name(t))
        parse_error(t, TL_ERROR_END_TAG_WITH_ATTRIBUTES);
    if (t->pending.kind == TL_TOKEN_END_TAG && t->pending.flags & TL_TOKEN_SELF_CLOSING)
        parse_error(t, TL_ERROR_END_TAG_WITH_TRAILING_SOLIDUS);
    emit(t);
}

static void start_attribute(tl_tokenizer *t) {
    check_held_bytes(t);
    if (++t->attribute_count > t->context->limits.attributes)
        tl_fail(t->context, TL_TOO_MANY_ATTRIBUTES);
    reconsume_in(t, attribute_name_state);
}

/* Whether a delimited span starts at the cursor, or more input must tell. */
static bool may_be_at_opaque(tl_tokenizer *t) {
    return has_delimiters(t) && (tl_opaque_at_cursor(t, false).length || t->needs_input);
}

/* Consumes one character of a name or value, or a whole delimited span, which it returns. */
static tl_opaque append(tl_tokenizer *t) {
    if (!has_delimiters(t)) {
        t->cursor++;
        return (tl_opaque){0};
    }
    tl_opaque code = tl_opaque_at_cursor(t, false);
    tl_encoding_family family = t->context->encoding.family;
    if (!t->needs_input)
        t->cursor += code.length ? code.length : tl_character_length(family, t->cursor, t->end);
    return code;
}

void tl_tag_name_state(tl_tokenizer *t, int c) {
    t->pending.content_end = length_so_far(t);
    if (tl_is_space(c))
        switch_to(t, before_attribute_name_state);
    else if (c == '/')
        switch_to(t, self_closing_start_tag_state);
    else if (c == '>')
        emit_tag(t);
    else if (c == END_OF_INPUT)
        discard_at_end(t, TL_ERROR_EOF_IN_TAG);
    else if (tl_is_alpha(c) || !may_be_at_opaque(t))
        append(t);
    else if (!t->needs_input)
        reconsume_in(t, before_attribute_name_state);
}

static void before_attribute_name_state(tl_tokenizer *t, int c) {
    if (tl_is_space(c)) {
        t->cursor++;
    } else if (c == '/' || c == '>' || c == END_OF_INPUT) {
        reconsume_in(t, after_attribute_name_state);
    } else if (c == '=') {
        parse_error(t, TL_ERROR_UNEXPECTED_EQUALS_SIGN_BEFORE_ATTRIBUTE_NAME);
        start_attribute(t);
        t->cursor++;
    } else {
        start_attribute(t);
    }
}

static void attribute_name_state(tl_tokenizer *t, int c) {
    if (tl_is_space(c) || c == '/' || c == '>' || c == END_OF_INPUT) {
        reconsume_in(t, after_attribute_name_state);
    } else if (c == '=') {
        switch_to(t, before_attribute_value_state);
    } else {
        if ((c == '"' || c == '\'' || c == '<') && !may_be_at_opaque(t))
            parse_error(t, TL_ERROR_UNEXPECTED_CHARACTER_IN_ATTRIBUTE_NAME);
        append(t);
    }
}

static void after_attribute_name_state(tl_tokenizer *t, int c) {
    if (tl_is_space(c))
        t->cursor++;
    else if (c == '/')
        switch_to(t, self_closing_start_tag_state);
    else if (c == '=')
        switch_to(t, before_attribute_value_state);
    else if (c == '>')
        emit_tag(t);
    else if (c == END_OF_INPUT)
        discard_at_end(t, TL_ERROR_EOF_IN_TAG);
    else
        start_attribute(t);
}

/* Advances towards the end quote, no further than `end`. */
static void seek_end_quote(tl_tokenizer *t, const uint8_t *end) {
    if (!has_delimiters(t)) {
        t->cursor = tl_find(t->cursor, end, t->quote);
        return;
    }
    while (!t->needs_input &&
           (t->cursor = tl_skip_plain(t->context, t->cursor, end, t->quote)) < end &&
           *t->cursor != t->quote)
        append(t);
}

/* Muffin's rule: ">", "<" and ">" in that order within a value mean that its end quote is
 * missing. The tag then ends at the first ">". */
static void recover_if_markup_follows(tl_tokenizer *t) {
    const uint8_t *tag_end = tl_find_outside_opaque(t->context, t->mark, t->cursor, '>');
    const uint8_t *next_tag = tl_find(tag_end, t->cursor, '<');
    if (tl_find(next_tag, t->cursor, '>') == t->cursor) {
        reconsume_in(t, attribute_value_quoted_state);
        return;
    }
    error_at(t, t->mark - 1, TL_ERROR_MISSING_END_QUOTE);
    check_held_bytes(t);
    t->cursor = tag_end;
    t->opaque = (tl_opaque_search){0};
    emit_tag(t);
}

/* The quoted value state with quote recovery. Muffin's rule would break sound values that hold
 * markup, so it only applies if the end quote is out of sight or does not look like one. A search
 * stops at the next quote of its kind, so no byte is searched more than once for each kind. */
static void attribute_value_recovering_state(tl_tokenizer *t, int c) {
    size_t searched = (size_t)(t->cursor - t->mark), left = (size_t)(t->end - t->cursor);
    if (c == END_OF_INPUT || searched >= TL_QUOTE_LOOKAHEAD) {
        recover_if_markup_follows(t);
    } else if (c != t->quote) {
        size_t in_sight = TL_QUOTE_LOOKAHEAD - searched;
        seek_end_quote(t, t->cursor + (left < in_sight ? left : in_sight));
    } else {
        int next = left > 1 ? t->cursor[1] : END_OF_INPUT;
        int after_next = left > 2 ? t->cursor[2] : END_OF_INPUT;
        if (tl_is_space(next) || next == '>' || (next == '/' && after_next == '>'))
            reconsume_in(t, attribute_value_quoted_state);
        else if (!t->is_last && left < (next == '/' ? 3 : 2))
            t->needs_input = true;
        else
            recover_if_markup_follows(t);
    }
}

static void before_attribute_value_state(tl_tokenizer *t, int c) {
    if (tl_is_space(c)) {
        t->cursor++;
    } else if (c == '"' || c == '\'') {
        t->quote = (uint8_t)c;
        switch_to(t, t->context->syntax.recover_quotes ? attribute_value_recovering_state
                                                       : attribute_value_quoted_state);
        t->mark = t->cursor;
    } else if (c == '>') {
        parse_error(t, TL_ERROR_MISSING_ATTRIBUTE_VALUE);
        emit_tag(t);
    } else {
        reconsume_in(t, attribute_value_unquoted_state);
    }
}

/* Both the double-quoted and the single-quoted state. */
static void attribute_value_quoted_state(tl_tokenizer *t, int c) {
    if (c == t->quote)
        switch_to(t, after_attribute_value_quoted_state);
    else if (c == END_OF_INPUT)
        discard_at_end(t, TL_ERROR_EOF_IN_TAG);
    else
        seek_end_quote(t, t->end);
}

static void slash_after_code_state(tl_tokenizer *t, int c) {
    reconsume_in(t, c == '>' ? self_closing_start_tag_state : attribute_value_unquoted_state);
}

/* Not the standard's: in some template languages, <a b={c}/> closes itself. */
static void after_code_in_value_state(tl_tokenizer *t, int c) {
    if (c == '/')
        switch_to(t, slash_after_code_state);
    else
        reconsume_in(t, attribute_value_unquoted_state);
}

static void attribute_value_unquoted_state(tl_tokenizer *t, int c) {
    if (tl_is_space(c)) {
        switch_to(t, before_attribute_name_state);
    } else if (c == '>') {
        emit_tag(t);
    } else if (c == END_OF_INPUT) {
        discard_at_end(t, TL_ERROR_EOF_IN_TAG);
    } else {
        if ((c == '"' || c == '\'' || c == '<' || c == '=' || c == '`') && !may_be_at_opaque(t))
            parse_error(t, TL_ERROR_UNEXPECTED_CHARACTER_IN_UNQUOTED_ATTRIBUTE_VALUE);
        if (tl_ends_value(append(t)))
            reconsume_in(t, after_code_in_value_state);
    }
}

static void after_attribute_value_quoted_state(tl_tokenizer *t, int c) {
    if (!tl_is_space(c) && c != '/' && c != '>' && c != END_OF_INPUT && !may_be_at_opaque(t))
        parse_error(t, TL_ERROR_MISSING_WHITESPACE_BETWEEN_ATTRIBUTES);
    /* That state treats white space, "/", ">" and the end of input as this one must. */
    if (!t->needs_input)
        reconsume_in(t, before_attribute_name_state);
}

static void self_closing_start_tag_state(tl_tokenizer *t, int c) {
    if (c == '>') {
        t->pending.flags |= TL_TOKEN_SELF_CLOSING;
        emit_tag(t);
    } else if (c == END_OF_INPUT) {
        discard_at_end(t, TL_ERROR_EOF_IN_TAG);
    } else {
        parse_error(t, TL_ERROR_UNEXPECTED_SOLIDUS_IN_TAG);
        reconsume_in(t, before_attribute_name_state);
    }
}
