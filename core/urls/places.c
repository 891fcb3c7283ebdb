#include "urls/places.h"

#include "tokenizer/decode.h"

static size_t bucket_of(tl_bytes name) {
    size_t first = name.data[0] | 0x20, last = name.data[name.length - 1] | 0x20;
    return (first * 11 + last * 3 + name.length * 29) % TL_URL_BUCKETS;
}

/* A name beyond ASCII has another length in another encoding. */
static uint64_t lengths_of(tl_bytes name) {
    for (size_t i = 0; i < name.length; i++)
        if (name.data[i] >= 0x80)
            return UINT64_MAX;
    return name.length ? (uint64_t)1 << name.length % 64 : UINT64_MAX;
}

void tl_url_table_index(tl_url_table *table, tl_url_place *places, size_t count) {
    while (count) {
        tl_url_place *place = &places[--count];
        const tl_url_place **chain = place->attribute.length
                                         ? &table->by_attribute[bucket_of(place->attribute)]
                                         : &table->for_any_attribute;
        place->next = *chain;
        *chain = place;
        table->lengths |= lengths_of(place->attribute);
        place->atom = tl_known_name(place->tag);
        if (place->tag.length)
            table->names[place->atom] = true;
        else
            memset(table->names, true, sizeof table->names);
    }
}

static tl_bytes in_utf8(const tl_url_holder *holder, tl_bytes raw_name) {
    return TL_LIKELY(holder->context->encoding.family == TL_UTF8)
               ? raw_name
               : tl_decoded_name(holder->context, raw_name, holder->scratch);
}

bool tl_holder_is_spelled(const tl_url_holder *holder, tl_bytes name) {
    return tl_equal_ignoring_case(in_utf8(holder, tl_tag_name(holder->context, holder->tag)), name);
}

static bool meets_condition(const tl_url_holder *holder, const tl_url_place *place) {
    tl_attribute found;
    if (!tl_find_attribute(holder->context, holder->tag, place->if_attribute, holder->scratch,
                           &found))
        return false;
    tl_bytes value =
        tl_decoded(&holder->context->encoding, found.value, TL_DECODE_ATTRIBUTE, holder->scratch);
    return tl_equal_ignoring_case(value, place->if_value);
}

static bool fits(tl_url_holder *holder, const tl_url_place *place) {
    if (place->is_only_in_svg && holder->space != TL_NAMESPACE_SVG)
        return false;
    if (place->if_attribute.length && place != holder->unmet && !meets_condition(holder, place))
        holder->unmet = place;
    return place != holder->unmet;
}

const tl_url_place *tl_find_url_place(const tl_url_table *table, tl_url_holder *holder,
                                      tl_bytes attribute) {
    tl_bytes name = in_utf8(holder, attribute);
    const tl_url_place *place = name.length ? table->by_attribute[bucket_of(name)] : NULL;
    for (; place; place = place->next)
        /* The name is read again, since it may have lain in the scratch. */
        if (tl_holder_is_named(holder, place->atom, place->tag) &&
            tl_equal_ignoring_case(in_utf8(holder, attribute), place->attribute) &&
            fits(holder, place))
            return place;
    for (place = table->for_any_attribute; place; place = place->next)
        if (tl_holder_is_named(holder, place->atom, place->tag) && fits(holder, place))
            return place;
    return NULL;
}
