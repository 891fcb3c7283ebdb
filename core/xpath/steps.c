/* Location steps. Unless a predicate asks for positions, a step visits a node at most once,
 * however many context nodes lead to it. */
#include "xpath/run.h"

#define NO_NODE TL_NO_PARENT

/* A walk this short is not worth remembering. */
enum { SHORT_WALK = 16 };

static tl_node_id or_none(tl_node_id id) {
    return id ? id : NO_NODE;
}

/* A chain is an axis on which each node has one successor, whichever node the walk began at. */
static bool is_chain(const tl_operation *step) {
    return step->axis >= TL_AXIS_FOLLOWING_SIBLING && step->axis != TL_AXIS_PRECEDING;
}

static tl_node_id after(const tl_dom *dom, tl_node_id id) {
    return or_none(tl_dom_after(dom, id, NO_NODE));
}

static tl_node_id next_on_chain(const tl_dom *dom, tl_axis axis, tl_node_id id) {
    switch (axis) {
    case TL_AXIS_FOLLOWING_SIBLING:
        return or_none(dom->nodes[id].next);
    case TL_AXIS_PRECEDING_SIBLING:
        return or_none(tl_dom_previous_sibling(dom, id));
    case TL_AXIS_FOLLOWING:
        return dom->nodes[id].first_child ? dom->nodes[id].first_child : after(dom, id);
    case TL_AXIS_PARENT:
        return NO_NODE;
    default:
        return dom->nodes[id].parent;
    }
}

/* The first node of the tree on it. */
static tl_node_id start_of_chain(const tl_dom *dom, tl_axis axis, tl_xpath_node from) {
    switch (axis) {
    case TL_AXIS_ANCESTOR_OR_SELF:
        return from.id;
    case TL_AXIS_PARENT:
    case TL_AXIS_ANCESTOR:
        return from.name_start ? from.id : dom->nodes[from.id].parent;
    case TL_AXIS_FOLLOWING:
        return from.name_start ? next_on_chain(dom, axis, from.id) : after(dom, from.id);
    default:
        return from.name_start ? NO_NODE : next_on_chain(dom, axis, from.id);
    }
}

/* The atom that a named element must have; TL_NO_NAME if the tree has none such. */
static const tl_learnt *atom_of(tl_run *run, const tl_operation *step) {
    tl_learnt *learnt = tl_learnt_of(run, step);
    if (!learnt->is_known) {
        learnt->is_known = true;
        learnt->atom = tl_names_find(&run->query.dom->context->names, step->text);
        learnt->is_atom_exact = learnt->atom != TL_NO_NAME;
        if (!learnt->is_atom_exact) /* SVG's clipPath has the atom of clippath */
            learnt->atom = tl_known_name(step->text);
    }
    return learnt;
}

static bool passes_name_test(tl_run *run, const tl_operation *step, tl_xpath_node node) {
    if (step->test == TL_ANY_NAME)
        return true;
    tl_bytes name = tl_xpath_name(run, node);
    if (step->test == TL_PREFIXED && name.length > step->text.length)
        name.length = step->text.length;
    return tl_equal(name, step->text);
}

static inline bool passes_test(tl_run *run, const tl_operation *step, tl_xpath_node node) {
    if (node.name_start) {
        bool is_principal = step->axis == TL_AXIS_ATTRIBUTE || step->axis == TL_AXIS_NAMESPACE;
        return step->test == TL_ANY_NODE ||
               (is_principal && step->test >= TL_ANY_NAME && passes_name_test(run, step, node));
    }
    const tl_node *entry = &run->query.dom->nodes[node.id];
    switch ((tl_node_test)step->test) {
    case TL_ANY_NODE:
        return entry->kind != TL_NODE_DOCTYPE && entry->kind != TL_NODE_CRUFT;
    case TL_ANY_TEXT:
        return entry->kind == TL_NODE_TEXT;
    case TL_ANY_COMMENT:
        return entry->kind == TL_NODE_COMMENT;
    case TL_ANY_INSTRUCTION:
        return entry->kind == TL_NODE_INSTRUCTION || entry->kind == TL_NODE_OPAQUE;
    case TL_NAMED_INSTRUCTION:
        return entry->kind == TL_NODE_INSTRUCTION && passes_name_test(run, step, node);
    case TL_NAMED: {
        const tl_learnt *learnt = atom_of(run, step);
        if (entry->name != learnt->atom || entry->kind != TL_NODE_ELEMENT)
            return false;
        return entry->space == TL_NAMESPACE_SVG ? passes_name_test(run, step, node)
                                                : learnt->is_atom_exact;
    }
    default:
        return entry->kind == TL_NODE_ELEMENT && passes_name_test(run, step, node);
    }
}

