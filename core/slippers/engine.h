/* The state that the builder's files share. Start reading at place_token in slippers.c. */
#pragma once

#include "slippers/slippers.h"

/* All that decides which tokens an element accepts now. */
typedef struct tl_situation {
    uint64_t barred; /* the exclusions in force */
    uint16_t model;
    uint16_t outer_model; /* that of the nearest element, itself included, not transparent */
    uint16_t definition;
    uint16_t symbol;
} tl_situation;

/* An open element. The frame at depth 0 is the document, or a fragment's context. */
typedef struct tl_frame {
    tl_situation situation;
    tl_handle handle;
    uint64_t stamp; /* the clock when its situation last changed; these rise with depth */
    tl_name name;
    uint32_t namesake_depth; /* for an unknown name: where it is next open, further out */
    bool is_virtual, is_tolerated, added_name;
} tl_frame;

/* Where an open element starts. Only a reporter needs this, so it is kept apart from the frame. */
typedef struct tl_opening {
    uint64_t offset, line, column;
} tl_opening;

/* A token as the grammar sees it. */
typedef struct tl_offer {
    const tl_token *token;
    tl_name name; /* TL_NO_NAME if the context has no atom for it */
    uint16_t symbol;
    bool is_end_tag;
} tl_offer;

/* A virtual tag: a start tag's symbol, TL_SYMBOL_END_TAG, or TL_SYMBOL_NONE for no tag. */
typedef struct tl_invention {
    uint16_t symbol;
    uint16_t rule;
} tl_invention;

/* A chain of inventions that the sink has not heard of. Its arrays are the builder's. */
typedef struct tl_trial {
    struct tl_slippers *builder;
    tl_situation current;
    size_t depth;        /* of the innermost real element that it leaves open */
    size_t virtual_open; /* invented elements inside that one; `suspended` has their parents */
    size_t length;       /* of `chain` */
    size_t arrival;      /* the length when it reached this depth */
    bool asks_chooser;
} tl_trial;

/* Chains for one symbol fail from every element that was open at `time`, down to `floor`. */
typedef struct tl_dead_end {
    uint64_t time;
    size_t floor;
} tl_dead_end;

typedef struct tl_dead_ends {
    tl_dead_end *items; /* outermost first */
    size_t count, capacity;
} tl_dead_ends;

typedef enum tl_raw_text {
    TL_NO_RAW_TEXT,
    TL_RAW_TEXT_OF_ELEMENT,
    TL_RAW_TEXT_OF_CRUFT
} tl_raw_text;

typedef struct tl_slippers {
    tl_builder base;
    tl_context *context;
    tl_tokenizer *tokenizer;
    tl_sink *sink;
    const tl_grammar *grammar;

    tl_frame *frames;
    size_t depth, frame_capacity;
    uint64_t clock;
    tl_raw_text raw_text;
    tl_buffer scratch;
    uint32_t *unknown_depths; /* by atom: where an unknown name is innermost open, or 0 */
    size_t unknown_capacity;

    tl_invention *chain;
    tl_situation *suspended;
    size_t chain_capacity, suspended_capacity;
    tl_dead_ends *dead_ends; /* two for each symbol: start tag and end tag; NULL until needed */

    tl_chooser chooser;
    uint16_t *candidates;    /* room for every symbol, if there is a chooser */
    uint64_t wasted_choices; /* inventions in the chooser's failed chains */

    bool reports;
    tl_opening *openings; /* by depth */
    size_t opening_capacity;
    uint64_t *late_end_tags; /* by symbol: 1 + the stamp of the element that expects one */
} tl_slippers;

static inline tl_frame *tl_current_frame(const tl_slippers *builder) {
    return &builder->frames[builder->depth];
}

static inline const tl_definition *tl_definition_of(const tl_slippers *builder,
                                                    const tl_frame *frame) {
    return &builder->grammar->definitions[frame->situation.definition];
}

static inline bool tl_has_failed(const tl_slippers *builder) {
    return builder->context->status != TL_OK;
}

/* Passes on whether an allocation succeeded, and fails the parse if not. */
static inline bool tl_allocated(const tl_slippers *builder, bool succeeded) {
    if (TL_UNLIKELY(!succeeded))
        tl_fail(builder->context, TL_OUT_OF_MEMORY);
    return succeeded;
}

