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

/* The same for a value that is template code, and is written as it is, in quotes. Where the syntax
 * has no delimiters, they must be ones that it lacks: false if there are none. */
bool tl_tag_set_code(const tl_context *context, tl_bytes tag, const tl_attribute *existing,
                     tl_bytes name, tl_bytes value, tl_buffer *out);

/* Edits many attributes in one pass. Between begin and end, each of the tag's attributes is kept or
 * removed in turn. It borrows the context, the tag and `out`. */
typedef struct tl_tag_editor {
    const tl_context *context;
    tl_buffer *out;
    tl_attribute kept; /* the last one */
    const uint8_t *kept_end, *done, *end;
} tl_tag_editor;

void tl_tag_editor_begin(tl_tag_editor *editor, const tl_context *context, tl_bytes tag,
                         tl_buffer *out);
/* Under a name, and with a new value unless that is NULL. */
void tl_tag_editor_keep(tl_tag_editor *editor, const tl_attribute *attribute, tl_bytes name,
                        const tl_bytes *value);
void tl_tag_editor_remove(tl_tag_editor *editor, const tl_attribute *attribute);
void tl_tag_editor_end(tl_tag_editor *editor);

/* Writes a tag up to where new attributes go, and returns the rest, to be appended after them. */
tl_bytes tl_tag_begin_additions(const tl_context *context, tl_bytes tag, tl_buffer *out);
void tl_tag_add_attribute(const tl_context *context, tl_bytes name, tl_bytes value, tl_buffer *out);

/* Removes every attribute of a name, which is in UTF-8; or all, if its data is NULL. */
void tl_tag_remove_attribute(const tl_context *context, tl_bytes tag, tl_bytes name,
                             tl_buffer *out);

/* Removes every attribute whose name starts so, in any ASCII letter case. */
void tl_tag_remove_prefixed(const tl_context *context, tl_bytes tag, tl_bytes prefix,
                            tl_buffer *out);

/* Renames the first attribute called `name`, which is in UTF-8. Others of either name go, but in
 * a template all that are called `name` are renamed. */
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
