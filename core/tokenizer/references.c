#include "tokenizer/references.h"

enum { LONGEST_WITHOUT_SEMICOLON = 6, BEYOND_UNICODE = 0x110000, REPLACEMENT = 0xFFFD };

static void note(tl_reference *reference, enum tl_error_code code) {
    reference->errors[reference->error_count++] = code;
}

/* The hash is that of entity_slots in generate_tables.py. */
static const tl_entity *find_entity(const uint8_t *name, size_t length) {
    uint32_t slot = 0;
    for (size_t i = 0; i < length; i++)
        slot = slot * 31 + name[i];
    for (; tl_entity_slots[slot % TL_ENTITY_SLOTS]; slot++) {
        const tl_entity *entity = &tl_entities[tl_entity_slots[slot % TL_ENTITY_SLOTS] - 1];
        if (entity->name[length] == 0 && memcmp(entity->name, name, length) == 0)
            return entity;
    }
    return NULL;
}

/* The named character reference and ambiguous ampersand states. */
static tl_reference read_named(const uint8_t *name, const uint8_t *end, bool in_attribute) {
    tl_reference reference = {0};
    size_t letters = 0, available = (size_t)(end - name);
    while (letters < available && tl_is_alphanumeric(name[letters]))
        letters++;
    bool has_semicolon = letters && letters < available && name[letters] == ';';

    size_t length = letters + 1;
    const tl_entity *entity =
        has_semicolon && length <= TL_LONGEST_ENTITY ? find_entity(name, length) : NULL;
    if (!entity) {
        length = letters < LONGEST_WITHOUT_SEMICOLON ? letters : LONGEST_WITHOUT_SEMICOLON;
        for (; length >= 2; length--) {
            entity = find_entity(name, length);
            if (entity)
                break;
        }
        if (!entity) {
            reference.error_offset = 1 + letters;
            if (has_semicolon)
                note(&reference, TL_ERROR_UNKNOWN_NAMED_CHARACTER_REFERENCE);
            return reference;
        }
        if (in_attribute && (length < letters || (length < available && name[length] == '=')))
            return reference;
        note(&reference, TL_ERROR_MISSING_SEMICOLON_AFTER_CHARACTER_REFERENCE);
    }
    reference.length = reference.error_offset = 1 + length;
    reference.named = entity->utf8;
    reference.code_point = (uint8_t)entity->utf8[0];
    return reference;
}

/* The numeric character reference end state. */
static uint32_t checked(tl_reference *reference, uint32_t code) {
    if (code == 0) {
        note(reference, TL_ERROR_NULL_CHARACTER_REFERENCE);
        return REPLACEMENT;
    }
    if (code >= BEYOND_UNICODE) {
        note(reference, TL_ERROR_CHARACTER_REFERENCE_OUTSIDE_UNICODE_RANGE);
        return REPLACEMENT;
    }
    if (tl_is_surrogate(code)) {
        note(reference, TL_ERROR_SURROGATE_CHARACTER_REFERENCE);
        return REPLACEMENT;
    }
    if (tl_is_noncharacter(code))
        note(reference, TL_ERROR_NONCHARACTER_CHARACTER_REFERENCE);
    else if (code == '\r' || (tl_is_control(code) && !tl_is_space((int)code)))
        note(reference, TL_ERROR_CONTROL_CHARACTER_REFERENCE);
    return code >= 0x80 && code <= 0x9F ? tl_c1_replacements[code - 0x80] : code;
}

static uint32_t digit_value(uint8_t c) {
    return tl_is_digit(c) ? c - '0' : tl_is_alpha(c) ? tl_lower(c) - 'a' + 10 : UINT8_MAX;
}

/* The numeric, hexadecimal and decimal character reference states. */
static tl_reference read_numeric(const uint8_t *ampersand, const uint8_t *end) {
    tl_reference reference = {0};
    const uint8_t *p = ampersand + 2;
    uint32_t base = p < end && tl_lower(*p) == 'x' ? 16 : 10, code = 0;
    p += base == 16;
    const uint8_t *digits = p;
    for (; p < end && digit_value(*p) < base; p++)
        if (code < BEYOND_UNICODE)
            code = code * base + digit_value(*p);

    if (p == digits) {
        note(&reference, TL_ERROR_ABSENCE_OF_DIGITS_IN_NUMERIC_CHARACTER_REFERENCE);
    } else {
        if (p < end && *p == ';')
            p++;
        else
            note(&reference, TL_ERROR_MISSING_SEMICOLON_AFTER_CHARACTER_REFERENCE);
        reference.length = (size_t)(p - ampersand);
        reference.code_point = checked(&reference, code);
    }
    reference.error_offset = (size_t)(p - ampersand);
    return reference;
}

tl_reference tl_read_reference(const uint8_t *p, const uint8_t *end, bool in_attribute) {
    return end - p > 1 && p[1] == '#' ? read_numeric(p, end) : read_named(p + 1, end, in_attribute);
}
