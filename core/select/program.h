/* A compiled selector: a flat array of tests, each of which names the test to try next if it
 * holds and if it does not. So "and", "or" and "not" are only jumps. A combinator is a test that
 * runs another part of the program, its operand, on a relative of the element.
 *
 * Every jump and operand leads to a lower index, and ends at TL_REJECT or TL_ACCEPT. */
#pragma once

#include "base/context.h"

enum { TL_REJECT, TL_ACCEPT, TL_FIRST_TEST };

/* Matching recurses once for each operand within an operand, and never for the tree's depth. */
enum { TL_DEEPEST_PROGRAM = 2048 };

typedef enum tl_test_kind {
    /* The element's own tag decides these. */
    TL_TEST_NAME,
    TL_TEST_HTML, /* its namespace */
    TL_TEST_SVG,
    TL_TEST_ATTRIBUTE, /* it is present; the following ones compare its value */
    TL_TEST_EQUALS,
    TL_TEST_WORD,
    TL_TEST_DASH_PREFIX,
    TL_TEST_PREFIX,
    TL_TEST_SUFFIX,
    TL_TEST_SUBSTRING,
    TL_TEST_LANGUAGE,

    /* These look at what came before it, which a stream knows too. */
    TL_TEST_ROOT,
    TL_TEST_SCOPE,
    TL_TEST_PARENT,
    TL_TEST_ANCESTOR,
    TL_TEST_PREVIOUS,
    TL_TEST_EARLIER,
    TL_TEST_NTH, /* among the siblings that match the operand, as it must itself */
    TL_TEST_NTH_OF_TYPE,

    /* These need the future. */
    TL_TEST_EMPTY,
    TL_TEST_CHILD,
    TL_TEST_DESCENDANT,
    TL_TEST_NEXT,
    TL_TEST_LATER,
    TL_TEST_NTH_LAST,
    TL_TEST_NTH_LAST_OF_TYPE,
} tl_test_kind;

/* When a value's ASCII letter case is ignored. */
typedef enum tl_folding {
    TL_FOLD_NEVER,
    TL_FOLD_ALWAYS,
    TL_FOLD_IN_HTML,
    TL_FOLD_IN_QUIRKS,
} tl_folding;

typedef struct tl_test {
    tl_test_kind kind;
    tl_folding folding;
    uint32_t if_true, if_false;
    uint32_t operand;
    /* The search for an ancestor that matches the operand fails at one that matches this. */
    uint32_t barrier;
    tl_name atom;         /* of `name`, if that is a known element's */
    tl_bytes name, value; /* in UTF-8, as written */
    int64_t step, first;  /* A and B of An+B; both fit 32 bits */
} tl_test;

/* Borrows everything. It is never changed, so threads may share it. */
typedef struct tl_program {
    const tl_test *tests;
    size_t test_count;
    const uint32_t *entries; /* where each of its selectors starts */
    size_t entry_count;
} tl_program;

static inline bool tl_is_nth(const tl_test *test, uint64_t position) {
    int64_t distance = (int64_t)position - test->first;
    if (test->step == 0)
        return distance == 0;
    return distance % test->step == 0 && distance / test->step >= 0;
}
