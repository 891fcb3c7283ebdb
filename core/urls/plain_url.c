#include "urls/plain_url.h"

enum { HOST = 1, PATH = 2, QUERY = 4, FRAGMENT = 8, TAIL = PATH | QUERY | FRAGMENT };

/* The parts of a URL in which a byte stands for itself wherever it is. That leaves out the hyphen
 * of a host, which may belong to Punycode, and what may begin a dot segment in a path. */
static const uint8_t plain_in[256] = {
    ['a' ... 'z'] = HOST | TAIL,
    ['0' ... '9'] = HOST | TAIL,
    ['-'] = TAIL,
    ['.'] = HOST | QUERY | FRAGMENT,
    ['A' ... 'Z'] = TAIL,
    ['!'] = TAIL,
    ['$'] = TAIL,
    ['%'] = QUERY | FRAGMENT,
    ['&'] = TAIL,
    ['('] = TAIL,
    [')'] = TAIL,
    ['*'] = TAIL,
    ['+'] = TAIL,
    [','] = TAIL,
    ['/'] = TAIL,
    [':'] = TAIL,
    [';'] = TAIL,
    ['='] = TAIL,
    ['@'] = TAIL,
    ['_'] = TAIL,
    ['~'] = TAIL,
    ['['] = TAIL,
    [']'] = TAIL,
    ['\''] = PATH | FRAGMENT,
    ['?'] = QUERY | FRAGMENT,
    ['|'] = QUERY | FRAGMENT,
    ['{'] = QUERY | FRAGMENT,
    ['}'] = QUERY | FRAGMENT,
    ['#'] = FRAGMENT,
};

static inline const uint8_t *skip_plain(const uint8_t *p, const uint8_t *end, uint8_t part) {
    while (end - p >= 4 && plain_in[p[0]] & plain_in[p[1]] & plain_in[p[2]] & plain_in[p[3]] & part)
        p += 4;
    while (p < end && plain_in[*p] & part)
        p++;
    return p;
}

static bool skip(const uint8_t **p, const uint8_t *end, tl_bytes prefix) {
    if ((size_t)(end - *p) < prefix.length || memcmp(*p, prefix.data, prefix.length) != 0)
        return false;
    *p += prefix.length;
    return true;
}

static bool skip_web_scheme(const uint8_t **p, const uint8_t *end) {
    return skip(p, end, TL_LITERAL("https://")) || skip(p, end, TL_LITERAL("http://"));
}

/* The end of a host name that is neither an address nor Punycode and has no port; or NULL. */
static const uint8_t *skip_host(const uint8_t *start, const uint8_t *end) {
    const uint8_t *p = start;
    for (; (p = skip_plain(p, end, HOST)) < end && *p == '-'; p++)
        if (p - start >= 3 && p[-1] == '-' && p[-2] == 'n' && p[-3] == 'x')
            return NULL;
    const uint8_t *label = p;
    while (label > start && label[-1] != '.')
        label--;
    bool ends_in_name = label < p && tl_is_alpha(*label);
    return ends_in_name && (p == end || *p == '/' || *p == '?' || *p == '#') ? p : NULL;
}

/* Also true of some harmless segments, such as "..a" and "%2Ea". */
static bool may_be_dot_segment(const uint8_t *p, const uint8_t *end) {
    if (*p == '.')
        return end - p < 2 || !tl_is_alphanumeric(p[1]);
    return end - p >= 3 && p[1] == '2' && tl_lower(p[2]) == 'e';
}

static bool is_plain_from_path_on(const uint8_t *path, const uint8_t *end) {
    const uint8_t *p = path;
    for (; (p = skip_plain(p, end, PATH)) < end && (*p == '.' || *p == '%'); p++)
        if ((p == path || p[-1] == '/') && may_be_dot_segment(p, end))
            return false;
    if (p < end && *p == '?')
        p = skip_plain(p, end, QUERY);
    if (p < end && *p == '#')
        p = skip_plain(p, end, FRAGMENT);
    return p == end;
}

static bool may_have_scheme(const uint8_t *p, const uint8_t *end) {
    while (p < end && *p != ':' && *p != '/' && *p != '?' && *p != '#')
        p++;
    return p < end && *p == ':';
}

