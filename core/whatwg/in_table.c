/* The insertion modes of a table and its parts.
 * https://html.spec.whatwg.org/multipage/parsing.html#parsing-main-intable */
#include "whatwg/builder.h"

#include "tokenizer/decode.h"

static bool is_in_table_scope(const tl_whatwg *b, const tl_open_element *element) {
    return tl_in_table_scope(&b->stack, element);
}

static bool has_in_table_scope(const tl_whatwg *b, tl_name name) {
    return is_in_table_scope(b, find(b, name));
}

/* "Clear the stack back to" a table, table body or row context. What is popped was fostered, and
 * has been reported as such. */
static void clear_stack_to(tl_whatwg *b, tl_open_element *part) {
    part = tl_higher(part, tl_higher(find(b, TL_TEMPLATE), find(b, TL_HTML)));
    while (current(b) != part)
        tl_pop(b, NULL);
}

static tl_open_element *find_section(const tl_whatwg *b) {
    return tl_higher(find(b, TL_TBODY), tl_higher(find(b, TL_THEAD), find(b, TL_TFOOT)));
}

/* The end tags that a mode ignores when no earlier rule has taken them. */
static bool is_structural_end_tag(const tl_whatwg *b) {
    return is_end_of_any(b, TL_IS_TABLE_PART) || is_end(b, TL_BODY) || is_end(b, TL_HTML);
}

static void foster(tl_whatwg *b) {
    b->foster_parenting = true;
    tl_in_body(b);
    b->foster_parenting = false;
}

/* White space stays in the table. The body's rule would reopen formatting elements first. */
static void insert_space(tl_whatwg *b) {
    tl_bytes text = tl_token_content(b->token);
    unsigned decoding = dropping_nul(b->token->decoding);
    if (tl_leading_nothing(text, decoding) < text.length)
        insert_text(b, decoding);
}

static void flush_held_space(tl_whatwg *b, tl_mode *rule) {
    if (!b->held_bytes.length)
        return;
    const tl_token *token = b->token;
    b->held_space.raw = tl_buffer_bytes(&b->held_bytes);
    b->held_space.content_end = b->held_bytes.length;
    b->token = &b->held_space;
    rule(b);
    b->token = token;
    b->held_bytes.length = 0;
}

static void hold_space(tl_whatwg *b) {
    if (!b->held_bytes.length)
        b->held_space = *b->token;
    tl_buffer_append(&b->held_bytes, b->token->raw);
    if (b->held_bytes.failed)
        tl_fail(b->context, TL_OUT_OF_MEMORY);
    if (b->held_bytes.length > b->context->limits.held_bytes)
        tl_fail(b->context, TL_TOO_MUCH_HELD_BACK);
}

/* A token holds all the pending table character tokens, unless the text is so long that it comes
 * in pieces. Only then does this mode last beyond one token. */
static void in_table_text(tl_whatwg *b) {
    bool is_text = token_is(b, TL_TOKEN_TEXT);
    bool continues = b->token->flags & TL_TOKEN_CONTINUES;
    tl_bytes text = tl_token_content(b->token);
    if (!is_text) {
        flush_held_space(b, insert_space);
    } else if (b->fosters_next_piece ||
               tl_leading_space(text, dropping_nul(b->token->decoding)) < text.length) {
        if (!b->fosters_next_piece)
            tl_misplaced(b);
        flush_held_space(b, foster);
        foster(b);
        b->fosters_next_piece = true;
    } else if (continues) {
        hold_space(b);
    } else {
        flush_held_space(b, insert_space);
        insert_space(b);
    }
    if (is_text && continues)
        return;
    b->fosters_next_piece = false;
    b->mode = b->original_mode;
    if (!is_text)
        b->mode(b);
}

static void start_table_part(tl_whatwg *b) {
    clear_stack_to(b, find(b, TL_TABLE));
    if (b->name == TL_CAPTION) {
        tl_formatting_add_marker(&b->formatting);
        insert_element(b);
        b->mode = tl_in_caption;
    } else if (b->name == TL_COLGROUP) {
        insert_element(b);
        b->mode = tl_in_column_group;
    } else if (b->name == TL_COL) {
        tl_insert_virtual(b, TL_COLGROUP);
        reprocess_in(b, tl_in_column_group);
    } else if (is_start_of_any(b, TL_IS_TABLE_SECTION)) {
        insert_element(b);
        b->mode = tl_in_table_body;
    } else {
        tl_insert_virtual(b, TL_TBODY);
        reprocess_in(b, tl_in_table_body);
    }
}

/* A table's start tag also ends the open table, and is then reprocessed. */
static void table_tag_in_table(tl_whatwg *b) {
    if (!has_in_table_scope(b, TL_TABLE)) {
        tl_ignore(b);
        return;
    }
    bool is_start_tag = token_is(b, TL_TOKEN_START_TAG);
    clear_stack_to(b, find(b, TL_TABLE));
    if (is_start_tag)
        tl_parse_error(b, TL_ERROR_UNCLOSED_ELEMENT, current(b));
    tl_pop(b, is_start_tag ? NULL : b->token);
    tl_reset_insertion_mode(b);
    if (is_start_tag)
        b->mode(b);
}

static void form_in_table(tl_whatwg *b) {
    if (b->has_form && !is_in_template_contents(b)) {
        tl_ignore(b);
        return;
    }
    tl_misplaced(b);
    insert_element(b);
    tl_set_form_pointer(b);
    /* It ends at once, which is after its tag. */
    const tl_token *tag = b->token;
    b->rest = *tag;
    b->rest.offset += tag->raw.length;
    b->token = &b->rest;
    tl_pop(b, NULL);
    b->token = tag;
}

