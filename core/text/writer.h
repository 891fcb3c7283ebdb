/* The text that a reader sees, from elements and text in document order: a tree's or a stream's.
 *
 * Its model is innerText: https://html.spec.whatwg.org/#the-innertext-idl-attribute. But no block
 * makes a blank line, and a closed details element is read. */
#pragma once

#include "text/look.h"

/* What holds within one open element. All zeros is the outermost. */
typedef struct tl_text_level {
    tl_look look; /* with what it inherits */
    bool has_child, has_cell;
    bool owed_space_before;
    size_t length_before;
} tl_text_level;

/* Start from all zeros, and set the first two. */
typedef struct tl_text_writer {
    tl_buffer *out;    /* borrowed and empty; it gets UTF-8, and shows any failure */
    bool keeps_hidden; /* only what is unrendered is left out */

    /* The rest is private. */
    tl_text_level level;
    tl_text_level *outer;
    size_t depth, capacity;
    size_t skipped_depth; /* how many open elements are left out whole */
    bool owes_space, owes_line, owes_row;
    bool is_within_line; /* so that a space would count */
    bool line_has_text;
} tl_text_writer;

void tl_text_enter(tl_text_writer *writer, tl_look look);
/* Leaves the innermost element, if there is one. */
void tl_text_leave(tl_text_writer *writer);
void tl_text_write(tl_text_writer *writer, tl_bytes utf8);
/* Ends the text, and frees the writer. */
void tl_text_finish(tl_text_writer *writer);

/* Whether all that comes before the next `leave` is left out, so that a client may skip it. */
static inline bool tl_text_is_skipping(const tl_text_writer *writer) {
    return writer->skipped_depth || tl_look_hides_contents(writer->level.look);
}

/* Whether text would be written here. */
static inline bool tl_text_is_shown(const tl_text_writer *writer) {
    return !tl_text_is_skipping(writer) &&
           !(writer->level.look & (TL_LOOK_INVISIBLE | TL_LOOK_DROPS_TEXT));
}
