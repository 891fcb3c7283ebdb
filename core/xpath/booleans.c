/* The operations that give booleans. */
#include <math.h>

#include "xpath/run.h"

static bool relates_numbers(const tl_operation *op, double a, double b) {
    return op->relation & (a < b ? TL_LESS : a > b ? TL_GREATER : a == b ? TL_EQUAL : TL_UNORDERED);
}

static bool relates_strings(const tl_operation *op, tl_bytes a, tl_bytes b) {
    return op->relation & (tl_equal(a, b) ? TL_EQUAL : TL_UNORDERED);
}

/* A form feed separates classes, but is no white space to XPath. */
static bool separates(uint8_t byte, bool is_class) {
    return tl_is_space(byte) && (is_class || byte != '\f');
}

static bool has_word(tl_bytes text, tl_bytes word, bool is_class) {
    const uint8_t *end = text.data + text.length, *p = text.data;
    while (word.length && (p = tl_xpath_search(tl_bytes_between(p, end), word))) {
        if ((p == text.data || separates(p[-1], is_class)) &&
            (p + word.length == end || separates(p[word.length], is_class)))
            return true;
        while (p < end && !separates(*p++, is_class)) {
        }
    }
    return false;
}

static bool test_strings(tl_run *run, const tl_operation *op, const tl_focus *focus) {
    tl_buffer first = {0}, second = {0};
    tl_bytes a = tl_evaluate_string(run, tl_operand(run, op, 0), focus, &first);
    tl_bytes b = tl_evaluate_string(run, tl_operand(run, op, 1), focus, &second);
    bool result;
    if (op->kind == TL_OP_COMPARE)
        result = relates_strings(op, a, b);
    else if (op->kind == TL_OP_CONTAINS)
        result = tl_xpath_search(a, b);
    else if (op->kind == TL_OP_HAS_WORD || op->kind == TL_OP_HAS_CLASS)
        result = has_word(a, b, op->kind == TL_OP_HAS_CLASS);
    else
        result = a.length >= b.length && tl_equal((tl_bytes){a.data, b.length}, b);
    tl_run_release(run, &first);
    tl_run_release(run, &second);
    return result;
}

/* Whether any node from `start` on relates to a string. */
static bool any_relates(tl_run *run, const tl_operation *op, size_t start, tl_bytes text) {
    tl_buffer scratch = {0};
    bool result = false;
    for (size_t i = start; !result && i < run->count && tl_run_goes_on(run); i++)
        result = relates_strings(op, tl_xpath_string_value(run->query.dom, run->nodes[i], &scratch),
                                 text);
    tl_run_release(run, &scratch);
    return result;
}

static bool compare_any(tl_run *run, const tl_operation *op, const tl_focus *focus) {
    const tl_operation *other = tl_operand(run, op, 1);
    size_t start = run->count;
    bool result = false;
    tl_evaluate_nodes(run, tl_operand(run, op, 0), focus, TL_NEED_ALL);
    if (run->count == start)
        return false;
    if (other->type == TL_XPATH_STRING) {
        tl_buffer scratch = {0};
        result = any_relates(run, op, start, tl_evaluate_string(run, other, focus, &scratch));
        tl_run_release(run, &scratch);
    } else {
        double number = tl_evaluate_number(run, other, focus);
        for (size_t i = start; !result && i < run->count && tl_run_goes_on(run); i++)
            result = relates_numbers(op, tl_xpath_node_number(run, run->nodes[i]), number);
    }
    run->count = start;
    return result;
}

/* Some pair differs unless a side is empty, or all are like the first. */
static bool differ(tl_run *run, const tl_operation *op, const tl_focus *focus) {
    size_t start = run->count;
    tl_evaluate_nodes(run, tl_operand(run, op, 0), focus, TL_NEED_ALL);
    size_t middle = run->count;
    tl_evaluate_nodes(run, tl_operand(run, op, 1), focus, TL_NEED_ALL);
    tl_buffer scratch = {0};
    bool result = start < middle && middle < run->count &&
                  any_relates(run, op, start + 1,
                              tl_xpath_string_value(run->query.dom, run->nodes[start], &scratch));
    tl_run_release(run, &scratch);
    run->count = start;
    return result;
}

