/* The insertion modes after the body, and those of a frameset.
 * https://html.spec.whatwg.org/multipage/parsing.html#parsing-main-afterbody */
#include "whatwg/builder.h"

static tl_mode after_after_body, after_frameset, after_after_frameset;

static void insert_comment_in_document(tl_whatwg *b) {
    insert_leaf(b, (tl_place){0}, b->token);
}

/* What the two modes after the body have in common. */
static void return_to_body(tl_whatwg *b) {
    if (token_is(b, TL_TOKEN_TEXT) && !tl_take_leading_space(b, tl_in_body))
        return;
    if (token_is(b, TL_TOKEN_DOCTYPE) || is_start(b, TL_HTML)) {
        tl_in_body(b);
    } else if (token_is(b, TL_TOKEN_END)) {
        tl_stop_parsing(b);
    } else {
        tl_parse_error(b, TL_ERROR_CONTENT_AFTER_BODY, find(b, TL_BODY));
        reprocess_in(b, tl_in_body);
    }
}

void tl_after_body(tl_whatwg *b) {
    if (is_comment(b)) {
        insert_comment_in(b, find(b, TL_HTML));
    } else if (is_end(b, TL_HTML) && b->is_fragment) {
        tl_ignore(b);
    } else if (is_end(b, TL_HTML)) {
        tl_read_end_tag_of(b, find(b, TL_HTML));
        b->mode = after_after_body;
    } else {
        return_to_body(b);
    }
}

static void after_after_body(tl_whatwg *b) {
    if (is_comment(b))
        insert_comment_in_document(b);
    else
        return_to_body(b);
}

/* What the three frameset modes have in common. */
static void around_frames(tl_whatwg *b) {
    if (token_is(b, TL_TOKEN_TEXT)) {
        tl_keep_only_space(b, tl_insert_characters);
    } else if (is_comment(b)) {
        insert_comment_in(b, current(b));
    } else if (is_start(b, TL_HTML)) {
        tl_in_body(b);
    } else if (is_start(b, TL_NOFRAMES)) {
        tl_in_head(b);
    } else if (token_is(b, TL_TOKEN_END)) {
        tl_report_unclosed(b);
        tl_stop_parsing(b);
    } else {
        tl_ignore(b);
    }
}

void tl_in_frameset(tl_whatwg *b) {
    if (is_start(b, TL_FRAMESET)) {
        insert_element(b);
    } else if (is_end(b, TL_FRAMESET) && b->stack.depth > 1) {
        tl_pop(b, b->token);
        if (!b->is_fragment && current(b)->name != TL_FRAMESET)
            b->mode = after_frameset;
    } else if (is_start(b, TL_FRAME)) {
        insert_void(b);
    } else {
        around_frames(b);
    }
}

static void after_frameset(tl_whatwg *b) {
    if (is_end(b, TL_HTML)) {
        tl_read_end_tag_of(b, find(b, TL_HTML));
        b->mode = after_after_frameset;
    } else {
        around_frames(b);
    }
}

static void after_after_frameset(tl_whatwg *b) {
    if (is_comment(b))
        insert_comment_in_document(b);
    else if (token_is(b, TL_TOKEN_TEXT))
        tl_keep_only_space(b, tl_in_body);
    else
        around_frames(b);
}
