#include "links/finder.h"

#include "tokenizer/attributes.h"
#include "tokenizer/decode.h"

enum { USUAL_CANDIDATES = 256, USUAL_MARKUP = 48 << 10, USUAL_TEXT = 16 << 10 };

typedef enum selection { OUTSIDE, SELECTED, EXCLUDED } selection;

/* What the finder keeps for each open element. */
typedef struct element_state {
    uint64_t candidate;  /* its number if it collects text, or 0 */
    uint64_t text_start; /* where its text would begin */
    uint8_t selection;
    bool is_unrendered; /* as seen from the nearest candidate around it */
} element_state;

static element_state *state_of(const tl_finder *finder, tl_handle element) {
    return tl_stream_data(&finder->stream, element);
}

static void check_memory(tl_finder *finder) {
    if (TL_UNLIKELY(finder->markup.kept.failed || finder->text.kept.failed ||
                    finder->scratch.failed))
        tl_fail(finder->stream.context, TL_OUT_OF_MEMORY);
}

/* Text */

static void begin_run(tl_finder *finder, uint8_t kind) {
    tl_buffer_append(&finder->text.kept, (tl_bytes){(const uint8_t[]){0, kind}, 2});
    check_memory(finder);
}

static void add_text(tl_finder *finder, tl_bytes raw, unsigned decoding) {
    /* NUL is ours: where a builder would keep it, it becomes U+FFFD. */
    tl_decode(&finder->stream.context->encoding, raw, decoding & ~(unsigned)TL_DECODE_KEEP_NUL,
              &finder->text.kept);
    check_memory(finder);
}

static void add_alt(tl_finder *finder, const tl_token *tag) {
    tl_attribute alt;
    if (tag && tl_find_attribute(finder->stream.context, tag->raw, TL_LITERAL("alt"),
                                 &finder->scratch, &alt)) {
        begin_run(finder, TL_RUN_ALT);
        add_text(finder, alt.value, TL_DECODE_ATTRIBUTE);
    }
    begin_run(finder, TL_RUN_TEXT);
}

static bool parts_words(tl_name name) {
    return name == TL_BR || tl_categories(name) & (TL_IS_BLOCK | TL_IS_TABLE_CELL);
}

static void end_text_at(const tl_finder *finder, tl_candidate *candidate, uint64_t end) {
    uint64_t length = end > candidate->text_start ? end - candidate->text_start : 0;
    if (length > TL_LONGEST_CONTENT && !(candidate->flags & TL_CANDIDATE_RAW)) {
        const uint8_t *text = tl_tape_bytes(&finder->text, candidate->text_start, 1).data;
        for (length = TL_LONGEST_CONTENT; length && (text[length] & 0xC0) == 0x80;)
            length--; /* to the start of a character */
        candidate->flags |= TL_CANDIDATE_CUT;
    }
    candidate->text_length = (uint32_t)length;
}

/* NULL if the candidate has had all its text. */
static tl_candidate *if_open(const tl_finder *finder, uint64_t number) {
    if (number < finder->first)
        return NULL;
    tl_candidate *candidate = tl_finder_at(finder, number);
    return candidate->flags & TL_CANDIDATE_OPEN ? candidate : NULL;
}

static void finish(tl_finder *finder, uint64_t number, uint8_t flags) {
    tl_candidate *candidate = if_open(finder, number);
    if (!candidate)
        return;
    end_text_at(finder, candidate, tl_tape_end(&finder->text));
    candidate->flags = (candidate->flags & ~TL_CANDIDATE_OPEN) | flags;
    finder->open_count--;
}

static void finish_void(tl_finder *finder, uint8_t flags) {
    finish(finder, finder->open_void, flags);
    finder->open_void = 0;
}

static bool ends_open_void(const tl_finder *finder, const tl_token *token) {
    const tl_candidate *candidate = if_open(finder, finder->open_void);
    const tl_context *context = finder->stream.context;
    return candidate && token->kind == TL_TOKEN_END_TAG &&
           tl_equal_ignoring_case(tl_token_content(token),
                                  tl_tag_name(context, tl_candidate_markup(finder, candidate)));
}

