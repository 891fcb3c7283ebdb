#include "tokenizer/opaque.h"

#include "tokenizer/states.h"

/* The first place in [p, end) where all of `text` stands, or NULL. */
static const uint8_t *find_text(const uint8_t *p, const uint8_t *end, tl_bytes text) {
    for (; (size_t)(end - p) >= text.length; p++) {
        p = tl_find(p, end, text.data[0]);
        if ((size_t)(end - p) < text.length)
            break;
        if (memcmp(p, text.data, text.length) == 0)
            return p;
    }
    return NULL;
}

/* In some encodings a brace can be the second byte of a character. No byte below "0" can, so
 * characters are counted from the last such byte. */
static bool starts_character(tl_encoding_family family, const uint8_t *start, const uint8_t *p) {
    if (family == TL_UTF8 || family == TL_SINGLE_BYTE || *p < '0')
        return true;
    const uint8_t *boundary = p;
    while (boundary > start && boundary[-1] >= 0x80)
        boundary--;
    while (boundary < p)
        boundary += tl_character_length(family, boundary, p + 1);
    return boundary == p;
}

static const uint8_t *find_closing(const tl_context *context, const uint8_t *start,
                                   const uint8_t *p, const uint8_t *end, tl_bytes closing) {
    p = find_text(p, end, closing);
    while (p && !starts_character(context->encoding.family, start, p))
        p = find_text(p + 1, end, closing);
    return p;
}

tl_opaque tl_match_opaque(const tl_context *context, tl_opaque_search *search, tl_bytes input,
                          uint64_t offset, bool is_last) {
    size_t in_sight = input.length < TL_OPAQUE_LOOKAHEAD ? input.length : TL_OPAQUE_LOOKAHEAD;
    bool may_see_more = !is_last && in_sight < TL_OPAQUE_LOOKAHEAD;
    for (size_t i = 0; i < context->syntax.delimiter_count; i++) {
        const tl_delimiter *delimiter = &context->syntax.delimiters[i];
        size_t from = delimiter->open.length, closing_length = delimiter->close.length;
        if (delimiter->open.data[0] != input.data[0] ||
            memcmp(input.data, delimiter->open.data, from < in_sight ? from : in_sight) != 0)
            continue;
        if (search->absent_before[i] > offset + from)
            from = (size_t)(search->absent_before[i] - offset);
        if (from + closing_length <= in_sight) {
            const uint8_t *closing = find_closing(context, input.data, input.data + from,
                                                  input.data + in_sight, delimiter->close);
            if (closing)
                return (tl_opaque){(size_t)(closing - input.data) + closing_length, delimiter,
                                   false};
            search->absent_before[i] = offset + in_sight - closing_length + 1;
        }
        if (may_see_more)
            return (tl_opaque){.needs_input = true};
    }
    return (tl_opaque){0};
}

tl_opaque tl_opaque_at_cursor(tl_tokenizer *t) {
    tl_bytes input = tl_bytes_between(t->cursor, t->end);
    if (!has_delimiters(t) || !input.length)
        return (tl_opaque){0};
    /* A character is stepped over whole, so all its bytes must be at hand. */
    tl_opaque opaque = {.needs_input = *t->cursor >= 0x80 && input.length < 4 && !t->is_last};
    if (*t->cursor < 0x80)
        opaque =
            tl_match_opaque(t->context, &t->opaque, input, offset_of(t, t->cursor), t->is_last);
    t->needs_input = opaque.needs_input;
    return opaque;
}

static bool may_open(const tl_syntax *syntax, uint8_t byte) {
    for (size_t i = 0; i < syntax->delimiter_count; i++)
        if (syntax->delimiters[i].open.data[0] == byte)
            return true;
    return false;
}

size_t tl_plain_length(const tl_context *context, tl_bytes input) {
    const uint8_t *end = input.data + input.length;
    const uint8_t *p = input.data + tl_character_length(context->encoding.family, input.data, end);
    while (p < end && *p < 0x80 && *p != '<' && !may_open(&context->syntax, *p))
        p++;
    return (size_t)(p - input.data);
}

const uint8_t *tl_find_outside_opaque(const tl_context *context, const uint8_t *p,
                                      const uint8_t *end, uint8_t byte) {
    if (!context->syntax.delimiter_count)
        return tl_find(p, end, byte);
    tl_opaque_search search = {0};
    for (const uint8_t *start = p; p < end && *p != byte;) {
        tl_opaque opaque = tl_match_opaque(context, &search, tl_bytes_between(p, end),
                                           (uint64_t)(p - start), true);
        p += opaque.length ? opaque.length : tl_character_length(context->encoding.family, p, end);
    }
    return p;
}
