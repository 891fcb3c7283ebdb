/* The small languages in which a value holds URLs. Values are decoded UTF-8, and are borrowed. */
#pragma once

#include "css/urls.h"

typedef enum tl_url_syntax {
    TL_ONE_URL,
    TL_URL_WORDS, /* parted by white space */
    TL_URL_LIST,  /* parted by white space or commas */
    TL_SRCSET,
    TL_REFRESH,
    TL_CSS,
    TL_MARKUP, /* a page of its own, which is for the client to parse: no URL is read from it */
} tl_url_syntax;

typedef struct tl_url_span {
    tl_bytes written; /* the part of the value that another URL would replace */
    tl_bytes url;     /* trimmed, with its escapes read, and not empty; valid until the next one */
    uint8_t quote;    /* what encloses it within the value, or 0 */
    bool is_cut;      /* it is CSS, and the end of the value ended it */
} tl_url_span;

typedef struct tl_url_reader {
    tl_css_scanner css; /* its `next` and `end` serve every syntax */
    tl_url_syntax syntax;
    tl_buffer unescaped;
} tl_url_reader;

/* Finish with tl_urls_end. */
static inline tl_url_reader tl_urls_begin(tl_bytes value, tl_url_syntax syntax) {
    return (tl_url_reader){.css = tl_css_scan(value), .syntax = syntax};
}

bool tl_urls_next(tl_url_reader *reader, tl_url_span *span);
/* Frees the reader. False if memory ran out, and so some URLs were not read. */
bool tl_urls_end(tl_url_reader *reader);
