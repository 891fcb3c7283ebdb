#include "utf8/utf8.h"

#include "scan/scan.h"

enum { BLOCK = 16 };

bool tl_looks_like_utf8(tl_bytes bytes, bool cut) {
    static const uint8_t nothing_else[4] = {0x80, 0x80, 0x80, 0x80};
    const uint8_t *p = bytes.data, *end = p + bytes.length;
    bool may_end_early = cut;
    while (p < end) {
        if (*p < 0x80) {
            p = tl_scan.find_any_or_high(p, end, nothing_else);
            continue;
        }
        size_t length = tl_utf8_announced_length(*p), available = (size_t)(end - p);
        if (length > available)
            return may_end_early && tl_utf8_continues_well(p, available);
        if (!length || !tl_utf8_continues_well(p, length))
            return false;
        may_end_early = true;
        p += length;
    }
    return true;
}

static uint8_t *write_code_point(uint16_t code_point, uint8_t *out) {
    if (code_point < 0x80) {
        *out++ = (uint8_t)code_point;
        return out;
    }
    if (code_point < 0x800) {
        *out++ = (uint8_t)(0xC0 | code_point >> 6);
    } else {
        *out++ = (uint8_t)(0xE0 | code_point >> 12);
        *out++ = (uint8_t)(0x80 | (code_point >> 6 & 0x3F));
    }
    *out++ = (uint8_t)(0x80 | (code_point & 0x3F));
    return out;
}

/* Narrows a block whatever it holds, and says whether that was right. */
static bool write_ascii_block(const uint16_t *restrict code_points, uint8_t *restrict out) {
    uint64_t words[BLOCK / 4];
    memcpy(words, code_points, sizeof words);
    for (size_t i = 0; i < BLOCK; i++)
        out[i] = (uint8_t)code_points[i];
    return !((words[0] | words[1] | words[2] | words[3]) & UINT64_C(0xFF80FF80FF80FF80));
}

size_t tl_utf8_from_ucs2(const uint16_t *code_points, size_t count, uint8_t *out) {
    const uint16_t *p = code_points, *end = p + count;
    uint8_t *start = out;
    while (end - p >= BLOCK) {
        if (write_ascii_block(p, out)) {
            p += BLOCK;
            out += BLOCK;
        } else {
            for (size_t i = 0; i < BLOCK; i++)
                out = write_code_point(*p++, out);
        }
    }
    while (p < end)
        out = write_code_point(*p++, out);
    return (size_t)(out - start);
}
