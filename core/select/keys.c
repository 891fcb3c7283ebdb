#include "select/keys.h"

#include "select/words.h"
#include "tokenizer/attributes.h"
#include "tokenizer/decode.h"

/* Setting this bit in each byte puts letters in lower case, and only adds collisions elsewhere. */
static const uint64_t LOWER_CASE = 0x2020202020202020;

static inline uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ (word | LOWER_CASE)) * 0x9E3779B97F4A7C15;
    return hash ^ hash >> 32;
}

static inline uint64_t four_bytes(const uint8_t *p) {
    return p[0] | (uint32_t)p[1] << 8 | (uint32_t)p[2] << 16 | (uint32_t)p[3] << 24;
}

/* It needs no secret: a page whose keys all collide only costs the walk that they would spare. */
static TL_ALWAYS_INLINE tl_key hashed(tl_key_kind kind, tl_bytes text) {
    const uint8_t *p = text.data;
    size_t length = text.length;
    uint64_t hash = length, last = 0;
    if (length >= 8) {
        for (size_t i = 0; i + 8 < length; i += 8)
            hash = mix(hash, tl_little_endian_word(p + i));
        last = tl_little_endian_word(p + length - 8);
    } else if (length >= 4) {
        last = four_bytes(p) << 32 | four_bytes(p + length - 4);
    } else if (length) {
        last = (uint32_t)p[0] << 24 | (uint32_t)p[length / 2] << 16 | (uint32_t)p[length - 1] << 8;
    }
    /* The bit below the kind keeps it apart from the atoms. */
    const tl_key hashed_bit = 1U << (TL_KEY_KIND_SHIFT - 1);
    return (tl_key)kind << TL_KEY_KIND_SHIFT | hashed_bit | (tl_key)(mix(hash, last) >> 36);
}

tl_key tl_key_of(tl_key_kind kind, tl_bytes text) {
    tl_name atom = kind == TL_KEY_NAME ? tl_known_name(text) : TL_NO_NAME;
    if (kind == TL_KEY_VALUE_START && text.length > TL_VALUE_START)
        text.length = TL_VALUE_START;
    if (kind == TL_KEY_INITIALS && text.length > TL_INITIALS)
        text.length = TL_INITIALS;
    return atom ? atom : hashed(kind, text);
}

static inline bool is_class(tl_bytes name) {
    return name.length == sizeof "class" - 1 && (name.data[4] | 0x20) == 's' &&
           (four_bytes(name.data) | LOWER_CASE) ==
               (four_bytes((const uint8_t *)"clas") | LOWER_CASE);
}

static inline bool is_id(tl_bytes name) {
    return name.length == 2 && (name.data[0] | 0x20) == 'i' && (name.data[1] | 0x20) == 'd';
}

void tl_post_attributes(tl_postings *postings, const tl_context *context, tl_bytes tag,
                        unsigned kinds, uint32_t number, tl_buffer *scratch) {
    const tl_encoding *encoding = &context->encoding;
    bool wants_more = kinds & ~(1U << TL_KEY_CLASS | 1U << TL_KEY_ID);
    if (tag.length < (wants_more ? sizeof "<a b>" : sizeof "<a id>") - 1)
        return;
    tl_attribute_reader reader;
    tl_attribute attribute;
    tl_attributes_begin(&reader, context, tag);
    while (tl_attributes_next(&reader, &attribute)) {
        if (kinds & 1 << TL_KEY_CLASS && is_class(attribute.name)) {
            tl_bytes rest = tl_word_list(context, attribute.value, scratch), word;
            while (tl_take_word(&rest, &word))
                tl_post(postings, hashed(TL_KEY_CLASS, word), number);
        } else if (kinds & 1 << TL_KEY_ID && is_id(attribute.name)) {
            tl_bytes id = tl_decoded(encoding, attribute.value, TL_DECODE_ATTRIBUTE, scratch);
            tl_post(postings, hashed(TL_KEY_ID, id), number);
        }
        if (kinds & (1 << TL_KEY_ATTRIBUTE | 1 << TL_KEY_INITIALS)) {
            tl_bytes name = tl_decoded_name(context, attribute.name, scratch);
            if (kinds & 1 << TL_KEY_ATTRIBUTE)
                tl_post(postings, hashed(TL_KEY_ATTRIBUTE, name), number);
            if (kinds & 1 << TL_KEY_INITIALS && name.length >= TL_INITIALS)
                tl_post(postings, hashed(TL_KEY_INITIALS, (tl_bytes){name.data, TL_INITIALS}),
                        number);
        }
        if (kinds & 1 << TL_KEY_VALUE_START) {
            tl_bytes value = tl_decoded(encoding, attribute.value, TL_DECODE_ATTRIBUTE, scratch);
            if (value.length >= TL_VALUE_START)
                tl_post(postings,
                        hashed(TL_KEY_VALUE_START, (tl_bytes){value.data, TL_VALUE_START}), number);
        }
    }
    postings->failed |= scratch->failed;
}
