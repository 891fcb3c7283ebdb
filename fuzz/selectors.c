/* Selectors over a tree, where a search must agree with an indexed one, with asking each element,
 * and with stopping early as an Extractor does; and over a stream. */
#include "dom/build.h"
#include "dom/serialize.h"
#include "select/unfinished.h"
#include "sinks.h"
#include "stream/stream.h"

enum { MOST_ASKED = 200 };
/* The bits of the third choice. */
enum { STREAMS = 1, STOPS_EARLY = 2, TAKES_SHARES = 4, IN_SLICES = 8 };

static bool gives_elements_under_scope(const tl_program *program) {
    for (size_t i = 0; i < program->clause_count; i++)
        if (program->clauses[i].outcome != TL_GIVES_ELEMENT)
            return false;
    return !program->uses_scope;
}

static void compare_with_each(job *j, tl_search search, const tl_selection *selection) {
    const tl_dom *dom = search.dom;
    size_t found = 0;
    tl_node_id id = TL_DOCUMENT, closest;
    for (int asked = 0; asked < MOST_ASKED; asked++) {
        if (!(id = tl_dom_following_outside_templates(dom, id, TL_DOCUMENT))) {
            CHECK(found == selection->count);
            return;
        }
        search.scope = id;
        if (dom->nodes[id].kind != TL_NODE_ELEMENT)
            continue;
        if (!require(j, tl_select_closest(&search, asked % 2, &closest)))
            return;
        bool is_selected = found < selection->count && selection->matches[found].node == id;
        CHECK(is_selected == (closest == id));
        found += is_selected;
        tl_search afresh = search;
        afresh.known = NULL;
        tl_node_id expected;
        if (!require(j, tl_select_closest(&afresh, asked % 2, &expected)))
            return;
        CHECK(closest == expected);
        note(closest);
    }
}

/* Leaves in `plain` what a first search finds. One with every index, and all that earlier searches
 * have found out, must find the same. */
static void search_twice(job *j, tl_search search, tl_selection *plain) {
    tl_catalog empty = {0};
    tl_selection indexed = {0};
    tl_search first = search;
    first.catalog = &empty;
    first.known = NULL;
    if (require(j, tl_select(&first, plain)) && require(j, tl_select(&search, &indexed))) {
        CHECK(plain->count == indexed.count);
        for (size_t i = 0; i < plain->count; i++) {
            tl_match match = plain->matches[i];
            CHECK(match.node == indexed.matches[i].node);
            CHECK(match.outcome == indexed.matches[i].outcome);
            note(match.node);
            if (match.outcome >= TL_FIRST_TEST)
                note_bytes(tl_matched_attribute(search.dom, search.program, match, &j->scratch));
        }
    }
    tl_free(indexed.matches);
    tl_catalog_free(&empty);
}

static void search_tree(job *j, const tl_program *program) {
    tl_dom dom;
    tl_catalog catalog = {.spent = {UINT32_MAX, UINT32_MAX, UINT32_MAX}};
    tl_knowledge known = {0};
    tl_selection found = {0};
    tl_search search = {
        .dom = &dom, .program = program, .most = SIZE_MAX, .catalog = &catalog, .known = &known};
    if (parse_tree(j, &dom)) {
        search_twice(j, search, &found);
        if (is_running(j) && gives_elements_under_scope(program))
            compare_with_each(j, search, &found);
        for (search.scope = 1; search.scope < dom.count && is_running(j);
             search.scope += search.scope / 2 + 1) {
            if (j->settings.choices[2] & TAKES_SHARES)
                known.steps = UINT32_MAX;
            search.most = search.most == 1 ? SIZE_MAX : 1;
            if (dom.nodes[search.scope].kind == TL_NODE_ELEMENT)
                search_twice(j, search, &found);
        }
    }
    tl_free(found.matches);
    tl_knowledge_clear(&known);
    tl_catalog_free(&catalog);
    tl_dom_free(&dom);
}

