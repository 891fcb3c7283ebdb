#include "rewrite/journal.h"

#include "edit/seam.h"
#include "rewrite/resting.h"
#include "whatwg/whatwg.h"

enum {
    BATCH_SIZE = 1 << 14, /* of events: they are replayed while still in the cache */
    SHORT_BATCH_SIZE = 1 << 9,
    BATCH_INPUT = 1 << 18,
    LONGEST_WAIT_FOR_BODY = 1 << 18,
    LONGEST_TAIL = 1 << 20,
    LONGEST_REFERENCE = 40,
    FREE_EVENT_BYTES = 1 << 20, /* beyond these, waiting events count as held back */
};

static void wait_if_wanted(tl_journal *journal, uint64_t position) {
    tl_event *event = tl_journal_at(journal, position);
    element_data *data = data_of(journal, event->element);
    for (size_t i = 0; i < journal->stream.matched_count && !data->wait; i++) {
        if (!journal->wants_whole[journal->stream.matched[i]])
            continue;
        event->flags |= TL_EVENT_WAITS;
        data->wait = position + 1;
        if (journal->waiting_count++ == 0) {
            journal->wait_position = position;
            journal->wait_offset = event->start;
        }
    }
}

static tl_handle record_open(tl_journal *journal, tl_handle handle, tl_place place,
                             const tl_element *element) {
    data_of(journal, handle)->wait = 0;
    const tl_token *own = element->origin == TL_FROM_TAG ? element->tag : NULL;
    tl_bytes copied = element->tag && !own ? element->tag->raw : (tl_bytes){0};
    bool is_br_end_tag = element->name == TL_BR && !element->tag;
    if (is_br_end_tag)
        own = journal->token;
    tl_event *event =
        tl_add_element_event(journal, TL_EVENT_OPEN, handle, own, element->offset, copied);
    if (!event)
        return 0;
    event->parent = (uint32_t)place.parent;
    event->origin = element->origin;
    event->tag_offset = element->tag ? element->tag->offset : 0;
    event->flags |= element->is_empty || is_br_end_tag ? TL_EVENT_EMPTY : 0;
    if (element->name == TL_HEAD)
        journal->has_unclosed_head = own;
    /* A tracking image in the head starts the body, long before the tag that has its classes. */
    if (element->name == TL_BODY && !own && journal->has_unclosed_head &&
        tl_stream_may_match(&journal->stream, TL_BODY) && !journal->awaiting_body) {
        event->flags |= TL_EVENT_AWAITS_TAG;
        journal->awaiting_body = journal->last;
    }
    if (element->origin != TL_FROM_REOPENING)
        journal->tail = UINT64_MAX;
    if (event->match_count && element->origin != TL_FROM_ADOPTION)
        wait_if_wanted(journal, journal->last);
    return handle;
}

TL_NOINLINE static tl_handle open_any_element(tl_journal *journal, tl_place place,
                                              const tl_element *element) {
    tl_handle handle = tl_stream_open(&journal->stream.sink, place, element);
    if (!handle)
        return 0;
    bool is_ordinary = may_skip_open(journal, place, element);
    if (is_ordinary && !journal->stream.matched_count)
        return skip_open(journal, handle, element);
    /* An image or the like comes and goes within one token, so its ancestors can stay unrecorded.
     */
    if (is_ordinary && element->is_empty && !journal->skipped_end_count) {
        tl_record_skipped(journal);
        journal->is_resting = false;
        journal->visitor = handle;
        place = (tl_place){.parent = journal->last_recorded};
    } else {
        wake(journal);
    }
    return record_open(journal, handle, place, element);
}

static tl_handle open_element(tl_sink *sink, tl_place place, const tl_element *element) {
    tl_journal *journal = (tl_journal *)sink;
    tl_stream *stream = &journal->stream;
    if (!may_skip_open(journal, place, element) ||
        !tl_stream_is_plain(stream, place.parent, element->name))
        return open_any_element(journal, place, element);
    return skip_open(journal, tl_stream_open_plain(stream, place.parent, element), element);
}

