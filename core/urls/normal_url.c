#include "urls/normal_url.h"

enum { HOST = 1, UNRESERVED = 2, LEGAL = 4 };

static const uint8_t kinds[256] = {
    ['a' ... 'z'] = HOST | UNRESERVED | LEGAL,
    ['0' ... '9'] = HOST | UNRESERVED | LEGAL,
    ['-' ... '.'] = HOST | UNRESERVED | LEGAL,
    ['A' ... 'Z'] = UNRESERVED | LEGAL,
    ['_'] = UNRESERVED | LEGAL,
    ['~'] = UNRESERVED | LEGAL,
    ['!'] = LEGAL,
    ['$'] = LEGAL,
    ['&' ... ','] = LEGAL,
    ['/'] = LEGAL,
    [':' ... ';'] = LEGAL,
    ['='] = LEGAL,
    ['?' ... '@'] = LEGAL,
};

static const uint8_t *skip_kind(const uint8_t *p, const uint8_t *end, uint8_t kind) {
    while (p < end && kinds[*p] & kind)
        p++;
    return p;
}

static int upper_hex_value(uint8_t digit) {
    return tl_is_digit(digit) ? digit - '0' : digit >= 'A' && digit <= 'F' ? digit - 'A' + 10 : -1;
}

static bool starts_normal_escape(const uint8_t *p, const uint8_t *end) {
    if (end - p < 3 || *p != '%')
        return false;
    int high = upper_hex_value(p[1]), low = upper_hex_value(p[2]);
    return high >= 0 && low >= 0 && !(kinds[high * 16 + low] & UNRESERVED);
}

static const uint8_t *skip_normal(const uint8_t *p, const uint8_t *end) {
    while (starts_normal_escape(p = skip_kind(p, end, LEGAL), end))
        p += 3;
    return p;
}

size_t tl_normal_length(tl_bytes url, bool keeps_fragment) {
    const uint8_t *end = url.data + url.length, *p = skip_kind(url.data, end, HOST);
    if (end - p < 3 || !tl_is_alpha(*url.data) || memcmp(p, "://", 3) != 0)
        return 0;
    p = skip_kind(p + 3, end, HOST);
    if (p == end || *p != '/')
        return 0;
    p = skip_normal(p, end);
    if (p < end && *p == '#' && keeps_fragment)
        return skip_normal(p + 1, end) == end ? url.length : 0;
    return p == end || *p == '#' ? (size_t)(p - url.data) : 0;
}
