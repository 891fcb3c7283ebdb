#include "markup/escape.h"

#include "tokenizer/opaque.h"

static tl_bytes from(tl_bytes text, size_t index) {
    return (tl_bytes){text.data + index, text.length - index};
}

static bool starts_with(tl_bytes text, tl_bytes prefix) {
    return text.length >= prefix.length && memcmp(text.data, prefix.data, prefix.length) == 0;
}

static bool contains(tl_bytes text, tl_bytes part) {
    for (size_t i = 0; i < text.length; i++)
        if (text.data[i] == part.data[0] && starts_with(from(text, i), part))
            return true;
    return false;
}

/* A closing one counts too: it could complete an opening one that was plain text so far. */
static bool starts_with_delimiter(const tl_syntax *syntax, tl_bytes text) {
    for (size_t i = 0; i < syntax->delimiter_count; i++)
        if (starts_with(text, syntax->delimiters[i].open) ||
            starts_with(text, syntax->delimiters[i].close))
            return true;
    return false;
}

static bool has_opening_delimiter(const tl_syntax *syntax, tl_bytes text) {
    for (size_t i = 0; i < syntax->delimiter_count; i++)
        if (contains(text, syntax->delimiters[i].open))
            return true;
    return false;
}

void tl_escape_byte(uint8_t ascii, tl_buffer *out) {
    tl_buffer_append(out, TL_LITERAL("&#"));
    for (unsigned power = ascii >= 100 ? 100 : 10; power; power /= 10)
        tl_buffer_append_byte(out, (uint8_t)('0' + ascii / power % 10));
    tl_buffer_append_byte(out, ';');
}

static bool is_always_escaped(uint8_t byte) {
    return byte == '&' || byte == '<' || byte == '>' || byte == '\r';
}

bool tl_may_need_escaping(const tl_context *context, tl_bytes text) {
    for (size_t i = 0; i < text.length; i++)
        if (is_always_escaped(text.data[i]))
            return true;
    return context->syntax.delimiter_count;
}

void tl_escape_value(const tl_context *context, tl_bytes value, tl_bytes tag, tl_buffer *out) {
    tl_opaque_search search = {0};
    size_t copied = 0;
    for (size_t i = 0; i < value.length; i++) {
        uint8_t byte = value.data[i];
        if (starts_with_delimiter(&context->syntax, from(value, i))) {
            size_t length =
                tag.length ? tl_match_opaque(context, &search, from(value, i), i, true).length : 0;
            if (length && contains(tag, (tl_bytes){value.data + i, length})) {
                i += length - 1;
                continue;
            }
        } else if (!is_always_escaped(byte)) {
            continue;
        }
        tl_buffer_append(out, (tl_bytes){value.data + copied, i - copied});
        copied = i + 1;
        if (byte == '&' || byte == '<' || byte == '>')
            tl_buffer_append(out, tl_bytes_of(byte == '&'   ? "&amp;"
                                              : byte == '<' ? "&lt;"
                                                            : "&gt;"));
        else
            tl_escape_byte(byte, out);
    }
    tl_buffer_append(out, from(value, copied));
}

void tl_escape_text(const tl_context *context, tl_bytes text, tl_buffer *out) {
    tl_escape_value(context, text, TL_LITERAL(""), out);
}

/* The end of the text counts as the end of the name: more may follow it. */
static bool starts_with_name(tl_bytes text, tl_bytes name) {
    if (!tl_starts_with_ignoring_case(text, name))
        return false;
    uint8_t next = text.length > name.length ? text.data[name.length] : '>';
    return tl_is_space(next) || next == '/' || next == '>';
}

bool tl_fits_raw_text(const tl_context *context, tl_bytes element_name, tl_bytes text) {
    bool is_script = tl_equal_ignoring_case(element_name, TL_LITERAL("script"));
    /* After "<!--" and "<script", a script's end tag would not end it, until "-->". */
    bool is_escaped = false, is_double_escaped = false;
    for (size_t i = 0; i < text.length; i++) {
        tl_bytes rest = from(text, i);
        if (starts_with(rest, TL_LITERAL("</")) && starts_with_name(from(rest, 2), element_name))
            return false;
        if (starts_with(rest, TL_LITERAL("<!--")))
            is_escaped = is_script;
        else if (starts_with(rest, TL_LITERAL("-->")))
            is_escaped = is_double_escaped = false;
        else if (is_escaped && *rest.data == '<' && starts_with_name(from(rest, 1), element_name))
            is_double_escaped = true;
    }
    return !is_double_escaped && !has_opening_delimiter(&context->syntax, text);
}

bool tl_fits_comment(const tl_context *context, tl_bytes text) {
    return !starts_with(text, TL_LITERAL(">")) && !starts_with(text, TL_LITERAL("->")) &&
           !contains(text, TL_LITERAL("-->")) && !contains(text, TL_LITERAL("--!>")) &&
           !has_opening_delimiter(&context->syntax, text);
}

bool tl_is_attribute_name(const tl_context *context, tl_bytes name) {
    for (size_t i = 0; i < name.length; i++)
        if (name.data[i] <= ' ' ||
            (!tl_is_alpha(name.data[i]) && strchr("\"'/<=>\x7F", name.data[i])) ||
            starts_with_delimiter(&context->syntax, from(name, i)))
            return false;
    return name.length > 0;
}

bool tl_is_element_name(const tl_context *context, tl_bytes name) {
    return tl_is_attribute_name(context, name) && tl_is_alpha(name.data[0]);
}