static bool is_among(tl_run *run, const tl_operation *op, const tl_focus *focus) {
    const tl_operation *sought = tl_operand(run, op, 0), *others = tl_operand(run, op, 1);
    const tl_dom *dom = run->query.dom;
    tl_learnt *learnt = tl_learnt_of(run, op);
    tl_buffer scratch = {0};
    size_t start = run->count;
    if (!learnt->is_known) {
        tl_set_free(&learnt->strings);
        learnt->strings = (tl_set){0};
        tl_evaluate_nodes(run, others, focus, TL_NEED_ALL);
        for (size_t i = start; i < run->count && tl_run_goes_on(run); i++) {
            tl_bytes text = tl_xpath_string_value(dom, run->nodes[i], &scratch);
            tl_run_require(run, tl_set_add(&learnt->strings, text, NULL));
        }
        run->count = start;
        learnt->is_known = others->is_constant;
    }
    bool result = false;
    if (sought->type == TL_XPATH_STRING)
        result = tl_set_find(&learnt->strings, tl_evaluate_string(run, sought, focus, &scratch));
    else
        tl_evaluate_nodes(run, sought, focus, TL_NEED_ALL);
    for (size_t i = start; !result && i < run->count && tl_run_goes_on(run); i++)
        result = tl_set_find(&learnt->strings, tl_xpath_string_value(dom, run->nodes[i], &scratch));
    tl_run_release(run, &scratch);
    run->count = start;
    return result;
}

static bool is_not_empty(tl_run *run, const tl_operation *string, const tl_focus *focus) {
    tl_buffer scratch = {0};
    bool result = tl_evaluate_string(run, string, focus, &scratch).length;
    tl_run_release(run, &scratch);
    return result;
}

static bool convert(tl_run *run, const tl_operation *operand, const tl_focus *focus) {
    if (operand->type == TL_XPATH_STRING)
        return is_not_empty(run, operand, focus);
    if (operand->type == TL_XPATH_NUMBER)
        return fabs(tl_evaluate_number(run, operand, focus)) > 0;
    size_t start = run->count;
    tl_evaluate_nodes(run, operand, focus, TL_NEED_ANY);
    bool result = run->count > start;
    run->count = start;
    return result;
}

bool tl_evaluate_boolean(tl_run *run, const tl_operation *op, const tl_focus *focus) {
    tl_learnt *learnt = tl_learnt_of(run, op);
    tl_xpath_node attribute;
    switch (op->kind) {
    case TL_OP_LITERAL:
    case TL_OP_VARIABLE:
        return tl_evaluate_number(run, op, focus) != 0;
    case TL_OP_ONCE:
        if (!learnt->is_known)
            learnt->number = tl_evaluate_boolean(run, tl_operand(run, op, 0), focus);
        learnt->is_known = true;
        return learnt->number != 0;
    case TL_OP_ATTRIBUTE:
        return tl_xpath_attribute(run, focus->node, op->text, &attribute);
    case TL_OP_CONVERT:
        return convert(run, tl_operand(run, op, 0), focus);
    case TL_OP_CALLBACK:
        return is_not_empty(run, op, focus);
    case TL_OP_NOT:
        return !tl_evaluate_boolean(run, tl_operand(run, op, 0), focus);
    case TL_OP_AND:
    case TL_OP_OR:
        for (size_t i = 0; i < op->operand_count; i++)
            if (tl_evaluate_boolean(run, tl_operand(run, op, i), focus) == (op->kind == TL_OP_OR))
                return op->kind == TL_OP_OR;
        return op->kind == TL_OP_AND;
    case TL_OP_COMPARE_ANY:
        return compare_any(run, op, focus);
    case TL_OP_DIFFER:
        return differ(run, op, focus);
    case TL_OP_AMONG:
        return is_among(run, op, focus);
    default:
        if (tl_operand(run, op, 0)->type == TL_XPATH_STRING)
            return test_strings(run, op, focus);
        double first = tl_evaluate_number(run, tl_operand(run, op, 0), focus);
        return relates_numbers(op, first, tl_evaluate_number(run, tl_operand(run, op, 1), focus));
    }
}
