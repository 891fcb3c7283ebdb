/* What the parts of the XPath engine share.
 *
 * Node-sets lie on one stack, each in document order without repeats. A function that gives nodes
 * pushes them, and its caller pops them by setting `count`. A function that gives a string takes a
 * scratch buffer, which it may overwrite to hold the result. After a failure, results are
 * meaningless but safe to use. */
#pragma once

#include "xpath/id_map.h"
#include "xpath/xpath.h"

/* No attribute starts this early in a tag. */
enum { TL_NAMESPACE_NODE = 1 };

/* What a run has learnt about one operation. */
typedef struct tl_learnt {
    bool is_known, is_atom_exact;
    tl_name atom;
    double number;
    tl_buffer bytes;
    tl_set strings;
    tl_id_map answers;
} tl_learnt;

typedef struct tl_run {
    tl_xpath_query query;
    tl_status status;
    tl_xpath_node *nodes;
    size_t count, capacity;
    tl_learnt *learnt; /* for each operation */
    tl_node_id root;
    bool knows_root;
    uint16_t until_asking;
    tl_buffer name; /* scratch for a name that is used at once */
} tl_run;

typedef struct tl_focus {
    tl_xpath_node node;
    size_t position, size;
} tl_focus;

/* Which nodes a caller will look at. It may be given more. */
typedef enum tl_need { TL_NEED_ALL, TL_NEED_FIRST, TL_NEED_ANY } tl_need;

static inline bool tl_run_require(tl_run *run, bool has_memory) {
    if (!has_memory && run->status == TL_OK)
        run->status = TL_OUT_OF_MEMORY;
    return run->status == TL_OK;
}

static inline void tl_run_release(tl_run *run, tl_buffer *scratch) {
    tl_run_require(run, !scratch->failed);
    if (scratch->data)
        tl_buffer_free(scratch);
}

static inline const tl_operation *tl_operand(const tl_run *run, const tl_operation *op, size_t i) {
    const tl_xpath_program *program = run->query.program;
    return &program->operations[program->operands[op->first_operand + i]];
}

static inline tl_learnt *tl_learnt_of(const tl_run *run, const tl_operation *op) {
    return &run->learnt[op - run->query.program->operations];
}

static inline void tl_push(tl_run *run, tl_xpath_node node) {
    if (tl_run_require(run, TL_RESERVE(run->nodes, run->capacity, run->count + 1)))
        run->nodes[run->count++] = node;
}

static inline tl_xpath_node tl_tree_node(tl_node_id id) {
    return (tl_xpath_node){.id = id};
}

/* Each in the file of its type. */
void tl_evaluate_nodes(tl_run *run, const tl_operation *op, const tl_focus *focus, tl_need need);
tl_bytes tl_evaluate_string(tl_run *run, const tl_operation *op, const tl_focus *focus,
                            tl_buffer *scratch);
double tl_evaluate_number(tl_run *run, const tl_operation *op, const tl_focus *focus);
bool tl_evaluate_boolean(tl_run *run, const tl_operation *op, const tl_focus *focus);

/* xpath.c. The result of a TL_OP_CALLBACK. */
tl_bytes tl_call_back(tl_run *run, const tl_operation *op, const tl_focus *focus, tl_buffer *out);
/* Call it for each unit of work. False once the run has failed. */
static inline bool tl_run_goes_on(tl_run *run) {
    if (TL_UNLIKELY(!--run->until_asking) && run->status == TL_OK &&
        !run->query.call(run->query.client, NULL, NULL, NULL))
        run->status = TL_CLIENT_FAILED;
    return run->status == TL_OK;
}

/* steps.c. Replaces the nodes from `start` on by those that a step leads to. */
void tl_take_step(tl_run *run, const tl_operation *step, size_t start, tl_need need);
/* How many nodes a step leads to from one. */
size_t tl_count_step(tl_run *run, const tl_operation *step, tl_xpath_node from);

/* node_sets.c. These work on the nodes from `start` on. */
void tl_sort_nodes(tl_run *run, size_t start);
/* Keeps those that pass an operation's operands from `first` on. */
void tl_filter_nodes(tl_run *run, const tl_operation *op, size_t first, size_t start);

/* model.c. A name lies in run->name, or lasts longer. */
tl_bytes tl_xpath_name(tl_run *run, tl_xpath_node node);
bool tl_xpath_attribute(tl_run *run, tl_xpath_node owner, tl_bytes name, tl_xpath_node *found);
void tl_push_attributes(tl_run *run, tl_node_id element);

/* numbers.c. */
double tl_xpath_parse_number(tl_bytes text);
tl_bytes tl_xpath_format_number(double number, tl_buffer *scratch);
double tl_xpath_round(double number);
double tl_xpath_node_number(tl_run *run, tl_xpath_node node);

/* strings.c. */
size_t tl_xpath_length(tl_bytes text);
const uint8_t *tl_xpath_search(tl_bytes text, tl_bytes part);
/* Takes the next word from `rest`. It is empty at the end. */
tl_bytes tl_xpath_next_word(tl_bytes *rest);
