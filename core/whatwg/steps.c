/* Opening and closing elements: the steps that keep the stack and the sink together. */
#include "whatwg/builder.h"

#include "tokenizer/attributes.h"
#include "tokenizer/decode.h"

/* Orders are 32 bits wide, and each open element may take two. */
enum { DEEPEST = 1 << 29 };

void tl_make_room(tl_whatwg *b) {
    uint64_t limit = b->context->limits.open_elements;
    limit = limit < DEEPEST ? limit : DEEPEST;
    if (b->stack.depth >= limit) {
        tl_fail(b->context, TL_TOO_MANY_OPEN_ELEMENTS);
    } else if (!tl_stack_reserve(&b->stack, b->stack.depth + 1)) {
        tl_fail(b->context, TL_OUT_OF_MEMORY);
    } else {
        size_t room = b->stack.capacity - 1 - TL_SPARE_ELEMENTS;
        b->roomy_depth = room < limit ? room : (size_t)limit;
    }
}

tl_place tl_foster_place(tl_whatwg *b, tl_name moved) {
    const tl_open_element *table = find(b, TL_TABLE), *template = find(b, TL_TEMPLATE);
    tl_repair(b, TL_REPAIR_FOSTERED, &(tl_open_element){.name = moved});
    if (template->order >= table->order)
        return (tl_place){.parent = (template->order ? template : find(b, TL_HTML))->handle};
    return (tl_place){.parent = tl_stack_below(&b->stack, table)->handle, .before = table->handle};
}

tl_bytes tl_token_attribute(tl_whatwg *b, tl_bytes name) {
    tl_attribute attribute;
    if (!tl_find_attribute(b->context, b->token->raw, name, &b->scratch, &attribute))
        return (tl_bytes){0};
    tl_bytes value =
        tl_decoded(&b->context->encoding, attribute.value, TL_DECODE_ATTRIBUTE, &b->scratch);
    if (b->scratch.failed)
        tl_fail(b->context, TL_OUT_OF_MEMORY);
    return value;
}

void tl_associate_form(tl_whatwg *b, const tl_element *element, tl_handle handle) {
    if (b->has_form && !b->is_fragment && !is_in_template_contents(b) &&
        element->space == TL_NAMESPACE_HTML &&
        tl_categories(element->name) & TL_IS_FORM_ASSOCIATED &&
        (element->name == TL_IMG || !token_has_attribute(b, TL_LITERAL("form"))) && is_running(b))
        b->sink->associate_form(b->sink, handle, b->form);
}

void tl_set_form_pointer(tl_whatwg *b) {
    if (is_in_template_contents(b))
        return;
    b->has_form = true;
    b->form = current(b)->handle;
    b->open_form = tl_stack_id(&b->stack, current(b));
    current(b)->flags |= TL_FORM_POINTER;
    retain(b, b->form);
}

void tl_insert_virtual(tl_whatwg *b, tl_name name) {
    tl_element element = {.offset = b->token->offset, .name = name, .origin = TL_FROM_NOTHING};
    tl_handle handle = create(b, &element);
    tl_repair(b, TL_REPAIR_VIRTUAL_START,
              push(b, name, TL_NAMESPACE_HTML, tl_categories(name), handle));
}

/* Insert an element, pop it at once, and acknowledge the self-closing flag. */
void tl_insert_empty(tl_whatwg *b, tl_name name, tl_namespace space) {
    const tl_token *tag = b->token;
    tl_element element = {
        .tag = tag, .offset = tag->offset, .name = name, .space = space, .is_empty = true};
    sink_close(b, create(b, &element), NULL, tl_token_end(tag));
    b->acknowledged = true;
}

/* The generic raw text and RCDATA element parsing algorithms, and the start of a script. */
void tl_insert_raw_text(tl_whatwg *b, tl_content content) {
    insert_element(b);
    tl_tokenizer_set_content(b->tokenizer, content, tl_token_content(b->token));
    b->original_mode = b->mode;
    b->mode = tl_in_text;
}

static bool uses_name(const tl_whatwg *b, tl_name name) {
    return b && name < b->stack.name_capacity &&
           (b->stack.names[name].topmost[0] || b->stack.names[name].topmost[1]);
}

void tl_forget_name(tl_whatwg *b, tl_name name) {
    if (!b->sink->keeps_names && !uses_name(b, name) && !uses_name(b->outer, name))
        tl_names_remove(&b->context->names, name);
}