/* How text or a start tag fits. */
static inline tl_fit tl_fit_of(const tl_grammar *grammar, const tl_situation *situation,
                               uint16_t symbol) {
    tl_fit fit = grammar->fits[situation->model * grammar->symbol_count + symbol];
    if (!fit.definition)
        fit = grammar->fits[situation->outer_model * grammar->symbol_count + symbol];
    uint64_t barred = situation->barred & grammar->symbols[symbol].barred_by;
    if (TL_UNLIKELY(barred)) {
        if (barred & ~grammar->reporting_exclusions)
            return (tl_fit){0};
        fit.tolerated_by = grammar->exclusion_rules[__builtin_ctzll(barred)];
    }
    return fit;
}

/* Moves a sequence past a child. Returns whether that changed anything. */
static inline bool tl_advance(const tl_grammar *grammar, tl_situation *parent, tl_fit fit) {
    uint16_t next = grammar->models[parent->model].next;
    if (TL_LIKELY(next == parent->model) || fit.tolerated_by)
        return false;
    parent->model = parent->outer_model = next;
    return true;
}

static inline tl_situation tl_situation_inside(const tl_grammar *grammar,
                                               const tl_situation *parent, uint16_t symbol,
                                               uint16_t definition) {
    const tl_definition *child = &grammar->definitions[definition];
    bool is_transparent = grammar->models[child->model].is_transparent;
    return (tl_situation){
        .barred = (parent->barred & child->passes) | child->bars,
        .model = child->model,
        .outer_model = is_transparent ? parent->outer_model : child->model,
        .definition = definition,
        .symbol = symbol,
    };
}

static inline uint16_t tl_ranking_for(const tl_grammar *grammar, const tl_offer *offer) {
    const tl_symbol *symbol = &grammar->symbols[offer->symbol];
    return offer->is_end_tag ? symbol->end_ranking : symbol->start_ranking;
}

/* trial.c */
bool tl_trial_can_invent(const tl_trial *trial, uint16_t symbol);
tl_invention tl_trial_only_tag(const tl_trial *trial);
/* False if memory runs out. */
bool tl_trial_invent(tl_trial *trial, tl_invention tag);
void tl_trial_commit(const tl_trial *trial, const tl_offer *offer);

/* thumb.c */
bool tl_may_ask_chooser(const tl_slippers *builder, const tl_token *token);
tl_invention tl_rule_of_thumb(const tl_trial *trial, const tl_offer *offer);

/* dead_ends.c */
bool tl_is_dead_end(const tl_trial *trial, const tl_offer *offer);
void tl_remember_dead_end(const tl_trial *trial, const tl_offer *offer);
void tl_dead_ends_free(tl_slippers *builder);

/* elements.c: these change the real stack and tell the sink. */
tl_offer tl_offer_tag(tl_slippers *builder, const tl_token *tag);
void tl_open_from_tag(tl_slippers *builder, const tl_offer *offer);
void tl_open_virtual(tl_slippers *builder, uint16_t symbol, const tl_token *cause);
/* `end_tag` is NULL if it is virtual. */
void tl_close_current(tl_slippers *builder, const tl_token *end_tag, uint64_t offset);
/* Has the tokenizer read what follows as a definition's content. Returns whether that is raw. */
bool tl_begin_content(tl_slippers *builder, uint16_t definition, tl_bytes name);

/* findings.c: each concerns the current element. Without a reporter, reports do nothing. */
void tl_note_opening(tl_slippers *builder, const tl_token *cause);
void tl_report_error(tl_slippers *builder, enum tl_error_code code, const tl_token *token,
                     uint16_t rule);
void tl_report_repair(tl_slippers *builder, tl_repair_kind kind, const tl_token *token,
                      uint16_t rule);
void tl_report_misplaced(tl_slippers *builder, const tl_token *token, uint16_t rule);
void tl_report_tolerated(tl_slippers *builder, const tl_token *token, tl_fit fit);
/* `goal` is the depth of the element that accepts the token. */
void tl_report_virtual_end(tl_slippers *builder, const tl_offer *offer, size_t goal, uint16_t rule);
void tl_report_cruft(tl_slippers *builder, const tl_offer *offer);