TL_NOINLINE static void record_close(tl_journal *journal, tl_handle element,
                                     const tl_token *end_tag, uint64_t offset) {
    if (element != journal->visitor)
        wake(journal);
    journal->visitor = 0;
    element_data *data = data_of(journal, element);
    if (data->wait) {
        tl_journal_at(journal, data->wait - 1)->flags &= ~TL_EVENT_WAITS;
        data->wait = 0;
        journal->waiting_count--;
    }
    if (end_tag)
        journal->tail = UINT64_MAX;
    if (end_tag && end_tag->name == TL_HEAD)
        journal->has_unclosed_head = false;
    tl_add_element_event(journal, TL_EVENT_CLOSE, element, end_tag, offset, (tl_bytes){0});
}

static void close_element(tl_sink *sink, tl_handle element, const tl_token *end_tag,
                          uint64_t offset) {
    tl_journal *journal = (tl_journal *)sink;
    const element_data *data = data_of(journal, element);
    bool went_unrecorded =
        journal->is_resting && element == journal->innermost && element != journal->last_recorded;
    if (!went_unrecorded ||
        !(end_tag || data->skipped.is_empty || skip_virtual_end(journal, element))) {
        record_close(journal, element, end_tag, offset);
        return;
    }
    journal->innermost = data->skipped.link;
    if (end_tag)
        skip(journal, end_tag);
}

static void move_element(tl_sink *sink, tl_handle element, tl_place place) {
    tl_journal *journal = (tl_journal *)sink;
    wake(journal);
    tl_stream_move(sink, element, place);
    tl_bytes tag = tl_buffer_bytes(&tl_stream_at(&journal->stream, element)->tag);
    tl_event *event =
        tl_add_element_event(journal, TL_EVENT_MOVE, element, NULL, journal->token->offset, tag);
    if (event) {
        event->parent = (uint32_t)place.parent;
        wait_if_wanted(journal, journal->last);
    }
}

static void stop_awaiting_body(tl_journal *journal) {
    if (journal->awaiting_body)
        tl_journal_at(journal, journal->awaiting_body)->flags &= ~TL_EVENT_AWAITS_TAG;
    journal->awaiting_body = 0;
}

static void add_attributes(tl_sink *sink, tl_handle element, const tl_token *tag) {
    tl_journal *journal = (tl_journal *)sink;
    wake(journal);
    journal->stream.matched_count = 0;
    tl_stream_add_attributes(sink, element, tag);
    if (!journal->awaiting_body && journal->stream.matched_count)
        tl_add_element_event(journal, TL_EVENT_MATCHED, element, NULL, tag->offset, (tl_bytes){0});
    if (!journal->awaiting_body || tag->name != TL_BODY ||
        !tl_add_element_event(journal, TL_EVENT_LATE_TAG, element, tag, 0, (tl_bytes){0}))
        return;
    tl_journal_at(journal, journal->awaiting_body)->late_tag = journal->last;
    wait_if_wanted(journal, journal->awaiting_body);
    stop_awaiting_body(journal);
}

static void read_end_tag(tl_sink *sink, tl_handle element, const tl_token *end_tag) {
    tl_journal *journal = (tl_journal *)sink;
    wake(journal);
    if (journal->tail == UINT64_MAX) {
        journal->tail = end_position(journal);
        journal->tail_offset = end_tag->offset;
    }
    tl_add_element_event(journal, TL_EVENT_END_TAG_READ, element, end_tag, 0, (tl_bytes){0});
}

/* Whether it would swallow anything that was written after it. */
static inline bool is_unfinished(const tl_token *token) {
    const uint8_t *end = token->raw.data + token->raw.length;
    if (token->kind == TL_TOKEN_TEXT && !token->content_start)
        return tl_ends_in_cut_tag(token);
    if (token->kind == TL_TOKEN_TEXT)
        return token->content_end == token->raw.length && !(token->flags & TL_TOKEN_CONTINUES);
    if (token->kind == TL_TOKEN_COMMENT && token->content_end == token->raw.length)
        return true;
    if (token->kind == TL_TOKEN_COMMENT || token->kind == TL_TOKEN_DOCTYPE)
        return end[-1] != '>';
    return token->kind == TL_TOKEN_CRUFT;
}

