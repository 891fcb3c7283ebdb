/* The sink that builds an arena tree. */
#pragma once

#include "dom/dom.h"

/* Offsets take 32 bits. */
#define TL_LONGEST_TREE_INPUT UINT32_MAX

typedef struct tl_association {
    tl_node_id control, form;
} tl_association;

typedef struct tl_dom_sink {
    tl_sink sink;
    tl_dom *dom;
    /* The names of the attributes of html and of body, once a second tag has come for it. */
    tl_set merged_names[2];
    uint32_t body_end; /* of the contents, by the last "</body>" or "</html>"; 0 before one */
    uint32_t body_end_tags_end;
    uint64_t mirrored_bytes;
    tl_association *associations;
    size_t association_count, association_capacity;
} tl_dom_sink;

/* Borrows a new tree, whose source must be all that the tokenizer has been fed. */
void tl_dom_sink_init(tl_dom_sink *sink, tl_dom *dom);
/* Has it list in `associations` the form that is open at each control. */
void tl_dom_sink_note_forms(tl_dom_sink *sink);
/* Frees the sink and the tree's spare room, also after a failure. */
void tl_dom_sink_finish(tl_dom_sink *sink);
