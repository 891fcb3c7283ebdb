/* Running the states, and handing out what they find as tokens. */
#include "tokenizer/states.h"

#define BOM TL_LITERAL("\xEF\xBB\xBF")

static tl_state *const first_states[] = {
    [TL_CONTENT_DATA] = tl_data_state,           [TL_CONTENT_RCDATA] = tl_rcdata_state,
    [TL_CONTENT_RAWTEXT] = tl_rawtext_state,     [TL_CONTENT_SCRIPT] = tl_script_data_state,
    [TL_CONTENT_PLAINTEXT] = tl_plaintext_state, [TL_CONTENT_CDATA] = tl_cdata_section_state,
};

static uint64_t smaller(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

void tl_tokenizer_init(tl_tokenizer *t, tl_context *context) {
    const uint8_t *nothing = TL_LITERAL("").data;
    *t = (tl_tokenizer){
        .keep_from = UINT64_MAX,
        .context = context,
        .window = nothing,
        .start = nothing,
        .end = nothing,
        .anchor = TL_FIRST_POSITION,
        .latest = TL_FIRST_POSITION,
    };
    /* An attribute takes at least two bytes. */
    uint64_t within_attributes = 2 * smaller(context->limits.attributes, TL_LONGEST_TEXT / 2);
    if (!context->reporter.error && !context->syntax.recover_quotes)
        t->longest_common_token = (size_t)smaller(context->limits.held_bytes, within_attributes);
}

bool tl_is_surely_within_limits(const tl_context *context, const tl_token *token) {
    if (token->kind == TL_TOKEN_TEXT)
        return token->raw.length <= TL_LONGEST_TEXT;
    if (token->raw.length > context->limits.held_bytes)
        return false;
    /* Every attribute follows white space, a quote or a "/". */
    uint64_t separators = 0;
    for (size_t i = 0; i < token->raw.length; i++)
        separators += token->raw.data[i] <= '/';
    return separators <= context->limits.attributes;
}

void tl_tokenizer_free(tl_tokenizer *t) {
    tl_buffer_free(&t->held);
    tl_buffer_free(&t->end_tag_name);
    tl_diagnosis_free(&t->diagnosis);
}

void tl_tokenizer_set_content(tl_tokenizer *t, tl_content content, tl_bytes end_tag_name) {
    t->content = content;
    t->code_after_text.length = 0;
    t->takes_shortcut = false;
    t->end_tag_name.length = 0;
    tl_buffer_append(&t->end_tag_name, end_tag_name);
    if (t->end_tag_name.failed)
        tl_fail(t->context, TL_OUT_OF_MEMORY);
}

static tl_state *first_state(const tl_tokenizer *t) {
    const tl_marks *marks = t->context->syntax.marks;
    if (TL_UNLIKELY(marks != NULL) && marks->fence.length && t->content == TL_CONTENT_DATA &&
        tl_tokenizer_offset(t) == t->bom_length)
        return tl_front_matter_state;
    return first_states[t->content];
}

static void byte_order_mark_state(tl_tokenizer *t, int c) {
    size_t matched = length_so_far(t);
    if (c != BOM.data[matched]) {
        t->cursor = t->start;
        reconsume_in(t, first_state(t));
    } else if (++t->cursor == t->start + BOM.length) {
        create_token(t, TL_TOKEN_BOM, BOM.length);
        t->bom_length = BOM.length;
        t->is_complete = true;
    }
}

/* Every token starts out as text. */
static void begin_token(tl_tokenizer *t) {
    t->cursor = t->mark = t->start;
    t->is_complete = t->takes_shortcut = false;
    create_token(t, TL_TOKEN_TEXT, 0);
    if (t->content == TL_CONTENT_DATA)
        t->pending.decoding = TL_DECODE_DATA;
    bool is_first = tl_tokenizer_offset(t) == 0;
    t->state = t->reads_bom && is_first ? byte_order_mark_state : first_state(t);
}

static bool is_long_text(const tl_tokenizer *t) {
    return t->pending.kind == TL_TOKEN_TEXT && t->mark - t->start > TL_LONGEST_TEXT;
}

static void run_states(tl_tokenizer *t) {
    t->needs_input = false;
    while (!t->is_complete && !t->needs_input && t->context->status == TL_OK) {
        if (t->cursor < t->end)
            t->state(t, *t->cursor);
        else if (t->is_last)
            t->state(t, END_OF_INPUT);
        else
            t->needs_input = true;
    }
}

static bool may_be_in_reference(uint8_t c) {
    return tl_is_alphanumeric(c) || c == '#';
}

/* The last place, at or before `limit`, that splits no character. */
static const uint8_t *character_boundary(const tl_tokenizer *t, const uint8_t *limit) {
    tl_encoding_family family = t->context->encoding.family;
    const uint8_t *p = limit;
    if (family == TL_UTF8) {
        while (limit - p < 3 && (*p & 0xC0) == 0x80)
            p--;
        return (*p & 0xC0) == 0x80 ? limit : p;
    }
    /* A byte below "0" is always a character of its own; the last three may start a longer one. */
    while (p > t->start && p[-1] >= '0')
        p--;
    while (limit - p > 3)
        p += tl_character_length(family, p, limit);
    return p;
}

/* Where to cut a long text so that each piece decodes alone; NULL if more input must tell. Only
 * bytes that are surely text decide, so the place does not depend on chunks. */
static const uint8_t *end_of_piece(tl_tokenizer *t) {
    const uint8_t *cut = character_boundary(t, t->start + TL_LONGEST_TEXT), *p = cut;
    if (cut[-1] == '\r' || cut[-1] == '<')
        return cut - 1;
    if (cut[-2] == '<' && cut[-1] == '/')
        return cut - 2;
    while (p > t->start && may_be_in_reference(p[-1]))
        p--;
    if (p == t->start || p[-1] != '&' || !(t->pending.decoding & TL_DECODE_REFERENCES))
        return cut;
    if (p - 1 > t->start)
        return p - 1;

    /* One reference fills the piece, as only a number can; it goes on to its last digit. */
    if (*p != '#')
        return cut;
    p = t->start + (t->digits_seen > TL_LONGEST_TEXT ? t->digits_seen : (size_t)(cut - t->start));
    while (p < t->mark && tl_is_alphanumeric(*p))
        p++;
    t->digits_seen = (size_t)(p - t->start);
    if (t->digits_seen > t->context->limits.held_bytes)
        tl_fail(t->context, TL_TOO_MUCH_HELD_BACK);
    p += p < t->mark && *p == ';';
    return p < t->mark ? p : NULL;
}

static void take_token(tl_tokenizer *t, const uint8_t *end, tl_token *token) {
    *token = t->pending;
    token->raw = tl_bytes_between(t->start, end);
    token->offset = t->token_offset;
    if (token->kind == TL_TOKEN_TEXT)
        token->content_end = (size_t)((end < t->mark ? end : t->mark) - t->start);
    else if (token->kind == TL_TOKEN_START_TAG || token->kind == TL_TOKEN_END_TAG)
        token->name = tl_known_name(tl_token_content(token));
    t->start = end;
    t->digits_seen = 0;
}

static void finished_state(tl_tokenizer *t, int c) {
    (void)c;
    t->needs_input = true;
}

/* Takes the next token or piece of text, if one is ready. */
static bool read_token(tl_tokenizer *t, tl_token *token) {
    do {
        if (!t->state)
            begin_token(t);
        run_states(t);
        /* Raw text that is empty, before its end tag. */
        if (t->is_complete && t->cursor == t->start && t->start < t->end)
            t->state = NULL;
    } while (!t->state);

    check_held_bytes(t);
    const uint8_t *piece_end = is_long_text(t) ? end_of_piece(t) : NULL;
    if (t->context->status != TL_OK || !(piece_end || t->is_complete))
        return false;

    if (piece_end) {
        take_token(t, piece_end, token);
        token->flags |= TL_TOKEN_CONTINUES;
        t->pending.content_start = 0;
    } else if (t->cursor > t->start) {
        take_token(t, t->cursor, token);
        t->state = NULL;
        allow_shortcut(t);
    } else {
        create_token(t, TL_TOKEN_END, 0);
        take_token(t, t->cursor, token);
        t->state = finished_state;
        t->is_complete = false;
    }
    return true;
}

bool tl_tokenizer_run_states(tl_tokenizer *t, tl_token *token) {
    tl_context *context = t->context;
    if (context->status == TL_OK) {
        t->token_offset = tl_tokenizer_offset(t);
        bool has_token = read_token(t, token);
        if (has_token && context->reporter.error)
            tl_report_token_errors(t, token);
        if (has_token && context->status == TL_OK)
            return true;
    }
    /* The client may free its chunk now, and still ask for the place of a failure. */
    if (context->status != TL_OK)
        tl_tokenizer_token_position(t);
    else if (!t->is_last)
        tl_hold_unread_input(t);
    return false;
}
