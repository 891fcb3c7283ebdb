/* What an edit needs to know about the parser that will read its result. The answers come from a
 * builder, which is started on the few tags that matter, or from the tables that it reads. */
#pragma once

#include "slippers/slippers.h"

/* How a page is read. It borrows both. */
typedef struct tl_dialect {
    const tl_context *context;
    const tl_grammar *grammar; /* NULL for the browser's builder */
} tl_dialect;

typedef enum tl_holding {
    TL_HOLDS_MARKUP,
    TL_HOLDS_NOTHING,
    TL_HOLDS_RAW_TEXT,
    TL_HOLDS_ESCAPABLE_TEXT,
} tl_holding;

/* An element's name, in UTF-8. */
typedef struct tl_named {
    tl_bytes name;
    tl_namespace space;
} tl_named;

tl_holding tl_holding_of(const tl_dialect *dialect, tl_named element);
/* Whether a line feed straight after the start tag is ignored. */
bool tl_ignores_newline(const tl_dialect *dialect, tl_name name, tl_namespace space);
bool tl_may_omit_end_tag(const tl_dialect *dialect, tl_named element);

/* A parse that shares only its settings with the page's. It must stay at one address. */
typedef struct tl_side_parse {
    tl_context context;
    tl_tokenizer tokenizer;
    tl_builder *builder;
} tl_side_parse;

/* `within` is a fragment's context, or NULL. False if memory runs out. Either way, end it. */
bool tl_side_parse_begin(tl_side_parse *parse, const tl_dialect *dialect, tl_sink *sink,
                         const tl_named *within);
void tl_side_parse_end(tl_side_parse *parse);

/* It is no wherever there is doubt: the caller then writes the tags out, which is always right. */
typedef enum tl_answer { TL_ANSWER_NO, TL_ANSWER_YES, TL_ANSWER_OUT_OF_MEMORY } tl_answer;

/* `open` lists elements that lie one within the other, outermost first, within `parent`. Whether
 * `tag` ends them all, and nothing else. */
tl_answer tl_would_end(const tl_dialect *dialect, tl_named parent, const tl_named *open,
                       size_t count, tl_bytes tag);
/* Whether a parser that is still in the head would put the start of `markup` in the body. */
tl_answer tl_would_start_body(const tl_dialect *dialect, tl_bytes markup);
