/* The tree builder's state, and the steps that its insertion modes share.
 * https://html.spec.whatwg.org/multipage/parsing.html#tree-construction
 *
 * After a failure the token in hand still runs to its end, unheard by the sink, so the rules need
 * no checks of their own. */
#pragma once

#include "tokenizer/tokenizer.h"
#include "whatwg/formatting.h"
#include "whatwg/selected_content.h"
#include "whatwg/whatwg.h"

typedef struct tl_whatwg tl_whatwg;
typedef struct tl_noscript_parse tl_noscript_parse;

/* An insertion mode: it handles the token in hand. */
typedef void tl_mode(tl_whatwg *b);

/* tl_open_element.flags */
enum {
    TL_UNKNOWN_TO_SINK = 1, /* a fragment's root, or the head when it is pushed again */
    TL_FORM_POINTER = 2,
    TL_PART_OF_SELECT = 4,
    TL_DISABLED = 8,
    TL_HTML_INTEGRATION_POINT = 16,
    TL_TEXT_INTEGRATION_POINT = 32,
    TL_END_TAG_READ = 64,
    TL_CHECKED_AT_END_OF_BODY = 128,
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): one for each parse, grouped by job */
struct tl_whatwg {
    tl_builder base;
    tl_context *context;
    tl_tokenizer *tokenizer;
    tl_sink *sink;
    bool is_reporting;

    const tl_token *token;
    tl_name name;      /* a tag's atom; TL_NO_NAME for an end tag that no element has had */
    tl_token rest;     /* the token in hand, once part of a text has been dealt with */
    bool acknowledged; /* the self-closing flag */

    tl_mode *mode, *original_mode, *mode_after_newline;
    tl_mode **template_modes;
    size_t template_count, template_capacity;
    bool frameset_ok, foster_parenting, is_quirky;

    tl_stack stack;
    size_t roomy_depth;     /* below this depth, a push needs no check */
    tl_name first_own_name; /* atoms from here on were added during the parse */

    bool has_head, has_form;
    tl_handle head, form; /* retained */
    tl_open_id open_form;

    bool is_fragment;
    tl_open_element fragment_context; /* all zeros in a document */

    tl_token held_space; /* white space in a table, in pieces; its bytes are in `held_bytes` */
    tl_buffer held_bytes;
    bool fosters_next_piece;

    bool confines_noscript;
    tl_noscript_client noscript_client;
    tl_noscript_parse *noscript; /* while its contents are being read */
    const tl_whatwg *outer;      /* in the builder that reads them */

    uint64_t cloned;
    tl_buffer scratch;
    tl_selects selects;
    tl_formatting formatting;
};

tl_mode tl_initial, tl_before_head, tl_in_head, tl_after_head, tl_in_body, tl_in_text;
tl_mode tl_in_table, tl_in_caption, tl_in_column_group, tl_in_table_body, tl_in_row, tl_in_cell;
tl_mode tl_in_template, tl_after_body, tl_in_frameset;
/* Parts of modes, and the rules for foreign content. */
tl_mode tl_text_in_body, tl_start_tag_in_body, tl_end_tag_in_body, tl_any_other_end_tag;
tl_mode tl_start_template, tl_end_template, tl_dispatch_in_foreign_content;

/* steps.c */
tl_place tl_foster_place(tl_whatwg *b, tl_name moved);
void tl_make_room(tl_whatwg *b);
void tl_associate_form(tl_whatwg *b, const tl_element *element, tl_handle handle);
void tl_close_in_sink(tl_whatwg *b, tl_open_element *element, const tl_token *end_tag);
void tl_forget_name(tl_whatwg *b, tl_name name);
void tl_insert_virtual(tl_whatwg *b, tl_name name);
void tl_insert_empty(tl_whatwg *b, tl_name name, tl_namespace space);
void tl_insert_raw_text(tl_whatwg *b, tl_content content);
void tl_pop(tl_whatwg *b, const tl_token *end_tag);
void tl_remove(tl_whatwg *b, tl_open_element *element, const tl_token *end_tag);
void tl_pop_above(tl_whatwg *b, const tl_open_element *element);
void tl_generate_implied_end_tags(tl_whatwg *b, tl_name except);
void tl_read_end_tag_of(tl_whatwg *b, tl_open_element *element);
void tl_set_form_pointer(tl_whatwg *b);
void tl_reset_insertion_mode(tl_whatwg *b);
void tl_stop_parsing(tl_whatwg *b);
void tl_count_cloned(tl_whatwg *b, uint64_t size);
/* The decoded value, until the next call; NULL data if the token lacks the attribute. */
tl_bytes tl_token_attribute(tl_whatwg *b, tl_bytes name);

