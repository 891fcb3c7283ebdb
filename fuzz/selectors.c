/* Selectors over a tree, where a search must agree with asking each element; and over a stream. */
#include "select/tree.h"
#include "sinks.h"
#include "stream/stream.h"

enum { MOST_ASKED = 200 };

static void compare_with_each(job *j, const tl_dom *dom, const tl_program *program,
                              const tl_selection *selection, tl_knowledge *known) {
    size_t found = 0;
    tl_node_id id = TL_DOCUMENT, closest;
    for (int asked = 0; asked < MOST_ASKED; asked++) {
        if (!(id = tl_dom_following_outside_templates(dom, id, TL_DOCUMENT))) {
            CHECK(found == selection->count);
            return;
        }
        if (dom->nodes[id].kind != TL_NODE_ELEMENT)
            continue;
        if (!require(j, tl_select_closest(dom, program, id, asked % 2, known, &closest)))
            return;
        bool is_selected = found < selection->count && selection->nodes[found] == id;
        CHECK(is_selected == (closest == id));
        found += is_selected;
        note(closest);
    }
}

static void search_tree(job *j, const tl_program *program) {
    tl_dom dom;
    tl_selection all = {0}, first = {0};
    if (parse_tree(j, &dom) && require(j, tl_select(&dom, program, TL_DOCUMENT, SIZE_MAX, &all))) {
        tl_knowledge known = {0};
        compare_with_each(j, &dom, program, &all, &known);
        tl_knowledge_clear(&known);
        tl_node_id scope = all.count ? all.nodes[all.count / 2] : TL_DOCUMENT;
        if (require(j, tl_select(&dom, program, scope, 1, &first)))
            note(first.count ? first.nodes[0] : 0);
    }
    tl_free(all.nodes);
    tl_free(first.nodes);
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
