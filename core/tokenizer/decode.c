#include "tokenizer/decode.h"

#include "scan/scan.h"
#include "tokenizer/references.h"
#include "utf8/utf8.h"

#define REPLACEMENT TL_LITERAL("\xEF\xBF\xBD")

/* The bytes that may not stand for themselves, by the two bits that choose them. */
static const uint8_t *special_bytes(unsigned decoding) {
    static const uint8_t sets[][4] = {
        {0, '\r', 0, 0}, {0, '\r', '&', 0}, {0, '\r', 0, '<'}, {0, '\r', '&', '<'}};
    return sets[!!(decoding & TL_DECODE_REFERENCES) +
                2 * !!(decoding & TL_DECODE_DROP_EMPTY_END_TAGS)];
}

static bool is_empty_end_tag(const uint8_t *p, const uint8_t *end) {
    return end - p >= 3 && p[0] == '<' && p[1] == '/' && p[2] == '>';
}

/* How many bytes at the end of a run start a valid UTF-8 sequence without finishing it. */
static size_t unfinished_length(tl_bytes run) {
    const uint8_t *end = run.data + run.length;
    for (size_t length = 1; length <= 3 && length <= run.length && end[-1] >= 0x80; length++) {
        const uint8_t *lead = end - length;
        if (*lead >= 0x80 && *lead < 0xC0)
            continue;
        return length < tl_utf8_announced_length(*lead) && tl_utf8_continues_well(lead, length)
                   ? length
                   : 0;
    }
    return 0;
}

/* Appends the bytes before the next special one, and returns that. */
static const uint8_t *append_run(const tl_encoding *encoding, const uint8_t *p, const uint8_t *end,
                                 const uint8_t specials[4], tl_buffer *out) {
    if (encoding->family != TL_UTF8) {
        const uint8_t *high = tl_scan.find_any_or_high(p, end, specials);
        tl_buffer_append(out, tl_bytes_between(p, high));
        const uint8_t *stop = tl_scan.find_any(high, end, specials);
        if (high < stop)
            encoding->decode(encoding->client, tl_bytes_between(high, stop), out);
        return stop;
    }
    const uint8_t *stop = tl_scan.find_any(p, end, specials);
    size_t unfinished = unfinished_length(tl_bytes_between(p, stop));
    tl_buffer_append(out, tl_bytes_between(p, stop - unfinished));
    if (unfinished)
        tl_buffer_append(out, REPLACEMENT);
    return stop;
}

/* Appends what the special byte at `p` starts, and returns the length of that. */
static size_t append_special(const uint8_t *p, const uint8_t *end, unsigned decoding,
                             tl_buffer *out) {
    if (*p == '\r') {
        tl_buffer_append_byte(out, '\n');
        return end - p > 1 && p[1] == '\n' ? 2 : 1;
    }
    if (*p == 0 && !(decoding & TL_DECODE_KEEP_NUL)) {
        if (!(decoding & TL_DECODE_DROP_NUL))
            tl_buffer_append(out, REPLACEMENT);
        return 1;
    }
    if (*p == '&') {
        tl_reference reference = tl_read_reference(p, end, decoding & TL_DECODE_IN_ATTRIBUTE);
        if (reference.named)
            tl_buffer_append(out, tl_bytes_of(reference.named));
        else if (reference.length)
            tl_buffer_append_code_point(out, reference.code_point);
        if (reference.length)
            return reference.length;
    }
    if (is_empty_end_tag(p, end))
        return 3;
    tl_buffer_append_byte(out, *p);
    return 1;
}

void tl_decode(const tl_encoding *encoding, tl_bytes raw, unsigned decoding, tl_buffer *out) {
    if (!raw.length)
        return;
    const uint8_t *specials = special_bytes(decoding);
    for (const uint8_t *p = raw.data, *end = p + raw.length; p < end && !out->failed;) {
        p = append_run(encoding, p, end, specials, out);
        if (p < end)
            p += append_special(p, end, decoding, out);
    }
}

tl_bytes tl_decoded(const tl_encoding *encoding, tl_bytes raw, unsigned decoding,
                    tl_buffer *scratch) {
    if (!raw.length)
        return raw;
    const uint8_t *specials = special_bytes(decoding), *end = raw.data + raw.length;
    if (encoding->family == TL_UTF8
            ? tl_scan.find_any(raw.data, end, specials) == end && !unfinished_length(raw)
            : tl_scan.find_any_or_high(raw.data, end, specials) == end)
        return raw;
    scratch->length = 0;
    tl_decode(encoding, raw, decoding, scratch);
    return tl_buffer_bytes(scratch);
}

tl_bytes tl_decoded_name(const tl_context *context, tl_bytes raw, tl_buffer *scratch) {
    size_t ready = 0;
    while (ready < raw.length && (int8_t)raw.data[ready] > '\r' &&
           tl_lower(raw.data[ready]) == raw.data[ready])
        ready++;
    if (ready == raw.length)
        return raw;
    scratch->length = 0;
    tl_decode(&context->encoding, raw, TL_DECODE_RAW, scratch);
    if (!context->syntax.keep_case)
        for (size_t i = 0; i < scratch->length; i++)
            scratch->data[i] = tl_lower(scratch->data[i]);
    return tl_buffer_bytes(scratch);
}

/* The length of what starts at `p` and yields no character, or 0. */
static size_t nothing_length(const uint8_t *p, const uint8_t *end, unsigned decoding) {
    if (*p == 0)
        return decoding & TL_DECODE_DROP_NUL ? 1 : 0;
    return decoding & TL_DECODE_DROP_EMPTY_END_TAGS && is_empty_end_tag(p, end) ? 3 : 0;
}

/* The length of the reference at `p` and the character that it yields, if references count. */
static tl_reference reference_at(const uint8_t *p, const uint8_t *end, unsigned decoding) {
    if (*p != '&' || !(decoding & TL_DECODE_REFERENCES))
        return (tl_reference){0};
    return tl_read_reference(p, end, decoding & TL_DECODE_IN_ATTRIBUTE);
}

size_t tl_leading_space(tl_bytes raw, unsigned decoding) {
    size_t i = 0;
    for (size_t length = 1; length; i += length) {
        while (i < raw.length && tl_is_space(raw.data[i]))
            i++;
        if (i == raw.length || raw.data[i] > '<')
            break;
        const uint8_t *p = raw.data + i, *end = raw.data + raw.length;
        tl_reference reference = reference_at(p, end, decoding);
        length = tl_is_space((int)reference.code_point) ? reference.length
                                                        : nothing_length(p, end, decoding);
    }
    return i;
}

size_t tl_leading_nothing(tl_bytes raw, unsigned decoding) {
    size_t i = 0;
    for (size_t length = 1; length && i < raw.length; i += length)
        length = nothing_length(raw.data + i, raw.data + raw.length, decoding);
    return i;
}

size_t tl_leading_newline(tl_bytes raw, unsigned decoding) {
    size_t i = tl_leading_nothing(raw, decoding);
    if (i == raw.length)
        return 0;
    const uint8_t *p = raw.data + i, *end = raw.data + raw.length;
    if (*p == '\n' || *p == '\r')
        return i + (*p == '\r' && end - p > 1 && p[1] == '\n' ? 2 : 1);
    tl_reference reference = reference_at(p, end, decoding);
    return reference.code_point == '\n' ? i + reference.length : 0;
}
