#include "tokenizer/attributes.h"

#include "tokenizer/decode.h"

enum { ENDS_VALUE = 1, ENDS_TAG_NAME = 2, ENDS_NAME = 4, SPACE = 7 };

static const uint8_t byte_roles[256] = {
    [' '] = SPACE,     ['\t'] = SPACE, ['\n'] = SPACE,
    ['\f'] = SPACE,    ['\r'] = SPACE, ['/'] = ENDS_TAG_NAME | ENDS_NAME,
    ['='] = ENDS_NAME,
};

static const uint8_t *skip_until(const uint8_t *p, const uint8_t *end, unsigned role) {
    while (p < end && !(byte_roles[*p] & role))
        p++;
    return p;
}

/* The lowest bit that is set, if any, lies in the first space or control character. */
static uint64_t spaces_and_controls(const uint8_t *p) {
    uint64_t bytes = tl_little_endian_word(p);
    const uint64_t ones = 0x0101010101010101;
    return (bytes - ones * '!') & ~bytes & ones * 0x80;
}

static bool has_delimiters(const tl_attribute_reader *reader) {
    return TL_UNLIKELY(reader->may_have_code);
}

static tl_opaque opaque_at(tl_attribute_reader *reader, const uint8_t *p) {
    return tl_match_opaque(reader->context, &reader->opaque, tl_bytes_between(p, reader->end),
                           (uint64_t)(p - reader->start), true);
}

static size_t opaque_length(tl_attribute_reader *reader, const uint8_t *p) {
    return opaque_at(reader, p).length;
}

static size_t character_length(const tl_attribute_reader *reader, const uint8_t *p) {
    return tl_character_length(reader->context->encoding.family, p, reader->end);
}

TL_NOINLINE static const uint8_t *skip_tag_name_among_delimiters(tl_attribute_reader *reader) {
    const uint8_t *p = reader->start;
    while (p < reader->end && !(byte_roles[*p] & ENDS_TAG_NAME) &&
           (tl_is_alpha(*p) || !opaque_length(reader, p)))
        p += character_length(reader, p);
    return p;
}

/* The first byte is part of the name even if it is "=". */
static const uint8_t *skip_name(tl_attribute_reader *reader, const uint8_t *name, bool *is_opaque) {
    *is_opaque = false;
    if (!has_delimiters(reader))
        return skip_until(name + 1, reader->end, ENDS_NAME);
    const uint8_t *p = name;
    for (bool follows_opaque = false; p < reader->end;) {
        size_t length = opaque_length(reader, p);
        if (p > name && (byte_roles[*p] & ENDS_NAME ||
                         ((length || follows_opaque) && p[-1] != '-' && *p != '-')))
            break;
        follows_opaque = length > 0;
        *is_opaque |= follows_opaque;
        p += length ? length : character_length(reader, p);
    }
    return p;
}

static inline const uint8_t *skip_plain_value(const uint8_t *p, const uint8_t *end, uint8_t quote) {
    if (quote)
        return tl_find(p, end, quote);
    if (end - p >= 8) {
        /* The last word overlaps the one before it, so that no bytes are left over. */
        const uint8_t *last = end - 8;
        uint64_t found;
        while (!(found = spaces_and_controls(p))) {
            if (p == last)
                return end;
            p = last - p > 8 ? p + 8 : last;
        }
        p += __builtin_ctzll(found) / 8;
    }
    return skip_until(p, end, ENDS_VALUE);
}

static const uint8_t *skip_value(tl_attribute_reader *reader, const uint8_t *p, uint8_t quote) {
    if (!has_delimiters(reader))
        return skip_plain_value(p, reader->end, quote);
    while (p < reader->end && (quote ? *p != quote : !tl_is_space(*p))) {
        tl_opaque code = opaque_at(reader, p);
        p += code.length ? code.length : character_length(reader, p);
        if (!quote && tl_ends_value(code) && p + 1 == reader->end && *p == '/')
            break;
    }
    return p;
}

/* The reader's range leaves out the tag's ">", so any other is inside a value or a span. */
void tl_attributes_begin(tl_attribute_reader *reader, const tl_context *context, tl_bytes tag) {
    reader->context = context;
    reader->start = reader->next = reader->end = tag.data;
    reader->seen_count = 0;
    reader->failed = false;
    const uint8_t *tag_end = tag.data + tag.length;
    reader->may_have_code = TL_UNLIKELY(context->syntax.delimiter_count > 0) &&
                            tl_find_opening(&context->syntax, tag.data, tag_end) < tag_end;
    if (has_delimiters(reader))
        reader->opaque = (tl_opaque_search){0};
    if (tag.length >= sizeof "<a>" - 1) {
        reader->start += tag.data[1] == '/' ? 2 : 1;
        reader->end += tag.length - 1;
        reader->next = has_delimiters(reader)
                           ? skip_tag_name_among_delimiters(reader)
                           : skip_until(reader->start, reader->end, ENDS_TAG_NAME);
    }
}

tl_bytes tl_tag_name(const tl_context *context, tl_bytes tag) {
    tl_attribute_reader reader;
    tl_attributes_begin(&reader, context, tag);
    return tl_bytes_between(reader.start, reader.next);
}

