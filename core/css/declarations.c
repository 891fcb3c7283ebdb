#include "css/declarations.h"

/* Passes over a string, a name, a URL without quotes, or else one byte. */
static const uint8_t *skip_piece(const uint8_t *p, const uint8_t *end) {
    if (*p == '"' || *p == '\'')
        return tl_css_read_string(p, end).end;
    const uint8_t *after = tl_css_skip_name(p, end);
    tl_css_literal url;
    if (after < end && *after == '(' && tl_css_is(tl_bytes_between(p, after), "url") &&
        tl_css_read_bare_url(after + 1, end, &url))
        return url.end;
    return after > p ? after : p + 1;
}

/* Returns the place of the semicolon that ends it, or `end`. */
static const uint8_t *read_value(const uint8_t *p, const uint8_t *end,
                                 tl_css_declaration *declaration) {
    const uint8_t *start = p = tl_css_skip_blanks(p, end);
    const uint8_t *value_end = p, *before_bang = NULL, *before_important = NULL;
    for (size_t depth = 0; p < end && (depth || *p != ';'); p = tl_css_skip_blanks(p, end)) {
        const uint8_t *piece = p;
        p = skip_piece(p, end);
        if (*piece == '(' || *piece == '[' || *piece == '{')
            depth++;
        else if (depth && (*piece == ')' || *piece == ']' || *piece == '}'))
            depth--;
        before_important = tl_css_is(tl_bytes_between(piece, p), "important") ? before_bang : NULL;
        before_bang = *piece == '!' && !depth ? value_end : NULL;
        value_end = p;
    }
    declaration->is_important = before_important != NULL;
    declaration->value = tl_bytes_between(start, before_important ? before_important : value_end);
    return p;
}

bool tl_css_next_declaration(tl_bytes *rest, tl_css_declaration *declaration) {
    if (!rest->length)
        return false;
    const uint8_t *end = rest->data + rest->length;
    const uint8_t *name = tl_css_skip_blanks(rest->data, end);
    const uint8_t *name_end = tl_css_skip_name(name, end);
    const uint8_t *colon = tl_css_skip_blanks(name_end, end);
    bool has_colon = colon < end && *colon == ':';
    declaration->name = tl_bytes_between(name, has_colon ? name_end : name);
    const uint8_t *p = read_value(has_colon ? colon + 1 : name, end, declaration);
    p = p < end ? tl_skip_space(p + 1, end) : end;
    declaration->whole = tl_bytes_between(rest->data, p);
    *rest = tl_bytes_between(p, end);
    return true;
}
