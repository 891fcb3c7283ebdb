/* The pieces of CSS that can hide punctuation: https://drafts.csswg.org/css-syntax/#tokenization
 * All text is UTF-8, and is borrowed. Each skip starts on its piece, and stops by `end`. */
#pragma once

#include "base/buffer.h"

/* A string, or a URL without quotes. */
typedef struct tl_css_literal {
    tl_bytes content;   /* still escaped */
    const uint8_t *end; /* past its last delimiter */
    bool is_bad;        /* a browser ignores it */
    bool is_cut;        /* the end of the text ended it */
} tl_css_literal;

static inline bool tl_css_is_name_byte(uint8_t byte) {
    return tl_is_alphanumeric(byte) || byte == '-' || byte == '_' || byte >= 0x80 || !byte;
}

static inline bool tl_css_starts_comment(const uint8_t *p, const uint8_t *end) {
    return end - p >= 2 && p[0] == '/' && p[1] == '*';
}

const uint8_t *tl_css_skip_comment(const uint8_t *p, const uint8_t *end);
/* White space and comments, if there are any. */
const uint8_t *tl_css_skip_blanks(const uint8_t *p, const uint8_t *end);
/* A run of name characters and escapes, if there is one. */
const uint8_t *tl_css_skip_name(const uint8_t *p, const uint8_t *end);

/* `p` is at the opening quote. */
tl_css_literal tl_css_read_string(const uint8_t *p, const uint8_t *end);
/* `p` is after "url(". False if a string follows, which makes it an ordinary function. */
bool tl_css_read_bare_url(const uint8_t *p, const uint8_t *end, tl_css_literal *url);

/* Whether a name, with its escapes read, is an ASCII keyword in any letter case. */
bool tl_css_is(tl_bytes name, const char *lower_case_keyword);
/* Appends the characters that a literal's content stands for. */
void tl_css_unescape(tl_bytes content, tl_buffer *out);