TL_NOINLINE static bool read_any_attribute(tl_attribute_reader *reader, tl_attribute *attribute) {
    const uint8_t *name = reader->next, *end = reader->end;
    while (name < end && byte_roles[*name] & ENDS_TAG_NAME)
        name++;
    if (name == end)
        return false;
    const uint8_t *p = skip_name(reader, name, &attribute->has_opaque_name);
    attribute->name = tl_bytes_between(name, p);
    attribute->quote = 0;

    const uint8_t *equals = tl_skip_space(p, end);
    attribute->has_equals = equals < end && *equals == '=';
    const uint8_t *value = attribute->has_equals ? tl_skip_space(equals + 1, end) : end;
    if (value == end) {
        p = attribute->has_equals ? equals + 1 : p;
        attribute->value = tl_bytes_between(p, p);
    } else {
        if (*value == '"' || *value == '\'')
            attribute->quote = *value++;
        p = skip_value(reader, value, attribute->quote);
        attribute->value = tl_bytes_between(value, p);
        p += attribute->quote && p < end;
    }
    attribute->end = reader->next = p;
    return true;
}

/* Nearly every attribute is a space, a name, "=" and a value, with nothing between them. */
static inline bool read_attribute(tl_attribute_reader *reader, tl_attribute *attribute) {
    const uint8_t *next = reader->next, *end = reader->end;
    if (next == end)
        return false;
    if (has_delimiters(reader))
        return read_any_attribute(reader, attribute);
    const uint8_t *equals = skip_until(next + 1, end, ENDS_NAME);
    if (TL_UNLIKELY(*next != ' ' || equals == next + 1 || end - equals < 2 || *equals != '=' ||
                    equals[1] <= ' '))
        return read_any_attribute(reader, attribute);
    uint8_t quote = equals[1] == '"' || equals[1] == '\'' ? equals[1] : 0;
    const uint8_t *value = equals + 1 + (quote != 0);
    const uint8_t *value_end = skip_plain_value(value, end, quote);
    attribute->name = tl_bytes_between(next + 1, equals);
    attribute->value = tl_bytes_between(value, value_end);
    attribute->end = reader->next = value_end + (quote && value_end < end);
    attribute->quote = quote;
    attribute->has_equals = true;
    attribute->has_opaque_name = false;
    return true;
}

bool tl_attributes_next(tl_attribute_reader *reader, tl_attribute *attribute) {
    return read_attribute(reader, attribute);
}

/* Such a name decodes to itself, apart from its letter case. */
static bool is_plain_name(tl_bytes name) {
    for (size_t i = 0; i < name.length; i++)
        if ((int8_t)name.data[i] <= '\r')
            return false;
    return true;
}

static bool are_same_plain_names(const tl_context *context, tl_bytes a, tl_bytes b) {
    return context->syntax.keep_case ? tl_equal(a, b) : tl_equal_ignoring_case(a, b);
}

static bool add_to_set(tl_attribute_reader *reader, tl_bytes raw_name) {
    bool added = false;
    tl_bytes name = tl_decoded_name(reader->context, raw_name, &reader->scratch);
    if (reader->scratch.failed || !tl_set_add(&reader->many_seen, name, &added))
        reader->failed = true;
    return added;
}

/* A few plain names are compared one by one. Beyond that, all go in a set. */
static bool is_new_name(tl_attribute_reader *reader, tl_bytes name) {
    if (reader->seen_count < TL_FEW_ATTRIBUTES && is_plain_name(name)) {
        for (size_t i = 0; i < reader->seen_count; i++)
            if (are_same_plain_names(reader->context, reader->seen[i], name))
                return false;
        reader->seen[reader->seen_count++] = name;
        return true;
    }
    if (reader->seen_count <= TL_FEW_ATTRIBUTES) {
        reader->many_seen = (tl_set){0};
        reader->scratch = (tl_buffer){0};
        for (size_t i = 0; i < reader->seen_count; i++)
            add_to_set(reader, reader->seen[i]);
        reader->seen_count = TL_FEW_ATTRIBUTES + 1;
    }
    return add_to_set(reader, name);
}

bool tl_attributes_next_distinct(tl_attribute_reader *reader, tl_attribute *attribute) {
    while (!reader->failed && read_attribute(reader, attribute))
        if (is_new_name(reader, attribute->name))
            return !reader->failed;
    return false;
}

bool tl_attributes_end(tl_attribute_reader *reader) {
    if (reader->seen_count > TL_FEW_ATTRIBUTES) {
        tl_set_free(&reader->many_seen);
        tl_buffer_free(&reader->scratch);
    }
    reader->seen_count = 0;
    return !reader->failed;
}

bool tl_find_attribute(const tl_context *context, tl_bytes tag, tl_bytes name, tl_buffer *scratch,
                       tl_attribute *attribute) {
    bool is_plain = is_plain_name(name);
    tl_attribute_reader reader;
    tl_attributes_begin(&reader, context, tag);
    while (read_attribute(&reader, attribute)) {
        tl_bytes candidate =
            is_plain ? attribute->name
                     : tl_decoded(&context->encoding, attribute->name, TL_DECODE_RAW, scratch);
        if (are_same_plain_names(context, candidate, name))
            return true;
    }
    return false;
}
