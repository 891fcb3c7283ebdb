/* Checking and writing UTF-8. Markup is mostly ASCII, which these pass many bytes at a time;
 * Python's own codec would take a fifth of a whole parse. */
#pragma once

#include "base/bytes.h"

/* Whether bytes look like UTF-8. They may end inside a character if they are `cut` from a longer
 * input, or if a whole character beyond ASCII came before. */
bool tl_looks_like_utf8(tl_bytes bytes, bool cut);

/* Writes code points, surrogates too, and returns the length. Each needs room for three bytes. */
size_t tl_utf8_from_ucs2(const uint16_t *code_points, size_t count, uint8_t *out);
