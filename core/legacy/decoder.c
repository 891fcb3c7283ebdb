#include "legacy/decoder.h"

enum {
    REPLACEMENT = 0xFFFD,
    LONGER_SEQUENCES = TL_LEGACY_SINGLES + TL_LEGACY_PAIRS,
    FIRST_ASTRAL_POINTER = 189000,
};

/* What some bytes stand for. An error is the code point 0. */
typedef struct character {
    uint32_t code_points;
    size_t length;
} character;

static bool within(uint8_t byte, uint8_t low, uint8_t high) {
    return byte >= low && byte <= high;
}

/* The last byte of a sequence that means nothing is read again if it is ASCII. */
static character unless_error(uint32_t code_points, const uint8_t *p, size_t length) {
    return (character){code_points, length - (!code_points && p[length - 1] < 0x80)};
}

static character read_quadruple(const uint32_t *table, const uint8_t *p, size_t available) {
    if (available < 4 || !within(p[2], 0x81, 0xFE) || !tl_is_digit(p[3]))
        return (character){0, 1};
    uint32_t pointer = (((p[0] - 0x81u) * 10 + p[1] - '0') * 126 + p[2] - 0x81) * 10 + p[3] - '0';
    if (pointer < TL_LEGACY_QUADRUPLES)
        return (character){table[LONGER_SEQUENCES + pointer], 4};
    uint32_t above = pointer - FIRST_ASTRAL_POINTER;
    return (character){pointer >= FIRST_ASTRAL_POINTER && above < 0x100000 ? 0x10000 + above : 0,
                       4};
}

static character read_triple(const uint32_t *table, const uint8_t *p, size_t available) {
    if (available < 3)
        return (character){0, 2};
    size_t pointer = (p[1] - 0xA1u) * 94 + p[2] - 0xA1;
    return unless_error(within(p[2], 0xA1, 0xFE) ? table[LONGER_SEQUENCES + pointer] : 0, p, 3);
}

static inline character read_character(tl_encoding_family family, const uint32_t *table,
                                       const uint8_t *p, size_t available) {
    uint32_t single = table[*p - 0x80];
    if (single || available == 1 || family == TL_SINGLE_BYTE)
        return (character){single, 1};
    if (family == TL_GB18030 && tl_is_digit(p[1]))
        return read_quadruple(table, p, available);
    if (family == TL_EUC_JP && p[0] == 0x8F && within(p[1], 0xA1, 0xFE))
        return read_triple(table, p, available);
    return unless_error(table[TL_LEGACY_SINGLES + (p[0] - 0x80) * 256 + p[1]], p, 2);
}

static inline void decode(tl_encoding_family family, const uint32_t *table, tl_bytes run,
                          tl_buffer *out) {
    for (const uint8_t *p = run.data, *end = p + run.length; p < end;) {
        const uint8_t *start = p;
        while (p < end && *p < 0x80)
            p++;
        tl_buffer_append(out, tl_bytes_between(start, p));
        if (p == end)
            return;
        character next = read_character(family, table, p, (size_t)(end - p));
        uint32_t second = next.code_points >> TL_LEGACY_SECOND_SHIFT;
        uint32_t first = next.code_points - (second << TL_LEGACY_SECOND_SHIFT);
        tl_buffer_append_code_point(out, first ? first : REPLACEMENT);
        if (second)
            tl_buffer_append_code_point(out, second);
        p += next.length;
    }
}

static void decode_singles(void *table, tl_bytes run, tl_buffer *out) {
    decode(TL_SINGLE_BYTE, table, run, out);
}

static void decode_pairs(void *table, tl_bytes run, tl_buffer *out) {
    decode(TL_DOUBLE_BYTE, table, run, out);
}

static void decode_euc_jp(void *table, tl_bytes run, tl_buffer *out) {
    decode(TL_EUC_JP, table, run, out);
}

static void decode_gb18030(void *table, tl_bytes run, tl_buffer *out) {
    decode(TL_GB18030, table, run, out);
}

size_t tl_legacy_table_length(tl_encoding_family family) {
    if (family == TL_SINGLE_BYTE)
        return TL_LEGACY_SINGLES;
    return LONGER_SEQUENCES + (family == TL_EUC_JP ? TL_LEGACY_TRIPLES : 0) +
           (family == TL_GB18030 ? TL_LEGACY_QUADRUPLES : 0);
}

tl_encoding tl_legacy_encoding(tl_encoding_family family, const uint32_t *table) {
    return (tl_encoding){
        .family = family,
        .decode = family == TL_SINGLE_BYTE ? decode_singles
                  : family == TL_EUC_JP    ? decode_euc_jp
                  : family == TL_GB18030   ? decode_gb18030
                                           : decode_pairs,
        .client = (void *)table,
    };
}
