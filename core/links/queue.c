#include "links/queue.h"

#include "tokenizer/decode.h"

enum { USUAL_CANDIDATES = 256, USUAL_MARKUP = 48 << 10, USUAL_TEXT = 16 << 10 };

void tl_link_queue_init(tl_link_queue *queue, tl_context *context, const tl_link_query *query) {
    *queue = (tl_link_queue){
        .first = 1, .next = 1, .first_stored = 1, .query = query, .context = context};
    /* Room for a usual page saves growing step by step. A failure shows at the first use. */
    tl_buffer_reserve(&queue->markup.kept, USUAL_MARKUP);
    tl_buffer_reserve(&queue->text.kept, USUAL_TEXT);
}

void tl_link_queue_free(tl_link_queue *queue) {
    tl_free(queue->candidates);
    tl_buffer_free(&queue->markup.kept);
    tl_buffer_free(&queue->text.kept);
    tl_buffer_free(&queue->scratch);
    *queue = (tl_link_queue){0};
}

static void check_memory(tl_link_queue *queue) {
    if (TL_UNLIKELY(queue->markup.kept.failed || queue->text.kept.failed || queue->scratch.failed))
        tl_fail(queue->context, TL_OUT_OF_MEMORY);
}

/* Content */

static void add_mark(tl_link_queue *queue, uint8_t kind, tl_look look) {
    const uint8_t mark[] = {0, kind, (uint8_t)look, (uint8_t)(look >> 8)};
    tl_buffer_append(&queue->text.kept, (tl_bytes){mark, kind == TL_MARK_ENTER ? 4 : 2});
    check_memory(queue);
}

void tl_link_queue_add_text(tl_link_queue *queue, const tl_encoding *encoding, tl_bytes raw,
                            unsigned decoding) {
    /* NUL is ours: where a builder would keep it, it becomes U+FFFD. */
    tl_decode(encoding, raw, decoding & ~(unsigned)TL_DECODE_KEEP_NUL, &queue->text.kept);
    check_memory(queue);
}

static tl_look look_of(tl_link_queue *queue, const tl_element *element) {
    tl_bytes tag = element->tag ? element->tag->raw : TL_LITERAL("");
    return tl_look_of(queue->context, element->name, element->space, tag, &queue->scratch);
}

/* Without its attributes. Nearly every candidate that has content is of one name. */
static tl_look usual_look_of(tl_link_queue *queue, const tl_element *element) {
    if (element->name != queue->last.name || element->space != queue->last.space) {
        queue->last.name = element->name;
        queue->last.space = element->space;
        queue->last.look = tl_look_of(queue->context, element->name, element->space, TL_LITERAL(""),
                                      &queue->scratch);
    }
    return queue->last.look;
}

void tl_link_queue_mark(tl_link_queue *queue, const tl_link_level *parent, tl_link_level *level,
                        const tl_element *element) {
    level->is_hidden = parent->is_hidden;
    if (parent->is_hidden)
        return;
    tl_look look = look_of(queue, element);
    level->is_hidden = tl_look_hides_contents(look) && !queue->query->wants_all_text;
    level->arranges_children = tl_look_arranges_children(look);
    /* Unmarked, a plain element may be misnested and do no harm. */
    level->is_marked = look || parent->arranges_children || element->name == TL_IMG;
    if (!level->is_marked)
        return;
    add_mark(queue, TL_MARK_ENTER, look);
    tl_attribute alt;
    if (element->name == TL_IMG && element->is_empty && element->tag &&
        tl_find_attribute(queue->context, element->tag->raw, TL_LITERAL("alt"), &queue->scratch,
                          &alt)) {
        add_mark(queue, TL_MARK_ALT, 0);
        tl_link_queue_add_text(queue, &queue->context->encoding, alt.value, TL_DECODE_ATTRIBUTE);
    }
}

