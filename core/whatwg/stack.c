#include "whatwg/stack.h"

bool tl_stack_reserve(tl_stack *stack, size_t depth) {
    bool is_new = stack->capacity == 0;
    tl_open_id current = is_new ? 0 : tl_stack_id(stack, stack->current);
    if (!TL_RESERVE(stack->elements, stack->capacity, 1 + depth + TL_SPARE_ELEMENTS))
        return false;
    stack->current = &stack->elements[current];
    if (is_new)
        *stack->current = (tl_open_element){0};
    return true;
}

bool tl_stack_reserve_names(tl_stack *stack, size_t bound) {
    size_t old_capacity = stack->name_capacity;
    if (!TL_RESERVE(stack->names, stack->name_capacity, bound))
        return false;
    memset(stack->names + old_capacity, 0,
           (stack->name_capacity - old_capacity) * sizeof *stack->names);
    return true;
}

void tl_stack_free(tl_stack *stack) {
    tl_free(stack->elements);
    tl_free(stack->names);
}

/* The element is not the current one. `namesake_above` is stale on the topmost of a name. */
static void unlink_element(tl_stack *stack, tl_open_element *e) {
    stack->elements[e->below].above = e->above;
    stack->elements[e->above].below = e->below;
    tl_open_id *topmost = tl_stack_topmost_slot(stack, e);
    if (*topmost == tl_stack_id(stack, e)) {
        *topmost = e->namesake_below;
    } else {
        stack->elements[e->namesake_below].namesake_above = e->namesake_above;
        stack->elements[e->namesake_above].namesake_below = e->namesake_below;
    }
}

/* Mends what the elements above `e` know of those below, for as long as anything changes. That
 * is far only above a form or an anchor, over what was opened since: once for each element. */
static void refresh_above(tl_stack *stack, const tl_open_element *e) {
    while (e != stack->current) {
        tl_open_element *above = &stack->elements[e->above];
        tl_nearest nearest = tl_nearest_with(e->nearest, above);
        if (memcmp(&nearest, &above->nearest, sizeof nearest) == 0)
            break;
        above->nearest = nearest;
        e = above;
    }
}

void tl_stack_remove(tl_stack *stack, tl_open_element *e) {
    if (e == stack->current) {
        tl_stack_pop(stack);
        return;
    }
    unlink_element(stack, e);
    refresh_above(stack, tl_stack_below(stack, e));
    e->above = stack->unused;
    stack->unused = tl_stack_id(stack, e);
    stack->depth--;
}

/* Several formatting elements may come to share the odd order after a block's. That does no harm:
 * their orders are only compared with those of special elements. */
void tl_stack_move_above(tl_stack *stack, tl_open_element *e, tl_open_element *block) {
    tl_open_id id = tl_stack_id(stack, e), *topmost = tl_stack_topmost_slot(stack, e);
    tl_open_id lower = e->namesake_below, higher = *topmost == id ? 0 : e->namesake_above;
    unlink_element(stack, e);

    e->order = block->order + 1;
    e->nearest = tl_nearest_with(block->nearest, e);
    e->below = tl_stack_id(stack, block);
    e->above = block->above;
    if (block == stack->current)
        stack->current = e;
    else
        stack->elements[e->above].below = id;
    block->above = id;

    while (higher && stack->elements[higher].order < e->order) {
        lower = higher;
        higher = higher == *topmost ? 0 : stack->elements[higher].namesake_above;
    }
    e->namesake_below = lower;
    e->namesake_above = higher;
    stack->elements[lower].namesake_above = id;
    *(higher ? &stack->elements[higher].namesake_below : topmost) = id;
}
