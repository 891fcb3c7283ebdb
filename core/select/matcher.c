/* Tests run only when they are reached. Each one that searches the tree remembers its answers, so
 * it visits a node a bounded number of times, however many elements ask. */
#include "select/matcher.h"

#include "select/sieve.h"
#include "tokenizer/decode.h"

typedef enum answer { UNKNOWN, NO, YES } answer;
enum { ANSWERS_IN_WORD = 16 };

typedef enum direction { UP, BACK, FORWARD } direction;

static uint32_t recall_word(const tl_matcher *m, const tl_test *test, uint32_t index) {
    const tl_memo *memos = m->known->memos;
    return memos ? tl_memo_read(&memos[test - m->program->tests], index) : 0;
}

static void remember_word(tl_matcher *m, const tl_test *test, uint32_t index, uint32_t bits) {
    tl_knowledge *known = m->known;
    if (!known->memos) {
        known->count = m->program->test_count;
        known->memos = tl_allocate_zeroed(known->count * sizeof *known->memos);
    }
    if (!known->memos || !tl_memo_add(&known->memos[test - m->program->tests], index, bits))
        m->failed = true;
}

static answer recall(const tl_matcher *m, const tl_test *test, tl_node_id id) {
    return recall_word(m, test, id / ANSWERS_IN_WORD) >> id % ANSWERS_IN_WORD * 2 & 3;
}

static void remember(tl_matcher *m, const tl_test *test, tl_node_id id, answer found) {
    remember_word(m, test, id / ANSWERS_IN_WORD, (uint32_t)found << id % ANSWERS_IN_WORD * 2);
}

/* A template's contents are a tree apart, unless the search started at that template. */
static bool shows_children(const tl_matcher *m, tl_node_id id) {
    return !(m->nodes[id].flags & TL_NODE_TEMPLATE) || id == m->scope;
}

/* The nearest element in a direction, or 0. */
static tl_node_id neighbour(const tl_matcher *m, tl_node_id id, direction towards) {
    if (towards == UP) {
        id = m->nodes[id].parent;
        return id != TL_NO_PARENT && shows_children(m, id) ? id : 0;
    }
    do
        id = towards == FORWARD ? m->nodes[id].next : tl_dom_previous_sibling(m->dom, id);
    while (id && m->nodes[id].kind != TL_NODE_ELEMENT);
    return id;
}

static tl_node_id first_element_child(const tl_matcher *m, tl_node_id parent) {
    tl_node_id id = m->nodes[parent].flags & TL_NODE_TEMPLATE ? 0 : m->nodes[parent].first_child;
    return !id || m->nodes[id].kind == TL_NODE_ELEMENT ? id : neighbour(m, id, FORWARD);
}

static direction opposite(direction towards) {
    return towards == BACK ? FORWARD : BACK;
}

static bool neighbour_matches(tl_matcher *m, const tl_test *test, tl_node_id id,
                              direction towards) {
    id = neighbour(m, id, towards);
    return id && tl_matches(m, test->operand, id);
}

/* Every child asks about the same parent, whose tag may be long. */
static bool parent_matches(tl_matcher *m, const tl_test *test, tl_node_id id) {
    id = neighbour(m, id, UP);
    if (!id)
        return false;
    const tl_test *first = &m->program->tests[test->operand];
    bool is_quick = first->kind == TL_TEST_NAME || first->kind == TL_TEST_SCOPE;
    if (is_quick && first->if_true < TL_FIRST_TEST && first->if_false < TL_FIRST_TEST)
        return tl_matches(m, test->operand, id);
    answer found = recall(m, test, id);
    if (found == UNKNOWN) {
        found = tl_matches(m, test->operand, id) ? YES : NO;
        remember(m, test, id, found);
    }
    return found == YES;
}

/* A node's remembered answer is that of a search that starts with the node itself. */
static bool any_matches(tl_matcher *m, const tl_test *test, tl_node_id from, direction towards) {
    tl_node_id first = neighbour(m, from, towards), id = first;
    answer found = UNKNOWN;
    for (; id && (found = recall(m, test, id)) == UNKNOWN; id = neighbour(m, id, towards)) {
        found = tl_matches(m, test->operand, id)   ? YES
                : tl_matches(m, test->barrier, id) ? NO
                                                   : UNKNOWN;
        if (found != UNKNOWN) {
            remember(m, test, id, found);
            break;
        }
    }
    for (; first != id; first = neighbour(m, first, towards))
        remember(m, test, first, found == YES ? YES : NO);
    return found == YES;
}

static bool child_matches(tl_matcher *m, const tl_test *test, tl_node_id parent) {
    tl_node_id id = first_element_child(m, parent);
    while (id && !tl_matches(m, test->operand, id))
        id = neighbour(m, id, FORWARD);
    return id;
}