void tl_candidate_end_at(const tl_link_queue *queue, tl_candidate *candidate, uint64_t end) {
    uint64_t length = end > candidate->text_start ? end - candidate->text_start : 0;
    bool may_be_long = candidate->flags & TL_CANDIDATE_RAW || queue->query->wants_all_text;
    uint64_t most = may_be_long ? UINT32_MAX : TL_LONGEST_CONTENT;
    if (length > most) {
        const uint8_t *text = tl_tape_bytes(&queue->text, candidate->text_start, 1).data;
        for (length = most; length && (text[length] & 0xC0) == 0x80;)
            length--; /* to the start of a character */
        candidate->flags |= TL_CANDIDATE_CUT;
    }
    candidate->text_length = (uint32_t)length;
}

void tl_link_queue_finish(tl_link_queue *queue, uint64_t number, uint8_t flags) {
    tl_candidate *candidate = tl_link_queue_if_open(queue, number);
    if (!candidate)
        return;
    tl_candidate_end_at(queue, candidate, tl_tape_end(&queue->text));
    candidate->flags = (candidate->flags & ~TL_CANDIDATE_OPEN) | flags;
    queue->open_count--;
}

void tl_link_queue_leave(tl_link_queue *queue, const tl_link_level *level) {
    tl_link_queue_finish(queue, level->candidate, 0);
    if (queue->open_count && level->is_marked)
        add_mark(queue, TL_MARK_LEAVE, 0);
}

static void start_collecting(tl_link_queue *queue, tl_candidate *candidate, tl_link_level *level,
                             const tl_element *element) {
    candidate->flags |= TL_CANDIDATE_OPEN;
    if (element->space == TL_NAMESPACE_HTML &&
        (tl_categories(element->name) & TL_IS_RAW_TEXT ||
         (element->name == TL_NOSCRIPT && queue->context->scripting)))
        candidate->flags |= TL_CANDIDATE_RAW;
    if (element->origin != TL_FROM_ADOPTION && !queue->open_count)
        queue->text_floor = candidate->text_start;
    queue->open_count++;
    level->candidate = queue->next - 1;
    level->is_hidden = false;
    level->arranges_children = tl_look_arranges_children(candidate->look);
}

/* Candidates */

static tl_candidate *enqueue(tl_link_queue *queue, tl_bytes markup, uint64_t offset) {
    size_t index = (size_t)(queue->next - queue->first_stored);
    if (!TL_RESERVE(queue->candidates, queue->capacity, index ? index + 1 : USUAL_CANDIDATES)) {
        tl_fail(queue->context, TL_OUT_OF_MEMORY);
        return NULL;
    }
    if (markup.length > UINT32_MAX) {
        tl_fail(queue->context, TL_TOO_MUCH_HELD_BACK);
        return NULL;
    }
    tl_candidate *candidate = &queue->candidates[index];
    static const tl_candidate blank;
    *candidate = blank;
    candidate->offset = offset;
    candidate->markup_start = tl_tape_end(&queue->markup);
    candidate->markup_length = (uint32_t)markup.length;
    candidate->text_start = tl_tape_end(&queue->text);
    candidate->text_floor = queue->text_floor;
    tl_buffer_append(&queue->markup.kept, markup);
    check_memory(queue);
    if (queue->context->status != TL_OK)
        return NULL;
    queue->next++;
    return candidate;
}