static uint8_t ending_flags(const tl_journal *journal, const tl_token *token) {
    uint8_t continues = token->flags & TL_TOKEN_CONTINUES ? TL_EVENT_CONTINUES : 0;
    if (tl_token_end(token) != tl_token_end(journal->token))
        return journal->is_early ? 0 : continues;
    if (journal->is_early)
        return TL_EVENT_GROWS;
    return !journal->is_in_noscript && is_unfinished(token) ? TL_EVENT_UNFINISHED : continues;
}

/* The leaf that is still to grow, which from now on is not. */
static tl_event *take_growing(tl_journal *journal) {
    uint64_t growing = journal->growing;
    journal->growing = 0;
    if (growing <= journal->next)
        return NULL;
    tl_event *event = tl_journal_at(journal, growing - 1);
    event->flags &= ~TL_EVENT_GROWS;
    return event;
}

static tl_event *add_token(tl_journal *journal, tl_event_kind kind, const tl_token *token) {
    wake(journal);
    tl_event *event = tl_add_event(journal, kind, token, 0, 0);
    if (event) {
        event->token_kind = token->kind;
        if (token->kind == TL_TOKEN_START_TAG && token->name < TL_KNOWN_NAMES)
            event->name = token->name;
        event->flags |= ending_flags(journal, token);
    }
    return event;
}

TL_NOINLINE static void record_leaf(tl_journal *journal, tl_place place, const tl_token *token) {
    bool may_grow = journal->growing == journal->last + 1 && token->kind == TL_TOKEN_TEXT;
    tl_event *event = take_growing(journal);
    if (may_grow && event && event->end >= token->offset && event->parent == place.parent) {
        event->end = journal->claimed = tl_token_end(token);
        event->flags |= ending_flags(journal, token);
    } else if (!(event = add_token(journal, TL_EVENT_LEAF, token))) {
        return;
    }
    if (event->flags & TL_EVENT_GROWS)
        journal->growing = journal->last + 1;
    event->parent = (uint32_t)place.parent;
    event->decoding = token->decoding;
    event->before_content = (uint32_t)token->content_start;
    event->after_content = (uint32_t)(token->raw.length - token->content_end);
    if (journal->tail != UINT64_MAX && token->kind == TL_TOKEN_TEXT &&
        tl_leading_space(token->raw, token->decoding) < token->raw.length)
        journal->tail = UINT64_MAX;
}

static void add_leaf(tl_sink *sink, tl_place place, const tl_token *token) {
    tl_journal *journal = (tl_journal *)sink;
    if (journal->is_resting && place.parent == journal->innermost && !is_unfinished(token))
        skip(journal, token);
    else
        record_leaf(journal, place, token);
}

static void add_cruft(tl_sink *sink, tl_place place, const tl_token *token) {
    (void)place;
    add_token((tl_journal *)sink, TL_EVENT_STRAY, token);
}

bool tl_journal_init(tl_journal *journal, tl_context *context, const tl_program *program,
                     const bool *wants_whole) {
    *journal = (tl_journal){.tail = UINT64_MAX, .wants_whole = wants_whole};
    if (!tl_stream_init(&journal->stream, context, program, sizeof(element_data)))
        return false;
    journal->stream.keeps_tags = true;
    tl_sink *sink = &journal->stream.sink;
    sink->open = open_element;
    sink->close = close_element;
    sink->move = move_element;
    sink->end_tag_read = read_end_tag;
    sink->add_attributes = add_attributes;
    sink->leaf = add_leaf;
    sink->cruft = add_cruft;
    return true;
}

void tl_journal_free(tl_journal *journal) {
    tl_stream_free(&journal->stream);
    tl_buffer_free(&journal->events);
    *journal = (tl_journal){0};
}

static void forget_replayed(tl_journal *journal) {
    size_t replayed = (size_t)(journal->next - journal->first);
    size_t rest = journal->events.length - replayed;
    /* Moving more than is dropped would not be linear. */
    if (replayed && replayed >= rest) {
        memmove(journal->events.data, journal->events.data + replayed, rest);
        journal->events.length = rest;
        journal->first = journal->next;
    }
}