static bool passes_plain_predicates(tl_run *run, const tl_operation *step, tl_xpath_node node) {
    tl_focus focus = {.node = node};
    for (size_t i = 0; i < step->plain_count; i++)
        if (!tl_evaluate_boolean(run, tl_operand(run, step, i), &focus))
            return false;
    return true;
}

static inline bool passes(tl_run *run, const tl_operation *step, tl_xpath_node node) {
    return passes_test(run, step, node) && tl_run_goes_on(run) &&
           passes_plain_predicates(run, step, node);
}

/* A walk along one axis from one node. */
typedef struct walk {
    tl_run *run;
    const tl_operation *step;
    size_t most;        /* it ends when the stack is this high */
    tl_id_map *visited; /* by earlier walks, if their nodes need not be given again */
} walk;

/* Gives the node if it passes. False if the walk is over. */
static inline bool visit(const walk *self, tl_xpath_node node) {
    if (!passes(self->run, self->step, node))
        return true;
    tl_push(self->run, node);
    return self->run->count < self->most;
}

static bool is_first_visit(tl_run *run, tl_id_map *visited, tl_node_id id) {
    return !tl_id_map_find(visited, id) && tl_run_require(run, tl_id_map_add(visited, id, 0));
}

static void walk_attributes(const walk *self, tl_xpath_node from) {
    tl_run *run = self->run;
    tl_xpath_node found;
    if (self->step->test == TL_NAMED) {
        if (tl_xpath_attribute(run, from, self->step->text, &found) &&
            passes_plain_predicates(run, self->step, found))
            tl_push(run, found);
        return;
    }
    size_t kept = run->count;
    tl_push_attributes(run, from.id);
    for (size_t i = kept; i < run->count; i++)
        if (passes(run, self->step, run->nodes[i]))
            run->nodes[kept++] = run->nodes[i];
    run->count = kept;
}

static void walk_descendants(const walk *self, tl_node_id top) {
    const tl_xpath_query *query = &self->run->query;
    tl_candidates candidates;
    bool enters_templates = true;
    if (!tl_run_require(self->run, tl_candidates_begin(&candidates, query->dom, query->catalog,
                                                       self->step->key, top, enters_templates)))
        return;
    for (tl_node_id id; (id = tl_candidates_next(&candidates)) && visit(self, tl_tree_node(id));) {
    }
}

static void walk_preceding(const walk *self, tl_node_id id) {
    const tl_dom *dom = self->run->query.dom;
    tl_node_id ancestor = dom->nodes[id].parent;
    while (ancestor != NO_NODE) {
        tl_node_id previous = tl_dom_previous_sibling(dom, id);
        id = previous ? previous : dom->nodes[id].parent;
        while (previous && dom->nodes[id].first_child)
            id = tl_dom_last_child(dom, id);
        if (id == ancestor)
            ancestor = dom->nodes[id].parent;
        else if (!visit(self, tl_tree_node(id)))
            return;
    }
}

/* The first node that passes from `start` on. Long walks are remembered, so that asking for every
 * node of a chain takes linear time. */
