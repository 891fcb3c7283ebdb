/* A sink that keeps only the open elements, and matches selectors as each one is inserted.
 *
 * A job embeds tl_stream as the first member of its state, and may then put its own callbacks in
 * `sink`. One that replaces a callback declared here calls that function too.
 *
 * A selector sees an element's ancestors and earlier siblings as they stood at its insertion.
 * Instead of the relatives themselves, each element keeps what every combinator would find among
 * them, so neither time nor memory depends on how many there were. The program's index gives the
 * few clauses that are worth trying on an element. */
#pragma once

#include "select/subject.h"

typedef struct tl_type_counts tl_type_counts;

typedef struct tl_stream_element {
    tl_name name; /* valid while it is open */
    uint32_t references;
    uint8_t space;
    bool in_template; /* it is part of a template's contents, which a tree's select passes over */
    tl_buffer tag;    /* kept only if a repair may move the element */

    /* The rest is private. */
    bool is_template, is_virtual, is_in_formatting;
    tl_handle next_unused;
    tl_type_counts *types;
} tl_stream_element;

typedef struct tl_stream {
    tl_sink sink;
    tl_context *context;
    /* After an open or a move: the numbers of the selectors that the element matches, rising. */
    uint32_t *matched;
    size_t matched_count;
    bool keeps_tags; /* a job sets this if it reads the `tag` of an element that has moved */

    /* The rest is private. */
    const tl_program *program;
    tl_subject subject;
    uint8_t *records; /* for each handle: the element, the job's data, and two sets of words */
    size_t record_size, words_offset, record_count, record_capacity;
    tl_handle first_unused;
    /* What the element being inserted matches: first selectors, then the parts of relations. */
    size_t outcome_count, outcome_capacity;
    tl_postings keys; /* of that element */
    uint64_t type_position;
    /* Known names that no selector can match, whatever else holds. */
    bool is_excluded[TL_KNOWN_NAMES];
    uint64_t held_bytes;
} tl_stream;

/* The program is borrowed, and is one that `streams`; NULL is one with no selectors.
 * Each element gets `data_size` bytes for the job to fill in; those of handle 0 are zeroed.
 * Fails the context if memory runs out. Either way, finish with tl_stream_free. */
bool tl_stream_init(tl_stream *stream, tl_context *context, const tl_program *program,
                    size_t data_size);
/* Also takes a stream of all zeros. */
void tl_stream_free(tl_stream *stream);

/* Returns 0 if it has failed the context. A handle is reused after its last release. */
tl_handle tl_stream_open(tl_sink *sink, tl_place place, const tl_element *element);
void tl_stream_move(tl_sink *sink, tl_handle element, tl_place place);
/* It matches a virtual body afresh, with its first tag. */
void tl_stream_add_attributes(tl_sink *sink, tl_handle element, const tl_token *tag);

/* These pointers last until the next tl_stream_open. */
static inline tl_stream_element *tl_stream_at(const tl_stream *stream, tl_handle element) {
    return (tl_stream_element *)(stream->records + element * stream->record_size);
}

static inline void *tl_stream_data(const tl_stream *stream, tl_handle element) {
    return tl_stream_at(stream, element) + 1;
}

/* False if the selectors turn an element of this name down for its name alone. */
static inline bool tl_stream_may_match(const tl_stream *stream, tl_name name) {
    return name >= TL_KNOWN_NAMES || !stream->is_excluded[name];
}

/* The adoption agency moves special elements that lie within a formatting element. */
static inline bool tl_stream_may_move(const tl_stream *stream, tl_handle parent, tl_name name) {
    bool is_block = (tl_categories(name) & (TL_IS_SPECIAL | TL_IS_VOID)) == TL_IS_SPECIAL;
    return tl_stream_at(stream, parent)->is_in_formatting & is_block;
}

/* Most elements can neither match nor move, and find an unused record. For these, tl_stream_open
 * comes down to tl_stream_open_plain, which spares a job's callback any call. */
static inline bool tl_stream_is_plain(const tl_stream *stream, tl_handle parent, tl_name name) {
    return !tl_stream_may_match(stream, name) && stream->first_unused &&
           !tl_stream_may_move(stream, parent, name);
}

static inline tl_handle tl_stream_open_plain(tl_stream *stream, tl_handle parent,
                                             const tl_element *element) {
    tl_handle handle = stream->first_unused;
    const tl_stream_element *around = tl_stream_at(stream, parent);
    tl_stream_element *record = tl_stream_at(stream, handle);
    tl_name name = element->name;
    bool in_template = around->in_template | around->is_template;
    bool is_in_formatting = around->is_in_formatting | !!(tl_categories(name) & TL_IS_FORMATTING);
    stream->first_unused = record->next_unused;
    stream->matched_count = 0;
    /* An unused record has no tag and no types. */
    record->name = name;
    record->references = 1;
    record->space = element->space;
    record->in_template = in_template;
    record->is_template = name == TL_TEMPLATE && element->space == TL_NAMESPACE_HTML;
    record->is_virtual = !element->tag;
    record->is_in_formatting = is_in_formatting;
    return handle;
}
