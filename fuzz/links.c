/* The link finder, and the shortcut that resolves plain URLs. */
#include "harness.h"
#include "links/finder.h"
#include "links/plain_url.h"

static void note_url(job *j, tl_bytes reference) {
    tl_base_url base = tl_split_base_url(TL_LITERAL("https://example.org/a/b?c#d"));
    tl_buffer url = {0};
    if (tl_join_plain_url(&base, reference, &url)) {
        for (size_t i = 0; i < url.length; i++)
            CHECK(url.data[i] > ' ' && url.data[i] < 0x7F);
        tl_base_url parts = tl_split_base_url(tl_buffer_bytes(&url));
        CHECK(parts.path_start <= parts.directory_end && parts.query_end <= url.length);
    } else {
        url.length = 0;
    }
    note_buffer(j, &url);
}

static void take_finished(job *j, tl_finder *finder) {
    uint64_t number = finder->first;
    for (; number < finder->next; number++) {
        const tl_candidate *found = tl_finder_at(finder, number);
        if (found->flags & TL_CANDIDATE_OPEN)
            break;
        tl_bytes markup = tl_candidate_markup(finder, found);
        CHECK(found->values.start <= found->values.end && found->values.end <= markup.length);
        note(found->offset << 32 | found->line << 20 | found->column << 8 | found->flags);
        note_bytes(markup);
        tl_bytes text = tl_candidate_text(finder, found);
        CHECK(!text.length ||
              tl_starts_with_ignoring_case(tl_candidate_text_and_more(finder, found), text));
        note_bytes(text);
        note_url(j, (tl_bytes){markup.data + found->values.start,
                               found->values.end - found->values.start});
    }
    tl_finder_drop(finder, (size_t)(number - finder->first));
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
            take_finished(j, finder);
    }
    builder->free(builder);
    if (is_running(j))
        CHECK(finder->first == finder->next);
    else
        forget_notes();
}

void run_target(job *j) {
    const uint8_t *choices = j->settings.choices;
    const tl_bytes any = TL_LITERAL("");
    const tl_link_rule rules[] = {
        {TL_LITERAL("a"), TL_LITERAL("href"), TL_A, TL_ROLE_ATTRIBUTE},
        {TL_LITERAL("a"), TL_LITERAL("id"), TL_A, TL_ROLE_ATTRIBUTE},
        {TL_LITERAL("img"), TL_LITERAL("srcset"), TL_IMG, TL_ROLE_ATTRIBUTE},
        {TL_LITERAL("x-a"), TL_LITERAL("a"), TL_NO_NAME, TL_ROLE_ATTRIBUTE},
        {TL_LITERAL("style"), any, TL_STYLE, TL_ROLE_BODY},
        {TL_LITERAL("base"), TL_LITERAL("href"), TL_BASE, TL_ROLE_DIRECTIVE},
        {TL_LITERAL("b"), any, TL_B, TL_ROLE_BODY},
        {any, TL_LITERAL("id"), TL_NO_NAME, TL_ROLE_ATTRIBUTE},
    };
    tl_link_query query = {.rules = rules,
                           .rule_count = COUNT(rules) - choices[2] % 4,
                           .program = choices[2] & 4 ? streaming_program(choices[1]) : NULL,
                           .selecting = choices[2] & 4 ? choices[2] / 64 : 0,
                           .wants_data = choices[2] & 8,
                           .wants_comments = choices[2] & 16};
    tl_link_query_index(&query);
    j->settings.fragment = 0;
    j->context.reporter = (tl_reporter){0};
    if (choices[0] % 4 == 0)
        choose_grammar(j, choices[0] / 4);
    tl_finder finder;
    if (tl_finder_init(&finder, &j->context, &j->tokenizer, &query))
        find(j, &finder);
    tl_finder_free(&finder);
}
