/* The tokenizer's shortcut for the data state. It reads plain text and tags of the usual shape,
 * and gives up on anything else, or where the bytes at hand run out. The states then read the
 * same token from its start, so the shortcut need only be right when it answers. */

/* Sets `p` to the first byte of a block `b` that `matches` marks, or gives up. The last block is
 * the one that ends at `end`, less the bytes before `p`. */
#define ADVANCE_TO(matches)                                          \
    for (;; p += BLOCK) {                                            \
        block b;                                                     \
        uint64_t mask;                                               \
        if (TL_LIKELY(end - p >= BLOCK)) {                           \
            b = load(p);                                             \
            mask = (matches);                                        \
        } else if (p < end) {                                        \
            b = load(end - BLOCK);                                   \
            mask = (matches) >> (BLOCK - (end - p)) * BITS_PER_BYTE; \
        } else {                                                     \
            return NULL;                                             \
        }                                                            \
        if (mask) {                                                  \
            p += first(mask);                                        \
            break;                                                   \
        }                                                            \
    }

/* Returns the "<" of the next markup. Text with any other "<" is left to the states. */
TARGET static inline const uint8_t *skip_text(const uint8_t *p, const uint8_t *end) {
    ADVANCE_TO(equal(b, '<'))
    if (TL_UNLIKELY(end - p < 3))
        return NULL;
    bool is_markup = tl_is_alpha(p[1 + (p[1] == '/')]) || p[1] == '!';
    return is_markup ? p : NULL;
}

TARGET static inline const uint8_t *skip_name(const uint8_t *p, const uint8_t *end) {
    ADVANCE_TO(at_most(b, ' ') | equal(b, '/') | equal(b, '>'))
    return p;
}

/* Returns the tag's ">", from the byte after its name. Only "=" leads to a value, where ">" may
 * mean nothing; and after a byte above "/", which can only be part of a name, it always does. */
TARGET static inline const uint8_t *skip_attributes(const uint8_t *p, const uint8_t *end,
                                                    uint8_t *flags) {
    for (;;) {
        ADVANCE_TO(equal(b, '=') | equal(b, '>'))
        if (*p == '>') {
            *flags = p[-1] == '/' ? TL_TOKEN_SELF_CLOSING : 0;
            return p;
        }
        uint8_t quote = end - p > 1 ? p[1] : 0;
        if (TL_UNLIKELY(p[-1] <= '/' || quote <= ' '))
            return NULL;
        if (quote == '"' || quote == '\'') {
            p += 2;
            ADVANCE_TO(equal(b, quote))
            continue;
        }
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

TARGET static inline bool read_tag(const uint8_t *start, const uint8_t *end, tl_token *token) {
    bool is_end_tag = start[1] == '/';
    const uint8_t *name = start + 1 + is_end_tag;
    const uint8_t *p = TL_LIKELY(tl_is_alpha(*name)) ? skip_name(name, end) : NULL;
    if (TL_UNLIKELY(!p))
        return false;
    size_t length = (size_t)(p - name);
    uint8_t flags = 0;
    if (*p != '>') {
        if (TL_UNLIKELY(*p < ' ' && !tl_is_space(*p)))
            return false;
        p = skip_attributes(p, end, &flags);
        if (TL_UNLIKELY(!p))
            return false;
    }
    token->raw = tl_bytes_between(start, p + 1);
    token->content_start = (size_t)(name - start);
    token->content_end = token->content_start + length;
    token->name = TL_LIKELY(length <= 8 && end - name >= 8)
                      ? known_short_name(name, length)
                      : tl_known_name((tl_bytes){name, length});
    token->kind = is_end_tag ? TL_TOKEN_END_TAG : TL_TOKEN_START_TAG;
    token->flags = flags;
    token->decoding = TL_DECODE_RAW;
    return true;
}

TARGET static bool read_common_token(const uint8_t *start, const uint8_t *end, tl_token *token) {
    if (TL_UNLIKELY(end - start < 3))
        return false;
    if (*start == '<')
        return read_tag(start, end, token);
    const uint8_t *markup = skip_text(start, end);
    if (TL_UNLIKELY(!markup))
        return false;
    token->raw = tl_bytes_between(start, markup);
    token->content_start = 0;
    token->content_end = token->raw.length;
    token->name = TL_NO_NAME;
    token->kind = TL_TOKEN_TEXT;
    token->flags = 0;
    token->decoding = TL_DECODE_DATA;
    return true;
}
