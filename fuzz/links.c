/* The link finder, the walk that does the same on a tree, and the reading of candidates' content.
 */
#include "links/finder.h"
#include "links/walk.h"
#include "sinks.h"

static void take_finished(job *j, tl_link_queue *queue) {
    uint64_t number = queue->first;
    for (; number < queue->next; number++) {
        const tl_candidate *found = tl_link_queue_at(queue, number);
        if (found->flags & TL_CANDIDATE_OPEN)
            break;
        tl_bytes markup = tl_candidate_markup(queue, found);
        CHECK(found->values.start <= found->values.end && found->values.end <= markup.length);
        note(found->offset << 32 | found->line << 20 | found->column << 8 | found->flags);
        note_bytes(markup);
        tl_bytes content = tl_candidate_content(queue, found);
        CHECK(!content.length ||
              tl_starts_with_ignoring_case(tl_candidate_content_and_more(queue, found), content));
        tl_buffer text = {0};
        tl_read_content(content, found->look, (tl_content_reading)(number % 4), &text);
        CHECK(text.failed || !text.length || !memchr(text.data, 0, text.length));
        note_buffer(j, &text);
    }
    tl_link_queue_drop(queue, (size_t)(number - queue->first));
}

/* A client takes candidates once a chunk is read, so how many wait depends on the chunks. */
static void find(job *j, tl_finder *finder) {
    tl_builder *builder = start_builder(j, &finder->stream.sink);
    if (!builder)
        return;
    while (feed(j)) {
        for (tl_token token; tl_finder_read(finder, builder, &token);) {
            tl_finder_see(finder, &token);
            builder->process(builder, &token);
        }
        if (is_running(j))
            take_finished(j, &finder->queue);
    }
    builder->free(builder);
    if (is_running(j))
        CHECK(finder->queue.first == finder->queue.next);
    else
        forget_notes();
}

static void walk(job *j, const tl_link_query *query) {
    tl_dom dom;
    if (parse_tree(j, &dom)) {
        const tl_node_id kept[] = {3, 5, 8}, excluded[] = {4, 9};
        tl_link_scope scope = {
            query->selecting, {kept, COUNT(kept)}, {excluded, COUNT(excluded)}, 0};
        tl_link_queue queue;
        tl_link_queue_init(&queue, &j->context, query);
        tl_walk_for_links(&queue, &dom, TL_DOCUMENT, &scope);
        if (is_running(j)) {
            CHECK(!queue.open_count);
            take_finished(j, &queue);
            note(tl_count_directives(query, &dom, 0));
        }
        tl_link_queue_free(&queue);
    }
    tl_dom_free(&dom);
}

void run_target(job *j) {
    const uint8_t *choices = j->settings.choices;
    const tl_bytes any = TL_LITERAL("");
    tl_url_place places[] = {
        {.tag = TL_LITERAL("a"), .attribute = TL_LITERAL("href")},
        {.tag = TL_LITERAL("a"), .attribute = TL_LITERAL("id")},
        {.tag = TL_LITERAL("img"), .attribute = TL_LITERAL("srcset"), .syntax = TL_SRCSET},
        {.tag = TL_LITERAL("x-a"), .attribute = TL_LITERAL("a")},
        {.tag = any,
         .attribute = TL_LITERAL("class"),
         .if_attribute = TL_LITERAL("id"),
         .if_value = TL_LITERAL("a")},
        {.tag = any, .attribute = TL_LITERAL("style"), .syntax = TL_CSS},
        {.tag = any, .attribute = any, .is_only_in_svg = true},
        {.tag = any, .attribute = TL_LITERAL("id")},
    };
    tl_link_rule rules[] = {
        {.tag = TL_LITERAL("style"), .attribute = any},
        {.tag = TL_LITERAL("base"), .attribute = TL_LITERAL("href")},
        {.tag = TL_LITERAL("b"), .attribute = any},
        {.tag = TL_LITERAL("link"), .attribute = any},
    };
    tl_url_table table = {0};
    tl_url_table_index(&table, places, COUNT(places) - choices[2] % 4);
    tl_link_query query = {.table = &table,
                           .rules = rules,
                           .rule_count = COUNT(rules) - choices[2] % 4,
                           .program = choices[2] & 4 ? streaming_program(choices[1]) : NULL,
                           .selecting = choices[2] & 4 ? choices[2] / 64 : 0,
                           .wants_data = choices[2] & 8,
                           .wants_all_text = choices[2] & 32,
                           .wants_comments = choices[2] & 16};
    tl_link_query_index(&query);
    j->settings.fragment = 0;
    j->context.reporter = (tl_reporter){0};
    if (choices[0] % 4 == 1) {
        walk(j, &query);
        return;
    }
    if (choices[0] % 4 == 0)
        choose_grammar(j, choices[0] / 4);
    tl_finder finder;
    if (tl_finder_init(&finder, &j->context, &j->tokenizer, &query))
        find(j, &finder);
    tl_finder_free(&finder);
}
