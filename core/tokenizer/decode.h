/* Turning spans of the input into UTF-8 text: references, line ends, NUL and the encoding.
 *
 * Invalid UTF-8 in a UTF-8 page passes through, for the client's decoder to replace. A sequence
 * cut short by the end of a span is replaced here, so joining results never makes a character. */
#pragma once

#include "base/context.h"
#include "base/token.h"

/* Appends the text of `raw`, read as the TL_DECODE_ bits say. */
void tl_decode(const tl_encoding *encoding, tl_bytes raw, unsigned decoding, tl_buffer *out);

/* The same text without a copy where possible: `raw` itself, or else `scratch`, overwritten. */
tl_bytes tl_decoded(const tl_encoding *encoding, tl_bytes raw, unsigned decoding,
                    tl_buffer *scratch);

/* A tag's or attribute's name, in lower case unless the syntax keeps case: `raw` itself, or else
 * `scratch`, overwritten. */
tl_bytes tl_decoded_name(const tl_context *context, tl_bytes raw, tl_buffer *scratch);

/* How many leading bytes of `raw` yield only white space or nothing. */
size_t tl_leading_space(tl_bytes raw, unsigned decoding);

/* How many leading bytes of `raw` yield nothing. */
size_t tl_leading_nothing(tl_bytes raw, unsigned decoding);

/* How many leading bytes of `raw` yield exactly one line feed; 0 if it starts otherwise. */
size_t tl_leading_newline(tl_bytes raw, unsigned decoding);
