/* Editing a tag by splicing its bytes, so that all else in it stays as it was written and parses
 * as it did.
 *
 * Each function appends the new tag to `out`, in which no argument may lie. A tag is whole, from
 * "<" to ">". Names and values are in the page's encoding; escape.h checks and escapes them. */
#pragma once

#include "tokenizer/attributes.h"

/* Changes `existing`, the tag's first attribute of that name, or adds one if that is NULL. The
 * value has been through tl_escape_value; its quotes are escaped here. */
void tl_tag_set_attribute(const tl_context *context, tl_bytes tag, const tl_attribute *existing,
                          tl_bytes name, tl_bytes value, tl_buffer *out);

/* The steps for setting many attributes in one pass. The first is as above, but takes any part of
 * the tag that holds the attribute. */
void tl_tag_change_value(const tl_context *context, tl_bytes part, const tl_attribute *attribute,
                         tl_bytes value, tl_buffer *out);
/* Writes a tag up to where new attributes go, and returns the rest, to be appended after them. */
tl_bytes tl_tag_begin_additions(const tl_context *context, tl_bytes tag, tl_buffer *out);
void tl_tag_add_attribute(const tl_context *context, tl_bytes name, tl_bytes value, tl_buffer *out);

/* Removes every attribute of a name, which is in UTF-8; or all, if its data is NULL. */
void tl_tag_remove_attribute(const tl_context *context, tl_bytes tag, tl_bytes name,
                             tl_buffer *out);

/* Renames the first attribute called `name`, which is in UTF-8. Others of either name go. */
void tl_tag_rename_attribute(const tl_context *context, tl_bytes tag, tl_bytes name,
                             tl_bytes new_name, tl_buffer *out);

/* Takes a start or an end tag. */
void tl_tag_rename(const tl_context *context, tl_bytes tag, tl_bytes name, tl_buffer *out);

/* Drops the "/" of a self-closing tag, so that the element can have children. */
void tl_tag_open(const tl_context *context, tl_bytes tag, tl_buffer *out);

/* Writes a tag in a form to which tl_tag_extend can add in constant time. */
void tl_tag_make_extensible(const tl_context *context, tl_bytes tag, tl_buffer *out);
/* Adds another tag's attribute, in place. */
void tl_tag_extend(tl_buffer *tag, const tl_attribute *attribute);
