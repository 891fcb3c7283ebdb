#include "base/names.h"

static tl_bytes known_text(tl_name name) {
    return (tl_bytes){(const uint8_t *)tl_known_names[name].text, tl_known_names[name].length};
}

static uint64_t lower_word(const uint8_t *bytes, size_t length) {
    uint64_t word = 0;
    for (size_t i = 0; i < length; i++)
        word |= (uint64_t)tl_lower(bytes[i]) << (8 * i);
    return word;
}

tl_name tl_known_name(tl_bytes text) {
    if (text.length > TL_LONGEST_KNOWN_NAME)
        return TL_NO_NAME;
    uint64_t key = lower_word(text.data, text.length < 8 ? text.length : 8);
    if (text.length > 8)
        key += 3 * lower_word(text.data + text.length - 8, 8);
    tl_name name = tl_name_in_slot(key);
    return tl_equal_ignoring_case(known_text(name), text) ? name : TL_NO_NAME;
}

static tl_name exactly_known_name(tl_bytes text) {
    tl_name name = tl_known_name(text);
    return tl_equal(known_text(name), text) ? name : TL_NO_NAME;
}

static tl_name atom_of(uint32_t number) {
    return number ? TL_KNOWN_NAMES + number - 1 : TL_NO_NAME;
}

static uint32_t number_of(tl_name name) {
    return name - TL_KNOWN_NAMES + 1;
}

tl_name tl_names_find(const tl_names *names, tl_bytes text) {
    tl_name known = exactly_known_name(text);
    return known ? known : atom_of(tl_set_find(&names->others, text));
}

tl_name tl_names_add(tl_names *names, tl_bytes text) {
    tl_name known = exactly_known_name(text);
    return known ? known : atom_of(tl_set_add(&names->others, text, NULL));
}

void tl_names_remove(tl_names *names, tl_name name) {
    if (name >= TL_KNOWN_NAMES)
        tl_set_remove(&names->others, number_of(name));
}

void tl_names_free(tl_names *names) {
    tl_set_free(&names->others);
}

tl_bytes tl_name_text(const tl_names *names, tl_name name, tl_namespace space) {
    if (name >= TL_KNOWN_NAMES)
        return tl_set_text(&names->others, number_of(name));
    if (space == TL_NAMESPACE_SVG && tl_svg_element_names[name])
        return tl_bytes_of(tl_svg_element_names[name]);
    return known_text(name);
}

tl_bytes tl_adjust_attribute_name(tl_bytes name, tl_namespace space) {
    if (space == TL_NAMESPACE_HTML || name.length < sizeof "refX" - 1)
        return name;
    const char *const *candidate =
        space == TL_NAMESPACE_SVG ? tl_svg_attribute_names : tl_mathml_attribute_names;
    for (; *candidate; candidate++)
        if ((uint8_t) * *candidate == name.data[0] &&
            tl_equal_ignoring_case(tl_bytes_of(*candidate), name))
            return tl_bytes_of(*candidate);
    return name;
}
