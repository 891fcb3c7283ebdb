/* Reading the attributes of a finished tag. The tag's bytes are their only store. */
#pragma once

#include "base/context.h"
#include "tokenizer/opaque.h"

/* Spans of the tag, undecoded. */
typedef struct tl_attribute {
    tl_bytes name;
    tl_bytes value;     /* without quotes; if there is none, empty and at `end` */
    const uint8_t *end; /* past the end quote, the value, a bare "=", or the name */
    uint8_t quote;      /* the opening quote, or 0; with quote recovery its mate may be missing */
    bool has_equals;
    bool has_opaque_name;
} tl_attribute;

enum { TL_FEW_ATTRIBUTES = 16 };

/* Borrows the context and the tag. */
typedef struct tl_attribute_reader {
    const tl_context *context;
    const uint8_t *start, *next, *end;
    bool may_have_code;
    tl_opaque_search opaque; /* only set if it may */
    /* For tl_attributes_next_distinct. */
    tl_bytes seen[TL_FEW_ATTRIBUTES];
    size_t seen_count;
    tl_set many_seen;
    tl_buffer scratch;
    bool failed; /* memory ran out */
} tl_attribute_reader;

/* `tag` is a whole start or end tag, from "<" to ">". */
void tl_attributes_begin(tl_attribute_reader *reader, const tl_context *context, tl_bytes tag);
/* Every attribute as written, repeated ones too. It allocates nothing. An opaque span outside a
 * value is a name of its own, unless a hyphen joins it to more, as in data-{{ key }}. */
bool tl_attributes_next(tl_attribute_reader *reader, tl_attribute *attribute);
/* Only the first of each name, as a browser has them. Finish with tl_attributes_end. */
bool tl_attributes_next_distinct(tl_attribute_reader *reader, tl_attribute *attribute);
/* Frees the reader. False if memory ran out, and so some attributes were not read. */
bool tl_attributes_end(tl_attribute_reader *reader);

/* Finds the first attribute with a name, given in UTF-8. ASCII case is ignored, unless the syntax
 * keeps it. `scratch` is only used for a name beyond ASCII. */
bool tl_find_attribute(const tl_context *context, tl_bytes tag, tl_bytes name, tl_buffer *scratch,
                       tl_attribute *attribute);

/* The name in a whole start or end tag, undecoded. */
tl_bytes tl_tag_name(const tl_context *context, tl_bytes tag);
