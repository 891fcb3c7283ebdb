/* The "in body" insertion mode: text and start tags.
 * https://html.spec.whatwg.org/multipage/parsing.html#parsing-main-inbody */
#include "whatwg/builder.h"

#include "tokenizer/decode.h"

void tl_text_in_body(tl_whatwg *b) {
    tl_bytes text = tl_token_content(b->token);
    unsigned decoding = dropping_nul(b->token->decoding);
    if (tl_leading_nothing(text, decoding) == text.length)
        return;
    reconstruct_formatting(b);
    insert_text(b, decoding);
    if (b->frameset_ok && tl_leading_space(text, decoding) < text.length)
        b->frameset_ok = false;
}

static void add_attributes_to(tl_whatwg *b, const tl_open_element *element) {
    tl_ignore(b);
    if (b->sink->add_attributes && is_running(b) && !(element->flags & TL_UNKNOWN_TO_SINK))
        b->sink->add_attributes(b->sink, element->handle, b->token);
}

static void start_html(tl_whatwg *b) {
    if (is_open(b, TL_TEMPLATE))
        tl_ignore(b);
    else
        add_attributes_to(b, find(b, TL_HTML));
}

/* An open body is always the second element on the stack. */
static void start_body(tl_whatwg *b) {
    if (!is_open(b, TL_BODY) || is_open(b, TL_TEMPLATE)) {
        tl_ignore(b);
    } else {
        b->frameset_ok = false;
        add_attributes_to(b, find(b, TL_BODY));
    }
}

static void start_frameset(tl_whatwg *b) {
    if (!is_open(b, TL_BODY) || !b->frameset_ok) {
        tl_ignore(b);
        return;
    }
    tl_misplaced(b);
    if (b->sink->detach && is_running(b))
        b->sink->detach(b->sink, find(b, TL_BODY)->handle);
    while (b->stack.depth > 1)
        tl_pop(b, NULL);
    insert_element(b);
    b->mode = tl_in_frameset;
}

static void start_heading(tl_whatwg *b) {
    close_p_in_button_scope(b);
    if (current(b)->categories & TL_IS_HEADING) {
        tl_parse_error(b, TL_ERROR_UNCLOSED_ELEMENT, current(b));
        tl_pop(b, NULL);
    }
    insert_element(b);
}

static void start_form(tl_whatwg *b) {
    if (b->has_form && !is_in_template_contents(b)) {
        tl_ignore(b);
        return;
    }
    close_p_in_button_scope(b);
    insert_element(b);
    tl_set_form_pointer(b);
}

/* The standard's loop ends at the nearest special element other than address, div and p. Items
 * are special themselves, so it finds an `earlier` item exactly if that is the one. */
static void start_list_item(tl_whatwg *b, const tl_open_element *earlier) {
    b->frameset_ok = false;
    if (earlier->order == current(b)->nearest.list_item_boundary)
        close_element(b, earlier, NULL);
    close_p_in_button_scope(b);
    insert_element(b);
}

/* For an element that another start tag ends, although it needs an end tag. */
static void close_unclosed(tl_whatwg *b, const tl_open_element *element) {
    tl_pop_above(b, element);
    tl_parse_error(b, TL_ERROR_UNCLOSED_ELEMENT, element);
    tl_pop(b, NULL);
}

static void start_ordinary(tl_whatwg *b) {
    reconstruct_formatting(b);
    insert_element(b);
}

static void start_button(tl_whatwg *b) {
    if (has_in_scope(b, TL_BUTTON))
        close_unclosed(b, find(b, TL_BUTTON));
    start_ordinary(b);
    b->frameset_ok = false;
}

static void start_formatting(tl_whatwg *b) {
    start_ordinary(b);
    if (!tl_formatting_push(&b->formatting, &b->stack, b->context, b->token,
                            tl_tokenizer_is_settled(b->tokenizer)))
        tl_fail(b->context, TL_OUT_OF_MEMORY);
    else if (TL_UNLIKELY(b->formatting.length > b->context->limits.open_elements))
        tl_fail(b->context, TL_TOO_MANY_OPEN_ELEMENTS);
    else if (TL_UNLIKELY(b->is_reporting))
        b->formatting.entries[b->formatting.last].opened = current(b)->opened;
}

