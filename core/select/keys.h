/* A key stands for one thing that an element can have: a name, a class, an id or an attribute.
 * Keys ignore ASCII case and may collide, so sharing a key makes a candidate, never a match. */
#pragma once

#include "base/context.h"

typedef uint32_t tl_key;

/* Every node has it. */
#define TL_ANY_KEY ((tl_key)0)

typedef enum tl_key_kind {
    TL_KEY_NAME,
    TL_KEY_CLASS,
    TL_KEY_ID,
    TL_KEY_ATTRIBUTE,
    /* Only streams use these. */
    TL_KEY_VALUE_START, /* the first TL_VALUE_START bytes of some attribute's value */
    TL_KEY_INITIALS,    /* the first TL_INITIALS bytes of some attribute's name */
} tl_key_kind;

/* Enough to tell most hosts apart after "https://www.". */
enum { TL_VALUE_START = 14, TL_INITIALS = 2, TL_KEY_KIND_SHIFT = 29 };

/* `text` is in UTF-8. A known name's key is its atom. */
tl_key tl_key_of(tl_key_kind kind, tl_bytes text);

static inline tl_key_kind tl_kind_of_key(tl_key key) {
    return (tl_key_kind)(key >> TL_KEY_KIND_SHIFT);
}

static inline tl_key tl_key_of_atom(const tl_context *context, tl_name name) {
    return name < TL_KNOWN_NAMES
               ? name
               : tl_key_of(TL_KEY_NAME, tl_name_text(&context->names, name, TL_NAMESPACE_HTML));
}

/* A key, and the number of a node that has it or of a clause that needs it. */
typedef struct tl_posting {
    tl_key key;
    uint32_t number;
} tl_posting;

/* All zeros is empty. Its holder frees `items` with tl_free. */
typedef struct tl_postings {
    tl_posting *items;
    size_t count, capacity;
    bool failed; /* memory ran out */
} tl_postings;

static inline void tl_post(tl_postings *postings, tl_key key, uint32_t number) {
    if (TL_LIKELY(TL_RESERVE(postings->items, postings->capacity, postings->count + 1)))
        postings->items[postings->count++] = (tl_posting){key, number};
    else
        postings->failed = true;
}

/* Posts the keys of a start tag's attributes, some perhaps twice. `kinds` has the bit 1 << kind for
 * each kind that is wanted. `scratch` is overwritten. */
void tl_post_attributes(tl_postings *postings, const tl_context *context, tl_bytes tag,
                        unsigned kinds, uint32_t number, tl_buffer *scratch);
