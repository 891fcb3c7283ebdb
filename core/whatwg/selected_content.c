#include "whatwg/builder.h"

static uint32_t order_of(const tl_whatwg *b, tl_open_id id) {
    return b->stack.elements[id].order;
}

/* The markup that has gone into the tree so far. */
static uint64_t output_size(const tl_whatwg *b) {
    return b->token->offset + b->cloned;
}

static void set_option(tl_whatwg *b, tl_option *slot, tl_option option) {
    if (option.handle)
        retain(b, option.handle);
    if (slot->handle)
        release(b, slot->handle);
    *slot = option;
}

/* Emptying counts too, which bounds the work. */
static void fill(tl_whatwg *b, tl_mirror *mirror, tl_option option) {
    set_option(b, &mirror->shown, option);
    tl_count_cloned(b, option.size + sizeof "<selectedcontent>");
    if (is_running(b))
        b->sink->mirror(b->sink, option.handle, mirror->handle);
}

static void fill_all(tl_whatwg *b, const tl_open_select *select, tl_option option) {
    for (size_t i = select->first_mirror; i < b->selects.mirror_count && is_running(b); i++)
        fill(b, &b->selects.mirrors[i], option);
}

/* The standard's post-connection steps do not run in a template's contents. */
static bool is_connected(const tl_whatwg *b) {
    return !is_open(b, TL_TEMPLATE);
}

/* A size above 1 makes a list box, which selects nothing by itself. */
static bool shows_one_option(tl_whatwg *b) {
    tl_bytes size = tl_token_attribute(b, TL_LITERAL("size"));
    size_t i = 0;
    while (i < size.length && tl_is_space(size.data[i]))
        i++;
    i += i < size.length && size.data[i] == '+';
    unsigned rows = 0;
    for (; i < size.length && tl_is_digit(size.data[i]) && rows <= 1; i++)
        rows = rows * 10 + (size.data[i] - '0');
    return rows <= 1;
}

static void select_opened(tl_whatwg *b) {
    tl_selects *selects = &b->selects;
    if (!TL_RESERVE(selects->open, selects->capacity, selects->count + 1)) {
        tl_fail(b->context, TL_OUT_OF_MEMORY);
        return;
    }
    selects->open[selects->count++] = (tl_open_select){
        .is_multiple = token_has_attribute(b, TL_LITERAL("multiple")),
        .selects_first = shows_one_option(b),
        .first_mirror = selects->mirror_count,
    };
    current(b)->flags |= TL_PART_OF_SELECT;
}

/* A selected option is mirrored as it is inserted, so one within a mirror removes itself. */
static void remove_option_in_mirror(tl_whatwg *b, tl_open_select *select) {
    uint64_t output = output_size(b);
    select->emptied_at = b->token->offset;
    fill_all(b, select, (tl_option){select->removed.handle, output - select->removed.size});
    select->removed.size += output_size(b) - output; /* These copies are no part of it. */
    for (size_t i = select->first_mirror; i < b->selects.mirror_count; i++)
        set_option(b, &b->selects.mirrors[i].shown, (tl_option){0});
}

static bool has_left_tree(const tl_whatwg *b, const tl_open_select *select) {
    const tl_open_element *elements = b->stack.elements;
    return select->mirror_open &&
           elements[elements[select->mirror_open].above].opened.offset <= select->emptied_at;
}

static void option_opened(tl_whatwg *b, tl_open_select *select, uint32_t select_order) {
    tl_open_element *option = current(b), *group = find(b, TL_OPTGROUP);
    bool is_in_group = group->order > select_order;
    if (order_of(b, option->namesake_below) > select_order ||
        find(b, TL_DATALIST)->order > select_order ||
        (is_in_group && order_of(b, group->namesake_below) > select_order) ||
        has_left_tree(b, select))
        return;
    bool is_default = !select->selected.handle && select->selects_first &&
                      !(is_in_group && group->flags & TL_DISABLED) &&
                      !token_has_attribute(b, TL_LITERAL("disabled"));
    if (!is_default && !token_has_attribute(b, TL_LITERAL("selected")))
        return;
    if (select->mirror_open && is_connected(b)) {
        set_option(b, &select->removed, (tl_option){option->handle, output_size(b)});
        remove_option_in_mirror(b, select);
        return;
    }
    set_option(b, &select->selected, (tl_option){option->handle, output_size(b)});
    select->selected_open = tl_stack_id(&b->stack, option);
    option->flags |= TL_PART_OF_SELECT;
}

