/* Element names as integer atoms. The known ones (TL_DIV and so on, in the generated tables.h)
 * are the same everywhere; the others belong to one tl_names. */
#pragma once

#include "base/set.h"
#include "tables.h"

typedef uint32_t tl_name;

typedef enum tl_namespace { TL_NAMESPACE_HTML, TL_NAMESPACE_SVG, TL_NAMESPACE_MATHML } tl_namespace;

/* All zeros is an empty table. */
typedef struct tl_names {
    tl_set others;
} tl_names;

/* The known name that equals `text` in any letter case, or TL_NO_NAME. */
tl_name tl_known_name(tl_bytes text);

/* These take UTF-8 and match it exactly. TL_NO_NAME means absent, or out of memory. */
tl_name tl_names_find(const tl_names *names, tl_bytes text);
tl_name tl_names_add(tl_names *names, tl_bytes text);
/* Lets a later name reuse the atom. Known names stay. */
void tl_names_remove(tl_names *names, tl_name name);
void tl_names_free(tl_names *names);

/* The name in UTF-8, valid until `names` next changes. The atom of an SVG name such as
 * foreignObject is that of its lower case; this restores the capitals. */
tl_bytes tl_name_text(const tl_names *names, tl_name name, tl_namespace space);

/* The capitals of a lower-case attribute name such as viewBox, in static storage; or `name`. */
tl_bytes tl_adjust_attribute_name(tl_bytes name, tl_namespace space);

/* Every atom is below this. */
static inline size_t tl_names_bound(const tl_names *names) {
    return TL_KNOWN_NAMES + (size_t)names->others.highest;
}

/* The TL_IS_ bits of a name. */
static inline uint32_t tl_categories(tl_name name) {
    return name < TL_KNOWN_NAMES ? tl_known_names[name].categories : 0;
}

static inline tl_name tl_name_in_slot(uint64_t key) {
    return tl_name_slots[key * TL_NAME_MULTIPLIER >> (64 - TL_NAME_SLOT_BITS)];
}
