/* Keeping a client's text text wherever it is written into a page. All of it is UTF-8. A template
 * language's delimiters count as markup. */
#pragma once

#include "base/context.h"

/* Appends text for a place where references are read. */
void tl_escape_text(const tl_context *context, tl_bytes text, tl_buffer *out);

/* The same for an attribute of `tag`, leaving the quotes to tl_tag_set_attribute. Template code
 * that the tag already holds stays code, so that a value can be read, changed and set again. */
void tl_escape_value(const tl_context *context, tl_bytes value, tl_bytes tag, tl_buffer *out);

/* False if escaping surely changes nothing. */
bool tl_may_need_escaping(const tl_context *context, tl_bytes text);

/* Appends a numeric reference. */
void tl_escape_byte(uint8_t ascii, tl_buffer *out);

/* Where nothing can be escaped: whether it would be read back as it is. */
bool tl_fits_raw_text(const tl_context *context, tl_bytes element_name, tl_bytes text);
bool tl_fits_comment(const tl_context *context, tl_bytes text);
bool tl_is_attribute_name(const tl_context *context, tl_bytes name);
bool tl_is_element_name(const tl_context *context, tl_bytes name);