/* All that the match gives, and more. */
static void describe(job *j, const tl_dom *dom, const tl_program *program, tl_match match,
                     tl_buffer *out) {
    if (match.outcome >= TL_FIRST_TEST)
        tl_buffer_append(out, tl_matched_attribute(dom, program, match, &j->scratch));
    else
        tl_dom_serialize(dom, match.node, false, out);
    require(j, !out->failed && !j->scratch.failed);
}

static bool is_exempt(const tl_token *token) {
    return token->kind == TL_TOKEN_START_TAG &&
           (token->name == TL_HTML || token->name == TL_BODY || token->name == TL_FRAMESET);
}

/* Looks after each token, as with slices. Returns the first answer. */
static tl_match look_until_final(job *j, const tl_dom *dom, const tl_program *program,
                                 tl_builder *builder) {
    tl_match match = {0};
    tl_token token;
    for (int looks = 0;
         !match.node && looks < MOST_ASKED && tl_tokenizer_next(&j->tokenizer, &token); looks++) {
        builder->process(builder, &token);
        if (!is_running(j) || !require(j, tl_select_final(dom, program, &match)))
            break;
    }
    return match;
}

/* What was final must be what the whole tree gives. */
static void compare_with_the_end(job *j, const tl_dom *dom, const tl_program *program,
                                 tl_builder *builder) {
    tl_match early = j->settings.choices[2] & IN_SLICES
                         ? look_until_final(j, dom, program, builder)
                         : tl_build_until_final(dom, program, &j->tokenizer, builder);
    tl_buffer before = {0}, after = {0};
    bool must_agree = is_running(j) && early.node;
    if (must_agree)
        describe(j, dom, program, early, &before);
    for (tl_token token; is_running(j) && tl_tokenizer_next(&j->tokenizer, &token);) {
        must_agree &= !is_exempt(&token);
        builder->process(builder, &token);
    }
    tl_catalog catalog = {0};
    tl_selection found = {0};
    tl_search search = {.dom = dom, .program = program, .most = 1, .catalog = &catalog};
    if (must_agree && is_running(j) && require(j, tl_select(&search, &found))) {
        CHECK(found.count && found.matches->outcome == early.outcome);
        describe(j, dom, program, *found.matches, &after);
        CHECK(!is_running(j) || tl_equal(tl_buffer_bytes(&before), tl_buffer_bytes(&after)));
    }
    tl_free(found.matches);
    tl_catalog_free(&catalog);
    tl_buffer_free(&before);
    tl_buffer_free(&after);
}

static void stop_early(job *j, const tl_program *program) {
    tl_dom dom;
    tl_dom_sink sink;
    j->chunk_size = 0;
    if (require(j, tl_dom_init(&dom, &j->context, j->markup))) {
        tl_dom_sink_init(&sink, &dom);
        tl_builder *builder = start_builder(j, &sink.sink);
        if (builder && feed(j))
            compare_with_the_end(j, &dom, program, builder);
        if (builder)
            builder->free(builder);
        tl_dom_sink_finish(&sink);
    }
    tl_dom_free(&dom);
}

static tl_handle open_and_note(tl_sink *sink, tl_place place, const tl_element *element) {
    const tl_stream *stream = (tl_stream *)sink;
    tl_handle handle = tl_stream_open(sink, place, element);
    CHECK(handle || stream->context->status != TL_OK);
    for (size_t i = 0; handle && i < stream->matched_count; i++)
        note(handle << 32 | stream->matched[i]);
    return handle;
}

static void search_stream(job *j, const tl_program *program) {
    tl_stream stream;
    if (tl_stream_init(&stream, &j->context, program, 0)) {
        stream.sink.open = open_and_note;
        build(j, start_builder(j, &stream.sink));
    }
    tl_stream_free(&stream);
}

void run_target(job *j) {
    const uint8_t *choices = j->settings.choices;
    if (choices[0] % 4 == 0)
        choose_grammar(j, choices[0] / 4);
    if (choices[2] & STREAMS)
        search_stream(j, streaming_program(choices[1]));
    else if (choices[2] & STOPS_EARLY)
        stop_early(j, tree_program(choices[1]));
    else
        search_tree(j, tree_program(choices[1]));
}
