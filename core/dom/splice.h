/* An edited tree as its source plus splices. */
#pragma once

#include "dom/dom.h"

/* Which virtual tags are written out. An edit can change what the parser would supply: the text
 * after a removed div joins the paragraph that the div had ended. */
typedef enum tl_explicitness {
    TL_NO_VIRTUAL_TAGS,
    TL_END_TAGS_AT_EDITS,
    TL_ALL_TAGS_AT_EDITS,
} tl_explicitness;

/* A run of the output that is a run of the source. */
typedef struct tl_copy {
    size_t output_start;
    uint32_t start, end;
} tl_copy;

/* Start from all zeros and set the first three. The caller frees both buffers. */
typedef struct tl_splicing {
    tl_explicitness explicitness;
    /* Appends UTF-8 beyond ASCII in the page's encoding, or sets out->failed. */
    void (*encode)(void *client, tl_bytes utf8, bool may_use_references, tl_buffer *out);
    void *client;
    tl_buffer output; /* failure shows here */
    tl_buffer copies; /* of tl_copy, in order */
} tl_splicing;

/* Whether the output parses back to the tree is for the caller to check: see outline.h. */
void tl_dom_splice(const tl_dom *dom, tl_splicing *splicing);