/* A node's remembered answer is whether something below it matches. */
static bool descendant_matches(tl_matcher *m, const tl_test *test, tl_node_id top) {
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
        } else if ((found = recall(m, test, id)) == YES || tl_matches(m, test->operand, id)) {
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

static bool is_nth(tl_matcher *m, const tl_test *test, tl_node_id element, direction towards) {
    uint32_t word = recall_word(m, test, element);
    if (!word) {
        tl_node_id id = element, before;
        while ((before = neighbour(m, id, towards)) && !(word = recall_word(m, test, before)))
            id = before;
        for (;; id = neighbour(m, id, opposite(towards))) {
            word = (word & ~(uint32_t)COUNTS_ITSELF) | COUNTED;
            if (tl_matches(m, test->operand, id))
                word += (1 << COUNT_SHIFT) + COUNTS_ITSELF;
            remember_word(m, test, id, word);
            if (id == element)
                break;
        }
    }
    return word & COUNTS_ITSELF && tl_is_nth(test, word >> COUNT_SHIFT);
}

/* Numbers all the siblings at once: a search for each one's own type would be quadratic. */
static bool is_nth_of_type(tl_matcher *m, const tl_test *test, tl_node_id element,
                           direction towards) {
    if (!recall_word(m, test, element)) {
        tl_knowledge *known = m->known;
        size_t size = tl_names_bound(&m->dom->context->names) * sizeof *known->type_counts;
        if (!known->type_counts && !(known->type_counts = tl_allocate_zeroed(size))) {
            m->failed = true;
            return false;
        }
        tl_node_id first = element, id;
        while ((id = neighbour(m, first, towards)))
            first = id;
        for (id = first; id; id = neighbour(m, id, opposite(towards)))
            remember_word(m, test, id, ++known->type_counts[m->nodes[id].name]);
        for (id = first; id; id = neighbour(m, id, opposite(towards)))
            known->type_counts[m->nodes[id].name] = 0;
    }
    return tl_is_nth(test, recall_word(m, test, element));
}

static bool is_empty(const tl_matcher *m, tl_node_id element) {
    if (m->nodes[element].flags & TL_NODE_TEMPLATE)
        return true;
    for (tl_node_id id = m->nodes[element].first_child; id; id = m->nodes[id].next) {
        tl_node_kind kind = m->nodes[id].kind;
        if (kind == TL_NODE_ELEMENT || kind == TL_NODE_TEXT || kind == TL_NODE_OPAQUE)
            return false;
    }
    return true;
}

/* A search for a phrase in the text of a subtree. */
typedef struct reading {
    tl_bytes phrase;
    tl_buffer window; /* the end of the text so far, in which the phrase may have begun */
    uint64_t length;  /* of the text so far */
    uint64_t found;   /* one more than the offset at which the phrase last began, or 0 */
    uint64_t *starts; /* the offset of each element that has been entered and not left */
    size_t depth, capacity;
} reading;

static void read_text(reading *r, const tl_dom *dom, tl_node_id text) {
    size_t kept = r->window.length, needed = r->phrase.length;
    TL_EACH_PIECE(piece, dom, text) {
        tl_leaf leaf = tl_dom_leaf(dom, piece);
        tl_decode(leaf.encoding, leaf.content, leaf.decoding, &r->window);
    }
    r->length += r->window.length - kept;
    if (r->window.length < needed)
        return;
    const uint8_t *end = r->window.data + r->window.length, *too_late = end - needed + 1;
    for (const uint8_t *p = r->window.data;
         (p = tl_find(p, too_late, r->phrase.data[0])) < too_late; p++)
        if (memcmp(p, r->phrase.data, needed) == 0)
            r->found = r->length - (uint64_t)(end - p) + 1;
    memmove(r->window.data, too_late, needed - 1);
    r->window.length = needed - 1;
}

/* Answers for `top` and each element under it. With `is_first`, it gives up on meeting one that has
 * its answer already. */
static bool read_subtree(tl_matcher *m, const tl_test *test, tl_node_id top, bool is_first) {
    reading r = {.phrase = test->value};
    tl_walk walk = tl_walk_from(top);
    bool gave_up = false;
    do {
        const tl_node *node = &m->nodes[walk.id];
        if (node->kind > TL_NODE_ELEMENT) {
            if (node->kind == TL_NODE_TEXT)
                read_text(&r, m->dom, walk.id);
            walk.is_leaving = true;
        } else if (walk.is_leaving) {
            remember(m, test, walk.id, r.depth && r.found > r.starts[--r.depth] ? YES : NO);
        } else if (node->flags & TL_NODE_TEMPLATE) {
            remember(m, test, walk.id, NO);
            walk.is_leaving = true;
        } else if (is_first && recall(m, test, walk.id) != UNKNOWN) {
            gave_up = true;
        } else if (TL_RESERVE(r.starts, r.capacity, r.depth + 1)) {
            r.starts[r.depth++] = r.length;
        } else {
            m->failed = true;
        }
        m->failed |= r.window.failed;
    } while (!gave_up && !m->failed && tl_walk_on(&walk, m->dom));
    tl_free(r.starts);
    tl_buffer_free(&r.window);
    return !gave_up;
}

/* Asked from the inside out, each element would read its children's text again. So at the first
 * sign of that, the whole tree is read, once. */
static bool contains(tl_matcher *m, const tl_test *test, tl_node_id id) {
    if (!test->value.length)
        return true;
    if (recall(m, test, id) == UNKNOWN && !read_subtree(m, test, id, true)) {
        tl_node_id top = id, parent;
        while ((parent = m->nodes[top].parent) != TL_NO_PARENT &&
               !(m->nodes[parent].flags & TL_NODE_TEMPLATE))
            top = parent;
        read_subtree(m, test, top, false);
    }
    return recall(m, test, id) == YES;
}

/* Whether more input could change a test's answer. */
static bool needs_more_input(const tl_matcher *m, const tl_test *test, tl_node_id id) {
    if (test->kind < TL_TEST_EMPTY)
        return false;
    bool looks_at_siblings = test->kind >= TL_TEST_NEXT;
    return tl_memo_read(m->unfinished, looks_at_siblings ? m->nodes[id].parent : id);
}

static bool tag_passes(tl_matcher *m, const tl_test *test, tl_node_id id) {
    if (m->subject_id != id) {
        m->tags_read++;
        if (test != m->sieved) {
            tl_sieve sieve = tl_sieve_of(test);
            if (!tl_sieve_passes(&sieve, m->dom, &m->nodes[id]))
                return false;
        }
        m->subject_id = id;
        tl_subject_set(&m->subject, m->nodes[id].name, m->nodes[id].space, tl_dom_tag(m->dom, id));
    }
    return tl_subject_passes(&m->subject, test);
}

TL_NOINLINE static bool relatives_pass(tl_matcher *m, const tl_test *test, tl_node_id id) {
    if (TL_UNLIKELY(m->unfinished))
        m->is_provisional |= needs_more_input(m, test, id);
    switch (test->kind) {
    case TL_TEST_ROOT:
        return m->nodes[id].parent == TL_DOCUMENT;
    case TL_TEST_SCOPE:
        return m->scope == TL_DOCUMENT ? m->nodes[id].parent == TL_DOCUMENT : id == m->scope;
    case TL_TEST_TOP:
        return m->nodes[id].parent == m->scope;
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
    case TL_TEST_CONTAINS:
        return contains(m, test, id);
    case TL_TEST_CHILD:
        return child_matches(m, test, id);
    default:
        return descendant_matches(m, test, id);
    }
}

bool tl_matches(tl_matcher *m, uint32_t entry, tl_node_id id) {
    while (entry >= TL_FIRST_TEST && !m->failed) {
        const tl_test *test = &m->program->tests[entry];
        bool passes = test->kind == TL_TEST_NAME
                          ? tl_has_name(m->dom->context, m->nodes[id].name, test)
                      : test->kind < TL_TEST_ROOT ? tag_passes(m, test, id)
                                                  : relatives_pass(m, test, id);
        entry = passes ? test->if_true : test->if_false;
    }
    return entry == TL_ACCEPT;
}

bool tl_may_match(tl_matcher *m, uint32_t entry, tl_node_id element) {
    while (entry >= TL_FIRST_TEST && m->program->tests[entry].kind < TL_TEST_ROOT) {
        const tl_test *test = &m->program->tests[entry];
        entry = tag_passes(m, test, element) ? test->if_true : test->if_false;
    }
    return entry != TL_REJECT;
}

void tl_knowledge_clear(tl_knowledge *known) {
    if (known->memos) {
        for (size_t i = 0; i < known->count; i++)
            tl_memo_free(&known->memos[i]);
        tl_free(known->memos);
    }
    tl_free(known->type_counts);
    tl_memo_free(&known->closest);
    tl_free(known->all.matches);
    *known = (tl_knowledge){0};
}

bool tl_matcher_finish(tl_matcher *m) {
    bool failed = m->failed || m->subject.scratch.failed;
    tl_knowledge *known = m->known;
    if (failed)
        tl_knowledge_clear(known);
    const tl_test *tests = m->program->tests;
    for (size_t i = 0; known->memos && i < known->count; i++)
        if (known->memos[i].pages &&
            (tests[tests[i].operand].uses_scope || tests[tests[i].barrier].uses_scope))
            tl_memo_free(&known->memos[i]);
    tl_subject_free(&m->subject);
    return !failed;
}
