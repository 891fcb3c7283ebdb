/* The builder's loop. */
#include "slippers/engine.h"
#include "tokenizer/decode.h"

static inline bool accepts(const tl_trial *trial, const tl_offer *offer) {
    const tl_grammar *grammar = trial->builder->grammar;
    const tl_situation *current = &trial->current;
    if (offer->is_end_tag)
        return current->symbol == offer->symbol && grammar->models[current->model].is_complete &&
               (offer->symbol != TL_SYMBOL_UNKNOWN ||
                trial->builder->frames[trial->depth].name == offer->name);
    return tl_fit_of(grammar, current, offer->symbol).definition;
}

static inline void insert_leaf(tl_slippers *builder, const tl_token *token) {
    tl_sink *sink = builder->sink;
    if (sink->leaf && !tl_has_failed(builder))
        sink->leaf(sink, (tl_place){.parent = tl_current_frame(builder)->handle}, token);
}

static void insert_cruft(tl_slippers *builder, const tl_token *token) {
    tl_sink *sink = builder->sink;
    if (sink->cruft && !tl_has_failed(builder))
        sink->cruft(sink, (tl_place){.parent = tl_current_frame(builder)->handle}, token);
}

static inline void take(tl_slippers *builder, const tl_offer *offer) {
    const tl_token *token = offer->token;
    if (token->kind == TL_TOKEN_START_TAG) {
        tl_open_from_tag(builder, offer);
    } else if (token->kind == TL_TOKEN_TEXT) {
        const tl_situation *current = &tl_current_frame(builder)->situation;
        tl_report_tolerated(builder, token, tl_fit_of(builder->grammar, current, TL_SYMBOL_TEXT));
        insert_leaf(builder, token);
    } else if (token->kind == TL_TOKEN_END_TAG) {
        tl_close_current(builder, token, token->offset);
    }
}

static void keep_as_cruft(tl_slippers *builder, const tl_offer *offer) {
    const tl_token *token = offer->token;
    if (token->kind == TL_TOKEN_END)
        return;
    tl_report_cruft(builder, offer);
    insert_cruft(builder, token);
    /* Even out of place, a script's text must not be taken for tags. */
    uint16_t usual = builder->grammar->symbols[offer->symbol].definitions[TL_NAMESPACE_HTML];
    if (token->kind == TL_TOKEN_START_TAG &&
        tl_begin_content(builder, usual, tl_token_content(token)))
        builder->raw_text = TL_RAW_TEXT_OF_CRUFT;
}

/* The Ruby Slippers. Inventions stay in the trial until they have made the token acceptable. */
static inline void place_token(tl_slippers *builder, const tl_offer *offer) {
    tl_trial trial = {
        .builder = builder,
        .current = tl_current_frame(builder)->situation,
        .depth = builder->depth,
        .asks_chooser = builder->chooser.choose && tl_may_ask_chooser(builder, offer->token),
    };
    /* 1. A token that the grammar accepts goes through. */
    while (TL_UNLIKELY(!accepts(&trial, offer))) {
        /* 2. If exactly one tag could be accepted here, invent it. */
        tl_invention tag = tl_trial_only_tag(&trial);
        /* 3. If several could, choose by the rules of thumb. */
        if (!tag.symbol)
            tag = tl_rule_of_thumb(&trial, offer);
        /* 4. If none helps, the token is cruft. */
        if (!tag.symbol || tl_is_dead_end(&trial, offer) || !tl_trial_invent(&trial, tag)) {
            tl_remember_dead_end(&trial, offer);
            keep_as_cruft(builder, offer);
            return;
        }
    }
    if (trial.length)
        tl_trial_commit(&trial, offer);
    if (!tl_has_failed(builder))
        take(builder, offer);
}

/* White space fits everywhere, and so does raw text in its element. */
static inline bool needs_place(const tl_slippers *builder, const tl_token *text) {
    const tl_situation *current = &tl_current_frame(builder)->situation;
    tl_fit fit = tl_fit_of(builder->grammar, current, TL_SYMBOL_TEXT);
    if ((fit.definition && !fit.tolerated_by) || builder->raw_text)
        return false;
    tl_bytes content = tl_token_content(text);
    return tl_leading_space(content, text->decoding) < content.length;
}

/* Whatever the grammar makes of the end of input, nothing stays open. */
static void close_everything(tl_slippers *builder, const tl_offer *end) {
    uint16_t rule = builder->grammar->rankings[tl_ranking_for(builder->grammar, end)].rule;
    while (builder->depth && !tl_has_failed(builder)) {
        tl_report_virtual_end(builder, end, 0, rule);
        tl_close_current(builder, NULL, end->token->offset);
    }
}