/* adoption.c */
void tl_reopen_formatting(tl_whatwg *b);
void tl_run_adoption_agency(tl_whatwg *b);

/* text.c. Those that return bool leave the rest of the text in hand, and say if there is any. */
bool tl_take_leading_space(tl_whatwg *b, tl_mode *rule_for_space);
void tl_keep_only_space(tl_whatwg *b, tl_mode *rule_for_space);
void tl_skip_next_newline(tl_whatwg *b);
tl_mode tl_insert_characters;

/* noscript.c */
tl_mode tl_text_in_noscript, tl_finish_noscript;
void tl_free_noscript(tl_whatwg *b);

/* foreign.c */
void tl_insert_foreign(tl_whatwg *b, tl_namespace space);
uint16_t tl_integration_flags(tl_name name, tl_namespace space);

/* quirks.c */
tl_quirks tl_doctype_quirks(tl_bytes content, bool *is_conforming);

/* reports.c. Both do nothing unless somebody listens. */
void tl_parse_error(tl_whatwg *b, enum tl_error_code code, const tl_open_element *element);
void tl_repair(tl_whatwg *b, tl_repair_kind kind, const tl_open_element *element);
tl_opened tl_opened_here(tl_whatwg *b);
/* The parse error for a token that does not belong where it stands. */
void tl_misplaced(tl_whatwg *b);
/* "Parse error. Ignore the token." */
void tl_ignore(tl_whatwg *b);
/* An error for each open element that needs an end tag, once. */
void tl_report_unclosed(tl_whatwg *b);

static inline bool is_running(const tl_whatwg *b) {
    return b->context->status == TL_OK;
}

static inline tl_open_element *current(const tl_whatwg *b) {
    return b->stack.current;
}

static inline tl_open_element *find(const tl_whatwg *b, tl_name name) {
    return tl_stack_find(&b->stack, name);
}

static inline bool is_open(const tl_whatwg *b, tl_name name) {
    return b->stack.names[name].topmost[0] != 0;
}

static inline bool has_in_scope(const tl_whatwg *b, tl_name name) {
    return tl_in_scope(&b->stack, find(b, name));
}

static inline const tl_open_element *adjusted_current(const tl_whatwg *b) {
    return TL_UNLIKELY(b->is_fragment) && b->stack.depth == 1 ? &b->fragment_context : current(b);
}

static inline bool is_in_template_contents(const tl_whatwg *b) {
    return is_open(b, TL_TEMPLATE) || b->fragment_context.html_name == TL_TEMPLATE;
}

static inline bool reads_noscript_as_text(const tl_whatwg *b) {
    return b->context->scripting || b->confines_noscript;
}

static inline bool token_is(const tl_whatwg *b, tl_token_kind kind) {
    return b->token->kind == kind;
}

static inline bool is_start(const tl_whatwg *b, tl_name name) {
    return b->name == name && token_is(b, TL_TOKEN_START_TAG);
}

static inline bool is_end(const tl_whatwg *b, tl_name name) {
    return b->name == name && token_is(b, TL_TOKEN_END_TAG);
}

static inline bool is_start_of_any(const tl_whatwg *b, uint32_t categories) {
    return token_is(b, TL_TOKEN_START_TAG) && tl_categories(b->name) & categories;
}

static inline bool is_end_of_any(const tl_whatwg *b, uint32_t categories) {
    return token_is(b, TL_TOKEN_END_TAG) && tl_categories(b->name) & categories;
}

/* An instruction, or a template's opaque span, goes wherever a comment goes. */
static inline bool is_comment(const tl_whatwg *b) {
    return token_is(b, TL_TOKEN_COMMENT) || token_is(b, TL_TOKEN_INSTRUCTION) ||
           token_is(b, TL_TOKEN_OPAQUE);
}

static inline bool token_has_attribute(tl_whatwg *b, tl_bytes name) {
    return tl_token_attribute(b, name).data != NULL;
}

static inline bool is_hidden_input(tl_whatwg *b) {
    return tl_equal_ignoring_case(tl_token_attribute(b, TL_LITERAL("type")), TL_LITERAL("hidden"));
}

static inline void reprocess_in(tl_whatwg *b, tl_mode *mode) {
    b->mode = mode;
    mode(b);
}

static inline void retain(tl_whatwg *b, tl_handle handle) {
    if (b->sink->retain && is_running(b))
        b->sink->retain(b->sink, handle);
}

