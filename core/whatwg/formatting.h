/* The list of active formatting elements. A marker is not an entry but a rise in `level`.
 * https://html.spec.whatwg.org/multipage/parsing.html#the-list-of-active-formatting-elements */
#pragma once

#include "whatwg/stack.h"

typedef struct tl_formatting_entry {
    tl_open_id element; /* 0 once it has left the stack */
    uint32_t previous, next;
    uint32_t previous_namesake, next_namesake;
    uint32_t likeness; /* its number in `likenesses`, or 0 while nobody has compared it */
    uint64_t level;
    tl_token tag; /* its bytes are in `bytes`, unless the input stays at hand */
    tl_buffer bytes;
    tl_opened opened;
} tl_formatting_entry;

enum { TL_MOST_ALIKE = 3 };

/* Entries with one name, level and set of attributes, earliest first; then zeros. */
typedef struct tl_alike {
    uint32_t entries[TL_MOST_ALIKE];
} tl_alike;

/* All zeros is empty. Entries are numbered from 1; pointers to them last until the next push. */
typedef struct tl_formatting {
    tl_formatting_entry *entries;
    size_t capacity, length;
    uint32_t last, highest, unused;
    uint64_t level;
    tl_set likenesses;
    tl_alike *alike;
    size_t alike_capacity;
    uint32_t last_named[TL_KNOWN_NAMES];
} tl_formatting;

/* Adds the stack's current element, applying the Noah's Ark clause. False if memory runs out. */
bool tl_formatting_push(tl_formatting *list, tl_stack *stack, const tl_context *context,
                        const tl_token *tag, bool tag_lasts);
void tl_formatting_remove(tl_formatting *list, tl_stack *stack, uint32_t number);
/* For the adoption agency's bookmark. The entry must be the last with its name. */
void tl_formatting_move_after(tl_formatting *list, uint32_t number, uint32_t bookmark);
void tl_formatting_clear_to_marker(tl_formatting *list, tl_stack *stack);
void tl_formatting_free(tl_formatting *list);

static inline void tl_formatting_add_marker(tl_formatting *list) {
    list->level++;
}

static inline bool tl_formatting_is_after_marker(const tl_formatting *list, uint32_t number) {
    return number && list->entries[number].level == list->level;
}

/* The last entry with a name after the last marker, or 0. */
static inline uint32_t tl_formatting_find(const tl_formatting *list, tl_name name) {
    return tl_formatting_is_after_marker(list, list->last_named[name]) ? list->last_named[name] : 0;
}

static inline bool tl_formatting_needs_reopening(const tl_formatting *list, uint32_t number) {
    return tl_formatting_is_after_marker(list, number) && !list->entries[number].element;
}