/* It counts from offsets and positions alone, so the outcome is the same for any chunking. */
static void check_held(tl_journal *journal, const tl_token *token) {
    uint64_t held = tl_token_end(token) - journal->claimed;
    if (journal->waiting_count) {
        uint64_t events = end_position(journal) - journal->wait_position;
        held = tl_token_end(token) - journal->wait_offset;
        held += events > FREE_EVENT_BYTES ? events - FREE_EVENT_BYTES : 0;
    } else if (held <= token->raw.length) {
        return;
    }
    if (held > journal->stream.context->limits.held_bytes)
        tl_fail(journal->stream.context, TL_TOO_MUCH_HELD_BACK);
}

static void record_stray(tl_journal *journal, const tl_token *token) {
    tl_event *last = journal->last >= journal->next ? tl_journal_at(journal, journal->last) : NULL;
    /* Within a select, a select's start tag does the job of an end tag. */
    if (token->name == TL_SELECT && last && last->kind == TL_EVENT_CLOSE &&
        last->name == TL_SELECT && last->start == token->offset)
        last->end = journal->claimed = tl_token_end(token);
    else
        add_token(journal, TL_EVENT_STRAY, token);
}

TL_NOINLINE static void finish_token(tl_journal *journal, const tl_token *token) {
    if (TL_UNLIKELY(token->kind == TL_TOKEN_END)) {
        wake(journal);
        stop_awaiting_body(journal);
        journal->has_ended = true;
        tl_add_event(journal, TL_EVENT_END, token, token->offset, 0);
        return;
    }
    /* Long white space in a table may be waiting for its place. */
    if (journal->claimed <= token->offset && token->kind != TL_TOKEN_TEXT)
        record_stray(journal, token);
    if (journal->claimed < tl_token_end(token) || journal->waiting_count)
        check_held(journal, token);
    if (journal->tail != UINT64_MAX && tl_token_end(token) - journal->tail_offset > LONGEST_TAIL)
        journal->tail = UINT64_MAX;
    if (journal->awaiting_body &&
        tl_token_end(token) - tl_journal_at(journal, journal->awaiting_body)->start >
            LONGEST_WAIT_FOR_BODY)
        stop_awaiting_body(journal);
}

static void process_in_noscript(void *client, tl_builder *builder, const tl_token *token) {
    tl_journal *journal = client;
    const tl_token *contents = journal->token;
    bool is_early = journal->is_early;
    journal->token = token;
    journal->is_in_noscript = true;
    journal->is_early = false;
    builder->process(builder, token);
    if (journal->claimed <= token->offset && token->kind != TL_TOKEN_TEXT && token->raw.length)
        record_stray(journal, token);
    journal->token = contents;
    journal->is_in_noscript = false;
    journal->is_early = is_early;
}

void tl_journal_confine_noscript(tl_journal *journal, tl_builder *builder) {
    tl_whatwg_confine_noscript(builder, (tl_noscript_client){process_in_noscript, journal});
}

/* Takes what the builder has had from the front of a text. False if that is all of it. */
static bool trim_given(const tl_journal *journal, tl_token *text) {
    size_t given = journal->given > text->offset ? (size_t)(journal->given - text->offset) : 0;
    if (given >= text->raw.length)
        return false;
    text->raw = (tl_bytes){text->raw.data + given, text->raw.length - given};
    text->offset += given;
    text->content_end = text->raw.length;
    return true;
}

/* A builder skips what yields no character at the start of a piece, but not within a whole text. */
static void grow_by_nothing(tl_journal *journal, const tl_token *piece) {
    if (journal->growing <= journal->next || journal->claimed != piece->offset)
        return;
    tl_event *leaf = tl_journal_at(journal, journal->growing - 1);
    if (leaf->end == piece->offset)
        leaf->end = journal->claimed += tl_leading_nothing(piece->raw, leaf->decoding);
}

/* Leaves out a reference, a line end or half a "</>", which the next byte may change. */
static size_t settled_length(const tl_token *text) {
    const uint8_t *start = text->raw.data, *end = start + text->raw.length, *p = end;
    if (end[-1] == '\r')
        return text->raw.length - 1;
    if (end - start > 1 && end[-2] == '<' && end[-1] == '/')
        return text->raw.length - 2;
    while (p > start && end - p < LONGEST_REFERENCE && (tl_is_alphanumeric(p[-1]) || p[-1] == '#'))
        p--;
    bool is_reference = p > start && p[-1] == '&' && text->decoding & TL_DECODE_REFERENCES;
    return is_reference ? (size_t)(p - 1 - start) : text->raw.length;
}

