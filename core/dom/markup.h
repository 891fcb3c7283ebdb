/* Writing nodes as the source spelled them, for splice.c. Where two runs of text meet that were
 * apart, they are kept from reading as markup together. */
#pragma once

#include "dom/splice.h"
#include "edit/seam.h"
#include "edit/spelling.h"

/* Start from all zeros and set the first two. */
typedef struct tl_markup_writer {
    const tl_dom *dom;
    tl_splicing *splicing;
    tl_buffer decoded, escaped, encoded;
    tl_seam seam;
    size_t seam_at;           /* how much of the output it has seen */
    size_t newline_eater_end; /* where its last start tag of a pre, listing or textarea ends */
} tl_markup_writer;

void tl_write_source(tl_markup_writer *writer, uint32_t start, uint32_t end);
/* A span of the source that belongs to a leaf. */
void tl_write_source_leaf(tl_markup_writer *writer, tl_node_id leaf, uint32_t start, uint32_t end);
/* Attributes that a browser merged from later tags are left to those, if they are `in_place`. */
void tl_write_start_tag(tl_markup_writer *writer, tl_node_id element, bool in_place);
void tl_write_end_tag(tl_markup_writer *writer, tl_node_id element, bool even_if_virtual);
void tl_write_subtree(tl_markup_writer *writer, tl_node_id top);
/* Frees the writer, and passes on any failure to the output. */
void tl_markup_writer_finish(tl_markup_writer *writer);

static inline bool tl_dom_ignores_newline(const tl_dom *dom, const tl_node *element) {
    return !dom->traits && element->space == TL_NAMESPACE_HTML &&
           tl_categories(element->name) & TL_IS_NEWLINE_IGNORING;
}