void tl_in_table(tl_whatwg *b) {
    if (token_is(b, TL_TOKEN_TEXT) &&
        (current(b)->categories & TL_IS_FOSTERING || current(b)->html_name == TL_TEMPLATE)) {
        b->original_mode = b->mode;
        reprocess_in(b, in_table_text);
    } else if (is_comment(b) || token_is(b, TL_TOKEN_DOCTYPE) || token_is(b, TL_TOKEN_END)) {
        tl_in_body(b);
    } else if (is_start_of_any(b, TL_IS_TABLE_PART)) {
        start_table_part(b);
    } else if (b->name == TL_TABLE) {
        table_tag_in_table(b);
    } else if (is_structural_end_tag(b)) {
        tl_ignore(b);
    } else if (is_start(b, TL_STYLE) || is_start(b, TL_SCRIPT) || b->name == TL_TEMPLATE) {
        tl_in_head(b);
    } else if (is_start(b, TL_INPUT) && is_hidden_input(b)) {
        tl_misplaced(b);
        insert_void(b);
    } else if (is_start(b, TL_FORM)) {
        form_in_table(b);
    } else {
        /* The standard has an error for every token inside fostered content too. The content's
         * first token stands for them here, and the body's rules report a stray end tag. */
        if (!token_is(b, TL_TOKEN_END_TAG) &&
            current(b)->categories & (TL_IS_FOSTERING | TL_IS_SCOPE_BOUNDARY))
            tl_misplaced(b);
        foster(b);
    }
}

/* Ends a part of a table, by its own end tag or for a token that is then reprocessed. */
static void leave_part(tl_whatwg *b, tl_open_element *part, tl_mode *outer_mode) {
    if (!is_in_table_scope(b, part)) {
        tl_ignore(b);
        return;
    }
    bool is_own_end_tag = is_end(b, part->name);
    /* The parts that bound a scope hold content, and have a marker. */
    bool holds_content = part->categories & TL_IS_SCOPE_BOUNDARY;
    if (!holds_content)
        clear_stack_to(b, part);
    close_element(b, part, is_own_end_tag ? b->token : NULL);
    if (holds_content)
        tl_formatting_clear_to_marker(&b->formatting, &b->stack);
    b->mode = outer_mode;
    if (!is_own_end_tag)
        outer_mode(b);
}

void tl_in_caption(tl_whatwg *b) {
    if (is_end(b, TL_CAPTION) || is_start_of_any(b, TL_IS_TABLE_PART) || is_end(b, TL_TABLE))
        leave_part(b, find(b, TL_CAPTION), tl_in_table);
    else if (is_structural_end_tag(b))
        tl_ignore(b);
    else
        tl_in_body(b);
}

void tl_in_column_group(tl_whatwg *b) {
    bool is_in_colgroup = current(b)->html_name == TL_COLGROUP;
    if (token_is(b, TL_TOKEN_TEXT) && !tl_take_leading_space(b, tl_insert_characters))
        return;
    if (is_comment(b) || token_is(b, TL_TOKEN_DOCTYPE) || is_start(b, TL_HTML) ||
        token_is(b, TL_TOKEN_END))
        tl_in_body(b);
    else if (is_start(b, TL_COL))
        insert_void(b);
    else if (b->name == TL_TEMPLATE)
        tl_in_head(b);
    else if (is_in_colgroup && !is_end(b, TL_COL))
        leave_part(b, current(b), tl_in_table);
    else if (token_is(b, TL_TOKEN_TEXT))
        tl_keep_only_space(b, tl_insert_characters);
    else
        tl_ignore(b);
}

void tl_in_table_body(tl_whatwg *b) {
    if (is_start(b, TL_TR)) {
        clear_stack_to(b, find_section(b));
        insert_element(b);
        b->mode = tl_in_row;
    } else if (is_start_of_any(b, TL_IS_TABLE_CELL)) {
        tl_misplaced(b);
        clear_stack_to(b, find_section(b));
        tl_insert_virtual(b, TL_TR);
        reprocess_in(b, tl_in_row);
    } else if (is_end_of_any(b, TL_IS_TABLE_SECTION)) {
        leave_part(b, find(b, b->name), tl_in_table);
    } else if (is_start_of_any(b, TL_IS_TABLE_PART) || is_end(b, TL_TABLE)) {
        leave_part(b, find_section(b), tl_in_table);
    } else {
        tl_in_table(b);
    }
}

void tl_in_row(tl_whatwg *b) {
    if (is_start_of_any(b, TL_IS_TABLE_CELL)) {
        clear_stack_to(b, find(b, TL_TR));
        insert_element(b);
        b->mode = tl_in_cell;
        tl_formatting_add_marker(&b->formatting);
    } else if (is_end(b, TL_TR) || is_start_of_any(b, TL_IS_TABLE_PART) || is_end(b, TL_TABLE) ||
               (is_end_of_any(b, TL_IS_TABLE_SECTION) && has_in_table_scope(b, b->name))) {
        leave_part(b, find(b, TL_TR), tl_in_table_body);
    } else {
        tl_in_table(b);
    }
}

void tl_in_cell(tl_whatwg *b) {
    if (is_end_of_any(b, TL_IS_TABLE_CELL))
        leave_part(b, find(b, b->name), tl_in_row);
    else if (is_start_of_any(b, TL_IS_TABLE_PART) ||
             (is_end_of_any(b, TL_IS_FOSTERING) && has_in_table_scope(b, b->name)))
        leave_part(b, tl_higher(find(b, TL_TD), find(b, TL_TH)), tl_in_row);
    else if (is_structural_end_tag(b) || is_end(b, TL_TABLE))
        tl_ignore(b);
    else
        tl_in_body(b);
}
