/* The stack of open elements, their names, and the calls to the sink. */
#include "slippers/engine.h"
#include "tokenizer/attributes.h"
#include "tokenizer/decode.h"

/* Where case is kept, <Button> is not a button, but <clipPath> is SVG's own spelling. */
static bool has_usual_spelling(const tl_context *context, const tl_token *tag) {
    tl_bytes spelling = tl_token_content(tag);
    return tl_equal(spelling, tl_name_text(&context->names, tag->name, TL_NAMESPACE_HTML)) ||
           tl_equal(spelling, tl_name_text(&context->names, tag->name, TL_NAMESPACE_SVG));
}

static tl_bytes name_in(tl_slippers *builder, const tl_token *tag) {
    tl_bytes name = tl_decoded_name(builder->context, tl_token_content(tag), &builder->scratch);
    tl_allocated(builder, !builder->scratch.failed);
    return name;
}

tl_offer tl_offer_tag(tl_slippers *builder, const tl_token *tag) {
    const tl_context *context = builder->context;
    tl_offer offer = {tag, tag->name, .is_end_tag = tag->kind == TL_TOKEN_END_TAG};
    if (TL_LIKELY(tag->name && (!context->syntax.keep_case || has_usual_spelling(context, tag)))) {
        offer.symbol = tl_grammar_known_symbol(builder->grammar, tag->name);
    } else {
        tl_bytes name = name_in(builder, tag);
        offer.name = tl_names_find(&context->names, name);
        offer.symbol = tl_grammar_symbol(builder->grammar, name);
    }
    return offer;
}

bool tl_begin_content(tl_slippers *builder, uint16_t number, tl_bytes name) {
    const tl_definition *definition = &builder->grammar->definitions[number];
    tl_content content = definition->content;
    if (definition->flags & TL_ELEMENT_RAW_WITH_SCRIPTING && builder->context->scripting)
        content = TL_CONTENT_RAWTEXT;
    if (TL_LIKELY(content == TL_CONTENT_DATA))
        return false;
    tl_tokenizer_set_content(builder->tokenizer, content, name);
    return true;
}

static bool note_unknown_name(tl_slippers *builder, tl_frame *frame) {
    size_t before = builder->unknown_capacity;
    if (!TL_RESERVE(builder->unknown_depths, builder->unknown_capacity, frame->name + (size_t)1))
        return false;
    memset(builder->unknown_depths + before, 0,
           (builder->unknown_capacity - before) * sizeof *builder->unknown_depths);
    frame->namesake_depth = builder->unknown_depths[frame->name];
    builder->unknown_depths[frame->name] = (uint32_t)builder->depth;
    return true;
}

/* Opens the element that `symbol` stands for here. `cause` is its tag, or what made it needed. */
static inline void push(tl_slippers *builder, uint16_t symbol, tl_fit fit, tl_element *element,
                        const tl_token *cause, bool added_name) {
    tl_context *context = builder->context;
    const tl_grammar *grammar = builder->grammar;
    if (builder->depth >= context->limits.open_elements || builder->depth >= UINT32_MAX)
        tl_fail(context, TL_TOO_MANY_OPEN_ELEMENTS);
    tl_allocated(builder, element->name && TL_RESERVE(builder->frames, builder->frame_capacity,
                                                      builder->depth + 2));
    if (tl_has_failed(builder))
        return;

    tl_frame *parent = &builder->frames[builder->depth++], *frame = parent + 1;
    if (tl_advance(grammar, &parent->situation, fit))
        parent->stamp = ++builder->clock;
    frame->situation = tl_situation_inside(grammar, &parent->situation, symbol, fit.definition);
    frame->stamp = ++builder->clock;
    frame->name = element->name;
    frame->is_virtual = !element->tag;
    frame->is_tolerated = fit.tolerated_by;
    frame->added_name = added_name;
    if (builder->reports)
        tl_note_opening(builder, cause);
    if (symbol == TL_SYMBOL_UNKNOWN)
        tl_allocated(builder, note_unknown_name(builder, frame));
    if (tl_has_failed(builder))
        return;

    element->offset = cause->offset;
    element->space = grammar->definitions[fit.definition].space;
    builder->tokenizer->allows_cdata = element->space != TL_NAMESPACE_HTML;
    tl_sink *sink = builder->sink;
    frame->handle =
        sink->open ? sink->open(sink, (tl_place){.parent = parent->handle}, element) : 0;
}

