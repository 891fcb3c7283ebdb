#include "base/encoding.h"

#include "scan/scan.h"

static bool within(uint8_t byte, uint8_t low, uint8_t high) {
    return byte >= low && byte <= high;
}

static bool is_continuation(uint8_t byte) {
    return (byte & 0xC0) == 0x80;
}

size_t tl_character_length(tl_encoding_family family, const uint8_t *p, const uint8_t *end) {
    size_t available = (size_t)(end - p);
    if (*p < 0x80 || available == 1)
        return 1;
    bool is_pair = within(p[0], 0x81, 0xFE) && p[1] >= 0x40;
    size_t length = 1;
    switch (family) {
    case TL_UTF8:
        while (length < available && length < 4 && is_continuation(p[length]))
            length++;
        return length;
    case TL_SINGLE_BYTE:
        return 1;
    case TL_GB18030:
        if (available >= 4 && tl_is_digit(p[1]) && p[2] > 0x80 && tl_is_digit(p[3]))
            return 4;
        break;
    case TL_SHIFT_JIS:
        is_pair = is_pair && !within(p[0], 0xA0, 0xDF);
        break;
    case TL_EUC_JP:
        if (p[0] == 0x8F && available >= 3 && p[1] > 0xA0 && p[2] > 0xA0)
            return 3;
        is_pair = is_pair && p[1] > 0xA0;
        break;
    case TL_DOUBLE_BYTE:
        break;
    }
    return is_pair ? 2 : 1;
}

static uint64_t count_characters(tl_encoding_family family, const uint8_t *p, const uint8_t *end) {
    uint64_t count = 0;
    if (family == TL_UTF8)
        for (; p < end; p++)
            count += !is_continuation(*p);
    else
        for (; p < end; p += tl_character_length(family, p, end))
            count++;
    return count;
}

void tl_position_advance(tl_position *position, tl_encoding_family family, tl_bytes bytes) {
    static const uint8_t line_ends[4] = {'\n', '\r', '\n', '\r'};
    const uint8_t *p = bytes.data, *end = p + bytes.length;
    position->offset += bytes.length;
    while (p < end) {
        const uint8_t *stop = tl_scan.find_any_or_high(p, end, line_ends);
        uint64_t count = (uint64_t)(stop - p);
        if (stop < end && *stop >= 0x80) {
            const uint8_t *high = stop;
            stop = tl_scan.find_any(high, end, line_ends);
            count += count_characters(family, high, stop);
        }
        position->characters += count;
        position->column += count;
        position->after_cr = position->after_cr && stop == p;
        if (stop == end)
            break;
        position->characters++;
        position->line += *stop == '\r' || !position->after_cr;
        position->column = 1;
        position->after_cr = *stop == '\r';
        p = stop + 1;
    }
}
