/* Tests run only when they are reached. Each one that searches the tree remembers its answers, so
 * it visits a node a bounded number of times, however many elements ask. */
#include "select/tree.h"

#include "select/subject.h"

typedef struct matcher {
    const tl_dom *dom;
    const tl_node *nodes;
    const tl_program *program;
    tl_node_id scope;
    tl_subject subject;
    tl_node_id subject_id;
    tl_knowledge *known;
    uint32_t *type_counts; /* for each atom; all zeros between uses */
    bool used_scope;       /* so what it knows holds for no other */
    bool failed;
} matcher;

typedef enum answer { UNKNOWN, NO, YES } answer;
enum { ANSWERS_IN_WORD = 16 };

typedef enum direction { UP, BACK, FORWARD } direction;

static bool matches(matcher *m, uint32_t entry, tl_node_id element);

static uint32_t recall_word(const matcher *m, const tl_test *test, uint32_t index) {
    const tl_memo *memos = m->known->memos;
    return memos ? tl_memo_read(&memos[test - m->program->tests], index) : 0;
}

static void remember_word(matcher *m, const tl_test *test, uint32_t index, uint32_t bits) {
    tl_knowledge *known = m->known;
    if (!known->memos) {
        known->count = m->program->test_count;
        known->memos = tl_allocate_zeroed(known->count * sizeof *known->memos);
    }
    if (!known->memos || !tl_memo_add(&known->memos[test - m->program->tests], index, bits))
        m->failed = true;
}

static answer recall(const matcher *m, const tl_test *test, tl_node_id id) {
    return recall_word(m, test, id / ANSWERS_IN_WORD) >> id % ANSWERS_IN_WORD * 2 & 3;
}

static void remember(matcher *m, const tl_test *test, tl_node_id id, answer found) {
    remember_word(m, test, id / ANSWERS_IN_WORD, (uint32_t)found << id % ANSWERS_IN_WORD * 2);
}

/* A template's contents are a tree apart, unless the search started at that template. */
static bool shows_children(const matcher *m, tl_node_id id) {
    return !(m->nodes[id].flags & TL_NODE_TEMPLATE) || id == m->scope;
}

/* The nearest element in a direction, or 0. */
static tl_node_id neighbour(const matcher *m, tl_node_id id, direction towards) {
    if (towards == UP) {
        id = m->nodes[id].parent;
        return id != TL_NO_PARENT && shows_children(m, id) ? id : 0;
    }
    do
        id = towards == FORWARD ? m->nodes[id].next : tl_dom_previous_sibling(m->dom, id);
    while (id && m->nodes[id].kind != TL_NODE_ELEMENT);
    return id;
}

static tl_node_id first_element_child(const matcher *m, tl_node_id parent) {
    tl_node_id id = m->nodes[parent].flags & TL_NODE_TEMPLATE ? 0 : m->nodes[parent].first_child;
    return !id || m->nodes[id].kind == TL_NODE_ELEMENT ? id : neighbour(m, id, FORWARD);
}

static direction opposite(direction towards) {
    return towards == BACK ? FORWARD : BACK;
}

static bool neighbour_matches(matcher *m, const tl_test *test, tl_node_id id, direction towards) {
    id = neighbour(m, id, towards);
    return id && matches(m, test->operand, id);
}

/* Every child asks about the same parent, whose tag may be long. */
static bool parent_matches(matcher *m, const tl_test *test, tl_node_id id) {
    id = neighbour(m, id, UP);
    if (!id)
        return false;
    answer found = recall(m, test, id);
    if (found == UNKNOWN) {
        found = matches(m, test->operand, id) ? YES : NO;
        remember(m, test, id, found);
    }
    return found == YES;
}

/* A node's remembered answer is that of a search that starts with the node itself. */
static bool any_matches(matcher *m, const tl_test *test, tl_node_id from, direction towards) {
    tl_node_id first = neighbour(m, from, towards), id = first;
    answer found = UNKNOWN;
    for (; id && (found = recall(m, test, id)) == UNKNOWN; id = neighbour(m, id, towards)) {
        found = matches(m, test->operand, id) ? YES : matches(m, test->barrier, id) ? NO : UNKNOWN;
        if (found != UNKNOWN) {
            remember(m, test, id, found);
            break;
        }
    }
    for (; first != id; first = neighbour(m, first, towards))
        remember(m, test, first, found == YES ? YES : NO);
    return found == YES;
}