/* Passes over leading "./" and "../", and says how much of the base is left. */
static size_t climb(const tl_base_url *base, const uint8_t **p, const uint8_t *end) {
    size_t kept = base->directory_end;
    for (;;) {
        if (skip(p, end, TL_LITERAL("./")))
            continue;
        if (!skip(p, end, TL_LITERAL("../")))
            return kept;
        if (kept > base->path_start + 1)
            for (kept--; base->data[kept - 1] != '/';)
                kept--;
    }
}

tl_base_url tl_split_base_url(tl_bytes url) {
    const uint8_t *host = url.data, *end = url.data + url.length;
    if (!skip_web_scheme(&host, end))
        return (tl_base_url){0};
    const uint8_t *query_end = tl_find(host, end, '#'), *path_end = tl_find(host, query_end, '?');
    const uint8_t *path = tl_find(host, path_end, '/'), *directory_end = path_end;
    if (path == path_end)
        return (tl_base_url){0};
    while (directory_end[-1] != '/')
        directory_end--;
    return (tl_base_url){
        .data = url.data,
        .scheme_end = (size_t)(host - url.data) - 2,
        .path_start = (size_t)(path - url.data),
        .directory_end = (size_t)(directory_end - url.data),
        .path_end = (size_t)(path_end - url.data),
        .query_end = (size_t)(query_end - url.data),
    };
}

bool tl_join_plain_url(const tl_base_url *base, tl_bytes reference, tl_plain_url *url) {
    const uint8_t *start = reference.data, *end = start + reference.length;
    while (start < end && *start <= ' ')
        start++;
    while (start < end && end[-1] <= ' ')
        end--;
    const uint8_t *path = start;
    size_t kept = 0;
    if (skip_web_scheme(&path, end)) {
        path = skip_host(path, end);
    } else if (start == end || !base->data || may_have_scheme(start, end)) {
        return false;
    } else if (skip(&path, end, TL_LITERAL("//"))) {
        kept = base->scheme_end;
        path = skip_host(path, end);
    } else {
        kept = *start == '/'   ? base->path_start
               : *start == '?' ? base->path_end
               : *start == '#' ? base->query_end
                               : climb(base, &start, end);
        path = start;
    }
    if (!path || !is_plain_from_path_on(path, end))
        return false;
    bool lacks_slash = path > start && (path == end || *path != '/');
    *url = (tl_plain_url){
        .from_base = {kept ? base->data : start, kept},
        .up_to_path = tl_bytes_between(start, path),
        .slash = lacks_slash ? TL_LITERAL("/") : TL_LITERAL(""),
        .rest = tl_bytes_between(path, end),
    };
    return true;
}

static uint8_t *write_piece(uint8_t *out, tl_bytes piece) {
    if (piece.length)
        memcpy(out, piece.data, piece.length);
    return out + piece.length;
}

void tl_write_plain_url(const tl_plain_url *url, uint8_t *out) {
    out = write_piece(out, url->from_base);
    out = write_piece(out, url->up_to_path);
    out = write_piece(out, url->slash);
    write_piece(out, url->rest);
}

bool tl_needs_no_base(const tl_base_url *base, tl_bytes reference) {
    const uint8_t *p = reference.data, *end = p + reference.length;
    if (p == end || !tl_is_alpha(*p))
        return p < end && *p == '#';
    while (p < end && (tl_is_alphanumeric(*p) || *p == '+' || *p == '-' || *p == '.'))
        p++;
    if (!skip(&p, end, TL_LITERAL(":")))
        return false;
    /* Under an https base, "https:a" is relative. */
    tl_bytes scheme = tl_bytes_between(reference.data, p);
    return skip(&p, end, TL_LITERAL("//")) ||
           (base->data &&
            !tl_equal_ignoring_case(scheme, (tl_bytes){base->data, base->scheme_end}));
}

bool tl_has_scheme(tl_bytes reference, tl_bytes scheme) {
    size_t matched = 0;
    for (size_t i = 0; i < reference.length && matched < scheme.length; i++) {
        uint8_t byte = reference.data[i];
        bool is_dropped = byte == '\t' || byte == '\n' || byte == '\r';
        if (!is_dropped && tl_lower(byte) != scheme.data[matched++])
            return false;
    }
    return matched == scheme.length;
}
