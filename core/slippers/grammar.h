/* A compiled grammar: the tables that tagloom.grammar makes from sentences. Once filled they never
 * change, so any number of parses and threads can share them. Rules are numbered from 1. */
#pragma once

#include "base/context.h"
#include "tokenizer/tokenizer.h"

/* What the grammar sees of a token. The names that it mentions follow these. */
enum {
    TL_SYMBOL_NONE,
    TL_SYMBOL_TEXT,
    TL_SYMBOL_UNKNOWN,
    TL_SYMBOL_END_OF_INPUT,
    /* As a tag to invent: the current element's end tag, the only one that can be accepted. */
    TL_SYMBOL_END_TAG,
    TL_FIRST_NAMED_SYMBOL,
};

typedef struct tl_symbol {
    uint64_t barred_by; /* a bit for each exclusion that names it */
    uint16_t start_ranking, end_ranking;
    uint16_t definitions[3]; /* its usual one in each tl_namespace, or 0 */
} tl_symbol;

enum {
    TL_ELEMENT_VOID = 1,
    TL_ELEMENT_MAY_SELF_CLOSE = 2,
    TL_ELEMENT_MAY_OMIT_START = 4,
    TL_ELEMENT_MAY_OMIT_END = 8,
    TL_ELEMENT_INLINE = 16,
    TL_ELEMENT_RAW_WITH_SCRIPTING = 32,
    TL_ELEMENT_STRICT = 64,
    TL_ELEMENT_SECTION = 128, /* raw text, if its tag names another language */
};

/* One meaning of a name: title has one in HTML and another in SVG. Number 0 is the document. */
typedef struct tl_definition {
    uint64_t bars;   /* the exclusions that start here */
    uint64_t passes; /* those that reach through it from outside */
    uint16_t model;
    uint8_t flags;   /* TL_ELEMENT_ bits */
    uint8_t space;   /* a tl_namespace */
    uint8_t content; /* a tl_content */
} tl_definition;

/* What an element may hold next. One that consists of a sequence has a model for each step. */
typedef struct tl_model {
    uint16_t next;       /* the model after a child that it contains */
    uint16_t only_tag;   /* the symbol, if exactly one tag can be accepted */
    uint16_t rule;       /* the last sentence that shaped it */
    bool is_complete;    /* the end tag can be accepted */
    bool is_transparent; /* it also holds whatever its parent may */
} tl_model;

/* How a symbol fits a model. */
typedef struct tl_fit {
    uint16_t definition;   /* of the element that it opens; 0 if rejected; for text, just not 0 */
    uint16_t tolerated_by; /* a rule, or 0 if it truly belongs */
} tl_fit;

/* The start tags to try for a rejected token, in order. */
typedef struct tl_ranking {
    uint32_t first, count; /* in the grammar's candidates */
    uint16_t rule;
} tl_ranking;

/* Ranks of an end tag: on offer only through the wildcard that is added to a list, or not at all.
 */
enum { TL_LAST_RESORT = UINT16_MAX - 1, TL_UNRANKED = UINT16_MAX };

/* Start from all zeros. It owns its arrays, which come from tl_reallocate. */
typedef struct tl_grammar {
    size_t symbol_count, definition_count;
    tl_symbol *symbols;
    tl_definition *definitions;
    tl_model *models;
    tl_fit *fits; /* by model, then symbol */
    tl_ranking *rankings;
    uint16_t *candidates;
    /* By ranking, then definition: how many start tags outrank that element's end tag, or one of
     * the two ranks above. */
    uint16_t *end_ranks;
    uint64_t reporting_exclusions; /* those that only have what they name reported */
    uint16_t exclusion_rules[64];  /* by bit */
    uint16_t last_resort_rule;     /* the sentence that has any end tag close the current element */
    uint16_t fragment_model;       /* stands for the parent of a fragment's context */
    uint16_t chooser_rule;         /* what a tl_chooser's inventions are credited to */
    /* Borrowed: the attribute that names a section's language, and its value for markup. */
    tl_bytes language_attribute, markup_language;

    /* Filled by tl_grammar_add_name. */
    tl_set names;
    uint16_t known_symbols[TL_KNOWN_NAMES];
} tl_grammar;

/* Gives the next named symbol to a new name, in UTF-8. False if memory runs out. */
bool tl_grammar_add_name(tl_grammar *grammar, tl_bytes name);
void tl_grammar_free(tl_grammar *grammar);

/* A name's symbol, or TL_SYMBOL_UNKNOWN. */
uint16_t tl_grammar_symbol(const tl_grammar *grammar, tl_bytes name);

static inline uint16_t tl_grammar_known_symbol(const tl_grammar *grammar, tl_name name) {
    return grammar->known_symbols[name] ? grammar->known_symbols[name] : TL_SYMBOL_UNKNOWN;
}

static inline tl_bytes tl_grammar_name(const tl_grammar *grammar, uint16_t symbol) {
    return tl_set_text(&grammar->names, symbol - TL_FIRST_NAMED_SYMBOL + 1u);
}
