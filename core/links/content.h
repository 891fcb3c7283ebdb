/* The content of an element that may hold links, kept until somebody asks for its text.
 *
 * It is UTF-8 in which NUL begins a mark. It may end anywhere, and its marks need not balance. */
#pragma once

#include "text/look.h"

enum {
    TL_MARK_ENTER = '(', /* the two bytes of an element's look follow, the low one first */
    TL_MARK_LEAVE = ')',
    TL_MARK_ALT = 'a', /* an image's alt text follows, up to the next mark */
};

typedef enum tl_content_reading {
    TL_READ_SHOWN, /* what a reader sees, on one line */
    TL_READ_ALT,   /* the alt texts of the images that are shown, on one line */
    TL_READ_BODY,  /* the text as it is written, outside what is hidden */
    TL_READ_ALL,   /* all the text that was kept, as it is written */
} tl_content_reading;

/* Writes to an empty buffer. `look` is that of the element itself. */
void tl_read_content(tl_bytes content, tl_look look, tl_content_reading reading, tl_buffer *out);

/* Trims a buffer, and makes each run of white space in it one space. */
void tl_fold_to_one_line(tl_buffer *text);