void tl_finder_end_overdue(tl_finder *finder, const tl_token *token) {
    if (token->kind == TL_TOKEN_END)
        finish_void(finder, TL_CANDIDATE_CUT);
    else if (ends_open_void(finder, token))
        finish_void(finder, 0);
    if (token->offset < finder->deadline)
        return;
    for (; finder->oldest_open < finder->next; finder->oldest_open++) {
        const tl_candidate *candidate = if_open(finder, finder->oldest_open);
        if (candidate && token->offset < candidate->offset + TL_CONTENT_REACH) {
            finder->deadline = candidate->offset + TL_CONTENT_REACH;
            if (finder->text_floor < candidate->text_start)
                finder->text_floor = candidate->text_start;
            return;
        }
        finish(finder, finder->oldest_open, TL_CANDIDATE_CUT);
    }
    finder->text_floor = tl_tape_end(&finder->text);
    finder->deadline = UINT64_MAX;
}

/* The adoption agency has put text that was already read inside a copy. */
static void adopt_text(tl_finder *finder, uint64_t number, uint64_t start) {
    tl_candidate *candidate = if_open(finder, number);
    if (candidate)
        candidate->text_start = start > finder->text_floor ? start : finder->text_floor;
}

static void start_collecting(tl_finder *finder, element_state *state, const tl_element *element) {
    tl_candidate *candidate = tl_finder_at(finder, finder->next - 1);
    candidate->flags |= TL_CANDIDATE_OPEN;
    if (element->space == TL_NAMESPACE_HTML && tl_categories(element->name) & TL_IS_RAW_TEXT)
        candidate->flags |= TL_CANDIDATE_RAW;
    if (element->origin == TL_FROM_ADOPTION)
        finder->last_adopted = finder->next - 1;
    else if (!finder->open_count)
        finder->text_floor = candidate->text_start;
    finder->open_count++;
    if (finder->deadline == UINT64_MAX)
        finder->deadline = candidate->offset + TL_CONTENT_REACH;
    state->candidate = finder->next - 1;
    state->is_unrendered = false;
}

/* Candidates */

static bool enqueue(tl_finder *finder, const tl_candidate *found, tl_bytes markup) {
    size_t index = (size_t)(finder->next - finder->first_stored);
    if (!TL_RESERVE(finder->candidates, finder->capacity, index ? index + 1 : USUAL_CANDIDATES)) {
        tl_fail(finder->stream.context, TL_OUT_OF_MEMORY);
        return false;
    }
    if (markup.length > UINT32_MAX) {
        tl_fail(finder->stream.context, TL_TOO_MUCH_HELD_BACK);
        return false;
    }
    tl_candidate *candidate = &finder->candidates[index];
    *candidate = *found;
    if (finder->query->wants_data) {
        tl_position at = tl_tokenizer_locate(finder->tokenizer, found->offset);
        candidate->line = at.line;
        candidate->column = at.column;
    }
    candidate->source_start = finder->source_start;
    candidate->source_end = finder->source_end;
    candidate->markup_start = tl_tape_end(&finder->markup);
    candidate->markup_length = (uint32_t)markup.length;
    candidate->text_start = tl_tape_end(&finder->text);
    candidate->text_floor = finder->text_floor;
    tl_buffer_append(&finder->markup.kept, markup);
    check_memory(finder);
    if (finder->stream.context->status != TL_OK)
        return false;
    finder->next++;
    return true;
}

