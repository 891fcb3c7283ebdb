#include "urls/places.h"

#include "tokenizer/decode.h"

static size_t bucket_of(tl_bytes name) {
    size_t first = name.data[0] | 0x20, last = name.data[name.length - 1] | 0x20;
    return (first * 11 + last * 3 + name.length * 29) % TL_URL_BUCKETS;
}

void tl_url_table_index(tl_url_table *table, tl_url_place *places, size_t count) {
    while (count) {
        tl_url_place *place = &places[--count];
        const tl_url_place **chain = place->attribute.length
                                         ? &table->by_attribute[bucket_of(place->attribute)]
                                         : &table->for_any_attribute;
        place->next = *chain;
        *chain = place;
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

bool tl_holder_is_named(const tl_url_holder *holder, tl_name atom, tl_bytes name) {
    if (!name.length)
        return true;
    if (TL_LIKELY(holder->name != TL_NO_NAME && holder->name < TL_KNOWN_NAMES))
        return holder->name == atom;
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

static bool fits(const tl_url_holder *holder, const tl_url_place *place) {
    return tl_holder_is_named(holder, place->atom, place->tag) &&
           (!place->is_only_in_svg || holder->space == TL_NAMESPACE_SVG) &&
           (!place->if_attribute.length || meets_condition(holder, place));
}

const tl_url_place *tl_url_place_of(const tl_url_table *table, const tl_url_holder *holder,
                                    tl_bytes attribute) {
    tl_bytes name = in_utf8(holder, attribute);
    const tl_url_place *place = name.length ? table->by_attribute[bucket_of(name)] : NULL;
    for (; place; place = place->next)
        /* `fits` overwrites the scratch, in which the name may lie. */
        if (tl_equal_ignoring_case(in_utf8(holder, attribute), place->attribute) &&
            fits(holder, place))
            return place;
    for (place = table->for_any_attribute; place && !fits(holder, place);)
        place = place->next;
    return place;
}
