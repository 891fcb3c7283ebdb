/* A token is a span of the input. Every input byte belongs to exactly one. */
#pragma once

#include "base/names.h"

typedef enum tl_token_kind {
    TL_TOKEN_TEXT,
    TL_TOKEN_START_TAG,
    TL_TOKEN_END_TAG,
    TL_TOKEN_COMMENT,
    TL_TOKEN_DOCTYPE,
    TL_TOKEN_INSTRUCTION,
    TL_TOKEN_OPAQUE, /* a tl_delimiter pair in text, with what it encloses */
    TL_TOKEN_CRUFT,  /* a tag or instruction that the end of input cut short */
    TL_TOKEN_BOM,    /* a UTF-8 byte-order mark; builders pass over it */
    TL_TOKEN_END,    /* the end of input, with no bytes */
} tl_token_kind;

/* How bytes become characters. CR and CRLF always become LF, and NUL becomes U+FFFD unless a
 * bit says otherwise. */
enum {
    TL_DECODE_REFERENCES = 1,
    TL_DECODE_IN_ATTRIBUTE = 2, /* "&copy=" stays as it is */
    TL_DECODE_KEEP_NUL = 4,
    TL_DECODE_DROP_NUL = 8,
    TL_DECODE_DROP_EMPTY_END_TAGS = 16, /* "</>" yields no token, so it is part of the text */

    TL_DECODE_RAW = 0,
    TL_DECODE_ATTRIBUTE = TL_DECODE_REFERENCES | TL_DECODE_IN_ATTRIBUTE,
    TL_DECODE_DATA = TL_DECODE_REFERENCES | TL_DECODE_KEEP_NUL | TL_DECODE_DROP_EMPTY_END_TAGS,
    TL_DECODE_CDATA = TL_DECODE_KEEP_NUL,
};

enum {
    TL_TOKEN_SELF_CLOSING = 1,
    TL_TOKEN_CONTINUES = 2, /* the next token is a further piece of the same text */
};

typedef struct tl_token {
    tl_bytes raw; /* borrowed from the tokenizer, until its next call */
    uint64_t offset;
    /* Offsets in `raw` of what the token says: a tag's name; a comment's or CDATA section's text;
     * an instruction's target and data; what follows "<!doctype"; what delimiters enclose; all
     * of other text. */
    size_t content_start, content_end;
    /* A tag's atom if the name is known in any letter case, otherwise TL_NO_NAME. */
    tl_name name;
    uint8_t kind;     /* a tl_token_kind */
    uint8_t flags;    /* TL_TOKEN_ bits */
    uint8_t decoding; /* TL_DECODE_ bits for the content */
} tl_token;

static inline uint64_t tl_token_end(const tl_token *token) {
    return token->offset + token->raw.length;
}

static inline tl_bytes tl_token_content(const tl_token *token) {
    return (tl_bytes){token->raw.data + token->content_start,
                      token->content_end - token->content_start};
}