tl_candidate *tl_link_queue_consider(tl_link_queue *queue, tl_link_level *level,
                                     const tl_element *element, bool in_template) {
    tl_url_holder holder = {queue->context, element->tag->raw, element->name,
                            element->space, &queue->scratch,   NULL};
    tl_link_values values = {0};
    tl_find_link_values(queue->query, &holder, level->selection == TL_SELECTED,
                        element->space == TL_NAMESPACE_HTML && !in_template, &values);
    check_memory(queue);
    bool is_link = values.has_urls || values.has_body;
    tl_candidate *candidate =
        is_link || values.is_directive ? enqueue(queue, holder.tag, element->offset) : NULL;
    if (!candidate)
        return NULL;
    candidate->values = values;
    candidate->space = element->space;
    candidate->flags = (is_link ? TL_CANDIDATE_LINK : 0) |
                       (values.is_directive ? TL_CANDIDATE_DIRECTIVE : 0) |
                       (values.has_body ? TL_CANDIDATE_BODY : 0) |
                       (element->origin == TL_FROM_TAG ? 0 : TL_CANDIDATE_COPY);
    if (!values.has_body && (!queue->query->wants_data || element->is_empty))
        return candidate;
    /* A frame or a video has no text. Otherwise an element's own hiding does not count, so of its
     * attributes only the style can matter. */
    candidate->look = usual_look_of(queue, element);
    bool has_no_text = candidate->look & (TL_LOOK_UNRENDERED | TL_LOOK_FALLBACK);
    if (has_no_text && !values.has_body && !queue->query->wants_all_text)
        return candidate;
    if (values.has_style)
        candidate->look = look_of(queue, element);
    start_collecting(queue, candidate, level, element);
    check_memory(queue);
    return candidate;
}

/* Sitemaps and feeds wrap a URL in a CDATA section, which to HTML is a comment. */
static bool add_section_to_body(tl_link_queue *queue, tl_bytes comment) {
    const tl_candidate *latest = tl_link_queue_if_open(queue, queue->next - 1);
    tl_bytes start = TL_LITERAL("<![CDATA["), end = TL_LITERAL("]]>");
    if (!latest || !(latest->flags & TL_CANDIDATE_BODY) ||
        comment.length < start.length + end.length)
        return false;
    tl_bytes text = {comment.data + start.length, comment.length - start.length - end.length};
    if (memcmp(comment.data, start.data, start.length) != 0 ||
        memcmp(text.data + text.length, end.data, end.length) != 0)
        return false;
    tl_link_queue_add_text(queue, &queue->context->encoding, text, TL_DECODE_CDATA);
    return true;
}

tl_candidate *tl_link_queue_add_comment(tl_link_queue *queue, const tl_link_level *level,
                                        tl_bytes markup, uint64_t offset) {
    if (tl_link_queue_wants_text(queue, level) && add_section_to_body(queue, markup))
        return NULL;
    if (!queue->query->wants_comments || level->selection != TL_SELECTED)
        return NULL;
    tl_candidate *candidate = enqueue(queue, markup, offset);
    if (candidate)
        candidate->flags = TL_CANDIDATE_COMMENT;
    return candidate;
}

tl_bytes tl_candidate_markup(const tl_link_queue *queue, const tl_candidate *candidate) {
    return tl_tape_bytes(&queue->markup, candidate->markup_start, candidate->markup_length);
}

tl_bytes tl_candidate_content(const tl_link_queue *queue, const tl_candidate *candidate) {
    return tl_tape_bytes(&queue->text, candidate->text_start, candidate->text_length);
}

tl_bytes tl_candidate_content_and_more(const tl_link_queue *queue, const tl_candidate *candidate) {
    uint64_t wanted = 2 * (uint64_t)candidate->text_length;
    uint64_t available = tl_tape_end(&queue->text) - candidate->text_start;
    return tl_tape_bytes(&queue->text, candidate->text_start,
                         wanted < available ? wanted : available);
}

void tl_link_queue_drop(tl_link_queue *queue, size_t count) {
    queue->first += count;
    size_t live = (size_t)(queue->next - queue->first);
    const tl_candidate *front = live ? tl_link_queue_at(queue, queue->first) : NULL;
    tl_tape_drop_before(&queue->markup, front ? front->markup_start : tl_tape_end(&queue->markup));
    tl_tape_drop_before(&queue->text, front ? front->text_floor : queue->text_floor);
    if (!tl_is_worth_moving(queue->first - queue->first_stored, live))
        return;
    if (front)
        memmove(queue->candidates, front, live * sizeof *front);
    queue->first_stored = queue->first;
}
