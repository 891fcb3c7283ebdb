/* The two algorithms that copy formatting elements: reconstruction and the adoption agency.
 * https://html.spec.whatwg.org/multipage/parsing.html#adoption-agency-algorithm */
#include "whatwg/builder.h"

enum { OUTER_LOOPS = 8, MOST_KEPT = 3 };

static tl_element copy_of(tl_whatwg *b, const tl_formatting_entry *entry, tl_origin origin) {
    const tl_token *tag = &entry->tag;
    size_t end_tag_length = tl_token_content(tag).length + sizeof "</>" - 1;
    tl_count_cloned(b, tag->raw.length + end_tag_length);
    return (tl_element){
        .tag = tag, .offset = b->token->offset, .name = tag->name, .origin = origin};
}

void tl_reopen_formatting(tl_whatwg *b) {
    tl_formatting *list = &b->formatting;
    uint32_t number = list->last;
    while (tl_formatting_needs_reopening(list, list->entries[number].previous))
        number = list->entries[number].previous;
    for (; number && is_running(b); number = list->entries[number].next) {
        tl_formatting_entry *entry = &list->entries[number];
        tl_element copy = copy_of(b, entry, TL_FROM_REOPENING);
        tl_handle handle = create(b, &copy);
        tl_open_element *element =
            push(b, copy.name, TL_NAMESPACE_HTML, tl_categories(copy.name), handle);
        element->formatting = number;
        if (b->is_reporting)
            element->opened = entry->opened;
        entry->element = tl_stack_id(&b->stack, element);
        tl_repair(b, TL_REPAIR_REOPENED, element);
    }
}

/* A copy takes the place of a formatting element, which the sink has seen closed. */
static void replace_with_copy(tl_whatwg *b, tl_open_element *element, tl_place place, bool wraps) {
    tl_element copy = copy_of(b, &b->formatting.entries[element->formatting], TL_FROM_ADOPTION);
    copy.wraps_siblings = wraps;
    element->handle = sink_open(b, place, &copy);
    tl_repair(b, TL_REPAIR_ADOPTED, element);
}

/* What this passes over is then removed, or is among the few that are kept. */
static tl_open_element *furthest_block_above(const tl_whatwg *b, tl_open_element *element) {
    while (element != current(b)) {
        element = &b->stack.elements[element->above];
        if (element->categories & TL_IS_SPECIAL)
            return element;
    }
    return NULL;
}

/* The inner loop and the steps after it. The standard builds the new nest from the inside out;
 * here it is opened from the outside in, so that a sink meets every parent before its child. */
static void adopt(tl_whatwg *b, tl_open_element *formatting, tl_open_element *block) {
    tl_open_element *kept[MOST_KEPT];
    size_t kept_count = 0, inner_loops = 0;
    for (tl_open_element *node = tl_stack_below(&b->stack, block), *next; node != formatting;
         node = next) {
        next = tl_stack_below(&b->stack, node);
        if (++inner_loops > MOST_KEPT && node->formatting)
            tl_formatting_remove(&b->formatting, &b->stack, node->formatting);
        if (node->formatting) {
            tl_close_in_sink(b, node, NULL);
            kept[kept_count++] = node;
        } else {
            tl_remove(b, node, NULL);
        }
    }
    tl_close_in_sink(b, formatting, NULL);
    if (kept_count)
        tl_formatting_move_after(&b->formatting, formatting->formatting, kept[0]->formatting);

    const tl_open_element *common_ancestor = tl_stack_below(&b->stack, formatting);
    tl_place place =
        place_in(b, common_ancestor, (kept_count ? kept[kept_count - 1] : block)->name);
    while (kept_count) {
        tl_open_element *node = kept[--kept_count];
        replace_with_copy(b, node, place, false);
        place = (tl_place){.parent = node->handle};
    }
    if (b->sink->move && is_running(b))
        b->sink->move(b->sink, block->handle, place);
    replace_with_copy(b, formatting, (tl_place){.parent = block->handle}, true);
    tl_stack_move_above(&b->stack, formatting, block);
    tl_refill_mirrors_in(b, block, common_ancestor);
}

void tl_run_adoption_agency(tl_whatwg *b) {
    /* A start tag that gets here has been reported already. */
    const tl_token *end_tag = token_is(b, TL_TOKEN_END_TAG) ? b->token : NULL;
    /* The standard's own shortcut is for an element that is not in the list. If it is the list's
     * last, the loop would find it, with no furthest block, and only remove it from there too. */
    uint32_t own_entry = current(b)->formatting;
    if (current(b)->html_name == b->name &&
        (!own_entry || own_entry == tl_formatting_find(&b->formatting, b->name))) {
        tl_pop(b, end_tag);
        if (own_entry)
            tl_formatting_remove(&b->formatting, &b->stack, own_entry);
        return;
    }
    for (int outer_loops = 0; outer_loops < OUTER_LOOPS; outer_loops++) {
        uint32_t entry = tl_formatting_find(&b->formatting, b->name);
        if (!entry) {
            const tl_open_element *element = find(b, b->name);
            if (end_tag)
                tl_any_other_end_tag(b);
            else if (element->order >= current(b)->nearest.special)
                close_element(b, element, NULL);
            return;
        }
        tl_open_element *formatting = &b->stack.elements[b->formatting.entries[entry].element];
        if (!tl_in_scope(&b->stack, formatting)) {
            if (end_tag)
                tl_ignore(b);
            if (!formatting->order)
                tl_formatting_remove(&b->formatting, &b->stack, entry);
            return;
        }
        if (formatting != current(b) && end_tag && outer_loops == 0)
            tl_parse_error(b, TL_ERROR_MISNESTED_TAG, current(b));

        tl_open_element *block = furthest_block_above(b, formatting);
        if (!block) {
            while (current(b) != formatting)
                tl_pop(b, NULL);
            tl_pop(b, end_tag);
            tl_formatting_remove(&b->formatting, &b->stack, entry);
            return;
        }
        adopt(b, formatting, block);
    }
}