/* Queues the element if a rule fits it. */
static void consider(tl_finder *finder, tl_handle handle, const tl_element *element) {
    const tl_context *context = finder->stream.context;
    element_state *state = state_of(finder, handle);
    bool may_direct =
        element->space == TL_NAMESPACE_HTML && !tl_stream_at(&finder->stream, handle)->in_template;
    tl_bytes tag = element->tag->raw;
    tl_candidate candidate = {.offset = element->offset, .space = element->space};
    bool needs_body = false;
    for (size_t i = 0; i < finder->query->rule_count; i++) {
        const tl_link_rule *rule = &finder->query->rules[i];
        bool directs = rule->role == TL_ROLE_DIRECTIVE;
        if (!tl_rule_names(context, rule, element->name) ||
            !(directs ? may_direct : state->selection == SELECTED) ||
            (rule->attribute.length && !tl_find_link_values(context, tag, rule->attribute,
                                                            &finder->scratch, &candidate.values)))
            continue;
        if (candidate.flags)
            candidate.flags |= TL_CANDIDATE_SEVERAL;
        candidate.flags |= directs ? TL_CANDIDATE_DIRECTIVE : TL_CANDIDATE_LINK;
        candidate.rule = (uint16_t)i;
        needs_body |= rule->role == TL_ROLE_BODY;
    }
    check_memory(finder);
    if (!candidate.flags)
        return;
    if (element->origin != TL_FROM_TAG)
        candidate.flags |= TL_CANDIDATE_COPY;
    if (!enqueue(finder, &candidate, tag))
        return;
    if (needs_body && element->is_empty && element->space == TL_NAMESPACE_HTML) {
        /* As in a feed's <link>URL</link>: only the tokens show where such a body ends. */
        finish_void(finder, TL_CANDIDATE_CUT);
        start_collecting(finder, state, element);
        finder->open_void = state->candidate;
        state->candidate = 0;
    } else if (needs_body || (finder->query->wants_data && !element->is_empty &&
                              !(tl_categories(element->name) & TL_IS_UNRENDERED))) {
        start_collecting(finder, state, element);
    }
}

/* The nearest match decides, and an exclusion counts only within what is selected. */
static selection select_element(const tl_finder *finder, selection around) {
    bool is_selected = false, is_excluded = false;
    for (size_t i = 0; i < finder->stream.matched_count; i++) {
        bool selects = finder->stream.matched[i] < finder->query->selecting;
        is_selected |= selects;
        is_excluded |= !selects;
    }
    selection result = is_selected ? SELECTED : around;
    return is_excluded && result == SELECTED ? EXCLUDED : result;
}

/* The sink */

static tl_handle open_element(tl_sink *sink, tl_place place, const tl_element *element) {
    tl_finder *finder = (tl_finder *)sink;
    tl_handle handle = tl_stream_is_plain(&finder->stream, place.parent, element->name)
                           ? tl_stream_open_plain(&finder->stream, place.parent, element)
                           : tl_stream_open(sink, place, element);
    if (!handle)
        return 0;
    const element_state *parent = state_of(finder, place.parent);
    element_state *state = state_of(finder, handle);
    if (finder->open_count) {
        if (tl_categories(element->name) & TL_IS_UNRENDERED)
            begin_run(finder, TL_RUN_HIDDEN_START);
        else if (!parent->is_unrendered && element->name == TL_IMG)
            add_alt(finder, element->tag);
        else if (!parent->is_unrendered && parts_words(element->name))
            begin_run(finder, TL_RUN_TEXT);
    }
    *state = (element_state){
        .text_start = tl_tape_end(&finder->text),
        .selection = (uint8_t)select_element(finder, parent->selection),
        .is_unrendered = parent->is_unrendered || tl_categories(element->name) & TL_IS_UNRENDERED,
    };
    if (tl_query_may_name(finder->query, element->name) && element->tag)
        consider(finder, handle, element);
    if (element->wraps_siblings)
        adopt_text(finder, state->candidate, parent->text_start);
    return finder->stream.context->status == TL_OK ? handle : 0;
}

static void close_element(tl_sink *sink, tl_handle element, const tl_token *end_tag,
                          uint64_t offset) {
    (void)end_tag, (void)offset;
    tl_finder *finder = (tl_finder *)sink;
    if (!finder->open_count)
        return;
    const element_state *state = state_of(finder, element);
    const tl_stream_element *record = tl_stream_at(&finder->stream, element);
    if (if_open(finder, state->candidate)) {
        finish(finder, state->candidate, 0);
        if (tl_categories(record->name) & TL_IS_FORMATTING)
            finder->last_closed = state->candidate;
    }
    if (finder->open_count && tl_categories(record->name) & TL_IS_UNRENDERED)
        begin_run(finder, TL_RUN_HIDDEN_END);
    else if (finder->open_count && !state->is_unrendered && parts_words(record->name))
        begin_run(finder, TL_RUN_TEXT);
}

