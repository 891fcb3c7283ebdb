/* Choosing among several tags: by the grammar's ranking, or by asking the client. */
#include "slippers/engine.h"

/* A chooser's answers cannot be remembered as dead ends, so its failed chains get a budget. */
enum { WASTE_AT_FIRST = 1 << 16, WASTE_PER_BYTE = 2 };

bool tl_may_ask_chooser(const tl_slippers *builder, const tl_token *token) {
    return builder->wasted_choices <= WASTE_AT_FIRST + WASTE_PER_BYTE * token->offset;
}

static uint16_t end_rank_in(const tl_trial *trial, uint16_t ranking) {
    const tl_grammar *grammar = trial->builder->grammar;
    return grammar->end_ranks[ranking * grammar->definition_count + trial->current.definition];
}

/* Writes the ranked tags that can be invented, best first, up to `most`. Returns how many. */
static size_t ranked_tags(const tl_trial *trial, uint16_t number, uint16_t *tags, size_t most) {
    const tl_grammar *grammar = trial->builder->grammar;
    const tl_ranking *ranking = &grammar->rankings[number];
    const uint16_t *starts = grammar->candidates + ranking->first;
    size_t end_rank = end_rank_in(trial, number);
    if (end_rank == TL_LAST_RESORT)
        end_rank = ranking->count;
    size_t count = 0;
    for (size_t rank = 0; rank <= ranking->count && count < most; rank++) {
        if (rank == end_rank && tl_trial_can_invent(trial, TL_SYMBOL_END_TAG))
            tags[count++] = TL_SYMBOL_END_TAG;
        if (rank < ranking->count && count < most && tl_trial_can_invent(trial, starts[rank]))
            tags[count++] = starts[rank];
    }
    return count;
}

static bool is_among(uint16_t symbol, const uint16_t *symbols, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (symbols[i] == symbol)
            return true;
    return false;
}

/* Outside SVG, <desc> is just another unknown element, and those are never on offer. */
static bool is_unknown_here(const tl_trial *trial, uint16_t symbol) {
    const tl_grammar *grammar = trial->builder->grammar;
    uint16_t unknown = tl_fit_of(grammar, &trial->current, TL_SYMBOL_UNKNOWN).definition;
    return unknown && unknown == tl_fit_of(grammar, &trial->current, symbol).definition;
}

static uint16_t ask_chooser(const tl_trial *trial, const tl_token *token, uint16_t ranking) {
    tl_slippers *builder = trial->builder;
    uint16_t symbol_count = (uint16_t)builder->grammar->symbol_count;
    uint16_t *tags = builder->candidates;
    size_t ranked = ranked_tags(trial, ranking, tags, symbol_count), count = ranked;
    for (uint16_t symbol = TL_SYMBOL_END_TAG; symbol < symbol_count; symbol++)
        if (tl_trial_can_invent(trial, symbol) && !is_among(symbol, tags, ranked) &&
            !is_unknown_here(trial, symbol))
            tags[count++] = symbol;
    if (!count || tl_has_failed(builder))
        return TL_SYMBOL_NONE;
    tl_question question = {token, tags, count, trial->depth + trial->virtual_open, trial};
    size_t answer = builder->chooser.choose(builder->chooser.client, &question);
    return answer < count && !tl_has_failed(builder) ? tags[answer] : TL_SYMBOL_NONE;
}

/* A list that does not mention an end tag explains nothing; why the token was rejected does. */
static uint16_t reason_to_close(const tl_trial *trial, const tl_offer *offer) {
    const tl_grammar *grammar = trial->builder->grammar;
    if (offer->is_end_tag)
        return grammar->last_resort_rule;
    uint64_t barred = trial->current.barred & grammar->symbols[offer->symbol].barred_by &
                      ~grammar->reporting_exclusions;
    return barred ? grammar->exclusion_rules[__builtin_ctzll(barred)]
                  : grammar->models[trial->current.model].rule;
}

tl_invention tl_rule_of_thumb(const tl_trial *trial, const tl_offer *offer) {
    const tl_grammar *grammar = trial->builder->grammar;
    uint16_t ranking = tl_ranking_for(grammar, offer);
    if (trial->asks_chooser)
        return (tl_invention){ask_chooser(trial, offer->token, ranking), grammar->chooser_rule};
    tl_invention best = {.rule = grammar->rankings[ranking].rule};
    ranked_tags(trial, ranking, &best.symbol, 1);
    if (best.symbol == TL_SYMBOL_END_TAG && end_rank_in(trial, ranking) == TL_LAST_RESORT)
        best.rule = reason_to_close(trial, offer);
    return best;
}

tl_open_element tl_question_element(const tl_question *question, size_t index) {
    const tl_trial *trial = question->trial;
    const tl_slippers *builder = trial->builder;
    size_t depth = index + 1;
    if (depth <= trial->depth) {
        const tl_frame *frame = &builder->frames[depth];
        return (tl_open_element){
            tl_name_text(&builder->context->names, frame->name, TL_NAMESPACE_HTML), frame->stamp};
    }
    const tl_situation *invented =
        depth == question->depth ? &trial->current : &builder->suspended[depth - trial->depth];
    return (tl_open_element){.name = tl_grammar_name(builder->grammar, invented->symbol)};
}