static bool child_matches(matcher *m, const tl_test *test, tl_node_id parent) {
    tl_node_id id = first_element_child(m, parent);
    while (id && !matches(m, test->operand, id))
        id = neighbour(m, id, FORWARD);
    return id;
}

/* A node's remembered answer is whether something below it matches. */
static bool descendant_matches(matcher *m, const tl_test *test, tl_node_id top) {
    answer found = recall(m, test, top);
    if (found != UNKNOWN)
        return found == YES;
    tl_node_id parent = top, id = first_element_child(m, top);
    for (;;) {
        if (!id) {
            remember(m, test, parent, NO);
            if (parent == top)
                return false;
            id = neighbour(m, parent, FORWARD);
            parent = m->nodes[parent].parent;
        } else if ((found = recall(m, test, id)) == YES || matches(m, test->operand, id)) {
            break;
        } else if (found == NO) {
            id = neighbour(m, id, FORWARD);
        } else {
            parent = id;
            id = first_element_child(m, parent);
        }
    }
    do {
        id = m->nodes[id].parent;
        remember(m, test, id, YES);
    } while (id != top);
    return true;
}

/* A node's remembered word has the siblings counted up to it, above these bits. */
enum { COUNTED = 1, COUNTS_ITSELF = 2, COUNT_SHIFT = 2 };

static bool is_nth(matcher *m, const tl_test *test, tl_node_id element, direction towards) {
    uint32_t word = recall_word(m, test, element);
    if (!word) {
        tl_node_id id = element, before;
        while ((before = neighbour(m, id, towards)) && !(word = recall_word(m, test, before)))
            id = before;
        for (;; id = neighbour(m, id, opposite(towards))) {
            word = (word & ~(uint32_t)COUNTS_ITSELF) | COUNTED;
            if (matches(m, test->operand, id))
                word += (1 << COUNT_SHIFT) + COUNTS_ITSELF;
            remember_word(m, test, id, word);
            if (id == element)
                break;
        }
    }
    return word & COUNTS_ITSELF && tl_is_nth(test, word >> COUNT_SHIFT);
}

/* Numbers all the siblings at once: a search for each one's own type would be quadratic. */
static bool is_nth_of_type(matcher *m, const tl_test *test, tl_node_id element, direction towards) {
    if (!recall_word(m, test, element)) {
        size_t size = tl_names_bound(&m->dom->context->names) * sizeof *m->type_counts;
        if (!m->type_counts && !(m->type_counts = tl_allocate_zeroed(size))) {
            m->failed = true;
            return false;
        }
        tl_node_id first = element, id;
        while ((id = neighbour(m, first, towards)))
            first = id;
        for (id = first; id; id = neighbour(m, id, opposite(towards)))
            remember_word(m, test, id, ++m->type_counts[m->nodes[id].name]);
        for (id = first; id; id = neighbour(m, id, opposite(towards)))
            m->type_counts[m->nodes[id].name] = 0;
    }
    return tl_is_nth(test, recall_word(m, test, element));
}

static bool is_empty(const matcher *m, tl_node_id element) {
    if (m->nodes[element].flags & TL_NODE_TEMPLATE)
        return true;
    for (tl_node_id id = m->nodes[element].first_child; id; id = m->nodes[id].next) {
        tl_node_kind kind = m->nodes[id].kind;
        if (kind == TL_NODE_ELEMENT || kind == TL_NODE_TEXT || kind == TL_NODE_OPAQUE)
            return false;
    }
    return true;
}

static bool tag_passes(matcher *m, const tl_test *test, tl_node_id id) {
    if (m->subject_id != id) {
        m->subject_id = id;
        tl_subject_set(&m->subject, m->nodes[id].name, m->nodes[id].space, tl_dom_tag(m->dom, id));
    }
    return tl_subject_passes(&m->subject, test);
}

