/* The legacy decoders, the excerpt that an encoding is guessed from, and the UTF-8 routines. */
#include <stdlib.h>

#include "harness.h"
#include "legacy/decoder.h"
#include "sniff/excerpt.h"
#include "utf8/utf8.h"

enum { FIRST_IDEOGRAPH = 0x4E00, IDEOGRAPHS = 0x5000, MACRON = 0x304 };

/* Like a real index, it has gaps, and no pair that ends in a digit or in markup. */
static uint32_t entry_at(size_t place) {
    uint32_t ideograph = FIRST_IDEOGRAPH + place % IDEOGRAPHS;
    if (place < TL_LEGACY_SINGLES)
        return place % 8 ? 0 : ideograph;
    size_t pair = place - TL_LEGACY_SINGLES;
    if (place % 7 == 0 || (pair < TL_LEGACY_PAIRS && pair % 256 < '@'))
        return 0;
    return place % 7 == 1 ? ideograph | MACRON << TL_LEGACY_SECOND_SHIFT : ideograph;
}

/* A table has a block of its own, so that a read beyond it is seen. */
static tl_encoding encoding_of(tl_encoding_family family) {
    static uint32_t *tables[TL_EUC_JP + 1];
    if (!tables[family]) {
        size_t length = tl_legacy_table_length(family);
        tables[family] = malloc(length * sizeof(uint32_t));
        CHECK(tables[family]);
        for (size_t place = 0; place < length; place++)
            tables[family][place] = entry_at(place);
    }
    return tl_legacy_encoding(family, tables[family]);
}

static bool is_never_in_a_character(uint8_t byte) {
    return byte < '@' && !tl_is_digit(byte);
}

/* The tokenizer finds markup in bytes, before anything is decoded. So cutting the input at markup
 * must change nothing. */
static void decode(job *j) {
    tl_encoding encoding = encoding_of(TL_SINGLE_BYTE + j->settings.choices[0] % TL_EUC_JP);
    tl_buffer whole = {0}, pieces = {0};
    const uint8_t *start = j->markup.data, *end = start + j->markup.length;
    encoding.decode(encoding.client, j->markup, &whole);
    for (const uint8_t *p = start; p < end; p++) {
        if (is_never_in_a_character(*p)) {
            encoding.decode(encoding.client, tl_bytes_between(start, p), &pieces);
            tl_buffer_append_byte(&pieces, *p);
            start = p + 1;
        }
    }
    encoding.decode(encoding.client, tl_bytes_between(start, end), &pieces);
    if (require(j, !whole.failed && !pieces.failed)) {
        CHECK(tl_equal(tl_buffer_bytes(&whole), tl_buffer_bytes(&pieces)));
        CHECK(tl_looks_like_utf8(tl_buffer_bytes(&whole), false));
    }
    note_buffer(j, &whole);
    tl_buffer_free(&pieces);
}

static bool has_telling_byte(tl_bytes bytes, tl_bytes vague) {
    for (size_t i = 0; i < bytes.length; i++)
        if (bytes.data[i] >= 0x80 && !memchr(vague.data, bytes.data[i], vague.length))
            return true;
    return false;
}

static void take_excerpt(job *j) {
    tl_bytes vague = TL_LITERAL("\x93\x94\xA0\xA9\xC2");
    size_t most = 1 + j->settings.choices[1];
    tl_buffer out = {0};
    bool is_telling = tl_excerpt(j->markup, vague, most, &out);
    CHECK(is_telling == has_telling_byte(j->markup, vague));
    CHECK(out.failed || is_telling == has_telling_byte(tl_buffer_bytes(&out), vague));
    CHECK(out.length <= 5 * most + TL_PASSAGE_MARGIN + 2);
    note_buffer(j, &out);
}

static void write_ucs2(job *j) {
    size_t count = j->markup.length / 2;
    uint16_t *code_points = malloc(2 * count + !count);
    uint8_t *written = malloc(3 * count + !count);
    CHECK(code_points && written);
    tl_buffer expected = {0};
    for (size_t i = 0; i < count; i++) {
        const uint8_t *pair = j->markup.data + 2 * i;
        code_points[i] = pair[0] < 0x80 ? pair[0] : (uint16_t)(pair[1] << 8 | pair[0]);
        tl_buffer_append_code_point(&expected, code_points[i]);
    }
    tl_bytes utf8 = {written, tl_utf8_from_ucs2(code_points, count, written)};
    CHECK(expected.failed || tl_equal(utf8, tl_buffer_bytes(&expected)));
    note_buffer(j, &expected);
    free(code_points);
    free(written);
}

void run_target(job *j) {
    decode(j);
    take_excerpt(j);
    write_ucs2(j);
    note(tl_looks_like_utf8(j->markup, j->settings.choices[2] & 1));
}
