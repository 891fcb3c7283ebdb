/* A run from start to end, and its calls to the client. */
#include "xpath/run.h"

tl_bytes tl_call_back(tl_run *run, const tl_operation *op, const tl_focus *focus, tl_buffer *out) {
    tl_buffer scratch[TL_MOST_CALLBACK_ARGUMENTS] = {0};
    tl_bytes arguments[TL_MOST_CALLBACK_ARGUMENTS] = {0};
    for (size_t i = 0; i < op->operand_count; i++) {
        arguments[i] = tl_evaluate_string(run, tl_operand(run, op, i), focus, &scratch[i]);
        tl_run_require(run, !scratch[i].failed);
    }
    out->length = 0;
    if (run->status == TL_OK && !run->query.call(run->query.client, op, arguments, out))
        run->status = TL_CLIENT_FAILED;
    for (size_t i = 0; i < op->operand_count; i++)
        tl_run_release(run, &scratch[i]);
    return tl_buffer_bytes(out);
}

static void evaluate(tl_run *run, const tl_focus *focus, tl_xpath_value *result) {
    const tl_operation *op = &run->query.program->operations[run->query.program->count - 1];
    tl_buffer scratch = {0};
    switch ((tl_xpath_type)op->type) {
    case TL_XPATH_NODES:
        tl_evaluate_nodes(run, op, focus, TL_NEED_ALL);
        break;
    case TL_XPATH_STRING:
        tl_buffer_append(&result->text, tl_evaluate_string(run, op, focus, &scratch));
        break;
    case TL_XPATH_NUMBER:
        result->number = tl_evaluate_number(run, op, focus);
        break;
    case TL_XPATH_BOOLEAN:
        result->number = tl_evaluate_boolean(run, op, focus);
        break;
    }
    tl_run_release(run, &scratch);
    tl_run_require(run, !result->text.failed);
}

tl_status tl_xpath_run(const tl_xpath_query *query, tl_node_id context, tl_xpath_value *result) {
    size_t count = query->program->count;
    tl_run run = {.query = *query, .learnt = tl_allocate_zeroed(count * sizeof *run.learnt)};
    *result = (tl_xpath_value){0};
    if (!run.learnt)
        return TL_OUT_OF_MEMORY;
    evaluate(&run, &(tl_focus){tl_tree_node(context), 1, 1}, result);
    result->nodes = run.nodes;
    result->node_count = run.count;
    for (tl_learnt *learnt = run.learnt; learnt < run.learnt + count; learnt++) {
        tl_run_release(&run, &learnt->bytes);
        tl_set_free(&learnt->strings);
        tl_free(learnt->answers.entries);
    }
    tl_free(run.learnt);
    tl_run_release(&run, &run.name);
    return run.status;
}

void tl_xpath_value_free(tl_xpath_value *value) {
    tl_buffer_free(&value->text);
    tl_free(value->nodes);
    *value = (tl_xpath_value){0};
}
