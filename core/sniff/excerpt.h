/* The little of a page that tells its encoding: the text around its bytes beyond ASCII. */
#pragma once

#include "base/buffer.h"

/* A passage has at most this many bytes of ASCII at either end. */
enum { TL_PASSAGE_MARGIN = 32 };

/* Appends passages, with spaces between them, until there are about `most` bytes. Passages whose
 * bytes beyond ASCII are all among `vague` get little of that room. False if there is no other. */
bool tl_excerpt(tl_bytes page, tl_bytes vague, size_t most, tl_buffer *out);