static bool names_another_language(tl_slippers *builder, const tl_token *tag) {
    const tl_grammar *grammar = builder->grammar;
    tl_attribute language;
    return tl_find_attribute(builder->context, tag->raw, grammar->language_attribute,
                             &builder->scratch, &language) &&
           language.value.length &&
           !tl_equal_ignoring_case(language.value, grammar->markup_language);
}

void tl_open_from_tag(tl_slippers *builder, const tl_offer *offer) {
    const tl_token *tag = offer->token;
    tl_fit fit = tl_fit_of(builder->grammar, &tl_current_frame(builder)->situation, offer->symbol);
    unsigned flags = builder->grammar->definitions[fit.definition].flags;
    bool has_solidus = tag->flags & TL_TOKEN_SELF_CLOSING;
    tl_element element = {
        .tag = tag,
        .name = offer->name,
        .origin = TL_FROM_TAG,
        .is_empty = flags & TL_ELEMENT_VOID || (has_solidus && flags & TL_ELEMENT_MAY_SELF_CLOSE),
    };
    if (fit.tolerated_by)
        tl_report_tolerated(builder, tag, fit);

    /* The repairs for this tag may have closed the last element that had its atom. */
    bool added_name = false;
    if (TL_UNLIKELY(!offer->name || offer->name >= TL_KNOWN_NAMES)) {
        tl_bytes name = name_in(builder, tag);
        element.name = tl_names_find(&builder->context->names, name);
        if ((added_name = !element.name))
            element.name = tl_names_add(&builder->context->names, name);
    }
    push(builder, offer->symbol, fit, &element, tag, added_name);
    if (tl_has_failed(builder))
        return;

    if (element.is_empty) {
        tl_close_current(builder, NULL, tl_token_end(tag));
        return;
    }
    if (has_solidus)
        tl_report_error(builder, TL_ERROR_NON_VOID_HTML_ELEMENT_START_TAG_WITH_TRAILING_SOLIDUS,
                        tag, 0);
    if (TL_UNLIKELY(flags & TL_ELEMENT_SECTION) && names_another_language(builder, tag)) {
        tl_tokenizer_set_content(builder->tokenizer, TL_CONTENT_RAWTEXT, tl_token_content(tag));
        builder->raw_text = TL_RAW_TEXT_OF_ELEMENT;
    } else if (tl_begin_content(builder, fit.definition, tl_token_content(tag))) {
        builder->raw_text = TL_RAW_TEXT_OF_ELEMENT;
    }
}

void tl_open_virtual(tl_slippers *builder, uint16_t symbol, const tl_token *cause) {
    tl_names *names = &builder->context->names;
    tl_bytes name = tl_grammar_name(builder->grammar, symbol);
    bool is_new = !tl_names_find(names, name);
    tl_element element = {.name = tl_names_add(names, name), .origin = TL_FROM_NOTHING};
    tl_fit fit = tl_fit_of(builder->grammar, &tl_current_frame(builder)->situation, symbol);
    push(builder, symbol, fit, &element, cause, is_new);
}

void tl_close_current(tl_slippers *builder, const tl_token *end_tag, uint64_t offset) {
    tl_sink *sink = builder->sink;
    const tl_frame *frame = &builder->frames[builder->depth--];
    if (sink->close && !tl_has_failed(builder))
        sink->close(sink, frame->handle, end_tag, offset);
    if (sink->release && !tl_has_failed(builder))
        sink->release(sink, frame->handle);
    if (frame->situation.symbol == TL_SYMBOL_UNKNOWN)
        builder->unknown_depths[frame->name] = frame->namesake_depth;
    if (frame->added_name && !sink->keeps_names)
        tl_names_remove(&builder->context->names, frame->name);
    builder->tokenizer->allows_cdata =
        tl_definition_of(builder, frame - 1)->space != TL_NAMESPACE_HTML;
}
