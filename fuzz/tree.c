#include "dom/build.h"
#include "dom/noscript.h"
#include "dom/outline.h"
#include "dom/serialize.h"
#include "dom/splice.h"
#include "dom/text.h"
#include "markup/escape.h"
#include "markup/tag_edit.h"
#include "sinks.h"
#include "whatwg/whatwg.h"

/* As the binding does for a grammar's tree. */
static bool declare_traits(tl_dom *dom) {
    return tl_dom_declare(dom, TL_BR, TL_NODE_VOID) && tl_dom_declare(dom, TL_IMG, TL_NODE_VOID) &&
           tl_dom_declare(dom, TL_SCRIPT, TL_NODE_RAW_TEXT);
}

static bool parse(job *j, tl_dom *dom, bool confines_noscript) {
    if (!require(j,
                 tl_dom_init(dom, &j->context, j->markup) && (!j->grammar || declare_traits(dom))))
        return false;
    tl_dom_sink sink;
    tl_dom_sink_init(&sink, dom);
    tl_builder *builder = start_builder(j, &sink.sink);
    if (builder && confines_noscript)
        tl_whatwg_confine_noscript(builder, (tl_noscript_client){0});
    build(j, builder);
    tl_dom_sink_finish(&sink);
    return is_running(j);
}

bool parse_tree(job *j, tl_dom *dom) {
    return parse(j, dom, false);
}

static void check_nodes(const tl_dom *dom) {
    size_t count = 0;
    for (tl_node_id id = 0; (id = tl_dom_following(dom, id, TL_DOCUMENT));) {
        const tl_node *node = &dom->nodes[id];
        CHECK(++count < dom->count);
        CHECK(node->start <= node->end && node->end <= dom->source.length);
        CHECK(!node->first_child || dom->nodes[node->first_child].parent == id);
        CHECK(node->next ? dom->nodes[node->next].previous == id &&
                               dom->nodes[node->next].parent == node->parent
                         : tl_dom_last_child(dom, node->parent) == id);
        note((uint64_t)node->start << 32 | node->end);
    }
}

static void read_tree(job *j, const tl_dom *dom) {
    tl_buffer out = {0};
    check_nodes(dom);
    tl_dom_serialize(dom, TL_DOCUMENT, true, &out);
    note_buffer(j, &out);
    tl_dom_readable_text(dom, TL_DOCUMENT, &(tl_reading){.keeps_hidden = dom->count % 2}, &out);
    note_buffer(j, &out);
    tl_dom_outline(dom, true, SIZE_MAX, &out);
    note_buffer(j, &out);
    note_bytes(tl_dom_text(dom, TL_DOCUMENT, &j->scratch));
}

static void encode(void *client, tl_bytes utf8, bool may_use_references, tl_buffer *out) {
    (void)client, (void)may_use_references;
    tl_buffer_append(out, utf8);
}

static void splice(job *j, const tl_dom *dom, bool is_edited) {
    tl_splicing splicing = {.explicitness = j->settings.choices[1] % 3, .encode = encode};
    tl_dom_splice(dom, &splicing);
    CHECK(is_edited || splicing.output.failed ||
          tl_equal(tl_buffer_bytes(&splicing.output), j->markup));
    note_buffer(j, &splicing.output);
    tl_buffer_free(&splicing.copies);
}

static void insert_text(job *j, tl_dom *dom, tl_history *history, tl_where where, tl_node_id id) {
    tl_bytes text = TL_LITERAL("\namp;");
    tl_node_id made = tl_dom_create(dom, TL_NODE_TEXT);
    if (!require(j, made && tl_dom_own(dom, made, text)))
        return;
    dom->nodes[made].flags |= TL_NODE_RETAGGED;
    dom->nodes[made].decoding = TL_DECODE_DATA;
    dom->owned[dom->nodes[made].owned].inner_end = (uint32_t)text.length;
    tl_dom_put(dom, history, where, id, &made, 1);
}

static void set_attribute(job *j, tl_bytes tag, tl_bytes name, tl_buffer *out) {
    tl_buffer value = {0};
    tl_attribute existing;
    tl_escape_value(&j->context, TL_LITERAL("a \"b' &amp; {{ c }}>"), tag, &value);
    bool exists = tl_find_attribute(&j->context, tag, name, &j->scratch, &existing);
    tl_tag_set_attribute(&j->context, tag, exists ? &existing : NULL, name, tl_buffer_bytes(&value),
                         out);
    out->failed |= value.failed;
    tl_buffer_free(&value);
}

enum {
    REMOVE,
    MOVE,
    UNWRAP,
    INSERT,
    SET_ATTRIBUTE,
    REMOVE_ATTRIBUTE,
    RENAME_ATTRIBUTE,
    RENAME,
    EDITS
};