static bool passes(matcher *m, const tl_test *test, tl_node_id id) {
    switch (test->kind) {
    case TL_TEST_NAME:
        return tl_has_name(m->dom->context, m->nodes[id].name, test);
    case TL_TEST_ROOT:
        return m->nodes[id].parent == TL_DOCUMENT;
    case TL_TEST_SCOPE:
        m->used_scope = true;
        return m->scope == TL_DOCUMENT ? m->nodes[id].parent == TL_DOCUMENT : id == m->scope;
    case TL_TEST_PARENT:
        return parent_matches(m, test, id);
    case TL_TEST_ANCESTOR:
        return any_matches(m, test, id, UP);
    case TL_TEST_PREVIOUS:
    case TL_TEST_NEXT:
        return neighbour_matches(m, test, id, test->kind == TL_TEST_NEXT ? FORWARD : BACK);
    case TL_TEST_EARLIER:
    case TL_TEST_LATER:
        return any_matches(m, test, id, test->kind == TL_TEST_LATER ? FORWARD : BACK);
    case TL_TEST_NTH:
    case TL_TEST_NTH_LAST:
        return is_nth(m, test, id, test->kind == TL_TEST_NTH ? BACK : FORWARD);
    case TL_TEST_NTH_OF_TYPE:
    case TL_TEST_NTH_LAST_OF_TYPE:
        return is_nth_of_type(m, test, id, test->kind == TL_TEST_NTH_OF_TYPE ? BACK : FORWARD);
    case TL_TEST_EMPTY:
        return is_empty(m, id);
    case TL_TEST_CHILD:
        return child_matches(m, test, id);
    case TL_TEST_DESCENDANT:
        return descendant_matches(m, test, id);
    default:
        return tag_passes(m, test, id);
    }
}

static bool matches(matcher *m, uint32_t entry, tl_node_id element) {
    while (entry >= TL_FIRST_TEST && !m->failed) {
        const tl_test *test = &m->program->tests[entry];
        entry = passes(m, test, element) ? test->if_true : test->if_false;
    }
    return entry == TL_ACCEPT;
}

static matcher begin(const tl_dom *dom, const tl_program *program, tl_node_id scope,
                     tl_knowledge *known) {
    return (matcher){.dom = dom,
                     .nodes = dom->nodes,
                     .program = program,
                     .scope = scope,
                     .known = known,
                     .subject = {.context = dom->context, .quirks = dom->quirks}};
}

void tl_knowledge_clear(tl_knowledge *known) {
    for (size_t i = 0; known->memos && i < known->count; i++)
        tl_memo_free(&known->memos[i]);
    tl_free(known->memos);
    *known = (tl_knowledge){0};
}

static bool finish(matcher *m) {
    bool failed = m->failed || m->subject.scratch.failed;
    if (failed || m->used_scope)
        tl_knowledge_clear(m->known);
    tl_free(m->type_counts);
    tl_subject_free(&m->subject);
    return !failed;
}

/* The atom that every match has, if the selector starts by asking for one. Most do, and then
 * one comparison passes over nearly every node. */
static tl_name required_name(const tl_dom *dom, const tl_test *first) {
    bool is_needed = first->kind == TL_TEST_NAME && first->if_false == TL_REJECT;
    return is_needed && !dom->context->syntax.keep_case ? first->atom : TL_NO_NAME;
}

bool tl_select(const tl_dom *dom, const tl_program *program, tl_node_id scope, size_t most,
               tl_selection *selection) {
    tl_knowledge known = {0};
    matcher m = begin(dom, program, scope, &known);
    uint32_t entry = program->entries[0];
    tl_name required = required_name(dom, &program->tests[entry]);
    for (tl_node_id id = scope; (id = tl_dom_following_outside_templates(dom, id, scope));) {
        tl_name name = dom->nodes[id].name;
        if ((required ? name != required : name == TL_NO_NAME) || !matches(&m, entry, id))
            continue;
        if (!TL_RESERVE(selection->nodes, selection->capacity, selection->count + 1)) {
            m.failed = true;
            break;
        }
        selection->nodes[selection->count++] = id;
        if (selection->count == most)
            break;
    }
    tl_knowledge_clear(&known);
    return finish(&m);
}

bool tl_select_closest(const tl_dom *dom, const tl_program *program, tl_node_id element,
                       bool climbs, tl_knowledge *known, tl_node_id *found) {
    matcher m = begin(dom, program, element, known);
    while (element && !matches(&m, program->entries[0], element))
        element = climbs ? neighbour(&m, element, UP) : 0;
    *found = element;
    return finish(&m);
}
