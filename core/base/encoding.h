/* What the core knows of the input's encoding, and positions counted in its characters. */
#pragma once

#include "base/buffer.h"

/* How bytes group into characters. */
typedef enum tl_encoding_family {
    TL_UTF8,
    TL_SINGLE_BYTE,
    TL_DOUBLE_BYTE, /* Big5 and EUC-KR */
    TL_GB18030,
    TL_SHIFT_JIS,
    TL_EUC_JP,
} tl_encoding_family;

/* All zeros is UTF-8. A client may change it until it feeds the first byte beyond ASCII. */
typedef struct tl_encoding {
    tl_encoding_family family;
    /* For all but UTF-8: appends whole characters to `out` as UTF-8, or sets out->failed. It is
     * only called for a run with a byte beyond ASCII. */
    void (*decode)(void *client, tl_bytes run, tl_buffer *out);
    void *client;
} tl_encoding;

/* The bytes in the character at `p`: at least 1, and never past `end`, which is above `p`. */
size_t tl_character_length(tl_encoding_family family, const uint8_t *p, const uint8_t *end);

typedef struct tl_position {
    uint64_t offset;     /* bytes before it */
    uint64_t characters; /* characters before it */
    uint64_t line;       /* from 1; CR, LF and CRLF each end one */
    uint64_t column;     /* from 1, in characters */
    bool after_cr;
} tl_position;

#define TL_FIRST_POSITION ((tl_position){.line = 1, .column = 1})

/* Moves a position over the bytes that follow it, which hold whole characters. */
void tl_position_advance(tl_position *position, tl_encoding_family family, tl_bytes bytes);

enum { TL_LONGEST_STEP = 16, TL_LONGEST_LEAP = 96 };

/* Has the high bit of some byte set, unless all eight are ASCII and none is below a space. */
static inline uint64_t tl_unprintable(uint64_t word) {
    return (word | (word - 0x2020202020202020)) & 0x8080808080808080;
}

/* The loads overlap, since the end of a loop over so few bytes cannot be predicted. */
static inline bool tl_is_printable(const uint8_t *p, size_t length) {
    uint64_t word, marks = 0;
    uint32_t first, last;
    if (length < 4)
        return !length || !tl_unprintable(0x2020202020000000 | (uint64_t)p[0] << 16 |
                                          (uint64_t)p[length / 2] << 8 | p[length - 1]);
    if (length < 8) {
        memcpy(&first, p, 4);
        memcpy(&last, p + length - 4, 4);
        return !tl_unprintable((uint64_t)first << 32 | last);
    }
    for (size_t i = 0; i + 8 < length; i += 8) {
        memcpy(&word, p + i, 8);
        marks |= tl_unprintable(word);
    }
    memcpy(&word, p + length - 8, 8);
    return !(marks | tl_unprintable(word));
}

/* As tl_position_advance. Most tokens are too short to repay its vectors. */
static inline void tl_position_step(tl_position *position, tl_encoding_family family,
                                    tl_bytes bytes) {
    if (bytes.length <= TL_LONGEST_LEAP && !position->after_cr &&
        tl_is_printable(bytes.data, bytes.length)) {
        position->offset += bytes.length;
        position->characters += bytes.length;
        position->column += bytes.length;
        return;
    }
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