static void close_earlier_anchor(tl_whatwg *b, uint32_t entry) {
    tl_open_id open = b->formatting.entries[entry].element;
    tl_parse_error(b, TL_ERROR_UNCLOSED_ELEMENT,
                   &(tl_open_element){.name = TL_A, .opened = b->formatting.entries[entry].opened});
    /* The adoption agency leaves it alone exactly if it is open but out of scope. */
    if (open && !tl_in_scope(&b->stack, &b->stack.elements[open])) {
        tl_formatting_remove(&b->formatting, &b->stack, entry);
        tl_remove(b, &b->stack.elements[open], NULL);
    } else {
        tl_run_adoption_agency(b);
    }
}

static void start_anchor(tl_whatwg *b) {
    uint32_t earlier = tl_formatting_find(&b->formatting, TL_A);
    if (TL_UNLIKELY(earlier))
        close_earlier_anchor(b, earlier);
    start_formatting(b);
}

static void start_nobr(tl_whatwg *b) {
    reconstruct_formatting(b);
    if (has_in_scope(b, TL_NOBR)) {
        tl_parse_error(b, TL_ERROR_UNCLOSED_ELEMENT, find(b, TL_NOBR));
        tl_run_adoption_agency(b);
    }
    start_formatting(b);
}

static void start_table(tl_whatwg *b) {
    if (!b->is_quirky)
        close_p_in_button_scope(b);
    insert_element(b);
    b->frameset_ok = false;
    b->mode = tl_in_table;
}

static void start_inline_void(tl_whatwg *b) {
    reconstruct_formatting(b);
    insert_void(b);
    b->frameset_ok = false;
}

static void start_input(tl_whatwg *b) {
    if (b->fragment_context.html_name == TL_SELECT) {
        tl_ignore(b);
        return;
    }
    if (has_in_scope(b, TL_SELECT))
        close_unclosed(b, find(b, TL_SELECT));
    reconstruct_formatting(b);
    insert_void(b);
    b->frameset_ok = b->frameset_ok && is_hidden_input(b);
}

/* In a select, an option ends an option; an optgroup or hr ends an optgroup too. */
static void end_options(tl_whatwg *b) {
    bool ends_group = b->name != TL_OPTION;
    tl_generate_implied_end_tags(b, ends_group ? TL_NO_NAME : TL_OPTGROUP);
    if (has_in_scope(b, TL_OPTION) || (ends_group && has_in_scope(b, TL_OPTGROUP)))
        tl_misplaced(b);
}

static void start_hr(tl_whatwg *b) {
    close_p_in_button_scope(b);
    if (has_in_scope(b, TL_SELECT))
        end_options(b);
    insert_void(b);
    b->frameset_ok = false;
}

static void start_select(tl_whatwg *b) {
    if (b->fragment_context.html_name == TL_SELECT) {
        tl_ignore(b);
    } else if (has_in_scope(b, TL_SELECT)) {
        tl_ignore(b);
        close_element(b, find(b, TL_SELECT), NULL);
    } else {
        start_ordinary(b);
        tl_select_part_opened(b);
        b->frameset_ok = false;
    }
}

static void start_option_or_optgroup(tl_whatwg *b) {
    if (has_in_scope(b, TL_SELECT))
        end_options(b);
    else if (current(b)->html_name == TL_OPTION)
        tl_pop(b, NULL);
    start_ordinary(b);
    tl_select_part_opened(b);
}

/* `container` is an element other than ruby that may hold it. */
static void start_ruby_part(tl_whatwg *b, tl_name container) {
    if (has_in_scope(b, TL_RUBY))
        tl_generate_implied_end_tags(b, container);
    if (current(b)->html_name != TL_RUBY && current(b)->html_name != container)
        tl_misplaced(b);
    insert_element(b);
}

/* The rules that the standard lists for whole families of names. */
static void start_by_category(tl_whatwg *b) {
    uint32_t categories = tl_categories(b->name);
    if (categories & TL_IS_CONTAINER) {
        close_p_in_button_scope(b);
        insert_element(b);
    } else if (!(categories & (TL_IS_SPECIAL | TL_IS_FORMATTING))) {
        start_ordinary(b);
    } else if (categories & TL_IS_FORMATTING) {
        start_formatting(b);
    } else if (categories & TL_IS_HEAD_CONTENT) {
        tl_in_head(b);
    } else if (categories & TL_IS_HEADING) {
        start_heading(b);
    } else if (categories & TL_IS_EMBEDDER) {
        start_ordinary(b);
        tl_formatting_add_marker(&b->formatting);
        b->frameset_ok = false;
    } else {
        tl_ignore(b); /* the parts of a table, frame and head */
    }
}