/* One inside an option, another selectedcontent or a second select stays as it is written. */
static void selectedcontent_opened(tl_whatwg *b, tl_open_select *select) {
    tl_selects *selects = &b->selects;
    uint32_t top_of_tree = find(b, TL_TEMPLATE)->order;
    if (find(b, TL_OPTION)->order > top_of_tree ||
        order_of(b, current(b)->namesake_below) > top_of_tree ||
        order_of(b, find(b, TL_SELECT)->namesake_below) > top_of_tree)
        return;
    if (!TL_RESERVE(selects->mirrors, selects->mirror_capacity, selects->mirror_count + 1)) {
        tl_fail(b->context, TL_OUT_OF_MEMORY);
        return;
    }
    retain(b, current(b)->handle);
    current(b)->flags |= TL_PART_OF_SELECT;
    select->mirror_open = tl_stack_id(&b->stack, current(b));
    tl_mirror *mirror = &selects->mirrors[selects->mirror_count++];
    *mirror = (tl_mirror){.handle = current(b)->handle, .offset = b->token->offset};
    if (select->selected.handle && is_connected(b))
        fill(b, mirror, select->selected);
}

void tl_select_part_opened(tl_whatwg *b) {
    if (!b->sink->mirror || !is_running(b))
        return;
    if (b->name == TL_SELECT) {
        select_opened(b);
        return;
    }
    uint32_t select_order = find(b, TL_SELECT)->order;
    if (select_order <= find(b, TL_TEMPLATE)->order)
        return;
    tl_open_select *select = &b->selects.open[b->selects.count - 1];
    if (select->is_multiple)
        return;
    if (b->name == TL_OPTION)
        option_opened(b, select, select_order);
    else if (b->name == TL_SELECTEDCONTENT)
        selectedcontent_opened(b, select);
    else if (token_has_attribute(b, TL_LITERAL("disabled")))
        current(b)->flags |= TL_DISABLED;
}

void tl_select_part_closing(tl_whatwg *b, const tl_open_element *element) {
    tl_selects *selects = &b->selects;
    tl_open_select *select = &selects->open[selects->count - 1];
    if (element->name == TL_SELECT) {
        if (!is_connected(b))
            tl_release_mirrors(b, select->first_mirror);
        set_option(b, &select->selected, (tl_option){0});
        set_option(b, &select->removed, (tl_option){0});
        selects->count--;
    } else if (element->name == TL_SELECTEDCONTENT) {
        select->mirror_open = 0;
    } else if (select->selected_open == tl_stack_id(&b->stack, element)) {
        select->selected_open = 0;
        select->selected.size = output_size(b) - select->selected.size;
        fill_all(b, select, select->selected);
    }
}

/* An open block holds all that has opened since it did. */
void tl_refill_mirrors_in(tl_whatwg *b, const tl_open_element *block,
                          const tl_open_element *ancestor) {
    tl_open_select *select = b->selects.count ? &b->selects.open[b->selects.count - 1] : NULL;
    if (select && select->mirror_open == tl_stack_id(&b->stack, ancestor) &&
        block->opened.offset < select->emptied_at)
        remove_option_in_mirror(b, select);
    for (size_t i = b->selects.mirror_count; i-- && is_connected(b) && is_running(b);) {
        tl_mirror *mirror = &b->selects.mirrors[i];
        if (mirror->offset < block->opened.offset)
            break;
        fill(b, mirror, mirror->shown);
    }
}

void tl_release_mirrors(tl_whatwg *b, size_t first) {
    while (b->selects.mirror_count > first) {
        tl_mirror *mirror = &b->selects.mirrors[--b->selects.mirror_count];
        set_option(b, &mirror->shown, (tl_option){0});
        release(b, mirror->handle);
    }
}

void tl_selects_free(tl_selects *selects) {
    tl_free(selects->open);
    tl_free(selects->mirrors);
}
