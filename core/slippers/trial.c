/* Trying out a chain of inventions, and making it real. */
#include "slippers/engine.h"

/* A start tag is invented once at each real element, which is why every chain ends. */
static bool was_invented_here(const tl_trial *trial, uint16_t symbol) {
    for (size_t i = trial->arrival; i < trial->length; i++)
        if (trial->builder->chain[i].symbol == symbol)
            return true;
    return false;
}

bool tl_trial_can_invent(const tl_trial *trial, uint16_t symbol) {
    const tl_grammar *grammar = trial->builder->grammar;
    if (symbol == TL_SYMBOL_END_TAG)
        return trial->depth + trial->virtual_open > 0 &&
               grammar->models[trial->current.model].is_complete;
    tl_fit fit = tl_fit_of(grammar, &trial->current, symbol);
    if (!fit.definition || fit.tolerated_by)
        return false;
    /* No token could go inside a void or raw-text element. */
    const tl_definition *definition = &grammar->definitions[fit.definition];
    return !(definition->flags & TL_ELEMENT_VOID) && definition->content == TL_CONTENT_DATA &&
           !was_invented_here(trial, symbol);
}

tl_invention tl_trial_only_tag(const tl_trial *trial) {
    const tl_model *model = &trial->builder->grammar->models[trial->current.model];
    if (model->only_tag && tl_trial_can_invent(trial, model->only_tag))
        return (tl_invention){model->only_tag, model->rule};
    return (tl_invention){0};
}

bool tl_trial_invent(tl_trial *trial, tl_invention tag) {
    tl_slippers *builder = trial->builder;
    const tl_grammar *grammar = builder->grammar;
    bool has_room =
        TL_RESERVE(builder->chain, builder->chain_capacity, trial->length + 1) &&
        TL_RESERVE(builder->suspended, builder->suspended_capacity, trial->virtual_open + 1);
    if (!tl_allocated(builder, has_room))
        return false;
    builder->chain[trial->length++] = tag;
    if (tag.symbol != TL_SYMBOL_END_TAG) {
        tl_fit fit = tl_fit_of(grammar, &trial->current, tag.symbol);
        tl_advance(grammar, &trial->current, fit);
        builder->suspended[trial->virtual_open++] = trial->current;
        trial->current = tl_situation_inside(grammar, &trial->current, tag.symbol, fit.definition);
    } else if (trial->virtual_open) {
        trial->current = builder->suspended[--trial->virtual_open];
    } else {
        trial->current = builder->frames[--trial->depth].situation;
        trial->arrival = trial->length;
    }
    return true;
}

static bool may_omit_start(const tl_slippers *builder, uint16_t symbol) {
    const tl_grammar *grammar = builder->grammar;
    tl_fit fit = tl_fit_of(grammar, &tl_current_frame(builder)->situation, symbol);
    return grammar->definitions[fit.definition].flags & TL_ELEMENT_MAY_OMIT_START;
}

void tl_trial_commit(const tl_trial *trial, const tl_offer *offer) {
    tl_slippers *builder = trial->builder;
    const tl_token *token = offer->token;
    bool is_blamed = false;
    for (size_t i = 0; i < trial->length && !tl_has_failed(builder); i++) {
        tl_invention tag = builder->chain[i];
        if (tag.symbol == TL_SYMBOL_END_TAG) {
            tl_report_virtual_end(builder, offer, trial->depth + trial->virtual_open, tag.rule);
            tl_close_current(builder, NULL, token->offset);
            continue;
        }
        if (!is_blamed && !may_omit_start(builder, tag.symbol)) {
            tl_report_misplaced(builder, token, tag.rule);
            is_blamed = true;
        }
        tl_open_virtual(builder, tag.symbol, token);
        tl_report_repair(builder, TL_REPAIR_VIRTUAL_START, token, tag.rule);
    }
}
