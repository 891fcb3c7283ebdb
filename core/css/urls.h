/* The URLs of a style sheet: those of url(), @import and image-set(). The other preludes of
 * at-rules, such as that of @namespace, only name or test a URL, and give none. */
#pragma once

#include "css/tokens.h"

/* Start from all zeros, but for `next`, `end` and `settled`, which borrow the text. */
typedef struct tl_css_scanner {
    const uint8_t *next, *end;
    /* Should the text go on, a new scanner that starts here would read the rest as this one does.
     */
    const uint8_t *settled;

    /* The rest is private. */
    size_t image_set_depth; /* the brackets that are open, from that of an image-set() on */
    bool is_in_prelude;
} tl_css_scanner;

static inline tl_css_scanner tl_css_scan(tl_bytes css) {
    return (tl_css_scanner){.next = css.data, .end = css.data + css.length, .settled = css.data};
}

/* Gives no bad URL. `quote` is 0 for one without quotes. */
bool tl_css_next_url(tl_css_scanner *scanner, tl_css_literal *url, uint8_t *quote);
