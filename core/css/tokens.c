#include "css/tokens.h"

#include "scan/scan.h"

enum { LONGEST_HEX_ESCAPE = 6, REPLACEMENT_CHARACTER = 0xFFFD };

static bool is_newline(uint8_t byte) {
    return byte == '\n' || byte == '\r' || byte == '\f';
}

static bool is_hex_digit(uint8_t byte) {
    return tl_is_digit(byte) || (unsigned)(tl_lower(byte) - 'a') < 6;
}

static const uint8_t *skip_one_space(const uint8_t *p, const uint8_t *end) {
    if (end - p >= 2 && p[0] == '\r' && p[1] == '\n')
        return p + 2;
    return p < end && tl_is_space(*p) ? p + 1 : p;
}

static bool starts_escape(const uint8_t *p, const uint8_t *end) {
    return *p == '\\' && (end - p == 1 || !is_newline(p[1]));
}

/* `p` is at a hexadecimal digit after a backslash. */
static const uint8_t *read_hex_escape(const uint8_t *p, const uint8_t *end, uint32_t *code_point) {
    uint32_t value = 0;
    for (int count = 0; count < LONGEST_HEX_ESCAPE && p < end && is_hex_digit(*p); count++, p++)
        value = value * 16 + (uint32_t)(tl_is_digit(*p) ? *p - '0' : tl_lower(*p) - 'a' + 10);
    bool is_character = value && value <= 0x10FFFF && (value < 0xD800 || value > 0xDFFF);
    *code_point = is_character ? value : REPLACEMENT_CHARACTER;
    return skip_one_space(p, end);
}

/* `p` is at a backslash. An escaped line end is passed over whole. */
static const uint8_t *skip_escape(const uint8_t *p, const uint8_t *end) {
    uint32_t ignored;
    if (++p == end)
        return end;
    if (is_newline(*p))
        return skip_one_space(p, end);
    return is_hex_digit(*p) ? read_hex_escape(p, end, &ignored) : p + 1;
}

const uint8_t *tl_css_skip_comment(const uint8_t *p, const uint8_t *end) {
    for (p += 2; (p = tl_find(p, end, '*')) < end; p++)
        if (end - p >= 2 && p[1] == '/')
            return p + 2;
    return end;
}

const uint8_t *tl_css_skip_blanks(const uint8_t *p, const uint8_t *end) {
    while (tl_css_starts_comment(p = tl_skip_space(p, end), end))
        p = tl_css_skip_comment(p, end);
    return p;
}

const uint8_t *tl_css_skip_name(const uint8_t *p, const uint8_t *end) {
    while (p < end && (tl_css_is_name_byte(*p) || starts_escape(p, end)))
        p = *p == '\\' ? skip_escape(p, end) : p + 1;
    return p;
}

/* https://drafts.csswg.org/css-syntax/#consume-string-token */
tl_css_literal tl_css_read_string(const uint8_t *p, const uint8_t *end) {
    const uint8_t quote = *p++, *start = p;
    while (p < end && *p != quote && !is_newline(*p))
        p = *p == '\\' ? skip_escape(p, end) : p + 1;
    return (tl_css_literal){
        .content = tl_bytes_between(start, p),
        .end = p < end && *p == quote ? p + 1 : p,
        .is_bad = p < end && *p != quote,
        .is_cut = p == end,
    };
}

static bool ends_bare_url(uint8_t byte) {
    return byte <= ')' ? (byte && byte <= ' ') || byte == '"' || byte >= '\'' : byte == 0x7F;
}

/* https://drafts.csswg.org/css-syntax/#consume-url-token */
bool tl_css_read_bare_url(const uint8_t *p, const uint8_t *end, tl_css_literal *url) {
    const uint8_t *start = p = tl_skip_space(p, end);
    if (p < end && (*p == '"' || *p == '\''))
        return false;
    while (p < end && !ends_bare_url(*p) && (*p != '\\' || starts_escape(p, end)))
        p = *p == '\\' ? skip_escape(p, end) : p + 1;
    url->content = tl_bytes_between(start, p);
    p = tl_skip_space(p, end);
    url->is_bad = p < end && *p != ')';
    while (p < end && *p != ')')
        p = *p == '\\' ? skip_escape(p, end) : p + 1;
    url->is_cut = p == end;
    url->end = p + !url->is_cut;
    return true;
}

bool tl_css_is(tl_bytes name, const char *lower_case_keyword) {
    const uint8_t *p = name.data, *end = p + name.length;
    for (const char *wanted = lower_case_keyword; *wanted; wanted++) {
        if (p == end)
            return false;
        uint32_t character = *p++;
        if (character == '\\' && p < end && is_hex_digit(*p))
            p = read_hex_escape(p, end, &character);
        else if (character == '\\' && p < end)
            character = *p++;
        if (character >= 0x80 || tl_lower((uint8_t)character) != (uint8_t)*wanted)
            return false;
    }
    return p == end;
}

void tl_css_unescape(tl_bytes content, tl_buffer *out) {
    const uint8_t *p = content.data, *end = p + content.length;
    while (p < end) {
        const uint8_t *special = tl_scan.find_any(p, end, (const uint8_t[]){'\\', 0, 0, 0});
        tl_buffer_append(out, tl_bytes_between(p, special));
        if (special == end)
            return;
        uint32_t code_point = REPLACEMENT_CHARACTER;
        p = special + 1;
        if (!*special) {
            tl_buffer_append_code_point(out, code_point);
        } else if (p < end && is_hex_digit(*p)) {
            p = read_hex_escape(p, end, &code_point);
            tl_buffer_append_code_point(out, code_point);
        } else if (p < end && is_newline(*p)) {
            p = skip_one_space(p, end);
        } else if (p < end && *p) {
            tl_buffer_append_byte(out, *p++);
        }
    }
}
