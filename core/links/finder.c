#include "links/finder.h"

static tl_link_level *level_of(const tl_finder *finder, tl_handle element) {
    return tl_stream_data(&finder->stream, element);
}

/* Ending content that the builder does not end */

static void finish_void(tl_finder *finder, uint8_t flags) {
    tl_link_queue_finish(&finder->queue, finder->open_void, flags);
    finder->open_void = 0;
}

static bool ends_open_void(const tl_finder *finder, const tl_token *token) {
    const tl_link_queue *queue = &finder->queue;
    const tl_candidate *candidate = tl_link_queue_if_open(queue, finder->open_void);
    return candidate && token->kind == TL_TOKEN_END_TAG &&
           tl_equal_ignoring_case(
               tl_token_content(token),
               tl_tag_name(queue->context, tl_candidate_markup(queue, candidate)));
}

static uint64_t deadline_of(const tl_candidate *candidate) {
    bool is_raw = candidate->flags & TL_CANDIDATE_RAW;
    return candidate->offset + (is_raw ? TL_RAW_CONTENT_REACH : TL_CONTENT_REACH);
}

void tl_finder_end_overdue(tl_finder *finder, const tl_token *token) {
    tl_link_queue *queue = &finder->queue;
    if (token->kind == TL_TOKEN_END)
        finish_void(finder, TL_CANDIDATE_CUT);
    else if (ends_open_void(finder, token))
        finish_void(finder, 0);
    if (token->offset < finder->deadline)
        return;
    for (; finder->oldest_open < queue->next; finder->oldest_open++) {
        const tl_candidate *candidate = tl_link_queue_if_open(queue, finder->oldest_open);
        if (candidate && token->offset < deadline_of(candidate)) {
            finder->deadline = deadline_of(candidate);
            if (queue->text_floor < candidate->text_start)
                queue->text_floor = candidate->text_start;
            return;
        }
        tl_link_queue_finish(queue, finder->oldest_open, TL_CANDIDATE_CUT);
    }
    queue->text_floor = tl_tape_end(&queue->text);
    finder->deadline = UINT64_MAX;
}

/* The adoption agency has put content that was already read inside a copy. */
static void adopt_content(tl_link_queue *queue, uint64_t number, uint64_t start) {
    tl_candidate *candidate = tl_link_queue_if_open(queue, number);
    if (candidate)
        candidate->text_start = start > queue->text_floor ? start : queue->text_floor;
}

static void locate(tl_finder *finder, tl_candidate *candidate) {
    if (finder->queue.query->wants_data) {
        tl_position at = tl_tokenizer_locate(finder->tokenizer, candidate->offset);
        candidate->line = at.line;
        candidate->column = at.column;
    }
    candidate->source_start = finder->source_start;
    candidate->source_end = finder->source_end;
}

static void follow(tl_finder *finder, tl_candidate *candidate, tl_link_level *level,
                   const tl_element *element) {
    locate(finder, candidate);
    if (!level->candidate)
        return;
    if (element->origin == TL_FROM_ADOPTION)
        finder->last_adopted = level->candidate;
    if (deadline_of(candidate) < finder->deadline)
        finder->deadline = deadline_of(candidate);
    if (element->is_empty && element->space == TL_NAMESPACE_HTML) {
        /* As in a feed's <link>URL</link>: only the tokens show where such a body ends. */
        finish_void(finder, TL_CANDIDATE_CUT);
        finder->open_void = level->candidate;
        level->candidate = 0;
    }
}

/* The sink */

static tl_selection select_element(const tl_finder *finder, tl_selection around) {
    bool is_kept = false, is_excluded = false;
    for (size_t i = 0; i < finder->stream.matched_count; i++) {
        bool keeps = finder->stream.matched[i] < finder->queue.query->selecting;
        is_kept |= keeps;
        is_excluded |= !keeps;
    }
    return tl_select_for_links(around, is_kept, is_excluded);
}

