/* Reads the edited contents of a script, a style or the like as a browser will. Pieces that are
 * each harmless can join into an end tag, or into what makes a script's end tag fail. */
#pragma once

#include "tokenizer/tokenizer.h"

/* All zeros before tl_raw_text_begin and after tl_raw_text_free. It must stay at one address. */
typedef struct tl_raw_text {
    bool is_open;
    bool is_edited;     /* the client sets it: what the source had is never refused */
    bool is_trusted;    /* the client sets it, once markup that was given as such has gone in */
    tl_context context; /* its status says whether memory ran out */
    tl_tokenizer tokenizer;
    tl_buffer end_tag;
} tl_raw_text;

/* The name is in UTF-8. */
void tl_raw_text_begin(tl_raw_text *reader, tl_bytes element_name);
void tl_raw_text_free(tl_raw_text *reader);

/* False if the element has ended within its edited contents. */
bool tl_raw_text_add(tl_raw_text *reader, tl_bytes contents);
/* False if, after an edit, its end tag would not end it here. Nothing can be added afterwards. */
bool tl_raw_text_ends(tl_raw_text *reader);

static inline tl_bytes tl_raw_text_name(const tl_raw_text *reader) {
    const tl_buffer *tag = &reader->end_tag;
    return tag->failed || !tag->length ? TL_LITERAL("")
                                       : (tl_bytes){tag->data + 2, tag->length - 3};
}