static void add_leaf(tl_sink *sink, tl_place place, const tl_token *token) {
    tl_finder *finder = (tl_finder *)sink;
    if (token->kind == TL_TOKEN_TEXT) {
        if (finder->open_count && !state_of(finder, place.parent)->is_unrendered)
            add_text(finder, tl_token_content(token), token->decoding);
    } else if (token->kind == TL_TOKEN_COMMENT && finder->query->wants_comments &&
               state_of(finder, place.parent)->selection == SELECTED) {
        tl_candidate comment = {.offset = token->offset, .flags = TL_CANDIDATE_COMMENT};
        enqueue(finder, &comment, token->raw);
    }
}

/* A block leaves the formatting elements around it, and takes its text along. */
static void move_element(tl_sink *sink, tl_handle element, tl_place place) {
    tl_finder *finder = (tl_finder *)sink;
    tl_stream_move(sink, element, place);
    uint64_t start = state_of(finder, element)->text_start;
    if (finder->last_closed)
        end_text_at(finder, tl_finder_at(finder, finder->last_closed), start);
    adopt_text(finder, finder->last_adopted, start);
    finder->last_closed = finder->last_adopted = 0;
}

static void add_attributes(tl_sink *sink, tl_handle handle, const tl_token *tag) {
    tl_finder *finder = (tl_finder *)sink;
    tl_stream_add_attributes(sink, handle, tag);
    /* It counts as an empty element of its own. */
    tl_element element = {.tag = tag, .offset = tag->offset, .name = tag->name, .is_empty = true};
    if (tl_query_may_name(finder->query, element.name)) {
        element_state before = *state_of(finder, handle);
        consider(finder, handle, &element);
        *state_of(finder, handle) = before;
    }
}

bool tl_finder_init(tl_finder *finder, tl_context *context, tl_tokenizer *tokenizer,
                    const tl_link_query *query) {
    *finder = (tl_finder){
        .first = 1,
        .next = 1,
        .first_stored = 1,
        .query = query,
        .tokenizer = tokenizer,
        .deadline = UINT64_MAX,
    };
    if (!tl_stream_init(&finder->stream, context, query->program, sizeof(element_state)))
        return false;
    /* Room for a usual page saves growing step by step. A failure shows at the first use. */
    tl_buffer_reserve(&finder->markup.kept, USUAL_MARKUP);
    tl_buffer_reserve(&finder->text.kept, USUAL_TEXT);
    finder->stream.sink.open = open_element;
    finder->stream.sink.close = close_element;
    finder->stream.sink.leaf = add_leaf;
    finder->stream.sink.move = move_element;
    finder->stream.sink.add_attributes = add_attributes;
    state_of(finder, 0)->selection = query->selecting ? OUTSIDE : SELECTED;
    return true;
}

void tl_finder_free(tl_finder *finder) {
    tl_stream_free(&finder->stream);
    tl_free(finder->candidates);
    tl_buffer_free(&finder->markup.kept);
    tl_buffer_free(&finder->text.kept);
    tl_buffer_free(&finder->scratch);
    *finder = (tl_finder){0};
}

tl_bytes tl_candidate_markup(const tl_finder *finder, const tl_candidate *candidate) {
    return tl_tape_bytes(&finder->markup, candidate->markup_start, candidate->markup_length);
}

tl_bytes tl_candidate_text(const tl_finder *finder, const tl_candidate *candidate) {
    return tl_tape_bytes(&finder->text, candidate->text_start, candidate->text_length);
}

tl_bytes tl_candidate_text_and_more(const tl_finder *finder, const tl_candidate *candidate) {
    uint64_t wanted = 2 * (uint64_t)candidate->text_length;
    uint64_t available = tl_tape_end(&finder->text) - candidate->text_start;
    return tl_tape_bytes(&finder->text, candidate->text_start,
                         wanted < available ? wanted : available);
}

void tl_finder_drop(tl_finder *finder, size_t count) {
    finder->first += count;
    size_t live = (size_t)(finder->next - finder->first);
    const tl_candidate *front = live ? tl_finder_at(finder, finder->first) : NULL;
    tl_tape_drop_before(&finder->markup,
                        front ? front->markup_start : tl_tape_end(&finder->markup));
    tl_tape_drop_before(&finder->text, front ? front->text_floor : finder->text_floor);
    if (!tl_is_worth_moving(finder->first - finder->first_stored, live))
        return;
    if (front)
        memmove(finder->candidates, front, live * sizeof *front);
    finder->first_stored = finder->first;
}
