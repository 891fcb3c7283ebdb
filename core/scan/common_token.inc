/* The tokenizer's shortcut for the data state. It reads plain text and tags of the usual shape,
 * and gives up on anything else, or where the bytes at hand run out. The states then read the
 * same token from its start, so the shortcut need only be right when it answers. */

/* Sets `p` to the first byte of a block `b` that `matches` marks, or gives up. The last block is
 * the one at `last`, less the bytes before `p`. */
#define ADVANCE_TO(matches)                                 \
    for (;; p += BLOCK) {                                   \
        block b;                                            \
        uint64_t mask;                                      \
        if (TL_LIKELY(p <= last)) {                         \
            b = load(p);                                    \
            mask = (matches);                               \
        } else if (p - last < BLOCK) {                      \
            b = load(last);                                 \
            mask = (matches) >> (p - last) * BITS_PER_BYTE; \
        } else {                                            \
            return NULL;                                    \
        }                                                   \
        if (mask) {                                         \
            p += first(mask);                               \
            break;                                          \
        }                                                   \
    }

/* Text with any "<" that starts no markup is left to the states. */
TARGET static inline const uint8_t *read_text(const uint8_t *start, const uint8_t *end,
                                              tl_token *token) {
    const uint8_t *p = start, *last = end - BLOCK;
    ADVANCE_TO(equal(b, '<'))
    if (TL_UNLIKELY(end - p < 3 || !(tl_is_alpha(p[1 + (p[1] == '/')]) || p[1] == '!')))
        return NULL;
    token->raw = tl_bytes_between(start, p);
    token->content_start = 0;
    token->content_end = token->raw.length;
    token->name = TL_NO_NAME;
    token->kind = TL_TOKEN_TEXT;
    token->flags = 0;
    token->decoding = TL_DECODE_DATA;
    return p;
}

/* Returns the tag's ">", from the byte after its name. Only "=" leads to a value, where ">" may
 * mean nothing; and after a byte above "/", which can only be part of a name, it always does. */
TARGET static TL_ALWAYS_INLINE const uint8_t *skip_attributes(const uint8_t *p, const uint8_t *last,
                                                              tl_token *token) {
    for (;;) {
        ADVANCE_TO(equal(b, '=') | equal(b, '>'))
        if (*p == '>') {
            token->flags = p[-1] == '/' ? TL_TOKEN_SELF_CLOSING : 0;
            return p;
        }
        if (TL_UNLIKELY(p[-1] <= '/' || ++p - last == BLOCK))
            return NULL;
        uint8_t quote = *p;
        if (TL_LIKELY(quote == '"') || quote == '\'') {
            p++;
            ADVANCE_TO(equal(b, quote))
            continue;
        }
        if (quote <= ' ')
            return NULL;
        ADVANCE_TO(at_most(b, ' ') | equal(b, '>'))
        if (*p == '>')
            return p;
        if (!tl_is_space(*p))
            return NULL;
    }
}

/* tl_known_name for up to eight bytes, with eight readable. Setting bit 5 lowers letters, and
 * turns no other byte above the space into a letter, a digit or a hyphen. */
TARGET static inline tl_name known_short_name(const uint8_t *name, size_t length) {
    uint64_t key = (tl_little_endian_word(name) | 0x2020202020202020) & ~0ULL >> (64 - 8 * length);
    tl_name atom = tl_name_in_slot(key);
    const tl_name_facts *facts = &tl_known_names[atom];
    bool is_same = tl_little_endian_word((const uint8_t *)facts->text) == key;
    return (is_same & (facts->length == length)) ? atom : TL_NO_NAME;
}

/* Out of line, so that the usual tag makes no call and saves no registers. */
TL_NOINLINE static const uint8_t *name_long_tag(tl_token *token) {
    token->name = tl_known_name(tl_token_content(token));
    return token->raw.data + token->raw.length;
}

TARGET static TL_ALWAYS_INLINE const uint8_t *read_tag(const uint8_t *start, const uint8_t *end,
                                                       tl_token *token) {
    bool is_end_tag = start[1] == '/';
    const uint8_t *name = start + 1 + is_end_tag, *p = name, *last = end - BLOCK;
    if (TL_UNLIKELY(!tl_is_alpha(*name)))
        return NULL;
    ADVANCE_TO(at_most(b, ' ') | equal(b, '/') | equal(b, '>'))
    token->raw.data = start;
    token->content_start = (size_t)(name - start);
    token->content_end = (size_t)(p - start);
    token->kind = is_end_tag ? TL_TOKEN_END_TAG : TL_TOKEN_START_TAG;
    token->flags = 0;
    token->decoding = TL_DECODE_RAW;
    size_t length = (size_t)(p - name);
    if (*p != '>' &&
        (TL_UNLIKELY(*p < ' ' && !tl_is_space(*p)) || !(p = skip_attributes(p, last, token))))
        return NULL;
    token->raw.length = (size_t)(++p - start);
    if (TL_UNLIKELY(length > 8 || end - name < 8))
        return name_long_tag(token);
    token->name = known_short_name(name, length);
    return p;
}

TARGET static const uint8_t *read_common_token(const uint8_t *start, const uint8_t *end,
                                               tl_token *token) {
    if (TL_UNLIKELY(end - start < 3))
        return NULL;
    return *start == '<' ? read_tag(start, end, token) : read_text(start, end, token);
}

TARGET static const uint8_t *read_next_tag(const uint8_t *p, const uint8_t *end, tl_token *token) {
    const uint8_t *last = end - BLOCK;
    ADVANCE_TO(equal(b, '<'))
    return TL_LIKELY(end - p >= 3) ? read_tag(p, end, token) : NULL;
}
