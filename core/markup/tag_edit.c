#include "markup/tag_edit.h"

#include "markup/escape.h"
#include "tokenizer/decode.h"

static const uint8_t *end_of(tl_bytes bytes) {
    return bytes.data + bytes.length;
}

static void copy(tl_buffer *out, const uint8_t *start, const uint8_t *end) {
    tl_buffer_append(out, tl_bytes_between(start, end));
}

/* Only quote recovery accepts such a value. */
static bool lacks_end_quote(const tl_attribute *attribute) {
    return attribute->quote && attribute->end == end_of(attribute->value);
}

/* Whatever came after it would become its value. */
static bool ends_in_equals(const tl_attribute *attribute) {
    return attribute->has_equals && !attribute->quote && !attribute->value.length;
}

static void write_quoted(const tl_context *context, tl_bytes value, uint8_t quote, tl_buffer *out) {
    const uint8_t *copied = value.data, *end = end_of(value);
    tl_opaque_search search = {0};
    tl_buffer_append_byte(out, quote);
    for (const uint8_t *p = value.data; p < end; p++) {
        size_t opaque = context->syntax.delimiter_count
                            ? tl_match_opaque(context, &search, tl_bytes_between(p, end),
                                              (uint64_t)(p - value.data), true)
                                  .length
                            : 0;
        if (opaque) {
            p += opaque - 1;
        } else if (*p == quote) {
            copy(out, copied, p);
            tl_buffer_append(out, quote == '"' ? TL_LITERAL("&quot;") : TL_LITERAL("&#39;"));
            copied = p + 1;
        }
    }
    copy(out, copied, end);
    tl_buffer_append_byte(out, quote);
}

/* "=" and "`" are errors that do no harm, so a value that had one may have it still. */
static bool needs_quotes(tl_bytes value, tl_bytes old_value) {
    bool had_equals = memchr(old_value.data, '=', old_value.length);
    bool had_backtick = memchr(old_value.data, '`', old_value.length);
    for (const uint8_t *p = value.data; p < end_of(value); p++)
        if (tl_is_space(*p) || *p == '"' || *p == '\'' || (*p == '=' && !had_equals) ||
            (*p == '`' && !had_backtick))
            return true;
    return !value.length || !old_value.length;
}

/* In a={% if b %}c d=e{% endif %}, a value holds half a block, and so would its new quotes. */
static void write_without_quotes(const tl_context *context, tl_bytes value, tl_buffer *out) {
    tl_opaque_search search = {0};
    for (size_t done = 0, at = 0; done < value.length; done = at) {
        size_t length = tl_next_code(context, &search, context->encoding.family, value, &at).length;
        for (; done < at; done++) {
            uint8_t byte = value.data[done];
            if (tl_is_space(byte) || byte == '"' || byte == '\'')
                tl_escape_byte(byte, out);
            else
                tl_buffer_append_byte(out, byte);
        }
        tl_buffer_append(out, (tl_bytes){value.data + at, length});
        at += length;
    }
}

/* `part` is any part of the tag that holds the attribute's value. */
static void change_value(const tl_context *context, tl_bytes part, const tl_attribute *attribute,
                         tl_bytes value, tl_buffer *out) {
    copy(out, part.data, attribute->value.data - (attribute->quote != 0));
    if (!attribute->has_equals)
        tl_buffer_append_byte(out, '=');
    if (!attribute->quote && tl_has_code(context, attribute->value) && tl_has_code(context, value))
        write_without_quotes(context, value, out);
    else if (attribute->quote || needs_quotes(value, attribute->value))
        write_quoted(context, value, attribute->quote ? attribute->quote : '"', out);
    else
        tl_buffer_append(out, value);
    copy(out, attribute->end, end_of(part));
}

/* The last attribute and where the one before it ends. The tag's name stands in for both. */
static tl_attribute last_attribute(const tl_context *context, tl_bytes tag,
                                   const uint8_t **previous_end) {
    tl_attribute last = {.end = end_of(tl_tag_name(context, tag))}, attribute;
    tl_attribute_reader reader;
    tl_attributes_begin(&reader, context, tag);
    for (*previous_end = last.end; tl_attributes_next(&reader, &attribute); last = attribute)
        *previous_end = last.end;
    return last;
}

