/* A compiled selector: a flat array of tests, each of which names the test to try next if it
 * holds and if it does not. So "and", "or" and "not" are only jumps. A combinator is a test that
 * runs another part of the program, its operand, on a relative of the element.
 *
 * Every jump and operand leads to a lower index, and ends at TL_REJECT or TL_ACCEPT.
 *
 * A clause is a way into the tests: one of the selectors between commas, with a key that every
 * match of it has. */
#pragma once

#include "select/index.h"

enum { TL_REJECT, TL_ACCEPT, TL_FIRST_TEST };

/* Matching recurses once for each operand within an operand, and never for the tree's depth. */
enum { TL_DEEPEST_PROGRAM = 2048 };

typedef enum tl_test_kind {
    /* The element's own tag decides these. */
    TL_TEST_NAME,
    TL_TEST_HTML, /* its namespace */
    TL_TEST_SVG,
    TL_TEST_ATTRIBUTE_PREFIX, /* some attribute's name starts so */
    TL_TEST_ATTRIBUTE,        /* it is present; the following ones compare its value */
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
    TL_TEST_TOP, /* a child of the node that is searched */
    TL_TEST_PARENT,
    TL_TEST_ANCESTOR,
    TL_TEST_PREVIOUS,
    TL_TEST_EARLIER,
    TL_TEST_NTH, /* among the siblings that match the operand, as it must itself */
    TL_TEST_NTH_OF_TYPE,

    /* These need the future. */
    TL_TEST_EMPTY,
    TL_TEST_CONTAINS,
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
    /* In a stream, tests of one kind with the same operand and barrier share this number. */
    uint32_t relation;
    tl_bytes name, value; /* in UTF-8, as written */
    int64_t step, first;  /* A and B of An+B; both fit 32 bits */

    /* Set by tl_program_prepare. */
    tl_name atom;    /* of `name`, if that is a known element's */
    bool uses_scope; /* it, or a test that it leads to */
    /* If an attribute has to hold `value`: how much of its start is printable ASCII, which a tag in
     * any encoding spells as itself or with references. */
    size_t plain_length;
    size_t shortest_tag; /* that could pass */
    /* From here on, the first test of an attribute that each match must pass; or TL_REJECT. */
    uint32_t leading;
} tl_test;

/* Where a tree's search looks for a clause's matches: at the node that is searched, under it, and
 * at or under its later siblings. TL_ANYWHERE_AFTER adds that it makes no difference which of a
 * match's earlier siblings is searched, as in "~ p". */
enum { TL_AT_SCOPE = 1, TL_UNDER_SCOPE = 2, TL_BESIDE_SCOPE = 4, TL_ANYWHERE_AFTER = 8 };

/* A tree's outcomes. Any other is the index of a test that names the attribute to give. */
enum { TL_GIVES_ELEMENT, TL_GIVES_TEXT };

typedef struct tl_clause {
    uint32_t entry;
    /* In a stream: the selector's number. After those come two for each relation: that its barrier
     * matches, and that its operand does. */
    uint32_t outcome;
    /* Each match has these keys. TL_ANY_KEY says nothing. */
    tl_key key, name;
    /* For trees: an ancestor of each match has this key. */
    tl_key around;
    unsigned regions;
} tl_clause;

/* Where a stream keeps a relation's finding among an element's words. */
typedef struct tl_slot {
    tl_test_kind kind;
    uint32_t word;
    uint64_t mask;
} tl_slot;

/* The bits of one such word, by the kind of their relations. */
typedef struct tl_word_masks {
    uint64_t parent, ancestor, previous, earlier;
} tl_word_masks;

#define TL_UNBOUNDED UINT32_MAX

/* Borrows its tests and clauses. Once prepared it never changes, so threads may share it. */
typedef struct tl_program {
    tl_test *tests;
    size_t test_count;
    const tl_clause *clauses;
    size_t clause_count;
    /* For streams. */
    bool streams;
    uint32_t selector_count, relation_count;
    /* For trees: how many levels below the scope, and siblings after it, a match can lie. */
    uint32_t depth, siblings;

    /* tl_program_prepare sets the rest, from all zeros. */
    unsigned regions; /* of any clause */
    bool remembers;   /* a test looks at other nodes, so a tree's search may keep what it finds */
    bool uses_scope;
    bool varies_under_scope;  /* whether a node matches may depend on which ancestor is searched */
    bool varies_beside_scope; /* some clause lacks TL_ANYWHERE_AFTER */
    bool counts_types;
    tl_index index;     /* a stream's clauses */
    unsigned key_kinds; /* 1 << kind for those of its keys that attributes give */
    bool wants_any_name, wants_name[TL_KNOWN_NAMES];
    tl_slot *slots; /* for each relation */
    tl_word_masks *masks;
    size_t word_count;
} tl_program;

/* False if memory ran out. Either way, finish with tl_program_free. */
bool tl_program_prepare(tl_program *program);
void tl_program_free(tl_program *program);

static inline bool tl_is_relation(tl_test_kind kind) {
    return kind >= TL_TEST_PARENT && kind <= TL_TEST_NTH;
}

static inline bool tl_is_nth(const tl_test *test, uint64_t position) {
    int64_t distance = (int64_t)position - test->first;
    if (test->step == 0)
        return distance == 0;
    return distance % test->step == 0 && distance / test->step >= 0;
}
