/* Selectors over a tree, where a search must agree with an indexed one and with asking each
 * element; and over a stream. */
#include "select/tree.h"
#include "sinks.h"
#include "stream/stream.h"

enum { MOST_ASKED = 200 };

static bool gives_elements_under_scope(const tl_program *program) {
    for (size_t i = 0; i < program->clause_count; i++)
        if (program->clauses[i].outcome != TL_GIVES_ELEMENT)
            return false;
    for (size_t i = TL_FIRST_TEST; i < program->test_count; i++)
        if (program->tests[i].uses_scope)
            return false;
    return true;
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
        for (search.scope = 1; search.scope < dom.count && is_running(j); search.scope *= 2) {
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
    if (choices[2] & 1)
        search_stream(j, streaming_program(choices[1]));
    else
        search_tree(j, tree_program(choices[1]));
}