tl_bytes tl_tag_begin_additions(const tl_context *context, tl_bytes tag, tl_buffer *out) {
    const uint8_t *place;
    tl_attribute last = last_attribute(context, tag, &place);
    if (!ends_in_equals(&last))
        place = last.end;
    copy(out, tag.data, place);
    if (lacks_end_quote(&last))
        tl_buffer_append_byte(out, last.quote);
    return tl_bytes_between(place, end_of(tag));
}

void tl_tag_add_attribute(const tl_context *context, tl_bytes name, tl_bytes value,
                          tl_buffer *out) {
    tl_buffer_append_byte(out, ' ');
    tl_buffer_append(out, name);
    tl_buffer_append_byte(out, '=');
    write_quoted(context, value, '"', out);
}

void tl_tag_set_attribute(const tl_context *context, tl_bytes tag, const tl_attribute *existing,
                          tl_bytes name, tl_bytes value, tl_buffer *out) {
    tl_buffer_reserve(out, tag.length + name.length + value.length + sizeof " =\"\"");
    if (existing) {
        change_value(context, tag, existing, value, out);
        return;
    }
    tl_bytes rest = tl_tag_begin_additions(context, tag, out);
    tl_tag_add_attribute(context, name, value, out);
    tl_buffer_append(out, rest);
}

bool tl_tag_set_code(const tl_context *context, tl_bytes tag, const tl_attribute *existing,
                     tl_bytes name, tl_bytes value, tl_buffer *out) {
    uint8_t quote = existing && existing->quote ? existing->quote : '"';
    if (!context->syntax.delimiter_count && memchr(value.data, quote, value.length)) {
        quote = quote == '"' ? '\'' : '"';
        if (memchr(value.data, quote, value.length))
            return false;
    }
    tl_bytes rest;
    if (existing) {
        copy(out, tag.data, existing->value.data - (existing->quote != 0));
        rest = tl_bytes_between(existing->end, end_of(tag));
    } else {
        rest = tl_tag_begin_additions(context, tag, out);
        tl_buffer_append_byte(out, ' ');
        tl_buffer_append(out, name);
    }
    if (!existing || !existing->has_equals)
        tl_buffer_append_byte(out, '=');
    write_quoted(context, value, quote, out);
    tl_buffer_append(out, rest);
    return true;
}

static bool same_name(const tl_context *context, tl_bytes a, tl_bytes b) {
    return context->syntax.keep_case ? tl_equal(a, b) : tl_equal_ignoring_case(a, b);
}

/* Keeps what followed a removed attribute, which starts at `next`, apart from the one before. */
static void separate(const tl_attribute *previous, const uint8_t *next, tl_buffer *out) {
    bool would_join = *next == '/' ? previous->has_equals && !previous->quote
                                   : *next != '>' && !tl_is_space(*next);
    while (tl_is_space(*next))
        next++;
    if (*next == '=' && previous->name.length && !previous->has_equals)
        tl_buffer_append(out, TL_LITERAL("=\"\""));
    if (would_join)
        tl_buffer_append_byte(out, ' ');
}

void tl_tag_editor_begin(tl_tag_editor *self, const tl_context *context, tl_bytes tag,
                         tl_buffer *out) {
    const uint8_t *name_end = end_of(tl_tag_name(context, tag));
    *self = (tl_tag_editor){context, out, {.end = name_end}, name_end, name_end, end_of(tag)};
    copy(out, tag.data, name_end);
}

static void close_gap(tl_tag_editor *self) {
    if (self->done != self->kept_end)
        separate(&self->kept, self->done, self->out);
}

void tl_tag_editor_keep(tl_tag_editor *self, const tl_attribute *attribute, tl_bytes name,
                        const tl_bytes *value) {
    close_gap(self);
    copy(self->out, self->done, attribute->name.data);
    tl_buffer_append(self->out, name);
    tl_bytes rest = tl_bytes_between(end_of(attribute->name), attribute->end);
    self->kept = *attribute;
    if (value) {
        change_value(self->context, rest, attribute, *value, self->out);
        self->kept.has_equals = true;
        if (!attribute->quote && needs_quotes(*value, attribute->value))
            self->kept.quote = '"';
    } else {
        tl_buffer_append(self->out, rest);
    }
    self->done = self->kept_end = attribute->end;
}

void tl_tag_editor_remove(tl_tag_editor *self, const tl_attribute *attribute) {
    self->done = attribute->end;
}

void tl_tag_editor_end(tl_tag_editor *self) {
    close_gap(self);
    copy(self->out, self->done, self->end);
}

