/* Telling the reporter. Every invention is a repair; only those the grammar blames are errors. */
#include "slippers/engine.h"

void tl_note_opening(tl_slippers *builder, const tl_token *cause) {
    size_t depth = builder->depth;
    tl_position at = tl_tokenizer_locate(builder->tokenizer, cause->offset);
    if (tl_allocated(builder, TL_RESERVE(builder->openings, builder->opening_capacity, depth + 1)))
        builder->openings[depth] = (tl_opening){at.offset, at.line, at.column};
}

static void report(tl_slippers *builder, void (*callback)(void *, const tl_report *), int code,
                   const tl_token *token, uint16_t rule) {
    if (!callback || !builder->reports || tl_has_failed(builder))
        return;
    const tl_frame *frame = tl_current_frame(builder);
    tl_opening opening = builder->depth ? builder->openings[builder->depth] : (tl_opening){0};
    tl_report report = {
        .code = code,
        .at = tl_tokenizer_locate(builder->tokenizer, token->offset),
        .token = token,
        .element = frame->name,
        .space = tl_definition_of(builder, frame)->space,
        .opened_offset = opening.offset,
        .opened_line = opening.line,
        .opened_column = opening.column,
        .rule = rule,
    };
    callback(builder->context->reporter.client, &report);
}

void tl_report_error(tl_slippers *builder, enum tl_error_code code, const tl_token *token,
                     uint16_t rule) {
    report(builder, builder->context->reporter.error, code, token, rule);
}

void tl_report_repair(tl_slippers *builder, tl_repair_kind kind, const tl_token *token,
                      uint16_t rule) {
    report(builder, builder->context->reporter.repair, kind, token, rule);
}

static enum tl_error_code misplacement_of(const tl_token *token) {
    switch (token->kind) {
    case TL_TOKEN_START_TAG:
        return TL_ERROR_MISPLACED_START_TAG;
    case TL_TOKEN_END_TAG:
        return TL_ERROR_STRAY_END_TAG;
    case TL_TOKEN_TEXT:
        return TL_ERROR_MISPLACED_TEXT;
    default:
        return TL_ERROR_UNCLOSED_ELEMENT;
    }
}

void tl_report_misplaced(tl_slippers *builder, const tl_token *token, uint16_t rule) {
    tl_report_error(builder, misplacement_of(token), token, rule);
}

void tl_report_tolerated(tl_slippers *builder, const tl_token *token, tl_fit fit) {
    /* A transparent element that is out of place has taken the blame for what it holds. */
    const tl_frame *frame = tl_current_frame(builder);
    bool is_blamed =
        frame->is_tolerated && builder->grammar->models[frame->situation.model].is_transparent;
    if (fit.tolerated_by && !is_blamed)
        tl_report_misplaced(builder, token, fit.tolerated_by);
}

void tl_report_virtual_end(tl_slippers *builder, const tl_offer *offer, size_t goal,
                           uint16_t rule) {
    if (!builder->reports)
        return;
    const tl_frame *frame = tl_current_frame(builder);
    bool ends_goal = offer->token->kind == TL_TOKEN_END_TAG && goal < builder->depth &&
                     builder->frames[goal].situation.symbol == offer->symbol;
    unsigned goal_flags = ends_goal ? tl_definition_of(builder, &builder->frames[goal])->flags : 0;
    bool may_omit = tl_definition_of(builder, frame)->flags & TL_ELEMENT_MAY_OMIT_END &&
                    !(goal_flags & TL_ELEMENT_STRICT && goal + 1 == builder->depth);
    if (!frame->is_virtual && !may_omit) {
        /* In <b><i>x</b></i>, the one fault is at </b>, so the late </i> is not another. */
        bool overlaps = goal_flags & TL_ELEMENT_INLINE;
        if (overlaps)
            builder->late_end_tags[frame->situation.symbol] = builder->frames[goal - 1].stamp + 1;
        tl_report_error(builder, overlaps ? TL_ERROR_MISNESTED_TAG : TL_ERROR_UNCLOSED_ELEMENT,
                        offer->token, rule);
    }
    tl_report_repair(builder, TL_REPAIR_VIRTUAL_END, offer->token, rule);
}

void tl_report_cruft(tl_slippers *builder, const tl_offer *offer) {
    if (!builder->reports)
        return;
    const tl_grammar *grammar = builder->grammar;
    uint16_t rule = builder->chooser.choose
                        ? grammar->chooser_rule
                        : grammar->rankings[tl_ranking_for(grammar, offer)].rule;
    uint64_t *expected_in = &builder->late_end_tags[offer->symbol];
    if (offer->is_end_tag && *expected_in == tl_current_frame(builder)->stamp + 1)
        *expected_in = 0;
    else
        tl_report_misplaced(builder, offer->token, rule);
    tl_report_repair(builder, TL_REPAIR_CRUFT, offer->token, rule);
}
