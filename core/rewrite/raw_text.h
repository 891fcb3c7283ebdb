/* Reads the edited contents of a script, a style or the like as a browser will. Pieces that are
 * each harmless can join into an end tag, or into what makes a script's end tag fail. */
#pragma once

#include "tokenizer/tokenizer.h"

/* All zeros before tl_raw_text_begin and after tl_raw_text_free. It must stay at one address. */
typedef struct tl_raw_text {
    tl_context context; /* its status says whether memory ran out */
    tl_tokenizer tokenizer;
} tl_raw_text;

void tl_raw_text_begin(tl_raw_text *reader, tl_bytes element_name);
void tl_raw_text_free(tl_raw_text *reader);

/* False if the element has ended within the contents so far. */
bool tl_raw_text_add(tl_raw_text *reader, tl_bytes contents);
/* Whether an end tag would now end the element, and nothing before it has. */
bool tl_raw_text_ends(tl_raw_text *reader, tl_bytes end_tag);
