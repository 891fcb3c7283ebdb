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
    if (family == TL_SINGLE_BYTE)
        return (uint64_t)(end - p);
    if (family == TL_UTF8)
        return (uint64_t)(end - p) - tl_scan.tally(p, end).continuation_bytes;
    uint64_t count = 0;
    for (; p < end; p += tl_character_length(family, p, end))
        count++;
    return count;
}

void tl_position_advance(tl_position *position, tl_encoding_family family, tl_bytes bytes) {
    if (!bytes.length)
        return;
    const uint8_t *end = bytes.data + bytes.length;
    tl_tally tally = tl_scan.tally(bytes.data, end);
    uint64_t characters = family == TL_UTF8 ? bytes.length - tally.continuation_bytes
                                            : count_characters(family, bytes.data, end);
    position->offset += bytes.length;
    position->characters += characters;
    position->line += tally.line_ends - (position->after_cr && bytes.data[0] == '\n');
    if (tally.line_ends) {
        const uint8_t *line = tl_scan.find_last_line(bytes.data, end);
        bool is_narrow = characters == bytes.length;
        position->column =
            1 + (is_narrow ? (uint64_t)(end - line) : count_characters(family, line, end));
    } else {
        position->column += characters;
    }
    position->after_cr = end[-1] == '\r';
}
