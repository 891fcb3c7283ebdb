#include "harness.h"

/* From tests/grammar_as_c.py. */
const tl_grammar *shipped_grammar(size_t number, tl_syntax *syntax);

static size_t grammar_count;

void load_grammars(void) {
    for (tl_syntax syntax; shipped_grammar(grammar_count, &syntax);)
        grammar_count++;
}

void choose_grammar(job *j, size_t choice) {
    j->grammar = shipped_grammar(choice % grammar_count, &j->context.syntax);
}

tl_fragment fragment_of(const job *j) {
    static const tl_namespace spaces[] = {TL_NAMESPACE_HTML, TL_NAMESPACE_HTML, TL_NAMESPACE_SVG,
                                          TL_NAMESPACE_MATHML};
    tl_name name = j->settings.fragment < TL_KNOWN_NAMES ? j->settings.fragment : TL_NO_NAME;
    return (tl_fragment){name, spaces[j->settings.encoding / 16 % 4]};
}

tl_builder *start_builder(job *j, tl_sink *sink) {
    tl_fragment context = fragment_of(j);
    const tl_fragment *fragment = context.name ? &context : NULL;
    start_tokenizer(j);
    tl_builder *builder = j->grammar ? tl_slippers_new(&j->context, &j->tokenizer, sink, fragment,
                                                       j->grammar, j->chooser)
                                     : tl_whatwg_new(&j->context, &j->tokenizer, sink, fragment);
    CHECK(builder || !is_running(j));
    return builder;
}

void build(job *j, tl_builder *builder) {
    if (!builder)
        return;
    for (tl_token token; next_token(j, &token);)
        builder->process(builder, &token);
    builder->free(builder);
}