static tl_handle open_element(tl_sink *sink, tl_place place, const tl_element *element) {
    tl_finder *finder = (tl_finder *)sink;
    tl_handle handle = tl_stream_is_plain(&finder->stream, place.parent, element->name)
                           ? tl_stream_open_plain(&finder->stream, place.parent, element)
                           : tl_stream_open(sink, place, element);
    if (!handle)
        return 0;
    const tl_link_level *parent = level_of(finder, place.parent);
    tl_link_level *level = level_of(finder, handle);
    tl_candidate *candidate = tl_link_queue_enter(
        &finder->queue, parent, level, element, select_element(finder, parent->selection),
        tl_stream_at(&finder->stream, handle)->in_template);
    if (candidate)
        follow(finder, candidate, level, element);
    if (element->wraps_siblings)
        adopt_content(&finder->queue, level->candidate, parent->text_start);
    return finder->stream.context->status == TL_OK ? handle : 0;
}

static void close_element(tl_sink *sink, tl_handle element, const tl_token *end_tag,
                          uint64_t offset) {
    (void)end_tag, (void)offset;
    tl_finder *finder = (tl_finder *)sink;
    if (!finder->queue.open_count)
        return;
    const tl_link_level *level = level_of(finder, element);
    if (tl_link_queue_if_open(&finder->queue, level->candidate) &&
        tl_categories(tl_stream_at(&finder->stream, element)->name) & TL_IS_FORMATTING)
        finder->last_closed = level->candidate;
    tl_link_queue_leave(&finder->queue, level);
}

static void add_leaf(tl_sink *sink, tl_place place, const tl_token *token) {
    tl_finder *finder = (tl_finder *)sink;
    tl_link_queue *queue = &finder->queue;
    if (token->kind == TL_TOKEN_TEXT) {
        if (tl_link_queue_wants_text(queue, level_of(finder, place.parent)))
            tl_link_queue_add_text(queue, &queue->context->encoding, tl_token_content(token),
                                   token->decoding);
    } else if (token->kind == TL_TOKEN_COMMENT) {
        tl_candidate *comment = tl_link_queue_add_comment(queue, level_of(finder, place.parent),
                                                          token->raw, token->offset);
        if (comment)
            locate(finder, comment);
    }
}

/* A block leaves the formatting elements around it, and takes its content along. */
static void move_element(tl_sink *sink, tl_handle element, tl_place place) {
    tl_finder *finder = (tl_finder *)sink;
    tl_link_queue *queue = &finder->queue;
    tl_stream_move(sink, element, place);
    uint64_t start = level_of(finder, element)->text_start;
    if (finder->last_closed)
        tl_candidate_end_at(queue, tl_link_queue_at(queue, finder->last_closed), start);
    adopt_content(queue, finder->last_adopted, start);
    finder->last_closed = finder->last_adopted = 0;
}

static void add_attributes(tl_sink *sink, tl_handle handle, const tl_token *tag) {
    tl_finder *finder = (tl_finder *)sink;
    tl_stream_add_attributes(sink, handle, tag);
    /* It counts as an empty element of its own. */
    tl_element element = {.tag = tag, .offset = tag->offset, .name = tag->name, .is_empty = true};
    tl_link_level level = {.selection = level_of(finder, handle)->selection};
    tl_candidate *candidate = tl_query_may_name(finder->queue.query, element.name)
                                  ? tl_link_queue_consider(&finder->queue, &level, &element, false)
                                  : NULL;
    if (candidate)
        follow(finder, candidate, &level, &element);
}

bool tl_finder_init(tl_finder *finder, tl_context *context, tl_tokenizer *tokenizer,
                    const tl_link_query *query) {
    *finder = (tl_finder){.tokenizer = tokenizer, .deadline = UINT64_MAX};
    tl_link_queue_init(&finder->queue, context, query);
    if (!tl_stream_init(&finder->stream, context, query->program, sizeof(tl_link_level)))
        return false;
    finder->stream.sink.open = open_element;
    finder->stream.sink.close = close_element;
    finder->stream.sink.leaf = add_leaf;
    finder->stream.sink.move = move_element;
    finder->stream.sink.add_attributes = add_attributes;
    level_of(finder, 0)->selection = query->selecting ? TL_OUTSIDE : TL_SELECTED;
    return true;
}

void tl_finder_free(tl_finder *finder) {
    tl_stream_free(&finder->stream);
    tl_link_queue_free(&finder->queue);
    *finder = (tl_finder){0};
}