static void edit_tag(job *j, tl_dom *dom, tl_node_id id, unsigned edit) {
    tl_bytes tag = tl_dom_tag(dom, id), name = TL_LITERAL("a");
    tl_buffer out = {0};
    if (edit == SET_ATTRIBUTE) {
        set_attribute(j, tag, name, &out);
    } else if (edit == REMOVE_ATTRIBUTE) {
        tl_tag_remove_attribute(&j->context, tag, name, &out);
    } else if (edit == RENAME_ATTRIBUTE) {
        tl_tag_rename_attribute(&j->context, tag, name, TL_LITERAL("id"), &out);
    } else {
        tl_tag_rename(&j->context, tag, TL_LITERAL("span"), &out);
        dom->nodes[id].name = TL_SPAN;
        dom->nodes[id].flags |= TL_NODE_NEW_END_TAG;
    }
    if (require(j, !out.failed && tl_dom_own(dom, id, tl_buffer_bytes(&out))))
        dom->nodes[id].flags |= TL_NODE_RETAGGED;
    tl_buffer_free(&out);
}

static bool is_in_tree(const tl_dom *dom, tl_node_id wanted) {
    tl_node_id id = TL_DOCUMENT;
    while ((id = tl_dom_following(dom, id, TL_DOCUMENT)) && id != wanted)
        continue;
    return id != 0;
}

static void edit_tree(job *j, tl_dom *dom, tl_history *history) {
    static const tl_where places[] = {TL_PUT_BEFORE, TL_PUT_AFTER, TL_PUT_INSTEAD,
                                      TL_PUT_FIRST,  TL_PUT_LAST,  TL_PUT_AS_CONTENT};
    tl_history_begin(history, dom);
    uint32_t random = j->settings.choices[1] << 8 | j->settings.choices[2];
    for (int i = 0; i < 4 && is_running(j); i++) {
        random = random * 1664525 + 1013904223;
        tl_node_id id = (tl_node_id)((random >> 8) % dom->count);
        unsigned edit = (random >> 24) % EDITS;
        if (!is_in_tree(dom, id))
            continue;
        bool is_element = dom->nodes[id].kind == TL_NODE_ELEMENT;
        tl_node_id parent = dom->nodes[id].parent;
        if (edit == REMOVE)
            tl_dom_put(dom, history, TL_PUT_INSTEAD, id, NULL, 0);
        else if (edit == INSERT)
            insert_text(j, dom, history, places[(random >> 4) % (is_element ? 6 : 3)], id);
        else if (edit == MOVE || !is_element)
            tl_dom_put(dom, history, parent ? TL_PUT_BEFORE : TL_PUT_LAST, parent, &id, 1);
        else if (edit == UNWRAP)
            tl_dom_put(dom, history, TL_PUT_CHILDREN_INSTEAD, id, NULL, 0);
        else
            edit_tag(j, dom, id, edit);
    }
}

static void compare_outlines(job *j, const tl_dom *dom, const tl_dom *twin) {
    bool is_alike = tl_dom_is_spelled_alike(dom, twin);
    tl_buffer one = {0}, other = {0};
    note(is_alike);
    tl_dom_outline(dom, true, SIZE_MAX, &one);
    tl_dom_outline(twin, true, SIZE_MAX, &other);
    if (require(j, !one.failed && !other.failed))
        CHECK(!is_alike || tl_equal(tl_buffer_bytes(&one), tl_buffer_bytes(&other)));
    tl_buffer_free(&one);
    tl_buffer_free(&other);
}

static void splice_twin(job *j, const tl_dom *dom, const tl_history *history) {
    tl_dom twin;
    tl_node_id stuck;
    j->context.reporter = (tl_reporter){0};
    if (parse(j, &twin, true)) {
        tl_replay outcome = tl_dom_replay(dom, history, &twin, &stuck);
        note(outcome);
        if (require(j, outcome != TL_REPLAY_OUT_OF_MEMORY) && outcome == TL_REPLAYED) {
            check_nodes(&twin);
            compare_outlines(j, dom, &twin);
            splice(j, &twin, true);
        }
    }
    tl_dom_free(&twin);
}

void exercise_tree(job *j) {
    tl_dom dom;
    tl_history history = {0};
    bool is_edited = j->settings.choices[2] & 1;
    if (parse_tree(j, &dom)) {
        if (is_edited)
            edit_tree(j, &dom, &history);
        if (is_running(j)) {
            read_tree(j, &dom);
            splice(j, &dom, is_edited);
        }
        if (is_running(j) && history.is_kept)
            splice_twin(j, &dom, &history);
    }
    tl_history_free(&history);
    tl_dom_free(&dom);
}