void tl_close_in_sink(tl_whatwg *b, tl_open_element *element, const tl_token *end_tag) {
    if (TL_UNLIKELY(element->flags)) {
        if (element->flags & TL_UNKNOWN_TO_SINK)
            return;
        if (element->flags & TL_FORM_POINTER && b->open_form == tl_stack_id(&b->stack, element))
            b->open_form = 0;
        if (element->flags & TL_PART_OF_SELECT)
            tl_select_part_closing(b, element);
    }
    if (!end_tag && b->is_reporting && !(element->flags & TL_END_TAG_READ))
        tl_repair(b, TL_REPAIR_VIRTUAL_END, element);
    sink_close(b, element->handle, end_tag, b->token->offset);
}

/* The name of the token in hand is looked at when the token is done. */
static inline void after_leaving_stack(tl_whatwg *b, const tl_open_element *element) {
    if (element->formatting)
        b->formatting.entries[element->formatting].element = 0;
    if (TL_UNLIKELY(element->name >= b->first_own_name) && element->name != b->name)
        tl_forget_name(b, element->name);
}

void tl_pop(tl_whatwg *b, const tl_token *end_tag) {
    tl_open_element *element = current(b);
    tl_close_in_sink(b, element, end_tag);
    tl_stack_pop(&b->stack);
    after_leaving_stack(b, element);
}

void tl_remove(tl_whatwg *b, tl_open_element *element, const tl_token *end_tag) {
    tl_close_in_sink(b, element, end_tag);
    tl_stack_remove(&b->stack, element);
    after_leaving_stack(b, element);
    /* What leaves the middle of the stack does not give its orders back. */
    if (current(b)->order > 4 * (uint32_t)DEEPEST)
        tl_fail(b->context, TL_TOO_MANY_OPEN_ELEMENTS);
}

/* The standard has one parse error if any of these needed an end tag; here each has its own. */
void tl_pop_above(tl_whatwg *b, const tl_open_element *element) {
    while (current(b) != element) {
        if (!(current(b)->categories & TL_IS_THOROUGHLY_IMPLIED_END))
            tl_parse_error(b, TL_ERROR_UNCLOSED_ELEMENT, current(b));
        tl_pop(b, NULL);
    }
}

void tl_generate_implied_end_tags(tl_whatwg *b, tl_name except) {
    while (current(b)->categories & TL_IS_IMPLIED_END && current(b)->name != except)
        tl_pop(b, NULL);
}

void tl_read_end_tag_of(tl_whatwg *b, tl_open_element *element) {
    element->flags |= TL_END_TAG_READ;
    if (b->sink->end_tag_read && is_running(b) && !(element->flags & TL_UNKNOWN_TO_SINK))
        b->sink->end_tag_read(b->sink, element->handle, b->token);
}

void tl_count_cloned(tl_whatwg *b, uint64_t size) {
    b->cloned += size;
    if (tl_is_too_much_cloned(&b->context->limits, b->cloned, b->token->offset))
        tl_fail(b->context, TL_TOO_MUCH_CLONED);
}

static tl_mode *mode_inside(const tl_whatwg *b, tl_name name, bool is_context) {
    switch (name) {
    case TL_TD:
    case TL_TH:
        return is_context ? tl_in_body : tl_in_cell;
    case TL_TR:
        return tl_in_row;
    case TL_TBODY:
    case TL_THEAD:
    case TL_TFOOT:
        return tl_in_table_body;
    case TL_CAPTION:
        return tl_in_caption;
    case TL_COLGROUP:
        return tl_in_column_group;
    case TL_TABLE:
        return tl_in_table;
    case TL_TEMPLATE:
        return b->template_modes[b->template_count - 1];
    case TL_HEAD:
        return is_context ? tl_in_body : tl_in_head;
    case TL_FRAMESET:
        return tl_in_frameset;
    case TL_HTML:
        return b->has_head ? tl_after_head : tl_before_head;
    default:
        return tl_in_body;
    }
}

/* The standard walks down to the first element that decides the mode: the highest of these. */
void tl_reset_insertion_mode(tl_whatwg *b) {
    static const tl_name deciding[] = {TL_TD,       TL_TH,      TL_TR,       TL_TBODY, TL_THEAD,
                                       TL_TFOOT,    TL_CAPTION, TL_COLGROUP, TL_TABLE, TL_HEAD,
                                       TL_TEMPLATE, TL_BODY,    TL_FRAMESET};
    tl_open_element *highest = find(b, TL_HTML);
    for (size_t i = 0; i < sizeof deciding / sizeof deciding[0]; i++)
        highest = tl_higher(highest, find(b, deciding[i]));
    bool is_context = b->is_fragment && highest->name == TL_HTML;
    b->mode =
        mode_inside(b, is_context ? b->fragment_context.html_name : highest->name, is_context);
}

void tl_stop_parsing(tl_whatwg *b) {
    while (b->stack.depth)
        tl_pop(b, NULL);
    tl_release_mirrors(b, 0);
    if (b->has_head)
        release(b, b->head);
    if (b->has_form && b->form)
        release(b, b->form);
}