/* Without a `new_name`, it removes the first attribute of the name too. */
static void rename_or_remove(const tl_context *context, tl_bytes tag, tl_bytes name,
                             tl_bytes new_name, tl_buffer *out) {
    tl_buffer scratch = {0}, new_scratch = {0};
    tl_bytes displaced = new_name.data ? tl_decoded_name(context, new_name, &new_scratch) : name;
    tl_tag_editor editor;
    tl_attribute_reader reader;
    tl_attribute attribute;
    tl_tag_editor_begin(&editor, context, tag, out);
    for (tl_attributes_begin(&reader, context, tag); tl_attributes_next(&reader, &attribute);) {
        tl_bytes found = tl_decoded_name(context, attribute.name, &scratch);
        bool is_named = !name.data || same_name(context, found, name);
        if (is_named && new_name.data) {
            tl_tag_editor_keep(&editor, &attribute, new_name, NULL);
            /* In a template, the next of that name may be another branch's. */
            new_name.data = context->syntax.delimiter_count ? new_name.data : NULL;
        } else if (is_named || same_name(context, found, displaced)) {
            tl_tag_editor_remove(&editor, &attribute);
        } else {
            tl_tag_editor_keep(&editor, &attribute, attribute.name, NULL);
        }
    }
    tl_tag_editor_end(&editor);
    out->failed |= scratch.failed || new_scratch.failed;
    tl_buffer_free(&scratch);
    tl_buffer_free(&new_scratch);
}

void tl_tag_remove_attribute(const tl_context *context, tl_bytes tag, tl_bytes name,
                             tl_buffer *out) {
    rename_or_remove(context, tag, name, (tl_bytes){0}, out);
}

void tl_tag_remove_prefixed(const tl_context *context, tl_bytes tag, tl_bytes prefix,
                            tl_buffer *out) {
    tl_tag_editor editor;
    tl_attribute_reader reader;
    tl_attribute attribute;
    tl_tag_editor_begin(&editor, context, tag, out);
    for (tl_attributes_begin(&reader, context, tag); tl_attributes_next(&reader, &attribute);) {
        if (tl_starts_with_ignoring_case(attribute.name, prefix))
            tl_tag_editor_remove(&editor, &attribute);
        else
            tl_tag_editor_keep(&editor, &attribute, attribute.name, NULL);
    }
    tl_tag_editor_end(&editor);
}

void tl_tag_rename_attribute(const tl_context *context, tl_bytes tag, tl_bytes name,
                             tl_bytes new_name, tl_buffer *out) {
    rename_or_remove(context, tag, name, new_name, out);
}

void tl_tag_rename(const tl_context *context, tl_bytes tag, tl_bytes name, tl_buffer *out) {
    tl_bytes old_name = tl_tag_name(context, tag);
    copy(out, tag.data, old_name.data);
    tl_buffer_append(out, name);
    copy(out, end_of(old_name), end_of(tag));
}

void tl_tag_open(const tl_context *context, tl_bytes tag, tl_buffer *out) {
    const uint8_t *previous_end, *end = end_of(tag) - 1;
    tl_attribute last = last_attribute(context, tag, &previous_end);
    copy(out, tag.data, end > last.end && end[-1] == '/' ? last.end : end);
    tl_buffer_append_byte(out, '>');
}

void tl_tag_make_extensible(const tl_context *context, tl_bytes tag, tl_buffer *out) {
    const uint8_t *previous_end;
    tl_attribute last = last_attribute(context, tag, &previous_end);
    copy(out, tag.data, last.end);
    if (lacks_end_quote(&last))
        tl_buffer_append_byte(out, last.quote);
    if (ends_in_equals(&last))
        tl_buffer_append(out, TL_LITERAL("\"\""));
    tl_buffer_append_byte(out, '>');
}

void tl_tag_extend(tl_buffer *tag, const tl_attribute *attribute) {
    tag->length--;
    /* After a slash, "=" starts a name and is not the previous attribute's. */
    tl_buffer_append(tag, attribute->name.data[0] == '=' ? TL_LITERAL(" /") : TL_LITERAL(" "));
    copy(tag, attribute->name.data, attribute->end);
    if (lacks_end_quote(attribute))
        tl_buffer_append_byte(tag, attribute->quote);
    if (ends_in_equals(attribute))
        tl_buffer_append(tag, TL_LITERAL("\"\""));
    tl_buffer_append_byte(tag, '>');
}
