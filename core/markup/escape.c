#include "markup/escape.h"

#include "scan/scan.h"
#include "tokenizer/decode.h"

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
    for (size_t i = 0; i < syntax->delimiter_count; i++) {
        const tl_delimiter *delimiter = &syntax->delimiters[i];
        if (starts_with(text, delimiter->open) ||
            (delimiter->close.length && starts_with(text, delimiter->close)))
            return true;
    }
    return false;
}

/* Where nothing can be escaped, a mark that needs a word counts only with one: "@media" is no code.
 */
static bool has_opening_delimiter(const tl_context *context, tl_bytes text) {
    bool has_mark = false;
    for (size_t i = 0; i < context->syntax.delimiter_count; i++) {
        const tl_delimiter *delimiter = &context->syntax.delimiters[i];
        if (delimiter->traits & TL_DELIMITER_ONLY_IN_TEXT || !contains(text, delimiter->open))
            continue;
        if (!delimiter->words.length)
            return true;
        has_mark = true;
    }
    tl_opaque_search search = {0};
    size_t at = 0;
    return has_mark && tl_next_code(context, &search, TL_UTF8, text, &at).length;
}

tl_opaque tl_next_code(const tl_context *context, tl_opaque_search *search,
                       tl_encoding_family family, tl_bytes text, size_t *at) {
    const uint8_t *end = text.data + text.length;
    while (context->syntax.delimiter_count && *at < text.length) {
        tl_opaque code = tl_match_opaque(context, search, from(text, *at), *at, true);
        if (code.length)
            return code;
        *at += family == TL_UTF8 ? 1 : tl_character_length(family, text.data + *at, end);
    }
    return (tl_opaque){0};
}

bool tl_has_code(const tl_context *context, tl_bytes source) {
    tl_opaque_search search = {0};
    size_t at = 0;
    return tl_next_code(context, &search, context->encoding.family, source, &at).length;
}

/* Whether `text` has just the template code that `old` has, in the same order. */
static bool has_same_code(const tl_context *context, tl_bytes text, tl_bytes old) {
    tl_opaque_search search = {0}, old_search = {0};
    for (size_t at = 0, old_at = 0;;) {
        size_t start = at, length = tl_next_code(context, &search, TL_UTF8, text, &at).length;
        size_t old_length = tl_next_code(context, &old_search, TL_UTF8, old, &old_at).length;
        if (has_opening_delimiter(context, (tl_bytes){text.data + start, at - start}) ||
            !tl_equal((tl_bytes){text.data + at, length},
                      (tl_bytes){old.data + old_at, old_length}))
            return false;
        if (!length)
            return true;
        at += length;
        old_at += length;
    }
}

static bool makes_no_code(const tl_context *context, tl_bytes text, tl_bytes old) {
    return !has_opening_delimiter(context, text) || has_same_code(context, text, old);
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

static const uint8_t *find_always_escaped(const uint8_t *p, const uint8_t *end) {
    return tl_scan.find_any(p, end, (const uint8_t *)"&<>\r");
}

bool tl_may_need_escaping(const tl_context *context, tl_bytes text) {
    const uint8_t *end = text.data + text.length;
    return context->syntax.delimiter_count || find_always_escaped(text.data, end) < end;
}

void tl_escape_text(const tl_context *context, tl_bytes text, tl_buffer *out) {
    size_t copied = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (!context->syntax.delimiter_count)
            i = (size_t)(find_always_escaped(text.data + i, text.data + text.length) - text.data);
        if (i == text.length)
            break;
        uint8_t byte = text.data[i];
        if (!is_always_escaped(byte) && !starts_with_delimiter(&context->syntax, from(text, i)))
            continue;
        tl_buffer_append(out, (tl_bytes){text.data + copied, i - copied});
        copied = i + 1;
        if (byte == '&' || byte == '<' || byte == '>')
            tl_buffer_append(out, tl_bytes_of(byte == '&'   ? "&amp;"
                                              : byte == '<' ? "&lt;"
                                                            : "&gt;"));
        else
            tl_escape_byte(byte, out);
    }
    tl_buffer_append(out, from(text, copied));
}

/* A tag's template code, by what a client reads it as. */
typedef struct known_code {
    tl_set texts;
    tl_bytes *raw;
    size_t capacity;
} known_code;