static void process(tl_builder *base, const tl_token *token) {
    tl_slippers *builder = (tl_slippers *)base;
    tl_offer offer = {.token = token};
    switch ((tl_token_kind)token->kind) {
    case TL_TOKEN_START_TAG:
    case TL_TOKEN_END_TAG:
        builder->raw_text = TL_NO_RAW_TEXT;
        offer = tl_offer_tag(builder, token);
        break;
    case TL_TOKEN_TEXT:
        if (TL_UNLIKELY(builder->raw_text == TL_RAW_TEXT_OF_CRUFT)) {
            insert_cruft(builder, token);
            return;
        }
        if (!needs_place(builder, token)) {
            insert_leaf(builder, token);
            return;
        }
        offer.symbol = TL_SYMBOL_TEXT;
        break;
    case TL_TOKEN_END:
        /* It is the document's own end tag. */
        offer.symbol = TL_SYMBOL_END_OF_INPUT;
        offer.is_end_tag = true;
        break;
    case TL_TOKEN_DOCTYPE:
        if (builder->clock)
            tl_report_error(builder, TL_ERROR_MISPLACED_DOCTYPE, token, 0);
        insert_leaf(builder, token);
        return;
    case TL_TOKEN_COMMENT:
    case TL_TOKEN_INSTRUCTION:
    case TL_TOKEN_OPAQUE:
        insert_leaf(builder, token);
        return;
    case TL_TOKEN_CRUFT:
        tl_report_repair(builder, TL_REPAIR_CRUFT, token, 0);
        insert_cruft(builder, token);
        return;
    case TL_TOKEN_BOM:
        return;
    }
    place_token(builder, &offer);
    if (token->kind == TL_TOKEN_END)
        close_everything(builder, &offer);
}

static void free_builder(tl_builder *base) {
    tl_slippers *builder = (tl_slippers *)base;
    tl_dead_ends_free(builder);
    tl_buffer_free(&builder->scratch);
    tl_free(builder->frames);
    tl_free(builder->unknown_depths);
    tl_free(builder->chain);
    tl_free(builder->suspended);
    tl_free(builder->candidates);
    tl_free(builder->openings);
    tl_free(builder->late_end_tags);
    tl_free(builder);
}

static void open_document(tl_slippers *builder, const tl_fragment *fragment) {
    const tl_grammar *grammar = builder->grammar;
    uint16_t definition = 0;
    if (fragment) {
        tl_bytes name = tl_name_text(&builder->context->names, fragment->name, TL_NAMESPACE_HTML);
        definition =
            grammar->symbols[tl_grammar_symbol(grammar, name)].definitions[fragment->space];
        if (tl_begin_content(builder, definition, TL_LITERAL("")))
            builder->raw_text = TL_RAW_TEXT_OF_ELEMENT;
    }
    tl_situation outside = {.outer_model = grammar->fragment_model};
    builder->frames[0] = (tl_frame){
        .situation = tl_situation_inside(grammar, &outside, TL_SYMBOL_END_OF_INPUT, definition),
        .is_virtual = true,
    };
    builder->tokenizer->allows_cdata = grammar->definitions[definition].space != TL_NAMESPACE_HTML;
}

static bool allocate_arrays(tl_slippers *builder) {
    size_t symbols = builder->grammar->symbol_count;
    if (builder->chooser.choose &&
        !(builder->candidates = tl_allocate_zeroed(symbols * sizeof *builder->candidates)))
        return false;
    if (builder->reports &&
        !(builder->late_end_tags = tl_allocate_zeroed(symbols * sizeof *builder->late_end_tags)))
        return false;
    return TL_RESERVE(builder->frames, builder->frame_capacity, 1);
}

tl_builder *tl_slippers_new(tl_context *context, tl_tokenizer *tokenizer, tl_sink *sink,
                            const tl_fragment *fragment, const tl_grammar *grammar,
                            tl_chooser chooser) {
    tl_slippers *builder = tl_reallocate(NULL, sizeof *builder);
    if (!builder) {
        tl_fail(context, TL_OUT_OF_MEMORY);
        return NULL;
    }
    *builder = (tl_slippers){
        .base = {.process = process, .free = free_builder},
        .context = context,
        .tokenizer = tokenizer,
        .sink = sink,
        .grammar = grammar,
        .chooser = chooser,
        .reports = context->reporter.error || context->reporter.repair,
    };
    if (tl_allocated(builder, allocate_arrays(builder)))
        open_document(builder, fragment);
    if (!tl_has_failed(builder))
        return &builder->base;
    free_builder(&builder->base);
    return NULL;
}

const tl_grammar *tl_slippers_grammar(const tl_builder *builder) {
    return ((const tl_slippers *)builder)->grammar;
}
