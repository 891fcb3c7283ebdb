/* A builder adds to the tree along its right edge, from the document down through the open
 * elements. It reaches further back only within or just before an open table, formatting element or
 * select. So what lies to the left of the edge, and above the first of those, is final. */
#include "select/unfinished.h"

enum { OPEN = 1, REARRANGEABLE = 2 };
enum { FREE_STEPS = 256 };

/* Comments and white space may follow the head, the body and the root while these are open. */
static tl_node_id edge_child(const tl_dom *dom, tl_node_id parent) {
    tl_node_id id = tl_dom_last_child(dom, parent);
    if (parent == TL_DOCUMENT || dom->nodes[parent].name == TL_HTML)
        while (id && dom->nodes[id].kind != TL_NODE_ELEMENT)
            id = tl_dom_previous_sibling(dom, id);
    return id;
}

static bool may_be_open(const tl_node *node) {
    if (node->kind != TL_NODE_ELEMENT || node->flags & (TL_NODE_VOID | TL_NODE_SELF_CLOSED))
        return false;
    bool outlives_end_tag = node->name == TL_HTML || node->name == TL_HEAD ||
                            node->name == TL_BODY || node->name == TL_FORM;
    return node->inner_end == node->end || outlives_end_tag;
}

static bool is_rearrangeable(const tl_dom *dom, const tl_node *element) {
    bool is_browsers = !dom->traits && element->space == TL_NAMESPACE_HTML;
    return is_browsers && (element->name == TL_TABLE || element->name == TL_SELECT ||
                           tl_categories(element->name) & TL_IS_FORMATTING);
}

static bool mark_edge(const tl_dom *dom, tl_memo *edge) {
    tl_node_id id = TL_DOCUMENT;
    do {
        if (is_rearrangeable(dom, &dom->nodes[id]))
            return tl_memo_add(edge, id, REARRANGEABLE);
        if (!tl_memo_add(edge, id, OPEN))
            return false;
        id = edge_child(dom, id);
    } while (may_be_open(&dom->nodes[id]));
    return true;
}

static bool is_final(const tl_dom *dom, const tl_memo *edge, tl_match match) {
    tl_node_id id = match.node;
    if (tl_memo_read(edge, id))
        return tl_memo_read(edge, id) == OPEN && match.outcome != TL_GIVES_ELEMENT;
    while (!tl_memo_read(edge, dom->nodes[id].parent))
        id = dom->nodes[id].parent;
    const tl_node *node = &dom->nodes[id];
    if (tl_memo_read(edge, node->parent) != OPEN)
        return false;
    tl_node_id last = edge_child(dom, node->parent);
    if (id == last)
        return node->kind == TL_NODE_ELEMENT;
    /* What is newer than an open table and stands before it was fostered, and may be open itself.
     * Text just before a table can be joined by more. */
    bool may_grow =
        node->kind == TL_NODE_TEXT && node->next == last && dom->nodes[last].name == TL_TABLE;
    return id < last && !may_grow;
}

bool tl_select_final(const tl_dom *dom, const tl_program *program, tl_match *match) {
    tl_memo edge = {0};
    tl_catalog catalog = {0};
    tl_selection found = {0};
    tl_search search = {
        .dom = dom, .program = program, .most = 1, .catalog = &catalog, .unfinished = &edge};
    bool has_memory = mark_edge(dom, &edge) && tl_select(&search, &found);
    bool has_answer =
        has_memory && found.count && !found.is_provisional && is_final(dom, &edge, *found.matches);
    *match = has_answer ? *found.matches : (tl_match){0};
    tl_free(found.matches);
    tl_catalog_free(&catalog);
    tl_memo_free(&edge);
    return has_memory;
}

/* Whether an element could be a match, or hold the text that is one. */
static bool is_promising(tl_matcher *m, tl_node_id element) {
    tl_name name = m->nodes[element].name;
    for (size_t i = 0; i < m->program->clause_count; i++) {
        const tl_clause *clause = &m->program->clauses[i];
        bool gives_text = clause->outcome == TL_GIVES_TEXT;
        tl_key wanted = gives_text ? clause->around : clause->name;
        bool has_other_name =
            wanted && wanted != name && wanted < TL_KNOWN_NAMES && name < TL_KNOWN_NAMES;
        if (!has_other_name && (gives_text || tl_may_match(m, clause->entry, element)))
            return true;
    }
    return false;
}

tl_match tl_build_until_final(const tl_dom *dom, const tl_program *program, tl_tokenizer *tokenizer,
                              tl_builder *builder) {
    tl_knowledge nothing = {0};
    tl_matcher m;
    tl_matcher_begin(&m, dom, program, TL_DOCUMENT, &nothing);
    tl_match match = {0};
    tl_token token;
    bool has_memory = true, has_promise = false;
    /* Each look may walk the whole tree, so together they may walk little more than it has. */
    size_t walked = 0;
    for (tl_node_id unseen = 1; has_memory && tl_tokenizer_next(tokenizer, &token);) {
        builder->process(builder, &token);
        if (token.kind == TL_TOKEN_TEXT || dom->context->status != TL_OK)
            continue;
        if (has_promise && walked <= dom->count + FREE_STEPS) {
            walked += dom->count;
            has_memory = tl_select_final(dom, program, &match);
            if (match.node)
                break;
        }
        m.nodes = dom->nodes;
        m.subject.quirks = dom->quirks;
        for (; !has_promise && unseen < dom->count; unseen++)
            has_promise = m.nodes[unseen].kind == TL_NODE_ELEMENT && is_promising(&m, unseen);
    }
    if (!tl_matcher_finish(&m) || !has_memory)
        tl_fail(dom->context, TL_OUT_OF_MEMORY);
    return dom->context->status == TL_OK ? match : (tl_match){0};
}
