#include "css/urls.h"

/* Most of a style sheet is names and numbers. The scanner stops only at punctuation that matters in
 * its state, and looks back for the name before a bracket. */
enum { ALWAYS = 1, IN_IMAGE_SET = 2, IN_PRELUDE = 4 };

static const uint8_t stops[256] = {
    ['('] = ALWAYS,     ['"'] = ALWAYS,     ['\''] = ALWAYS,      ['/'] = ALWAYS,
    ['@'] = ALWAYS,     ['\\'] = ALWAYS,    [')'] = IN_IMAGE_SET, [';'] = IN_PRELUDE,
    ['{'] = IN_PRELUDE, ['}'] = IN_PRELUDE,
};

static const uint8_t *find_stop(const uint8_t *p, const uint8_t *end, uint8_t wanted) {
    while (end - p >= 8 && !((stops[p[0]] | stops[p[1]] | stops[p[2]] | stops[p[3]] | stops[p[4]] |
                              stops[p[5]] | stops[p[6]] | stops[p[7]]) &
                             wanted))
        p += 8;
    while (p < end && !(stops[*p] & wanted))
        p++;
    return p;
}

/* With the sign of a hash, so that "#url(" is no function. */
static const uint8_t *start_of_name(const uint8_t *floor, const uint8_t *p) {
    while (p > floor && tl_css_is_name_byte(p[-1]))
        p--;
    return p > floor && p[-1] == '#' ? p - 1 : p;
}

static bool read_string(tl_css_scanner *scanner, const uint8_t *p, tl_css_literal *url,
                        uint8_t *quote) {
    *url = tl_css_read_string(p, scanner->end);
    *quote = *p;
    scanner->next = url->end;
    return !url->is_bad;
}

/* The scanner is after the bracket. True if the function is a good URL. */
static bool read_function(tl_css_scanner *scanner, tl_bytes name, tl_css_literal *url,
                          uint8_t *quote) {
    bool is_url = tl_css_is(name, "url");
    if (is_url && tl_css_read_bare_url(scanner->next, scanner->end, url)) {
        *quote = 0;
        scanner->next = url->end;
        return !url->is_bad;
    }
    if (scanner->image_set_depth || tl_css_is(name, "image-set") ||
        tl_css_is(name, "-webkit-image-set"))
        scanner->image_set_depth++;
    return is_url && read_string(scanner, tl_skip_space(scanner->next, scanner->end), url, quote);
}

/* The scanner is after the "@". True if the rule imports a good URL. */
static bool read_at_keyword(tl_css_scanner *scanner, tl_css_literal *url, uint8_t *quote) {
    const uint8_t *end = scanner->end, *keyword = scanner->next;
    scanner->next = tl_css_skip_name(keyword, end);
    if (scanner->next == keyword || tl_is_digit(*keyword) || scanner->is_in_prelude)
        return false;
    scanner->is_in_prelude = true;
    if (!tl_css_is(tl_bytes_between(keyword, scanner->next), "import"))
        return false;
    const uint8_t *p = tl_css_skip_blanks(scanner->next, end), *bracket = tl_css_skip_name(p, end);
    if (p < end && (*p == '"' || *p == '\''))
        return read_string(scanner, p, url, quote);
    if (bracket == end || *bracket != '(')
        return false;
    scanner->next = bracket + 1;
    return read_function(scanner, tl_bytes_between(p, bracket), url, quote);
}

/* Reads the piece that has a stop at `p`, and starts no earlier than `floor`. */
static bool read_piece(tl_css_scanner *scanner, const uint8_t *floor, const uint8_t *p,
                       tl_css_literal *url, uint8_t *quote) {
    const uint8_t *end = scanner->end;
    scanner->next = p + 1;
    switch (*p) {
    case '\\':
    case '(': {
        const uint8_t *bracket = tl_css_skip_name(p, end);
        if (bracket == end || *bracket != '(') {
            scanner->next = bracket > p ? bracket : p + 1;
            return false;
        }
        scanner->next = bracket + 1;
        tl_bytes name = tl_bytes_between(start_of_name(floor, p), bracket);
        return read_function(scanner, name, url, quote) && !scanner->is_in_prelude;
    }
    case '"':
    case '\'':
        return read_string(scanner, p, url, quote) && scanner->image_set_depth == 1 &&
               !scanner->is_in_prelude;
    case '@':
        return read_at_keyword(scanner, url, quote);
    case '/':
        if (tl_css_starts_comment(p, end))
            scanner->next = tl_css_skip_comment(p, end);
        return false;
    case ')':
        scanner->image_set_depth--;
        return false;
    default:
        scanner->is_in_prelude = false;
        return false;
    }
}

bool tl_css_next_url(tl_css_scanner *scanner, tl_css_literal *url, uint8_t *quote) {
    while (scanner->next < scanner->end) {
        uint8_t wanted = ALWAYS | (scanner->image_set_depth ? IN_IMAGE_SET : 0) |
                         (scanner->is_in_prelude ? IN_PRELUDE : 0);
        const uint8_t *floor = scanner->next, *p = find_stop(floor, scanner->end, wanted);
        if (wanted == ALWAYS)
            scanner->settled = p < scanner->end ? floor : start_of_name(floor, p);
        if (p == scanner->end)
            scanner->next = p;
        else if (read_piece(scanner, floor, p, url, quote))
            return true;
    }
    return false;
}
