/* Which attributes hold URLs, by a table that the client fills in. */
#pragma once

#include "tokenizer/attributes.h"
#include "urls/values.h"

/* Names are UTF-8, in lower case, and borrowed. An empty one stands for any. */
typedef struct tl_url_place {
    tl_bytes tag, attribute;
    tl_url_syntax syntax;
    bool is_only_in_svg;
    /* Unless these are empty, the tag must also have this attribute with this value, in any case.
     */
    tl_bytes if_attribute, if_value;

    /* The rest is set by tl_url_table_index. */
    tl_name atom;
    const struct tl_url_place *next;
} tl_url_place;

enum { TL_URL_BUCKETS = 128 };

/* Start from all zeros. Once indexed, it is only read. */
typedef struct tl_url_table {
    const tl_url_place *by_attribute[TL_URL_BUCKETS], *for_any_attribute;
    uint64_t lengths;           /* a bit for the length of each attribute's name, modulo 64 */
    bool names[TL_KNOWN_NAMES]; /* the tags that have places; TL_NO_NAME is for all unknown ones */
} tl_url_table;

/* The places are borrowed. Of several that fit, the first that names the attribute counts. */
void tl_url_table_index(tl_url_table *table, tl_url_place *places, size_t count);

/* A start tag whose attributes are being looked up. */
typedef struct tl_url_holder {
    const tl_context *context;
    tl_bytes tag;
    tl_name name; /* TL_NO_NAME will do for one that is not known */
    tl_namespace space;
    tl_buffer *scratch;        /* overwritten; a failure shows in it */
    const tl_url_place *unmet; /* NULL at first; it spares a repeated name a second search */
} tl_url_holder;

/* For a client that has only the tag: a builder makes an img of <image>. */
static inline tl_name tl_name_of_element(tl_name tag_name, tl_namespace space) {
    return tag_name == TL_IMAGE && space == TL_NAMESPACE_HTML ? TL_IMG : tag_name;
}

bool tl_holder_is_spelled(const tl_url_holder *holder, tl_bytes name);

/* Whether the element has a name, which is given as in a place. */
static inline bool tl_holder_is_named(const tl_url_holder *holder, tl_name atom, tl_bytes name) {
    bool is_known = holder->name != TL_NO_NAME && holder->name < TL_KNOWN_NAMES;
    return !name.length || (is_known ? holder->name == atom : tl_holder_is_spelled(holder, name));
}

const tl_url_place *tl_find_url_place(const tl_url_table *table, tl_url_holder *holder,
                                      tl_bytes attribute);

/* NULL if the attribute of that undecoded name holds no URL. */
static inline const tl_url_place *tl_url_place_of(const tl_url_table *table, tl_url_holder *holder,
                                                  tl_bytes attribute) {
    return table->lengths >> attribute.length % 64 & 1 ? tl_find_url_place(table, holder, attribute)
                                                       : NULL;
}
