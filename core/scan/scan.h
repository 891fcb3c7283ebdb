/* Searching bytes with the widest vectors that the processor has. The environment variable
 * TAGLOOM_SCAN (scalar, sse2, avx2 or neon) names another available path. */
#pragma once

#include "base/token.h"

enum { TL_WIDEST_BLOCK = 32 };

typedef struct tl_tally {
    size_t line_ends;          /* CR, LF and CRLF count as one each */
    size_t continuation_bytes; /* those that start no character in UTF-8 */
} tl_tally;

/* Each search returns the first match in [p, end), or `end`. None reads outside that range. */
typedef struct tl_scanner {
    const char *name;
    /* Any of four bytes; repeat one to look for fewer. */
    const uint8_t *(*find_any)(const uint8_t *p, const uint8_t *end, const uint8_t bytes[4]);
    /* The same, or any byte beyond ASCII. */
    const uint8_t *(*find_any_or_high)(const uint8_t *p, const uint8_t *end,
                                       const uint8_t bytes[4]);
    /* "</", "<!", or a "<" that ends the range. */
    const uint8_t *(*find_raw_text_markup)(const uint8_t *p, const uint8_t *end);
    /* The byte after the last CR or LF, or `p`. */
    const uint8_t *(*find_last_line)(const uint8_t *p, const uint8_t *end);
    tl_tally (*tally)(const uint8_t *p, const uint8_t *end);
    /* The tokenizer's shortcut: see scan/common_token.inc. It returns the end of the token, or
     * NULL. It may read any of the TL_WIDEST_BLOCK bytes before `end`, even those before `p`. */
    const uint8_t *(*read_common_token)(const uint8_t *p, const uint8_t *end, tl_token *token);
    /* The same for a tag, after any text that comes first. */
    const uint8_t *(*read_next_tag)(const uint8_t *p, const uint8_t *end, tl_token *token);
} tl_scanner;

/* Chosen once, when the library loads. */
extern tl_scanner tl_scan;

/* For tests: switches path, unless this machine lacks it. No parse may be running. */
bool tl_scan_select(const char *name);
