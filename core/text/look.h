/* How a browser shows an element, by its default styles and the element's own attributes. */
#pragma once

#include "base/context.h"

/* One kind of box, and any of the flags. All zeros is a plain inline element. */
typedef uint16_t tl_look;

enum {
    TL_LOOK_INLINE,
    TL_LOOK_INLINE_BLOCK, /* white space at its inner edges is dropped */
    TL_LOOK_BLOCK,
    TL_LOOK_ROW,
    TL_LOOK_CELL,
    TL_LOOK_LINE_BREAK,
    TL_LOOK_NO_BOX, /* "display: contents" */
    TL_LOOK_BOX = 7,

    TL_LOOK_UNRENDERED = 1 << 3, /* it never holds text for a reader, as a script does not */
    TL_LOOK_HIDDEN = 1 << 4,     /* it is not shown, nor is anything in it */
    TL_LOOK_FALLBACK = 1 << 5,   /* it is shown, but nothing in it is */
    TL_LOOK_FIRST_CHILD_ONLY = 1 << 6,
    TL_LOOK_CHILDREN_ARE_BLOCKS = 1 << 7,

    /* Where neither of a pair is set, the element is as its parent is. */
    TL_LOOK_INVISIBLE = 1 << 8,
    TL_LOOK_VISIBLE = 1 << 9,
    TL_LOOK_DROPS_TEXT = 1 << 10, /* as a drawing and a select do, outside texts and options */
    TL_LOOK_SHOWS_TEXT = 1 << 11,

    /* One of these, or none for the parent's. */
    TL_LOOK_COLLAPSES_SPACE = 1 << 12,
    TL_LOOK_KEEPS_LINES = 2 << 12,
    TL_LOOK_KEEPS_SPACE = 3 << 12,
    TL_LOOK_WHITE_SPACE = 3 << 12,
};

/* `tag` is its whole start tag, or empty. Failure shows in `scratch`, which is overwritten. */
tl_look tl_look_of(const tl_context *context, tl_name name, tl_namespace space, tl_bytes tag,
                   tl_buffer *scratch);

/* Add it to the look of the element whose text is asked for: its own hiding does not count. */
enum { TL_LOOK_TOP = 1 << 14 };

/* Whether no text in it is shown, whatever lies between. */
static inline bool tl_look_hides_contents(tl_look look) {
    return look & (TL_LOOK_UNRENDERED | TL_LOOK_HIDDEN | TL_LOOK_FALLBACK);
}

/* An element whose look is 0 has no effect on the text, unless this holds for its parent. */
static inline bool tl_look_arranges_children(tl_look look) {
    return look & (TL_LOOK_CHILDREN_ARE_BLOCKS | TL_LOOK_FIRST_CHILD_ONLY) ||
           (look & TL_LOOK_BOX) == TL_LOOK_NO_BOX;
}
