/* The insertion modes from the start of a document to its body.
 * https://html.spec.whatwg.org/multipage/parsing.html#the-initial-insertion-mode */
#include "whatwg/builder.h"

static tl_mode before_html, in_head_noscript;

/* The rules for white space and comments, which open every mode here. True if they apply. */
static bool takes_space_or_comment(tl_whatwg *b, tl_mode *rule_for_space) {
    if (is_comment(b)) {
        insert_comment_in(b, current(b));
        return true;
    }
    return token_is(b, TL_TOKEN_TEXT) && !tl_take_leading_space(b, rule_for_space);
}

/* "</body>", "</html>" and "</br>" act like content, and other end tags are ignored. */
static bool is_doctype_or_other_end_tag(const tl_whatwg *b) {
    return token_is(b, TL_TOKEN_DOCTYPE) || (token_is(b, TL_TOKEN_END_TAG) && b->name != TL_BODY &&
                                             b->name != TL_HTML && b->name != TL_BR);
}

static void set_quirks(tl_whatwg *b, tl_quirks quirks) {
    b->is_quirky = quirks == TL_QUIRKS;
    if (b->sink->set_quirks && is_running(b))
        b->sink->set_quirks(b->sink, quirks);
}

void tl_initial(tl_whatwg *b) {
    if (takes_space_or_comment(b, NULL))
        return;
    if (token_is(b, TL_TOKEN_DOCTYPE)) {
        bool is_conforming = false;
        tl_quirks quirks = tl_doctype_quirks(tl_token_content(b->token), &is_conforming);
        if (!is_conforming)
            tl_parse_error(b, TL_ERROR_NON_CONFORMING_DOCTYPE, NULL);
        insert_leaf(b, (tl_place){0}, b->token);
        set_quirks(b, quirks);
        b->mode = before_html;
    } else {
        tl_parse_error(b, TL_ERROR_MISSING_DOCTYPE, NULL);
        set_quirks(b, TL_QUIRKS);
        reprocess_in(b, before_html);
    }
}

static void before_html(tl_whatwg *b) {
    if (takes_space_or_comment(b, NULL))
        return;
    if (is_start(b, TL_HTML)) {
        insert_element(b);
        b->mode = tl_before_head;
    } else if (is_doctype_or_other_end_tag(b) && b->name != TL_HEAD) {
        tl_ignore(b);
    } else {
        tl_insert_virtual(b, TL_HTML);
        reprocess_in(b, tl_before_head);
    }
}

static void set_head_pointer(tl_whatwg *b) {
    b->has_head = true;
    b->head = current(b)->handle;
    retain(b, b->head);
}

void tl_before_head(tl_whatwg *b) {
    if (takes_space_or_comment(b, NULL))
        return;
    if (is_start(b, TL_HTML)) {
        tl_in_body(b);
    } else if (is_start(b, TL_HEAD)) {
        insert_element(b);
        set_head_pointer(b);
        b->mode = tl_in_head;
    } else if (is_doctype_or_other_end_tag(b) && b->name != TL_HEAD) {
        tl_ignore(b);
    } else {
        tl_insert_virtual(b, TL_HEAD);
        set_head_pointer(b);
        reprocess_in(b, tl_in_head);
    }
}

void tl_in_head(tl_whatwg *b) {
    if (takes_space_or_comment(b, tl_insert_characters))
        return;
    if (is_start(b, TL_HTML)) {
        tl_in_body(b);
    } else if (is_start_of_any(b, TL_IS_HEAD_CONTENT) && is_start_of_any(b, TL_IS_VOID)) {
        insert_void(b);
    } else if (is_start(b, TL_TITLE)) {
        tl_insert_raw_text(b, TL_CONTENT_RCDATA);
    } else if (is_start(b, TL_NOFRAMES) || is_start(b, TL_STYLE) ||
               (is_start(b, TL_NOSCRIPT) && reads_noscript_as_text(b))) {
        tl_insert_raw_text(b, TL_CONTENT_RAWTEXT);
    } else if (is_start(b, TL_NOSCRIPT)) {
        insert_element(b);
        b->mode = in_head_noscript;
    } else if (is_start(b, TL_SCRIPT)) {
        tl_insert_raw_text(b, TL_CONTENT_SCRIPT);
    } else if (is_end(b, TL_HEAD)) {
        tl_pop(b, b->token);
        b->mode = tl_after_head;
    } else if (is_start(b, TL_TEMPLATE)) {
        tl_start_template(b);
    } else if (is_end(b, TL_TEMPLATE)) {
        tl_end_template(b);
    } else if (is_start(b, TL_HEAD) || is_doctype_or_other_end_tag(b)) {
        tl_ignore(b);
    } else {
        tl_pop(b, NULL);
        reprocess_in(b, tl_after_head);
    }
}

static void in_head_noscript(tl_whatwg *b) {
    if (takes_space_or_comment(b, tl_insert_characters))
        return;
    if (is_start(b, TL_HTML)) {
        tl_in_body(b);
    } else if (is_end(b, TL_NOSCRIPT)) {
        tl_pop(b, b->token);
        b->mode = tl_in_head;
    } else if (is_start(b, TL_BASEFONT) || is_start(b, TL_BGSOUND) || is_start(b, TL_LINK) ||
               is_start(b, TL_META) || is_start(b, TL_NOFRAMES) || is_start(b, TL_STYLE)) {
        tl_in_head(b);
    } else if (token_is(b, TL_TOKEN_DOCTYPE) || is_start(b, TL_HEAD) || is_start(b, TL_NOSCRIPT) ||
               (token_is(b, TL_TOKEN_END_TAG) && b->name != TL_BR)) {
        tl_ignore(b);
    } else {
        if (token_is(b, TL_TOKEN_END))
            tl_parse_error(b, TL_ERROR_UNCLOSED_ELEMENT, current(b));
        else
            tl_misplaced(b);
        tl_pop(b, NULL);
        reprocess_in(b, tl_in_head);
    }
}

static void insert_in_closed_head(tl_whatwg *b) {
    tl_open_element *head = push(b, TL_HEAD, TL_NAMESPACE_HTML, tl_categories(TL_HEAD), b->head);
    tl_open_id id = tl_stack_id(&b->stack, head);
    head->flags = TL_UNKNOWN_TO_SINK;
    tl_in_head(b);
    tl_remove(b, &b->stack.elements[id], NULL);
}

void tl_after_head(tl_whatwg *b) {
    if (takes_space_or_comment(b, tl_insert_characters))
        return;
    if (is_start(b, TL_HTML)) {
        tl_in_body(b);
    } else if (is_start(b, TL_BODY)) {
        insert_element(b);
        b->frameset_ok = false;
        b->mode = tl_in_body;
    } else if (is_start(b, TL_FRAMESET)) {
        insert_element(b);
        b->mode = tl_in_frameset;
    } else if (is_start_of_any(b, TL_IS_HEAD_CONTENT)) {
        tl_misplaced(b);
        insert_in_closed_head(b);
    } else if (is_start(b, TL_HEAD) || is_doctype_or_other_end_tag(b)) {
        tl_ignore(b); /* also "</template>": none can be open here */
    } else {
        tl_insert_virtual(b, TL_BODY);
        b->frameset_ok = true;
        reprocess_in(b, tl_in_body);
    }
}
