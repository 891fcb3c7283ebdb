/* The "in body" insertion mode: end tags.
 * https://html.spec.whatwg.org/multipage/parsing.html#parsing-main-inbody */
#include "whatwg/builder.h"

static bool close_if(tl_whatwg *b, bool is_in_scope, const tl_open_element *element) {
    if (is_in_scope)
        close_element(b, element, b->token);
    else
        tl_ignore(b);
    return is_in_scope;
}

static bool close_if_in_scope(tl_whatwg *b, const tl_open_element *element) {
    return close_if(b, tl_in_scope(&b->stack, element), element);
}

/* The standard's loop gives up at the nearest special element, unless that is the one. */
void tl_any_other_end_tag(tl_whatwg *b) {
    const tl_open_element *element = find(b, b->name);
    close_if(b, element->order >= current(b)->nearest.special, element);
}

static void end_body_or_html(tl_whatwg *b) {
    if (!has_in_scope(b, TL_BODY)) {
        tl_ignore(b);
        return;
    }
    tl_report_unclosed(b);
    b->mode = tl_after_body;
    if (b->name == TL_BODY)
        tl_read_end_tag_of(b, find(b, TL_BODY));
    else
        tl_after_body(b);
}

static void end_form(tl_whatwg *b) {
    if (is_in_template_contents(b)) {
        close_if_in_scope(b, find(b, TL_FORM));
        return;
    }
    tl_open_element *form = &b->stack.elements[b->open_form];
    if (tl_in_scope(&b->stack, form)) {
        tl_generate_implied_end_tags(b, TL_NO_NAME);
        if (current(b) != form)
            tl_parse_error(b, TL_ERROR_MISNESTED_TAG, current(b));
        tl_remove(b, form, b->token);
    } else {
        tl_ignore(b);
    }
    if (b->has_form && b->form)
        release(b, b->form);
    b->has_form = false;
    b->open_form = 0;
}

static void end_p(tl_whatwg *b) {
    if (!tl_in_button_scope(&b->stack, find(b, TL_P))) {
        tl_misplaced(b);
        tl_insert_virtual(b, TL_P);
    }
    close_element(b, find(b, TL_P), b->token);
}

static void end_heading(tl_whatwg *b) {
    tl_open_element *heading = find(b, TL_H1);
    for (tl_name name = TL_H2; name <= TL_H6; name++)
        heading = tl_higher(heading, find(b, name));
    if (heading->name != b->name && tl_in_scope(&b->stack, heading))
        tl_parse_error(b, TL_ERROR_UNCLOSED_ELEMENT, heading);
    close_if_in_scope(b, heading);
}

/* It makes a br whose only tag is this one. */
static void end_br(tl_whatwg *b) {
    tl_misplaced(b);
    reconstruct_formatting(b);
    tl_insert_virtual(b, TL_BR);
    tl_pop(b, b->token);
    b->frameset_ok = false;
}

static void end_by_category(tl_whatwg *b) {
    uint32_t categories = tl_categories(b->name);
    if (categories & TL_IS_CONTAINER)
        close_if_in_scope(b, find(b, b->name));
    else if (categories & TL_IS_FORMATTING)
        tl_run_adoption_agency(b);
    else if (categories & TL_IS_HEADING)
        end_heading(b);
    else if (!(categories & TL_IS_EMBEDDER))
        tl_any_other_end_tag(b);
    else if (close_if_in_scope(b, find(b, b->name)))
        tl_formatting_clear_to_marker(&b->formatting, &b->stack);
}

void tl_end_tag_in_body(tl_whatwg *b) {
    switch (b->name) {
    case TL_TEMPLATE:
        tl_end_template(b);
        break;
    case TL_BODY:
    case TL_HTML:
        end_body_or_html(b);
        break;
    case TL_BUTTON:
    case TL_DD:
    case TL_DT:
    case TL_LISTING:
    case TL_PRE:
    case TL_SELECT:
        close_if_in_scope(b, find(b, b->name));
        break;
    case TL_FORM:
        end_form(b);
        break;
    case TL_P:
        end_p(b);
        break;
    case TL_LI:
        close_if(b, tl_in_list_item_scope(&b->stack, find(b, TL_LI)), find(b, TL_LI));
        break;
    case TL_BR:
        end_br(b);
        break;
    default:
        end_by_category(b);
    }
}
