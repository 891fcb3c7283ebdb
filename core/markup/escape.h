/* Keeping a client's text text wherever it is written into a page. All of it is UTF-8. A template
 * language's delimiters count as markup. */
#pragma once

#include "tokenizer/opaque.h"

/* Appends text for a place where references are read. */
void tl_escape_text(const tl_context *context, tl_bytes text, tl_buffer *out);

/* The same for an attribute of `tag`, leaving the quotes to tl_tag_set_attribute. Template code
 * that the tag already holds stays code, as it is spelled there, so that a value can be read,
 * changed and set again. False if the value had other code, which it has made text. */
bool tl_escape_value(const tl_context *context, tl_bytes value, tl_bytes tag, tl_buffer *out);

/* Appends a numeric reference. */
void tl_escape_byte(uint8_t ascii, tl_buffer *out);

/* False if escaping surely changes nothing. */
bool tl_may_need_escaping(const tl_context *context, tl_bytes text);

/* The first template code in `text` from `*at` on, to which it moves `*at`; of length 0 if there is
 * none. The text is in an encoding of that family, and `search` serves one text. */
tl_opaque tl_next_code(const tl_context *context, tl_opaque_search *search,
                       tl_encoding_family family, tl_bytes text, size_t *at);
/* Takes bytes in the page's encoding. */
bool tl_has_code(const tl_context *context, tl_bytes source);

/* Where nothing can be escaped: whether it would be read back as it is. Text that takes the place
 * of `old` may have all of that one's template code, and no other. */
bool tl_fits_raw_text(const tl_context *context, tl_bytes element_name, tl_bytes text,
                      tl_bytes old);
bool tl_fits_comment(const tl_context *context, tl_bytes text, tl_bytes old);
bool tl_is_attribute_name(const tl_context *context, tl_bytes name);
bool tl_is_element_name(const tl_context *context, tl_bytes name);
