/* Making a builder, and the tree construction dispatcher. */
#include "whatwg/whatwg.h"

#include "tokenizer/decode.h"
#include "whatwg/builder.h"

enum { USUAL_DEPTH = 22 };

/* Gives a tag whose name is not a known one its atom. False if memory runs out. */
static bool look_up_name(tl_whatwg *b) {
    tl_names *names = &b->context->names;
    tl_bytes text = tl_decoded_name(b->context, tl_token_content(b->token), &b->scratch);
    bool is_start_tag = token_is(b, TL_TOKEN_START_TAG);
    b->name = is_start_tag ? tl_names_add(names, text) : tl_names_find(names, text);
    if (b->scratch.failed || (is_start_tag && !b->name) ||
        !tl_stack_reserve_names(&b->stack, tl_names_bound(names)))
        tl_fail(b->context, TL_OUT_OF_MEMORY);
    return is_running(b);
}

/* Whether the standard has a token here at all. */
static bool prepare(tl_whatwg *b) {
    const tl_token *token = b->token;
    switch (token->kind) {
    case TL_TOKEN_START_TAG:
    case TL_TOKEN_END_TAG:
        return b->name || look_up_name(b);
    case TL_TOKEN_TEXT:
        return tl_leading_nothing(tl_token_content(token), token->decoding) <
               tl_token_content(token).length;
    case TL_TOKEN_CRUFT:
        tl_repair(b, TL_REPAIR_CRUFT, NULL);
        return false;
    default:
        return token->kind != TL_TOKEN_BOM;
    }
}

TL_NOINLINE static void dispatch(tl_whatwg *b) {
    const tl_token *token = b->token;
    b->acknowledged = false;
    if (!is_running(b) || !prepare(b))
        return;

    if (TL_LIKELY(adjusted_current(b)->space == TL_NAMESPACE_HTML))
        b->mode(b);
    else
        tl_dispatch_in_foreign_content(b);

    if (TL_UNLIKELY(b->is_reporting) && token->kind == TL_TOKEN_START_TAG &&
        token->flags & TL_TOKEN_SELF_CLOSING && !b->acknowledged)
        tl_parse_error(b, TL_ERROR_NON_VOID_HTML_ELEMENT_START_TAG_WITH_TRAILING_SOLIDUS, NULL);
    if (TL_UNLIKELY(b->name >= b->first_own_name))
        tl_forget_name(b, b->name);
}

/* The current element is in every scope, with nothing above it to close. So its end tag only pops
 * it, unless the tag's rule also touches the formatting list, the form pointer or the mode. */
static bool only_pops(const tl_whatwg *b) {
    return b->name == current(b)->name && b->name != TL_BODY && b->name != TL_FORM &&
           !(current(b)->categories & (TL_IS_FORMATTING | TL_IS_SCOPE_BOUNDARY));
}

static void process(tl_builder *builder, const tl_token *token) {
    tl_whatwg *b = (tl_whatwg *)builder;
    b->token = token;
    b->name = token->name;
    dispatch(b);
    b->tokenizer->allows_cdata = adjusted_current(b)->space != TL_NAMESPACE_HTML;
}

static inline bool is_among_html_in_body(const tl_whatwg *b) {
    return (b->mode == tl_in_body || b->mode == tl_in_cell) &&
           current(b)->space == TL_NAMESPACE_HTML;
}

static inline bool starts_with_character(const tl_token *text) {
    tl_bytes content = tl_token_content(text);
    return content.length && content.data[0] != 0 && content.data[0] != '<';
}

/* Most tokens are text or known tags, among HTML elements, in the body or in a cell. For those the
 * dispatcher and the cell's mode would only hand on to the body's rules, so this goes there. It
 * serves unless there are reports to make, or a fragment's context is foreign. */
static void process_with_shortcut(tl_builder *builder, const tl_token *token) {
    tl_whatwg *b = (tl_whatwg *)builder;
    b->token = token;
    b->name = token->name;
    if (token->kind == TL_TOKEN_TEXT && builder->merely_inserts_text &&
        starts_with_character(token)) {
        insert_text_at(b, (tl_place){.parent = current(b)->handle}, dropping_nul(token->decoding));
        return;
    }
    bool is_usual = is_among_html_in_body(b);
    if (is_usual && token->kind == TL_TOKEN_END_TAG && only_pops(b))
        tl_pop(b, token);
    else if (is_usual && is_end_of_any(b, TL_IS_FORMATTING))
        tl_run_adoption_agency(b);
    else if (is_usual && token->kind == TL_TOKEN_START_TAG && b->name &&
             !(tl_categories(b->name) & TL_IS_TABLE_PART))
        tl_start_tag_in_body(b);
    else
        dispatch(b);
    b->tokenizer->allows_cdata = current(b)->space != TL_NAMESPACE_HTML;
    builder->merely_inserts_text =
        is_among_html_in_body(b) && !b->frameset_ok &&
        !tl_formatting_needs_reopening(&b->formatting, b->formatting.last);
}