static tl_node_id first_on_chain(tl_run *run, const tl_operation *step, tl_node_id start) {
    const tl_dom *dom = run->query.dom;
    tl_id_map *answers = &tl_learnt_of(run, step)->answers;
    tl_node_id id = start;
    size_t length = 0;
    for (; id != NO_NODE; id = next_on_chain(dom, step->axis, id), length++) {
        const uint32_t *known = tl_id_map_find(answers, id);
        if (known)
            id = *known;
        if (known || passes(run, step, tl_tree_node(id)))
            break;
    }
    for (size_t i = 0; length > SHORT_WALK && i < length && run->status == TL_OK; i++) {
        tl_run_require(run, tl_id_map_add(answers, start, id));
        start = next_on_chain(dom, step->axis, start);
    }
    return id;
}

static void walk_chain(const walk *self, tl_xpath_node from) {
    tl_run *run = self->run;
    const tl_dom *dom = run->query.dom;
    tl_axis axis = self->step->axis;
    if (axis == TL_AXIS_ANCESTOR_OR_SELF && from.name_start && !visit(self, from))
        return;
    tl_node_id id = start_of_chain(dom, axis, from);
    if (self->most == run->count + 1) {
        if ((id = first_on_chain(run, self->step, id)) != NO_NODE)
            tl_push(run, tl_tree_node(id));
        return;
    }
    while (id != NO_NODE && (!self->visited || is_first_visit(run, self->visited, id)) &&
           visit(self, tl_tree_node(id)))
        id = next_on_chain(dom, axis, id);
}

/* Pushes the nodes in the axis's own direction. */
static void walk_axis(const walk *self, tl_xpath_node from) {
    const tl_node *nodes = self->run->query.dom->nodes;
    bool is_element = !from.name_start && nodes[from.id].kind == TL_NODE_ELEMENT;
    switch ((tl_axis)self->step->axis) {
    case TL_AXIS_SELF:
        visit(self, from);
        break;
    case TL_AXIS_ATTRIBUTE:
        if (is_element)
            walk_attributes(self, from);
        break;
    case TL_AXIS_NAMESPACE:
        if (is_element)
            visit(self, (tl_xpath_node){.id = from.id, .name_start = TL_NAMESPACE_NODE});
        break;
    case TL_AXIS_CHILD:
        for (tl_node_id id = from.name_start ? 0 : nodes[from.id].first_child;
             id && visit(self, tl_tree_node(id));)
            id = nodes[id].next;
        break;
    case TL_AXIS_DESCENDANT_OR_SELF:
    case TL_AXIS_DESCENDANT:
        if ((self->step->axis == TL_AXIS_DESCENDANT || visit(self, from)) && !from.name_start)
            walk_descendants(self, from.id);
        break;
    case TL_AXIS_PRECEDING:
        walk_preceding(self, from.id);
        break;
    default:
        walk_chain(self, from);
    }
}

static void reverse(tl_run *run, size_t start) {
    for (size_t end = run->count; start + 1 < end; start++, end--) {
        tl_xpath_node node = run->nodes[start];
        run->nodes[start] = run->nodes[end - 1];
        run->nodes[end - 1] = node;
    }
}

/* Without this, the stack could grow with the square of the tree. */
static void drop_repeats(tl_run *run, tl_id_map *given, size_t start) {
    size_t kept = start;
    for (size_t i = start; i < run->count; i++)
        if (run->nodes[i].name_start || is_first_visit(run, given, run->nodes[i].id))
            run->nodes[kept++] = run->nodes[i];
    run->count = kept;
}

/* Whether the descendants of an earlier context node, whose ranks end at `*end`, include these. */
static bool is_covered(tl_run *run, tl_xpath_node from, uint32_t *end) {
    if (from.name_start)
        return false;
    if (tl_catalog_order(run->query.catalog, from.id) < *end)
        return true;
    *end = run->query.catalog->places[from.id].end;
    return false;
}

/* Of the context nodes from `first` on, the one that ends first. What follows any other follows it
 * too. */
