/* Moving a position over one token. */
#pragma once

#include "base/encoding.h"

enum { TL_LONGEST_STEP = 16 };

/* As tl_position_advance. Most tokens are too short to repay its vectors. */
static inline void tl_position_step(tl_position *position, tl_encoding_family family,
                                    tl_bytes bytes) {
    uint64_t line = position->line, column = position->column;
    bool is_plain = bytes.length <= TL_LONGEST_STEP && !position->after_cr;
    for (size_t i = 0; is_plain && i < bytes.length; i++) {
        uint8_t byte = bytes.data[i];
        is_plain = byte < 0x80 && byte != '\r';
        line += byte == '\n';
        column = byte == '\n' ? 1 : column + 1;
    }
    if (!is_plain) {
        tl_position_advance(position, family, bytes);
        return;
    }
    position->offset += bytes.length;
    position->characters += bytes.length;
    position->line = line;
    position->column = column;
}
