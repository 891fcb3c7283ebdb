/* Running a program's tests on the nodes of a tree. */
#pragma once

#include "dom/dom.h"
#include "select/memo.h"
#include "select/subject.h"

typedef struct tl_match {
    tl_node_id node;
    uint32_t outcome; /* its clause's */
} tl_match;

/* All zeros at first. The caller frees `matches` with tl_free, also after a failure. */
typedef struct tl_selection {
    tl_match *matches;
    size_t count, capacity;
    bool is_provisional; /* as in tl_matcher */
} tl_selection;

/* What one program has found out about one tree, so that asking about each of many elements is
 * linear. All zeros is empty. It is the caller's, who must clear it once the tree changes. */
typedef struct tl_knowledge {
    tl_memo *memos; /* one for each test, once any is needed */
    size_t count;
    uint32_t *type_counts; /* for each atom; all zeros between uses */
    tl_memo closest;
    size_t steps; /* of its long searches from elements, since `all` was found */
    bool has_all;
    tl_selection all; /* the matches under `top` */
    tl_node_id top;
} tl_knowledge;

void tl_knowledge_clear(tl_knowledge *known);

/* It borrows all that it points to. Finish with tl_matcher_finish. */
typedef struct tl_matcher {
    const tl_dom *dom;
    const tl_node *nodes;
    const tl_program *program;
    tl_node_id scope;
    tl_knowledge *known;
    /* While a tree is being built: not 0 for the nodes that may get more children. Or NULL. */
    const tl_memo *unfinished;
    bool is_provisional; /* an answer depended on one of those */
    bool failed;
    const tl_test *sieved; /* its sieve would be of no use, since the caller has applied it */
    size_t tags_read;
    tl_subject subject;
    tl_node_id subject_id;
} tl_matcher;

static inline void tl_matcher_begin(tl_matcher *m, const tl_dom *dom, const tl_program *program,
                                    tl_node_id scope, tl_knowledge *known) {
    m->dom = dom;
    m->nodes = dom->nodes;
    m->program = program;
    m->scope = scope;
    m->known = known;
    m->unfinished = NULL;
    m->is_provisional = m->failed = false;
    m->sieved = NULL;
    m->tags_read = 0;
    m->subject.context = dom->context;
    m->subject.quirks = dom->quirks;
    m->subject.is_word_list = false;
    m->subject.scratch = (tl_buffer){0};
    m->subject_id = 0;
}

/* Only tests that look at a parent or an ancestor may be run on a text node. */
bool tl_matches(tl_matcher *m, uint32_t entry, tl_node_id id);

/* False if an element's own tag rules it out, whatever its relatives are. */
bool tl_may_match(tl_matcher *m, uint32_t entry, tl_node_id element);

/* Forgets what holds only for this scope. False if the answers were wrong, for lack of memory. */
bool tl_matcher_finish(tl_matcher *m);