static size_t first_to_end(const tl_run *run, size_t first) {
    const tl_catalog *catalog = run->query.catalog;
    while (first + 1 < run->count && !run->nodes[first].name_start &&
           tl_catalog_order(catalog, run->nodes[first + 1].id) <
               catalog->places[run->nodes[first].id].end)
        first++;
    return first;
}

void tl_take_step(tl_run *run, const tl_operation *step, size_t start, tl_need need) {
    size_t first = start, end = run->count;
    bool is_plain = step->plain_count == step->operand_count;
    bool is_reverse = step->axis >= TL_AXIS_PARENT;
    bool is_deep = step->axis == TL_AXIS_DESCENDANT || step->axis == TL_AXIS_DESCENDANT_OR_SELF;
    /* What precedes an earlier node precedes the last one too. */
    if (is_plain && step->axis == TL_AXIS_PRECEDING && end > start)
        first = end - 1;
    bool mixes = end - first > 1 && step->axis >= TL_AXIS_CHILD;
    if (mixes && !tl_run_require(run, tl_catalog_number(run->query.catalog, run->query.dom)))
        first = end;
    size_t stop = end;
    if (is_plain && step->axis == TL_AXIS_FOLLOWING && end - first > 1) {
        first = first_to_end(run, first);
        stop = first + 1;
    }

    size_t most = step->last_position;
    if (is_plain && (need == TL_NEED_ANY || (need == TL_NEED_FIRST && !is_reverse && !mixes)))
        most = 1;
    tl_id_map visited = {0};
    uint32_t covered = 0;
    for (size_t i = first; i < stop && tl_run_goes_on(run); i++) {
        tl_xpath_node from = run->nodes[i];
        size_t own = run->count;
        if (mixes && is_plain && is_deep && is_covered(run, from, &covered))
            continue;
        walk self = {run, step, most ? own + most : SIZE_MAX, mixes && is_plain ? &visited : NULL};
        walk_axis(&self, from);
        if (!is_plain)
            tl_filter_nodes(run, step, step->plain_count, own);
        if (!is_plain && mixes && step->axis != TL_AXIS_CHILD && most != 1)
            drop_repeats(run, &visited, own);
        if (is_reverse)
            reverse(run, own);
        if (need == TL_NEED_ANY && run->count > end)
            break;
    }
    tl_free(visited.entries);
    if (run->count > end)
        memmove(run->nodes + start, run->nodes + end, (run->count - end) * sizeof *run->nodes);
    run->count -= end - start;
    if (mixes)
        tl_sort_nodes(run, start);
}

/* Like first_on_chain, it remembers. Only counting asks a step's answers for this meaning. */
static size_t count_on_chain(tl_run *run, const tl_operation *step, tl_node_id start) {
    const tl_dom *dom = run->query.dom;
    tl_id_map *answers = &tl_learnt_of(run, step)->answers;
    size_t passed = run->count, length = 0, base = run->count;
    const uint32_t *known = NULL;
    for (tl_node_id id = start; id != NO_NODE && !(known = tl_id_map_find(answers, id)); length++) {
        if (passes(run, step, tl_tree_node(id)))
            tl_push(run, tl_tree_node(id));
        id = next_on_chain(dom, step->axis, id);
    }
    size_t total = run->count - base + (known ? *known : 0);
    for (size_t i = 0; length > SHORT_WALK && i < length && run->status == TL_OK; i++) {
        tl_run_require(run, tl_id_map_add(answers, start, (uint32_t)(total - (passed - base))));
        passed += passed < run->count && run->nodes[passed].id == start;
        start = next_on_chain(dom, step->axis, start);
    }
    run->count = base;
    return total;
}

size_t tl_count_step(tl_run *run, const tl_operation *step, tl_xpath_node from) {
    if (is_chain(step) && step->plain_count == step->operand_count && !from.name_start)
        return count_on_chain(run, step, start_of_chain(run->query.dom, step->axis, from));
    size_t start = run->count;
    tl_push(run, from);
    tl_take_step(run, step, start, TL_NEED_ALL);
    size_t count = run->count - start;
    run->count = start;
    return count;
}
