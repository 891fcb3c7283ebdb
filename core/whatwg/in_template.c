/* A template's own tags, and the mode that learns what kind of contents it has.
 * https://html.spec.whatwg.org/multipage/parsing.html#parsing-main-intemplate */
#include "whatwg/builder.h"

void tl_start_template(tl_whatwg *b) {
    if (!TL_RESERVE(b->template_modes, b->template_capacity, b->template_count + 1)) {
        tl_fail(b->context, TL_OUT_OF_MEMORY);
        return;
    }
    insert_element(b);
    tl_formatting_add_marker(&b->formatting);
    b->frameset_ok = false;
    b->mode = b->template_modes[b->template_count++] = tl_in_template;
}

static void close_template(tl_whatwg *b, const tl_token *end_tag) {
    close_element(b, find(b, TL_TEMPLATE), end_tag);
    tl_formatting_clear_to_marker(&b->formatting, &b->stack);
    b->template_count--;
    tl_reset_insertion_mode(b);
}

void tl_end_template(tl_whatwg *b) {
    if (is_open(b, TL_TEMPLATE))
        close_template(b, b->token);
    else
        tl_ignore(b);
}

static tl_mode *mode_for_contents(tl_name first_tag) {
    if (first_tag == TL_COL)
        return tl_in_column_group;
    if (first_tag == TL_TR)
        return tl_in_table_body;
    if (tl_categories(first_tag) & TL_IS_TABLE_CELL)
        return tl_in_row;
    return tl_categories(first_tag) & TL_IS_TABLE_PART ? tl_in_table : tl_in_body;
}

/* Every mode inside a template hands the end of input back here, so a loop does as well as the
 * standard's reprocessing, without its depth. */
static void end_of_input_in_template(tl_whatwg *b) {
    if (!is_open(b, TL_TEMPLATE)) {
        tl_stop_parsing(b);
        return;
    }
    while (is_open(b, TL_TEMPLATE)) {
        tl_pop_above(b, find(b, TL_TEMPLATE));
        tl_parse_error(b, TL_ERROR_UNCLOSED_ELEMENT, current(b));
        close_template(b, NULL);
    }
    b->mode(b);
}

void tl_in_template(tl_whatwg *b) {
    if (is_start_of_any(b, TL_IS_HEAD_CONTENT) || is_end(b, TL_TEMPLATE)) {
        tl_in_head(b);
    } else if (token_is(b, TL_TOKEN_START_TAG)) {
        b->template_modes[b->template_count - 1] = mode_for_contents(b->name);
        reprocess_in(b, mode_for_contents(b->name));
    } else if (token_is(b, TL_TOKEN_END_TAG)) {
        tl_ignore(b);
    } else if (token_is(b, TL_TOKEN_END)) {
        end_of_input_in_template(b);
    } else {
        tl_in_body(b);
    }
}
