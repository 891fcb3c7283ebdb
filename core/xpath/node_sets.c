/* The operations that give nodes. */
#include <stdlib.h>

#include "xpath/run.h"

static int compare_order(const void *first, const void *second) {
    const tl_xpath_node *a = first, *b = second;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->name_start > b->name_start) - (a->name_start < b->name_start);
}

void tl_sort_nodes(tl_run *run, size_t start) {
    size_t count = run->count - start, kept = 1;
    if (count < 2 || !tl_run_require(run, tl_catalog_number(run->query.catalog, run->query.dom)))
        return;
    tl_xpath_node *nodes = run->nodes + start;
    bool is_sorted = true;
    for (size_t i = 0; i < count; i++) {
        nodes[i].rank = tl_catalog_order(run->query.catalog, nodes[i].id);
        is_sorted &= !i || compare_order(&nodes[i - 1], &nodes[i]) <= 0;
    }
    if (!is_sorted)
        qsort(nodes, count, sizeof *nodes, compare_order);
    for (size_t i = 1; i < count; i++)
        if (compare_order(&nodes[kept - 1], &nodes[i]))
            nodes[kept++] = nodes[i];
    run->count = start + kept;
}

void tl_filter_nodes(tl_run *run, const tl_operation *op, size_t first, size_t start) {
    for (size_t p = first; p < op->operand_count; p++) {
        size_t size = run->count - start, kept = start;
        for (size_t i = 0; i < size && tl_run_goes_on(run); i++) {
            tl_focus focus = {run->nodes[start + i], i + 1, size};
            if (tl_evaluate_boolean(run, tl_operand(run, op, p), &focus))
                run->nodes[kept++] = focus.node;
        }
        run->count = kept;
    }
}

/* The document, or the top of what has been removed from it. */
static tl_node_id root_of(tl_run *run, tl_node_id id) {
    const tl_node *nodes = run->query.dom->nodes;
    if (!run->knows_root) {
        for (run->root = id; nodes[run->root].parent != TL_NO_PARENT;)
            run->root = nodes[run->root].parent;
        run->knows_root = true;
    }
    return run->root;
}

/* Fills `strings` with the ids, and `bytes` with the first element that has each. */
static void learn_ids(tl_run *run, tl_learnt *learnt, tl_node_id root) {
    const tl_dom *dom = run->query.dom;
    tl_buffer scratch = {0};
    tl_node_id id = root;
    do {
        tl_xpath_node attribute;
        bool is_new = false;
        if (!tl_xpath_attribute(run, tl_tree_node(id), TL_LITERAL("id"), &attribute))
            continue;
        tl_bytes value = tl_xpath_string_value(dom, attribute, &scratch);
        if (tl_run_require(run, tl_set_add(&learnt->strings, value, &is_new)) && is_new)
            tl_buffer_append(&learnt->bytes, (tl_bytes){(const uint8_t *)&id, sizeof id});
    } while ((id = tl_dom_following(dom, id, root)));
    tl_run_release(run, &scratch);
    tl_run_require(run, !learnt->bytes.failed);
    learnt->is_known = true;
}

static void push_with_ids(tl_run *run, const tl_learnt *learnt, tl_bytes words) {
    for (tl_bytes word; run->status == TL_OK && (word = tl_xpath_next_word(&words)).length;) {
        uint32_t number = tl_set_find(&learnt->strings, word);
        tl_node_id id;
        if (!number)
            continue;
        memcpy(&id, learnt->bytes.data + (number - 1) * sizeof id, sizeof id);
        tl_push(run, tl_tree_node(id));
    }
}

static void find_by_id(tl_run *run, const tl_operation *op, const tl_focus *focus) {
    const tl_operation *argument = tl_operand(run, op, 0);
    tl_learnt *learnt = tl_learnt_of(run, op);
    tl_buffer scratch = {0}, words = {0};
    size_t start = run->count;
    if (!learnt->is_known)
        learn_ids(run, learnt, root_of(run, focus->node.id));
    if (argument->type == TL_XPATH_NODES) {
        tl_evaluate_nodes(run, argument, focus, TL_NEED_ALL);
        for (size_t i = start; i < run->count; i++) {
            tl_buffer_append(&words,
                             tl_xpath_string_value(run->query.dom, run->nodes[i], &scratch));
            tl_buffer_append_byte(&words, ' ');
        }
        run->count = start;
        push_with_ids(run, learnt, tl_buffer_bytes(&words));
    } else {
        push_with_ids(run, learnt, tl_evaluate_string(run, argument, focus, &scratch));
    }
    tl_run_release(run, &scratch);
    tl_run_release(run, &words);
    tl_sort_nodes(run, start);
}

static void push_all(tl_run *run, const tl_xpath_node *nodes, size_t count, tl_need need) {
    for (size_t i = 0; i < count && (!i || need == TL_NEED_ALL); i++)
        tl_push(run, nodes[i]);
}

static void find_once(tl_run *run, const tl_operation *op, const tl_focus *focus, tl_need need) {
    tl_learnt *learnt = tl_learnt_of(run, op);
    size_t start = run->count, size = sizeof *run->nodes;
    if (learnt->is_known) {
        push_all(run, (const void *)learnt->bytes.data, learnt->bytes.length / size, need);
        return;
    }
    tl_evaluate_nodes(run, tl_operand(run, op, 0), focus, TL_NEED_ALL);
    if (run->count > start) {
        tl_bytes found = {(const uint8_t *)(run->nodes + start), (run->count - start) * size};
        tl_buffer_append(&learnt->bytes, found);
    }
    learnt->is_known = tl_run_require(run, !learnt->bytes.failed);
}

void tl_evaluate_nodes(tl_run *run, const tl_operation *op, const tl_focus *focus, tl_need need) {
    size_t start = run->count;
    switch (op->kind) {
    case TL_OP_CONTEXT:
        tl_push(run, focus->node);
        break;
    case TL_OP_ROOT:
        tl_push(run, tl_tree_node(root_of(run, focus->node.id)));
        break;
    case TL_OP_PATH:
        tl_evaluate_nodes(run, tl_operand(run, op, 0), focus, TL_NEED_ALL);
        for (size_t i = 1; i < op->operand_count && run->count > start; i++)
            tl_take_step(run, tl_operand(run, op, i), start,
                         i + 1 == op->operand_count ? need : TL_NEED_ALL);
        break;
    case TL_OP_FILTER:
        tl_evaluate_nodes(run, tl_operand(run, op, 0), focus,
                          op->last_position == 1 ? TL_NEED_FIRST : TL_NEED_ALL);
        tl_filter_nodes(run, op, 1, start);
        break;
    case TL_OP_UNION:
        for (size_t i = 0; i < op->operand_count && (need != TL_NEED_ANY || run->count == start);
             i++) {
            tl_evaluate_nodes(run, tl_operand(run, op, i), focus, need);
            /* So that a long union of the same nodes does not pile up. */
            if (run->count - start > run->query.dom->count)
                tl_sort_nodes(run, start);
        }
        tl_sort_nodes(run, start);
        break;
    case TL_OP_ID:
        find_by_id(run, op, focus);
        break;
    case TL_OP_ONCE:
        find_once(run, op, focus, need);
        break;
    case TL_OP_VARIABLE: {
        const tl_xpath_value *value = &run->query.variables[(size_t)op->number];
        push_all(run, value->nodes, value->node_count, TL_NEED_ALL);
        tl_sort_nodes(run, start);
        break;
    }
    }
}
