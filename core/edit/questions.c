#include "edit/questions.h"

static const tl_definition *definition_of(const tl_grammar *grammar, tl_named element) {
    const tl_symbol *symbol = &grammar->symbols[tl_grammar_symbol(grammar, element.name)];
    return &grammar->definitions[symbol->definitions[element.space]];
}

tl_holding tl_holding_of(const tl_dialect *dialect, tl_named element) {
    if (element.space != TL_NAMESPACE_HTML)
        return TL_HOLDS_MARKUP;
    bool scripting = dialect->context->scripting, is_void;
    tl_content content;
    if (dialect->grammar) {
        const tl_definition *definition = definition_of(dialect->grammar, element);
        bool is_raw = scripting && definition->flags & TL_ELEMENT_RAW_WITH_SCRIPTING;
        is_void = definition->flags & TL_ELEMENT_VOID;
        content = is_raw ? TL_CONTENT_RAWTEXT : definition->content;
    } else {
        tl_name name = tl_known_name(element.name);
        is_void = tl_categories(name) & TL_IS_VOID;
        content = tl_whatwg_content(name, scripting);
    }
    if (content == TL_CONTENT_DATA)
        return is_void ? TL_HOLDS_NOTHING : TL_HOLDS_MARKUP;
    return content == TL_CONTENT_RCDATA ? TL_HOLDS_ESCAPABLE_TEXT : TL_HOLDS_RAW_TEXT;
}

bool tl_ignores_newline(const tl_dialect *dialect, tl_name name, tl_namespace space) {
    return tl_categories(name) & TL_IS_NEWLINE_IGNORING && space == TL_NAMESPACE_HTML &&
           !dialect->grammar;
}

bool tl_may_omit_end_tag(const tl_dialect *dialect, tl_named element) {
    if (dialect->grammar)
        return definition_of(dialect->grammar, element)->flags & TL_ELEMENT_MAY_OMIT_END;
    return tl_categories(tl_known_name(element.name)) & TL_IS_MAY_STAY_OPEN;
}

bool tl_side_parse_begin(tl_side_parse *parse, const tl_dialect *dialect, tl_sink *sink,
                         const tl_named *within) {
    const tl_context *page = dialect->context;
    tl_context *context = &parse->context;
    *context = (tl_context){.limits = page->limits,
                            .encoding = page->encoding,
                            .syntax = page->syntax,
                            .scripting = page->scripting};
    tl_tokenizer_init(&parse->tokenizer, context);
    parse->builder = NULL;
    tl_fragment fragment = {0};
    if (within) {
        tl_name known = page->syntax.keep_case ? TL_NO_NAME : tl_known_name(within->name);
        fragment = (tl_fragment){known ? known : tl_names_add(&context->names, within->name),
                                 within->space};
        if (!fragment.name)
            return false;
    }
    parse->builder =
        dialect->grammar
            ? tl_slippers_new(context, &parse->tokenizer, sink, within ? &fragment : NULL,
                              dialect->grammar, (tl_chooser){0})
            : tl_whatwg_new(context, &parse->tokenizer, sink, within ? &fragment : NULL);
    return parse->builder;
}

void tl_side_parse_end(tl_side_parse *parse) {
    if (parse->builder)
        parse->builder->free(parse->builder);
    parse->builder = NULL;
    tl_tokenizer_free(&parse->tokenizer);
    tl_context_free(&parse->context);
}

/* A sink that counts what the builder does. An element's handle is its number, from 1. */
typedef struct witness {
    tl_sink sink;
    tl_side_parse parse;
    tl_handle opened;
    size_t depth, least_depth, leaves;
    bool is_rearranged;
    tl_name first_name; /* of the first element since it was last cleared */
    tl_element last;
    tl_handle last_parent;
} witness;

static tl_handle witness_open(tl_sink *sink, tl_place place, const tl_element *element) {
    witness *self = (witness *)sink;
    if (!self->first_name && !self->leaves)
        self->first_name = element->name;
    self->is_rearranged |= place.before || element->origin == TL_FROM_ADOPTION;
    self->last = *element;
    self->last_parent = place.parent;
    self->depth++;
    return ++self->opened;
}

static void witness_close(tl_sink *sink, tl_handle element, const tl_token *end_tag,
                          uint64_t offset) {
    (void)element, (void)end_tag, (void)offset;
    witness *self = (witness *)sink;
    if (--self->depth < self->least_depth)
        self->least_depth = self->depth;
}

static void witness_leaf(tl_sink *sink, tl_place place, const tl_token *token) {
    (void)place, (void)token;
    ((witness *)sink)->leaves++;
}

static bool begin(witness *self, const tl_dialect *dialect, const tl_named *within) {
    memset(self, 0, sizeof *self);
    self->sink = (tl_sink){.open = witness_open, .close = witness_close, .leaf = witness_leaf};
    if (!tl_side_parse_begin(&self->parse, dialect, &self->sink, within))
        return false;
    if (!dialect->grammar)
        tl_whatwg_assume_quirks(self->parse.builder); /* where a table ends no paragraph */
    return true;
}

static bool give_next_token(witness *self) {
    tl_token token;
    if (!tl_tokenizer_next(&self->parse.tokenizer, &token))
        return false;
    self->parse.builder->process(self->parse.builder, &token);
    return self->parse.context.status == TL_OK;
}

static tl_answer finish(witness *self, bool holds) {
    bool has_failed = !self->parse.builder || self->parse.context.status == TL_OUT_OF_MEMORY;
    tl_side_parse_end(&self->parse);
    return has_failed ? TL_ANSWER_OUT_OF_MEMORY : holds ? TL_ANSWER_YES : TL_ANSWER_NO;
}

tl_answer tl_would_end(const tl_dialect *dialect, tl_named parent, const tl_named *open,
                       size_t count, tl_bytes tag) {
    tl_buffer markup = {0};
    for (size_t i = 0; i < count; i++) {
        tl_buffer_append_byte(&markup, '<');
        tl_buffer_append(&markup, open[i].name);
        tl_buffer_append_byte(&markup, '>');
    }
    tl_buffer_append(&markup, tag);
    if (markup.failed) {
        tl_buffer_free(&markup);
        return TL_ANSWER_OUT_OF_MEMORY;
    }
    witness self;
    bool holds = begin(&self, dialect, &parent);
    if (holds)
        tl_tokenizer_feed(&self.parse.tokenizer, tl_buffer_bytes(&markup), true);
    for (size_t i = 0; holds && i < count; i++)
        holds = give_next_token(&self) && self.opened == i + 1 && self.depth == i + 1 &&
                self.last_parent == i && self.last.space == open[i].space;
    self.least_depth = count;
    holds = holds && give_next_token(&self) && !self.least_depth && !self.is_rearranged;
    tl_answer answer = finish(&self, holds);
    tl_buffer_free(&markup);
    return answer;
}

tl_answer tl_would_start_body(const tl_dialect *dialect, tl_bytes markup) {
    witness self;
    bool holds = begin(&self, dialect, NULL);
    if (holds) {
        tl_tokenizer_feed(&self.parse.tokenizer, TL_LITERAL("<head>"), false);
        holds = give_next_token(&self);
        self.first_name = TL_NO_NAME;
        tl_tokenizer_feed(&self.parse.tokenizer, markup, true);
    }
    return finish(&self, holds && give_next_token(&self) && self.first_name == TL_BODY);
}