static inline void release(tl_whatwg *b, tl_handle handle) {
    if (b->sink->release && is_running(b))
        b->sink->release(b->sink, handle);
}

/* The appropriate place for inserting a node. `name` is the element's, for the report. */
static inline tl_place place_in(tl_whatwg *b, const tl_open_element *target, tl_name name) {
    if (TL_UNLIKELY(b->foster_parenting) && target->categories & TL_IS_FOSTERING)
        return tl_foster_place(b, name);
    return (tl_place){.parent = target->handle};
}

static inline void insert_leaf(tl_whatwg *b, tl_place place, const tl_token *token) {
    if (b->sink->leaf && is_running(b))
        b->sink->leaf(b->sink, place, token);
}

/* The body ignores a NUL that the tokenizer has kept. */
static inline unsigned dropping_nul(unsigned decoding) {
    return decoding & TL_DECODE_KEEP_NUL ? decoding ^ (TL_DECODE_KEEP_NUL | TL_DECODE_DROP_NUL)
                                         : decoding;
}

static inline void insert_text_at(tl_whatwg *b, tl_place place, unsigned decoding) {
    if (b->sink->leaf && is_running(b)) {
        /* Field by field: a wider copy would wait for the tokenizer's narrow writes. */
        tl_token text = {.raw = {b->token->raw.data, b->token->raw.length},
                         .offset = b->token->offset,
                         .content_start = b->token->content_start,
                         .content_end = b->token->content_end,
                         .kind = TL_TOKEN_TEXT,
                         .flags = b->token->flags,
                         .decoding = (uint8_t)decoding};
        b->sink->leaf(b->sink, place, &text);
    }
}

static inline void insert_text(tl_whatwg *b, unsigned decoding) {
    insert_text_at(b, place_in(b, current(b), TL_NO_NAME), decoding);
}

static inline void insert_comment_in(tl_whatwg *b, const tl_open_element *parent) {
    insert_leaf(b, (tl_place){.parent = parent->handle}, b->token);
}

static inline tl_handle sink_open(tl_whatwg *b, tl_place place, const tl_element *element) {
    return b->sink->open && is_running(b) ? b->sink->open(b->sink, place, element) : 0;
}

static inline void sink_close(tl_whatwg *b, tl_handle handle, const tl_token *end_tag,
                              uint64_t offset) {
    if (b->sink->close && is_running(b))
        b->sink->close(b->sink, handle, end_tag, offset);
    release(b, handle);
}

static inline tl_open_element *push(tl_whatwg *b, tl_name name, tl_namespace space,
                                    uint32_t categories, tl_handle handle) {
    if (TL_UNLIKELY(b->stack.depth >= b->roomy_depth))
        tl_make_room(b);
    tl_open_element *element = tl_stack_push(&b->stack, name, space, categories);
    element->handle = handle;
    element->opened.offset = b->token->offset;
    if (TL_UNLIKELY(b->is_reporting))
        element->opened = tl_opened_here(b);
    return element;
}

/* Creates an element at the appropriate place. */
static inline tl_handle create(tl_whatwg *b, const tl_element *element) {
    tl_place place = place_in(b, current(b), element->name);
    tl_handle handle = sink_open(b, place, element);
    if (TL_UNLIKELY(b->sink->associate_form != NULL))
        tl_associate_form(b, element, handle);
    return handle;
}

/* Insert an HTML element for the token. */
static inline void insert_element(tl_whatwg *b) {
    tl_element element = {.tag = b->token, .offset = b->token->offset, .name = b->name};
    push(b, b->name, TL_NAMESPACE_HTML, tl_categories(b->name), create(b, &element));
}

static inline void insert_void(tl_whatwg *b) {
    tl_insert_empty(b, b->name, TL_NAMESPACE_HTML);
}

static inline void reconstruct_formatting(tl_whatwg *b) {
    if (TL_UNLIKELY(tl_formatting_needs_reopening(&b->formatting, b->formatting.last)))
        tl_reopen_formatting(b);
}

/* Generate implied end tags; a parse error unless `element` is then current; and pop through it. */
static inline void close_element(tl_whatwg *b, const tl_open_element *element,
                                 const tl_token *end_tag) {
    if (current(b) != element)
        tl_pop_above(b, element);
    tl_pop(b, end_tag);
}

static inline void close_p_in_button_scope(tl_whatwg *b) {
    if (is_open(b, TL_P) && tl_in_button_scope(&b->stack, find(b, TL_P)))
        close_element(b, find(b, TL_P), NULL);
}