static bool learn_code(const tl_context *context, tl_bytes tag, known_code *known) {
    tl_opaque_search search = {0};
    tl_buffer scratch = {0};
    bool has_memory = true;
    for (size_t at = 0, length;
         has_memory &&
         (length = tl_next_code(context, &search, context->encoding.family, tag, &at).length);
         at += length) {
        tl_bytes raw = {tag.data + at, length};
        tl_bytes text = tl_decoded(&context->encoding, raw, TL_DECODE_ATTRIBUTE, &scratch);
        uint32_t number = tl_set_add(&known->texts, text, NULL);
        has_memory = number && !scratch.failed &&
                     TL_RESERVE(known->raw, known->capacity, (size_t)number + 1);
        if (has_memory)
            known->raw[number] = raw;
    }
    tl_buffer_free(&scratch);
    return has_memory;
}

/* Only its characters are decoded: its line ends and references stay. */
static void append_code(const tl_encoding *encoding, tl_bytes raw, tl_buffer *out) {
    for (const uint8_t *p = raw.data, *end = p + raw.length; p < end;) {
        const uint8_t *stop = tl_find(p, end, '\r');
        tl_decode(encoding, tl_bytes_between(p, stop), TL_DECODE_RAW, out);
        p = stop + (stop < end);
        tl_buffer_append(out, tl_bytes_between(stop, p));
    }
}

bool tl_escape_value(const tl_context *context, tl_bytes value, tl_bytes tag, tl_buffer *out) {
    tl_context in_utf8 = {.limits = context->limits, .syntax = context->syntax};
    tl_opaque_search search = {0};
    known_code known = {0};
    bool has_learnt = false, knows_all = true;
    size_t copied = 0;
    for (size_t at = 0, length;
         !out->failed && (length = tl_next_code(&in_utf8, &search, TL_UTF8, value, &at).length);
         at += length) {
        if (!has_learnt && !learn_code(context, tag, &known)) {
            out->failed = true;
            break;
        }
        has_learnt = true;
        uint32_t number =
            known.raw ? tl_set_find(&known.texts, (tl_bytes){value.data + at, length}) : 0;
        knows_all &= number != 0;
        if (number) {
            tl_escape_text(context, (tl_bytes){value.data + copied, at - copied}, out);
            append_code(&context->encoding, known.raw[number], out);
            copied = at + length;
        }
    }
    tl_escape_text(context, from(value, copied), out);
    tl_set_free(&known.texts);
    tl_free(known.raw);
    return knows_all;
}

/* The end of the text counts as the end of the name: more may follow it. */
static bool starts_with_name(tl_bytes text, tl_bytes name) {
    if (!tl_starts_with_ignoring_case(text, name))
        return false;
    uint8_t next = text.length > name.length ? text.data[name.length] : '>';
    return tl_is_space(next) || next == '/' || next == '>';
}

bool tl_fits_raw_text(const tl_context *context, tl_bytes element_name, tl_bytes text,
                      tl_bytes old) {
    bool is_script = tl_equal_ignoring_case(element_name, TL_LITERAL("script"));
    /* After "<!--" and "<script", a script's end tag would not end it, until "-->". */
    bool is_escaped = false, is_double_escaped = false;
    const uint8_t *end = text.data + text.length;
    for (const uint8_t *p = text.data; (p = is_escaped ? p : tl_find(p, end, '<')) < end; p++) {
        tl_bytes rest = tl_bytes_between(p, end);
        if (starts_with(rest, TL_LITERAL("</")) && starts_with_name(from(rest, 2), element_name))
            return false;
        if (starts_with(rest, TL_LITERAL("<!--")))
            is_escaped = is_script;
        else if (starts_with(rest, TL_LITERAL("-->")))
            is_escaped = is_double_escaped = false;
        else if (is_escaped && *rest.data == '<' && starts_with_name(from(rest, 1), element_name))
            is_double_escaped = true;
    }
    return !is_double_escaped && makes_no_code(context, text, old);
}

bool tl_fits_comment(const tl_context *context, tl_bytes text, tl_bytes old) {
    return !starts_with(text, TL_LITERAL(">")) && !starts_with(text, TL_LITERAL("->")) &&
           !contains(text, TL_LITERAL("-->")) && !contains(text, TL_LITERAL("--!>")) &&
           makes_no_code(context, text, old);
}

bool tl_is_attribute_name(const tl_context *context, tl_bytes name) {
    for (size_t i = 0; i < name.length; i++)
        if (name.data[i] <= ' ' ||
            (!tl_is_alpha(name.data[i]) && strchr("\"'/<=>\x7F", name.data[i])))
            return false;
    return name.length > 0 && !has_opening_delimiter(context, name);
}

bool tl_is_element_name(const tl_context *context, tl_bytes name) {
    return tl_is_attribute_name(context, name) && tl_is_alpha(name.data[0]);
}
