#include "sniff/excerpt.h"

#include "scan/scan.h"

enum { VAGUE_SHARE = 8, REMEMBERED_PASSAGES = 8 };

/* No legacy encoding has these inside a character. */
static bool ends_passage(uint8_t byte) {
    return byte == '<' || byte == '>' || byte == '"' || byte < ' ';
}

static const uint8_t *next_high_byte(const uint8_t *p, const uint8_t *end) {
    static const uint8_t no_others[4] = {0xFF, 0xFF, 0xFF, 0xFF};
    return tl_scan.find_any_or_high(p, end, no_others);
}

/* The passage around `high`. A long one is cut, perhaps inside a character. */
static tl_bytes passage_around(const uint8_t *high, tl_bytes rest, size_t longest) {
    const uint8_t *start = high, *stop = high, *end = rest.data + rest.length;
    while (start > rest.data && high - start < TL_PASSAGE_MARGIN && !ends_passage(start[-1]))
        start--;
    for (; stop < end && stop - high <= TL_PASSAGE_MARGIN && !ends_passage(*stop); stop++) {
        if ((size_t)(stop - start) >= longest)
            break;
        if (*stop >= 0x80)
            high = stop;
    }
    return tl_bytes_between(start, stop);
}

static bool is_vague(tl_bytes passage, tl_bytes vague) {
    for (size_t i = 0; i < passage.length; i++)
        if (passage.data[i] >= 0x80 && !memchr(vague.data, passage.data[i], vague.length))
            return false;
    return true;
}

static bool is_among(tl_bytes passage, const tl_bytes recent[REMEMBERED_PASSAGES]) {
    for (size_t i = 0; i < REMEMBERED_PASSAGES; i++)
        if (tl_equal(passage, recent[i]))
            return true;
    return false;
}

bool tl_excerpt(tl_bytes page, tl_bytes vague, size_t most, tl_buffer *out) {
    const uint8_t *p = page.data, *end = p + page.length, *high;
    size_t vague_length = 0, telling_length = 0, count = 0;
    tl_bytes recent[REMEMBERED_PASSAGES] = {0};
    while (telling_length < most && (high = next_high_byte(p, end)) < end) {
        tl_bytes passage = passage_around(high, tl_bytes_between(p, end), most + TL_PASSAGE_MARGIN);
        p = passage.data + passage.length;
        if (is_among(passage, recent))
            continue;
        if (!is_vague(passage, vague))
            telling_length += passage.length;
        else if (vague_length < most / VAGUE_SHARE && passage.length < most / 2)
            vague_length += passage.length;
        else
            continue;
        recent[count % REMEMBERED_PASSAGES] = passage;
        if (count++)
            tl_buffer_append_byte(out, ' ');
        tl_buffer_append(out, passage);
    }
    /* What ended the last passage shows that it did not end inside a character. */
    if (p < end && ends_passage(*p))
        tl_buffer_append_byte(out, ' ');
    return telling_length > 0;
}