static void free_builder(tl_builder *builder) {
    tl_whatwg *b = (tl_whatwg *)builder;
    tl_free_noscript(b);
    tl_stack_free(&b->stack);
    tl_formatting_free(&b->formatting);
    tl_selects_free(&b->selects);
    tl_buffer_free(&b->held_bytes);
    tl_buffer_free(&b->scratch);
    tl_free((void *)b->template_modes);
    tl_free(b);
}

tl_content tl_whatwg_content(tl_name name, bool scripting) {
    if (name == TL_SCRIPT)
        return TL_CONTENT_SCRIPT;
    if (name == TL_PLAINTEXT)
        return TL_CONTENT_PLAINTEXT;
    if (tl_categories(name) & TL_IS_RAW_TEXT || (name == TL_NOSCRIPT && scripting))
        return TL_CONTENT_RAWTEXT;
    return tl_categories(name) & TL_IS_ESCAPABLE_RAW_TEXT ? TL_CONTENT_RCDATA : TL_CONTENT_DATA;
}

/* https://html.spec.whatwg.org/multipage/parsing.html#parsing-html-fragments */
static bool begin_fragment(tl_whatwg *b, const tl_fragment *fragment) {
    tl_name html_name = fragment->space == TL_NAMESPACE_HTML ? fragment->name : TL_NO_NAME;
    b->is_fragment = true;
    b->fragment_context = (tl_open_element){
        .name = fragment->name,
        .html_name = html_name,
        .space = fragment->space,
        .flags = tl_integration_flags(fragment->name, fragment->space),
    };
    b->has_form = html_name == TL_FORM;
    b->tokenizer->allows_cdata = fragment->space != TL_NAMESPACE_HTML;
    /* No start tag was read, so no end tag is appropriate. */
    tl_content content = tl_whatwg_content(html_name, b->context->scripting);
    if (content != TL_CONTENT_DATA)
        tl_tokenizer_set_content(b->tokenizer, content, TL_LITERAL(""));

    tl_open_element *root =
        tl_stack_push(&b->stack, TL_HTML, TL_NAMESPACE_HTML, tl_categories(TL_HTML));
    root->handle = 0;
    root->flags = TL_UNKNOWN_TO_SINK;
    if (html_name == TL_TEMPLATE) {
        if (!TL_RESERVE(b->template_modes, b->template_capacity, 1))
            return false;
        b->template_modes[b->template_count++] = tl_in_template;
    }
    tl_reset_insertion_mode(b);
    return true;
}

void tl_whatwg_assume_quirks(tl_builder *builder) {
    ((tl_whatwg *)builder)->is_quirky = true;
}

tl_builder *tl_whatwg_new(tl_context *context, tl_tokenizer *tokenizer, tl_sink *sink,
                          const tl_fragment *fragment) {
    tl_whatwg *b = tl_allocate_zeroed(sizeof *b);
    if (!b) {
        tl_fail(context, TL_OUT_OF_MEMORY);
        return NULL;
    }
    b->context = context;
    b->tokenizer = tokenizer;
    b->sink = sink;
    b->is_reporting = context->reporter.error || context->reporter.repair;
    bool is_plain = !b->is_reporting && (!fragment || fragment->space == TL_NAMESPACE_HTML);
    b->base =
        (tl_builder){.process = is_plain ? process_with_shortcut : process, .free = free_builder};
    b->mode = tl_initial;
    b->frameset_ok = true;
    b->first_own_name = (tl_name)tl_names_bound(&context->names);
    if (!tl_stack_reserve(&b->stack, USUAL_DEPTH) ||
        !tl_stack_reserve_names(&b->stack, b->first_own_name) ||
        (fragment && !begin_fragment(b, fragment))) {
        tl_fail(context, TL_OUT_OF_MEMORY);
        free_builder(&b->base);
        return NULL;
    }
    return &b->base;
}