void tl_start_tag_in_body(tl_whatwg *b) {
    switch (b->name) {
    case TL_HTML:
        start_html(b);
        break;
    case TL_BODY:
        start_body(b);
        break;
    case TL_FRAMESET:
        start_frameset(b);
        break;
    case TL_P:
        close_p_in_button_scope(b);
        insert_element(b);
        break;
    case TL_PRE:
    case TL_LISTING:
        close_p_in_button_scope(b);
        insert_element(b);
        tl_skip_next_newline(b);
        b->frameset_ok = false;
        break;
    case TL_FORM:
        start_form(b);
        break;
    case TL_LI:
        start_list_item(b, find(b, TL_LI));
        break;
    case TL_DD:
    case TL_DT:
        start_list_item(b, tl_higher(find(b, TL_DD), find(b, TL_DT)));
        break;
    case TL_PLAINTEXT:
        close_p_in_button_scope(b);
        insert_element(b);
        tl_tokenizer_set_content(b->tokenizer, TL_CONTENT_PLAINTEXT, TL_LITERAL(""));
        break;
    case TL_BUTTON:
        start_button(b);
        break;
    case TL_A:
        start_anchor(b);
        break;
    case TL_NOBR:
        start_nobr(b);
        break;
    case TL_TABLE:
        start_table(b);
        break;
    case TL_AREA:
    case TL_BR:
    case TL_EMBED:
    case TL_IMG:
    case TL_KEYGEN:
    case TL_WBR:
        start_inline_void(b);
        break;
    case TL_INPUT:
        start_input(b);
        break;
    case TL_PARAM:
    case TL_SOURCE:
    case TL_TRACK:
        insert_void(b);
        break;
    case TL_HR:
        start_hr(b);
        break;
    case TL_IMAGE:
        tl_misplaced(b);
        b->name = TL_IMG;
        start_inline_void(b);
        break;
    case TL_TEXTAREA:
        tl_insert_raw_text(b, TL_CONTENT_RCDATA);
        tl_skip_next_newline(b);
        b->frameset_ok = false;
        break;
    case TL_XMP:
        close_p_in_button_scope(b);
        reconstruct_formatting(b);
        b->frameset_ok = false;
        tl_insert_raw_text(b, TL_CONTENT_RAWTEXT);
        break;
    case TL_IFRAME:
        b->frameset_ok = false;
        tl_insert_raw_text(b, TL_CONTENT_RAWTEXT);
        break;
    case TL_NOEMBED:
    case TL_NOSCRIPT:
        if (b->name == TL_NOEMBED || reads_noscript_as_text(b))
            tl_insert_raw_text(b, TL_CONTENT_RAWTEXT);
        else
            start_ordinary(b);
        break;
    case TL_SELECT:
        start_select(b);
        break;
    case TL_OPTION:
    case TL_OPTGROUP:
        start_option_or_optgroup(b);
        break;
    case TL_SELECTEDCONTENT:
        start_ordinary(b);
        tl_select_part_opened(b);
        break;
    case TL_RB:
    case TL_RTC:
        start_ruby_part(b, TL_RUBY);
        break;
    case TL_RP:
    case TL_RT:
        start_ruby_part(b, TL_RTC);
        break;
    case TL_MATH:
    case TL_SVG:
        reconstruct_formatting(b);
        tl_insert_foreign(b, b->name == TL_SVG ? TL_NAMESPACE_SVG : TL_NAMESPACE_MATHML);
        break;
    default:
        start_by_category(b);
    }
}

void tl_in_body(tl_whatwg *b) {
    if (token_is(b, TL_TOKEN_TEXT)) {
        tl_text_in_body(b);
    } else if (token_is(b, TL_TOKEN_START_TAG)) {
        tl_start_tag_in_body(b);
    } else if (token_is(b, TL_TOKEN_END_TAG)) {
        tl_end_tag_in_body(b);
    } else if (is_comment(b)) {
        insert_comment_in(b, current(b));
    } else if (token_is(b, TL_TOKEN_DOCTYPE)) {
        tl_ignore(b);
    } else if (b->template_count) {
        tl_in_template(b);
    } else {
        tl_report_unclosed(b);
        tl_stop_parsing(b);
    }
}
