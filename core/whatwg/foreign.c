/* The rules for SVG and MathML content.
 * https://html.spec.whatwg.org/multipage/parsing.html#parsing-main-inforeign */
#include "whatwg/builder.h"

#include "tokenizer/decode.h"

static bool is_annotation(tl_name name, unsigned space) {
    return space == TL_NAMESPACE_MATHML && name == TL_ANNOTATION_XML;
}

uint16_t tl_integration_flags(tl_name name, tl_namespace space) {
    if (space == TL_NAMESPACE_SVG && tl_categories(name) & TL_IS_SVG_HTML_POINT)
        return TL_HTML_INTEGRATION_POINT;
    if (space == TL_NAMESPACE_MATHML && tl_categories(name) & TL_IS_MATHML_TEXT_POINT)
        return TL_TEXT_INTEGRATION_POINT;
    return 0;
}

static bool declares_html(tl_whatwg *b) {
    tl_bytes encoding = tl_token_attribute(b, TL_LITERAL("encoding"));
    return tl_equal_ignoring_case(encoding, TL_LITERAL("text/html")) ||
           tl_equal_ignoring_case(encoding, TL_LITERAL("application/xhtml+xml"));
}

void tl_insert_foreign(tl_whatwg *b, tl_namespace space) {
    if (b->token->flags & TL_TOKEN_SELF_CLOSING) {
        tl_insert_empty(b, b->name, space);
        return;
    }
    uint16_t flags = tl_integration_flags(b->name, space);
    uint32_t categories = flags || is_annotation(b->name, space)
                              ? TL_IS_SPECIAL | TL_IS_SCOPE_BOUNDARY | TL_IS_LIST_ITEM_BOUNDARY
                              : 0;
    if (is_annotation(b->name, space) && declares_html(b))
        flags = TL_HTML_INTEGRATION_POINT;
    tl_element element = {
        .tag = b->token, .offset = b->token->offset, .name = b->name, .space = space};
    push(b, b->name, space, categories, create(b, &element))->flags = flags;
}

static void foreign_text(tl_whatwg *b) {
    tl_insert_characters(b);
    /* A NUL is inserted as U+FFFD, but does not count against a frameset. */
    tl_bytes text = tl_token_content(b->token);
    if (b->frameset_ok &&
        tl_leading_space(text, b->token->decoding | TL_DECODE_DROP_NUL) < text.length)
        b->frameset_ok = false;
}

static bool breaks_out(tl_whatwg *b) {
    if (is_start(b, TL_FONT))
        return token_has_attribute(b, TL_LITERAL("color")) ||
               token_has_attribute(b, TL_LITERAL("face")) ||
               token_has_attribute(b, TL_LITERAL("size"));
    return is_start_of_any(b, TL_IS_BREAKOUT) || is_end(b, TL_BR) || is_end(b, TL_P);
}

static void break_out(tl_whatwg *b) {
    tl_misplaced(b);
    while (current(b)->space != TL_NAMESPACE_HTML &&
           !(current(b)->flags & (TL_HTML_INTEGRATION_POINT | TL_TEXT_INTEGRATION_POINT)))
        tl_pop(b, NULL);
    b->mode(b);
}

/* The standard's loop finds an element of that name among the foreign ones at the top of the
 * stack, or else hands the tag to the insertion mode. */
static void foreign_end_tag(tl_whatwg *b) {
    const tl_open_element *element = tl_stack_find_foreign(&b->stack, b->name);
    if (element->order > current(b)->nearest.html)
        close_element(b, element, b->token);
    else if (b->stack.depth == 1)
        tl_ignore(b);
    else
        b->mode(b);
}

static bool takes_as_html(const tl_whatwg *b, const tl_open_element *node) {
    bool is_tag = token_is(b, TL_TOKEN_START_TAG), is_text = token_is(b, TL_TOKEN_TEXT);
    if (node->flags & TL_TEXT_INTEGRATION_POINT)
        return is_text || (is_tag && b->name != TL_MGLYPH && b->name != TL_MALIGNMARK);
    if (node->flags & TL_HTML_INTEGRATION_POINT)
        return is_text || is_tag;
    return is_annotation(node->name, node->space) && is_start(b, TL_SVG);
}

void tl_dispatch_in_foreign_content(tl_whatwg *b) {
    const tl_open_element *node = adjusted_current(b);
    if (token_is(b, TL_TOKEN_END) || takes_as_html(b, node))
        b->mode(b);
    else if (token_is(b, TL_TOKEN_TEXT))
        foreign_text(b);
    else if (is_comment(b))
        insert_comment_in(b, current(b));
    else if (token_is(b, TL_TOKEN_DOCTYPE))
        tl_ignore(b);
    else if (breaks_out(b))
        break_out(b);
    else if (token_is(b, TL_TOKEN_START_TAG))
        tl_insert_foreign(b, node->space);
    else
        foreign_end_tag(b);
}
