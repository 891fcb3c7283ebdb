#include "tokenizer/declarations.h"

/* The standard's doctype states, in order, over a finished token. `end` is its ">" or the end of
 * input, and each step returns whether to go on. */
typedef struct {
    const uint8_t *p, *end;
    bool is_closed;
    tl_doctype doctype;
} doctype_reader;

typedef struct {
    enum tl_error_code no_space_after_keyword, missing, no_quote, abrupt;
} identifier_errors;

static const identifier_errors PUBLIC_ERRORS = {
    TL_ERROR_MISSING_WHITESPACE_AFTER_DOCTYPE_PUBLIC_KEYWORD,
    TL_ERROR_MISSING_DOCTYPE_PUBLIC_IDENTIFIER,
    TL_ERROR_MISSING_QUOTE_BEFORE_DOCTYPE_PUBLIC_IDENTIFIER,
    TL_ERROR_ABRUPT_DOCTYPE_PUBLIC_IDENTIFIER,
};

static const identifier_errors SYSTEM_ERRORS = {
    TL_ERROR_MISSING_WHITESPACE_AFTER_DOCTYPE_SYSTEM_KEYWORD,
    TL_ERROR_MISSING_DOCTYPE_SYSTEM_IDENTIFIER,
    TL_ERROR_MISSING_QUOTE_BEFORE_DOCTYPE_SYSTEM_IDENTIFIER,
    TL_ERROR_ABRUPT_DOCTYPE_SYSTEM_IDENTIFIER,
};

static void note(doctype_reader *r, enum tl_error_code code) {
    r->doctype.errors[r->doctype.error_count].at = r->p;
    r->doctype.errors[r->doctype.error_count++].code = code;
}

/* The end of input takes the place of any other error. */
static bool give_up(doctype_reader *r, enum tl_error_code code) {
    note(r, r->p == r->end && !r->is_closed ? TL_ERROR_EOF_IN_DOCTYPE : code);
    r->doctype.force_quirks = true;
    return false;
}

/* Skips white space at a place where the doctype may end. */
static bool has_more(doctype_reader *r) {
    r->p = tl_skip_space(r->p, r->end);
    return r->p < r->end || (!r->is_closed && give_up(r, TL_ERROR_EOF_IN_DOCTYPE));
}

static bool is_at_quote(const doctype_reader *r) {
    return r->p < r->end && (*r->p == '"' || *r->p == '\'');
}

static bool read_name(doctype_reader *r) {
    if (r->p < r->end && !tl_is_space(*r->p))
        note(r, TL_ERROR_MISSING_WHITESPACE_BEFORE_DOCTYPE_NAME);
    const uint8_t *name = r->p = tl_skip_space(r->p, r->end);
    if (r->p == r->end)
        return give_up(r, TL_ERROR_MISSING_DOCTYPE_NAME);
    while (r->p < r->end && !tl_is_space(*r->p))
        r->p++;
    r->doctype.name = tl_bytes_between(name, r->p);
    return true;
}

static bool read_keyword(doctype_reader *r, tl_bytes keyword, const identifier_errors *errors) {
    if (!tl_starts_with_ignoring_case(tl_bytes_between(r->p, r->end), keyword))
        return false;
    r->p += keyword.length;
    if (is_at_quote(r))
        note(r, errors->no_space_after_keyword);
    return true;
}

static bool read_identifier(doctype_reader *r, tl_bytes *identifier,
                            const identifier_errors *errors) {
    r->p = tl_skip_space(r->p, r->end);
    if (!is_at_quote(r))
        return give_up(r, r->p == r->end ? errors->missing : errors->no_quote);
    const uint8_t *opening = r->p++;
    while (r->p < r->end && *r->p != *opening)
        r->p++;
    *identifier = tl_bytes_between(opening + 1, r->p);
    if (r->p == r->end)
        return give_up(r, errors->abrupt);
    r->p++;
    return true;
}

static void read_identifiers(doctype_reader *r) {
    if (read_keyword(r, TL_LITERAL("public"), &PUBLIC_ERRORS)) {
        if (!read_identifier(r, &r->doctype.public_id, &PUBLIC_ERRORS))
            return;
        if (is_at_quote(r))
            note(r, TL_ERROR_MISSING_WHITESPACE_BETWEEN_DOCTYPE_PUBLIC_AND_SYSTEM_IDENTIFIERS);
        if (!has_more(r))
            return;
    } else if (!read_keyword(r, TL_LITERAL("system"), &SYSTEM_ERRORS)) {
        give_up(r, TL_ERROR_INVALID_CHARACTER_SEQUENCE_AFTER_DOCTYPE_NAME);
        return;
    }
    if (read_identifier(r, &r->doctype.system_id, &SYSTEM_ERRORS) && has_more(r))
        note(r, TL_ERROR_UNEXPECTED_CHARACTER_AFTER_DOCTYPE_SYSTEM_IDENTIFIER);
}

tl_doctype tl_read_doctype(tl_bytes content) {
    bool is_closed = content.length && content.data[content.length - 1] == '>';
    doctype_reader r = {.p = content.data,
                        .end = content.data + content.length - is_closed,
                        .is_closed = is_closed};
    if (read_name(&r) && has_more(&r))
        read_identifiers(&r);
    return r.doctype;
}

tl_instruction tl_read_instruction(tl_bytes content) {
    const uint8_t *p = content.data, *end = p + content.length;
    while (p < end && !tl_is_space(*p) && *p != '?')
        p++;
    return (tl_instruction){tl_bytes_between(content.data, p),
                            tl_bytes_between(tl_skip_space(p, end), end)};
}
