/* The stack of open elements. No question about it walks it: each name knows its topmost element,
 * each element knows the nearest boundaries below it, and `order` says which of two is higher.
 * It is a linked list, because misnested markup edits its middle. */
#pragma once

#include "base/sink.h"

/* An index of tl_stack.elements. 0 is the document, which lies below everything. */
typedef uint32_t tl_open_id;

/* Where a start tag stood. Its line and column are only kept for reports. */
typedef struct tl_opened {
    uint64_t offset, line, column;
} tl_opened;

/* The order of the nearest element of each kind, at or below an element. */
typedef struct tl_nearest {
    uint32_t scope_boundary, special, list_item_boundary, html;
} tl_nearest;

typedef struct tl_open_element {
    tl_handle handle;
    tl_name name;
    tl_name html_name;   /* the name if it is in the HTML namespace, otherwise TL_NO_NAME */
    uint32_t categories; /* the TL_IS_ bits that hold in its namespace */
    uint32_t order;
    tl_nearest nearest;
    tl_open_id below, above;
    tl_open_id namesake_below, namesake_above;
    uint32_t formatting; /* its entry in the list of active formatting elements, or 0 */
    uint16_t space, flags;
    tl_opened opened;
} tl_open_element;

typedef struct tl_name_use {
    tl_open_id topmost[2]; /* in HTML, and in the other namespaces */
} tl_name_use;

/* A token can still open this many elements after the stack has failed to grow. */
enum { TL_SPARE_ELEMENTS = 8 };

/* Pointers to elements last until the next tl_stack_reserve. */
typedef struct tl_stack {
    tl_open_element *current, *elements;
    size_t capacity, depth;
    tl_open_id highest; /* none above it has been used, so its memory is untouched */
    tl_open_id unused;  /* chained through `above` */
    tl_name_use *names;
    size_t name_capacity;
} tl_stack;

/* These return false if memory runs out. All zeros is a stack that only needs reserving. */
bool tl_stack_reserve(tl_stack *stack, size_t depth);
bool tl_stack_reserve_names(tl_stack *stack, size_t bound);
void tl_stack_free(tl_stack *stack);

void tl_stack_remove(tl_stack *stack, tl_open_element *element);
/* Moves a formatting element up, to just above a special one. */
void tl_stack_move_above(tl_stack *stack, tl_open_element *element, tl_open_element *block);

static inline tl_open_id tl_stack_id(const tl_stack *stack, const tl_open_element *element) {
    return (tl_open_id)(element - stack->elements);
}

static inline tl_open_element *tl_stack_below(const tl_stack *stack, const tl_open_element *e) {
    return &stack->elements[e->below];
}

static inline tl_open_id *tl_stack_topmost_slot(const tl_stack *stack, const tl_open_element *e) {
    return &stack->names[e->name].topmost[e->space != TL_NAMESPACE_HTML];
}

/* The topmost HTML element with a name; or the document, whose order is 0. */
static inline tl_open_element *tl_stack_find(const tl_stack *stack, tl_name name) {
    return &stack->elements[stack->names[name].topmost[0]];
}

static inline tl_open_element *tl_stack_find_foreign(const tl_stack *stack, tl_name name) {
    return &stack->elements[stack->names[name].topmost[1]];
}

static inline tl_open_element *tl_higher(tl_open_element *a, tl_open_element *b) {
    return a->order > b->order ? a : b;
}

static inline tl_nearest tl_nearest_with(tl_nearest below, const tl_open_element *e) {
    return (tl_nearest){
        e->categories & TL_IS_SCOPE_BOUNDARY ? e->order : below.scope_boundary,
        e->categories & TL_IS_SPECIAL ? e->order : below.special,
        e->categories & TL_IS_LIST_ITEM_BOUNDARY ? e->order : below.list_item_boundary,
        e->space == TL_NAMESPACE_HTML ? e->order : below.html,
    };
}

/* There must be room. Pushed elements have even orders, which leaves one between any two. */
static inline tl_open_element *tl_stack_push(tl_stack *stack, tl_name name, tl_namespace space,
                                             uint32_t categories) {
    tl_open_id id = stack->unused;
    if (TL_LIKELY(id))
        stack->unused = stack->elements[id].above;
    else
        id = ++stack->highest;
    tl_open_element *below = stack->current, *e = &stack->elements[id];
    stack->current = e;
    stack->depth++;

    e->name = name;
    e->html_name = space == TL_NAMESPACE_HTML ? name : TL_NO_NAME;
    e->categories = categories;
    e->space = space;
    e->flags = 0;
    e->formatting = 0;
    e->order = (below->order | 1) + 1;
    e->nearest = tl_nearest_with(below->nearest, e);
    e->below = tl_stack_id(stack, below);
    below->above = id;

    tl_open_id *topmost = tl_stack_topmost_slot(stack, e);
    e->namesake_below = *topmost;
    stack->elements[*topmost].namesake_above = id;
    *topmost = id;
    return e;
}

static inline void tl_stack_pop(tl_stack *stack) {
    tl_open_element *e = stack->current;
    tl_open_id *topmost = tl_stack_topmost_slot(stack, e);
    e->above = stack->unused;
    stack->unused = *topmost;
    *topmost = e->namesake_below;
    stack->current = tl_stack_below(stack, e);
    stack->depth--;
}

/* https://html.spec.whatwg.org/multipage/parsing.html#has-an-element-in-the-specific-scope
 * Each takes the result of tl_stack_find, and is false for the document. */

static inline bool tl_in_scope(const tl_stack *stack, const tl_open_element *e) {
    return e->order >= stack->current->nearest.scope_boundary;
}

static inline bool tl_in_button_scope(const tl_stack *stack, const tl_open_element *e) {
    return tl_in_scope(stack, e) && e->order >= tl_stack_find(stack, TL_BUTTON)->order;
}

static inline bool tl_in_list_item_scope(const tl_stack *stack, const tl_open_element *e) {
    return tl_in_scope(stack, e) && e->order >= tl_stack_find(stack, TL_OL)->order &&
           e->order >= tl_stack_find(stack, TL_UL)->order;
}

static inline bool tl_in_table_scope(const tl_stack *stack, const tl_open_element *e) {
    return e->order && e->order >= tl_stack_find(stack, TL_TABLE)->order &&
           e->order >= tl_stack_find(stack, TL_TEMPLATE)->order;
}
