/* Confined noscript: the element ends where it does with scripting on, and a second builder reads
 * its text as a fragment, with scripting off, into the same sink. */
#include "whatwg/builder.h"

struct tl_noscript_parse {
    tl_tokenizer tokenizer;
    tl_builder *builder;
    uint64_t offset;
};

void tl_whatwg_confine_noscript(tl_builder *builder, tl_noscript_client client) {
    tl_whatwg *b = (tl_whatwg *)builder;
    b->confines_noscript = !b->context->scripting;
    b->noscript_client = client;
}

void tl_free_noscript(tl_whatwg *b) {
    if (!b->noscript)
        return;
    if (b->noscript->builder)
        b->noscript->builder->free(b->noscript->builder);
    tl_tokenizer_free(&b->noscript->tokenizer);
    tl_free(b->noscript);
    b->noscript = NULL;
}

static bool begin(tl_whatwg *b) {
    tl_noscript_parse *parse = b->noscript = tl_allocate_zeroed(sizeof *parse);
    if (!parse) {
        tl_fail(b->context, TL_OUT_OF_MEMORY);
        return false;
    }
    parse->offset = b->token->offset;
    tl_tokenizer_init(&parse->tokenizer, b->context);
    parse->builder = tl_whatwg_new(b->context, &parse->tokenizer, b->sink,
                                   &(tl_fragment){TL_NOSCRIPT, TL_NAMESPACE_HTML});
    if (!parse->builder)
        return false;
    tl_whatwg *inner = (tl_whatwg *)parse->builder;
    current(inner)->handle = current(b)->handle;
    inner->outer = b;
    inner->first_own_name = b->first_own_name;
    inner->is_quirky = b->is_quirky;
    inner->cloned = b->cloned;
    return true;
}

static void read_contents(tl_whatwg *b, tl_bytes contents, bool is_last) {
    tl_noscript_parse *parse = b->noscript;
    tl_token token;
    tl_tokenizer_feed(&parse->tokenizer, contents, is_last);
    while (tl_tokenizer_next(&parse->tokenizer, &token)) {
        token.offset += parse->offset;
        if (b->noscript_client.process)
            b->noscript_client.process(b->noscript_client.client, parse->builder, &token);
        else
            parse->builder->process(parse->builder, &token);
    }
    b->cloned = ((tl_whatwg *)parse->builder)->cloned;
    if (is_last)
        tl_free_noscript(b);
}

void tl_text_in_noscript(tl_whatwg *b) {
    if (is_running(b) && (b->noscript || begin(b)))
        read_contents(b, b->token->raw, !(b->token->flags & TL_TOKEN_CONTINUES));
}

void tl_finish_noscript(tl_whatwg *b) {
    if (b->noscript && is_running(b))
        read_contents(b, TL_LITERAL(""), true);
}
