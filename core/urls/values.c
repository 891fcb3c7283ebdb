#include "urls/values.h"

/* As the URL parser trims. */
static tl_bytes trimmed(tl_bytes text) {
    const uint8_t *start = text.data, *end = start + text.length;
    while (start < end && *start <= ' ')
        start++;
    while (start < end && end[-1] <= ' ')
        end--;
    return tl_bytes_between(start, end);
}

static const uint8_t *skip_digits(const uint8_t *p, const uint8_t *end) {
    while (p < end && tl_is_digit(*p))
        p++;
    return p;
}

static const uint8_t *skip_separators(const uint8_t *p, const uint8_t *end, bool commas_too) {
    while (p < end && (tl_is_space(*p) || (commas_too && *p == ',')))
        p++;
    return p;
}

static tl_bytes read_word(tl_css_scanner *at, bool commas_too) {
    const uint8_t *start = skip_separators(at->next, at->end, commas_too), *p = start;
    while (p < at->end && !tl_is_space(*p) && !(commas_too && *p == ','))
        p++;
    at->next = p;
    return tl_bytes_between(start, p);
}

/* https://html.spec.whatwg.org/#parse-a-srcset-attribute */

enum { WIDTH = 1, DENSITY = 2, HEIGHT = 4, INVALID = 8 };

static bool is_zero(const uint8_t *p, const uint8_t *end) {
    while (p < end && (*p == '0' || *p == '.'))
        p++;
    return p == end;
}

/* A valid floating-point number that is not below zero. */
static bool is_density(const uint8_t *start, const uint8_t *end) {
    bool has_minus = start < end && *start == '-';
    const uint8_t *digits = start + has_minus, *p = skip_digits(digits, end);
    if (end - p >= 2 && *p == '.' && tl_is_digit(p[1]))
        p = skip_digits(p + 1, end);
    if (p == digits || (has_minus && !is_zero(digits, p)))
        return false;
    if (end - p < 2 || tl_lower(*p) != 'e')
        return p == end;
    p += 1 + (p[1] == '-' || p[1] == '+');
    return p < end && skip_digits(p, end) == end;
}

static unsigned kind_of_descriptor(const uint8_t *start, const uint8_t *end) {
    const uint8_t *unit = end - 1;
    if (*unit == 'x')
        return is_density(start, unit) ? DENSITY : INVALID;
    if (skip_digits(start, unit) != unit || is_zero(start, unit))
        return INVALID;
    return *unit == 'w' ? WIDTH : *unit == 'h' ? HEIGHT : INVALID;
}

/* Reads up to the comma after them, and says whether a browser accepts them. */
static bool read_descriptors(tl_css_scanner *at) {
    const uint8_t *p = at->next, *end = at->end;
    unsigned seen = 0;
    while ((p = tl_skip_space(p, end)) < end && *p != ',') {
        const uint8_t *start = p;
        while (p < end && !tl_is_space(*p) && *p != ',')
            p = *p == '(' ? tl_find(p, end, ')') : p + 1;
        unsigned kind = kind_of_descriptor(start, p);
        seen |= seen & kind ? INVALID : kind;
    }
    at->next = p;
    return !seen || seen == DENSITY || seen == WIDTH || seen == (WIDTH | HEIGHT);
}

/* Empty if a browser drops the candidate. */
static tl_bytes read_image_candidate(tl_css_scanner *at) {
    at->next = skip_separators(at->next, at->end, true);
    tl_bytes url = read_word(at, false);
    size_t with_commas = url.length;
    while (url.length && url.data[url.length - 1] == ',')
        url.length--;
    if (url.length == with_commas && !read_descriptors(at))
        url.length = 0;
    return url;
}

/* https://html.spec.whatwg.org/#shared-declarative-refresh-steps */
static tl_bytes read_refresh(tl_bytes value, uint8_t *quote) {
    const uint8_t *end = value.data + value.length, *time = tl_skip_space(value.data, end);
    const uint8_t *p = time;
    while (p < end && (tl_is_digit(*p) || *p == '.'))
        p++;
    if (p == time || p == end || !(*p == ';' || *p == ',' || tl_is_space(*p)))
        return (tl_bytes){end, 0};
    p = tl_skip_space(p, end);
    if (p < end && (*p == ';' || *p == ','))
        p = tl_skip_space(p + 1, end);
    if (tl_starts_with_ignoring_case(tl_bytes_between(p, end), TL_LITERAL("url"))) {
        const uint8_t *equals = tl_skip_space(p + 3, end);
        if (equals < end && *equals == '=')
            p = tl_skip_space(equals + 1, end);
    }
    if (p < end && (*p == '"' || *p == '\'')) {
        *quote = *p++;
        end = tl_find(p, end, *quote);
    }
    return tl_bytes_between(p, end);
}

static tl_bytes read_reference(tl_url_reader *reader, uint8_t *quote) {
    tl_css_scanner *at = &reader->css;
    tl_bytes rest = tl_bytes_between(at->next, at->end);
    switch (reader->syntax) {
    case TL_URL_WORDS:
    case TL_URL_LIST:
        return read_word(at, reader->syntax == TL_URL_LIST);
    case TL_SRCSET:
        return read_image_candidate(at);
    case TL_REFRESH:
        at->next = at->end;
        return read_refresh(rest, quote);
    default:
        at->next = at->end;
        return reader->syntax == TL_ONE_URL ? rest : (tl_bytes){at->end, 0};
    }
}

static bool next_in_css(tl_url_reader *reader, tl_url_span *span) {
    tl_css_literal literal;
    while (tl_css_next_url(&reader->css, &literal, &span->quote)) {
        reader->unescaped.length = 0;
        tl_css_unescape(literal.content, &reader->unescaped);
        if (reader->unescaped.failed)
            return false;
        tl_bytes text = tl_buffer_bytes(&reader->unescaped);
        span->url = trimmed(text);
        span->written =
            tl_equal(text, literal.content) ? trimmed(literal.content) : literal.content;
        span->is_cut = literal.is_cut;
        if (span->url.length)
            return true;
    }
    return false;
}

bool tl_urls_next(tl_url_reader *reader, tl_url_span *span) {
    if (reader->syntax == TL_CSS)
        return next_in_css(reader, span);
    *span = (tl_url_span){0};
    while (!span->url.length && reader->css.next < reader->css.end)
        span->url = span->written = trimmed(read_reference(reader, &span->quote));
    return span->url.length > 0;
}

bool tl_urls_end(tl_url_reader *reader) {
    bool had_memory = !reader->unescaped.failed;
    tl_buffer_free(&reader->unescaped);
    return had_memory;
}