/* The input has run dry within text. The builder gets what there is as a piece, as it does of very
 * long text, unless the rest may yet decide where that goes. */
static void give_unfinished_text(tl_journal *journal, const tl_tokenizer *tokenizer,
                                 tl_builder *builder, tl_token *text) {
    *text = tl_tokenizer_unfinished_text(tokenizer);
    bool has_begun = journal->given > text->offset;
    bool is_cdata = text->decoding == TL_DECODE_CDATA || tokenizer->pending.content_start;
    if (is_cdata || !text->raw.length ||
        text->raw.length > TL_LONGEST_TEXT - 2 * LONGEST_REFERENCE || !trim_given(journal, text))
        return;
    text->raw.length = text->content_end = settled_length(text);
    text->flags = TL_TOKEN_CONTINUES;
    if (!has_begun) {
        /* Blank text is searched once, and only up to a reference that is cut short. */
        size_t known = journal->blank > text->offset ? (size_t)(journal->blank - text->offset) : 0;
        known = known < text->raw.length ? known : text->raw.length;
        tl_bytes rest = {text->raw.data + known, text->raw.length - known};
        unsigned any = TL_DECODE_REFERENCES | TL_DECODE_DROP_NUL | TL_DECODE_DROP_EMPTY_END_TAGS;
        if (tl_leading_space(rest, any) == rest.length) {
            journal->blank = tl_token_end(text);
            if (!builder->merely_inserts_text || tl_leading_nothing(rest, any) == rest.length)
                return;
        }
    }
    if (!text->raw.length)
        return;
    journal->given = tl_token_end(text);
    journal->is_early = true;
    grow_by_nothing(journal, text);
    builder->process(builder, text);
    journal->is_early = false;
}

/* Reads the token that ends a text which the builder has had the start of. */
static bool finish_given_text(tl_journal *journal, tl_tokenizer *tokenizer, tl_builder *builder,
                              tl_token *text) {
    if (!tl_tokenizer_next(tokenizer, text))
        return false;
    const tl_token whole = *text;
    if (trim_given(journal, text)) {
        grow_by_nothing(journal, text);
        builder->process(builder, text);
    }
    finish_token(journal, &whole);
    take_growing(journal);
    return true;
}

static inline bool read_token(tl_journal *journal, tl_tokenizer *tokenizer,
                              const tl_builder *builder, tl_token *token) {
    if (!journal->is_resting || !builder->merely_inserts_text ||
        journal->claimed != tl_tokenizer_offset(tokenizer) ||
        !tl_tokenizer_skip_to_tag(tokenizer, token))
        return tl_tokenizer_next(tokenizer, token);
    journal->has_skipped |= token->offset > journal->claimed;
    journal->claimed = token->offset;
    return true;
}

bool tl_journal_record(tl_journal *journal, tl_tokenizer *tokenizer, tl_builder *builder) {
    forget_replayed(journal);
    size_t size = journal->is_resting ? 1 : journal->may_rest ? SHORT_BATCH_SIZE : BATCH_SIZE;
    size_t full = journal->events.length + size;
    uint64_t far = journal->claimed + BATCH_INPUT;
    tl_token token = {0};
    journal->token = &token;
    bool has_more = true;
    while (has_more && journal->given > tl_tokenizer_offset(tokenizer))
        has_more = finish_given_text(journal, tokenizer, builder, &token);
    while (has_more && (has_more = read_token(journal, tokenizer, builder, &token))) {
        builder->process(builder, &token);
        bool was_skipped = journal->is_resting && journal->claimed > token.offset;
        if (TL_LIKELY(was_skipped && journal->claimed < far))
            continue;
        finish_token(journal, &token);
        if (journal->events.length >= full || journal->claimed >= far)
            break;
    }
    if (!has_more && journal->text_flows && !journal->has_ended &&
        journal->stream.context->status == TL_OK)
        give_unfinished_text(journal, tokenizer, builder, &token);
    tl_record_skipped(journal);
    journal->token = NULL;
    return has_more && journal->stream.context->status == TL_OK;
}
