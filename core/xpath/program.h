/* An XPath 1.0 expression as Python compiles it. Every operation has one type and takes operands
 * of fixed types, so the conversions are operations too. The last one gives the result. */
#pragma once

#include "select/keys.h"

/* Running a program recurses once for each level of operations. */
enum { TL_DEEPEST_XPATH = 200 };

typedef enum tl_xpath_type {
    TL_XPATH_NODES,
    TL_XPATH_STRING,
    TL_XPATH_NUMBER,
    TL_XPATH_BOOLEAN,
} tl_xpath_type;

typedef enum tl_operation_kind {
    /* Of any type. */
    TL_OP_LITERAL,
    TL_OP_VARIABLE,
    TL_OP_ONCE,     /* its operand, which is the same for every context node */
    TL_OP_CONVERT,  /* string(), number() or boolean() */
    TL_OP_CALLBACK, /* the client's function `text`, of strings */

    /* Nodes. */
    TL_OP_CONTEXT,
    TL_OP_ROOT,
    TL_OP_PATH,   /* nodes, then steps */
    TL_OP_STEP,   /* predicates */
    TL_OP_FILTER, /* nodes, then predicates */
    TL_OP_UNION,
    TL_OP_ID,

    /* Strings. */
    TL_OP_ATTRIBUTE, /* string(@text), or as a boolean, boolean(@text) */
    TL_OP_NAME,
    TL_OP_CONCAT,
    TL_OP_BEFORE,
    TL_OP_AFTER,
    TL_OP_SUBSTRING,
    TL_OP_NORMALIZE_SPACE,
    TL_OP_TRANSLATE,

    /* Numbers. */
    TL_OP_POSITION,
    TL_OP_LAST,
    TL_OP_COUNT,
    TL_OP_SUM,
    TL_OP_LEAST, /* among nodes that are numbers; NaN if none is */
    TL_OP_GREATEST,
    TL_OP_LENGTH,
    TL_OP_ADD,
    TL_OP_SUBTRACT,
    TL_OP_MULTIPLY,
    TL_OP_DIVIDE,
    TL_OP_MODULO,
    TL_OP_FLOOR,
    TL_OP_CEILING,
    TL_OP_ROUND,

    /* Booleans. */
    TL_OP_AND,
    TL_OP_OR,
    TL_OP_NOT,
    TL_OP_COMPARE,     /* two strings or two numbers, by `relation` */
    TL_OP_COMPARE_ANY, /* some node with a string or a number */
    TL_OP_AMONG,       /* whether a string, or some node's, is that of some other node */
    TL_OP_DIFFER,      /* != between nodes */
    TL_OP_STARTS_WITH,
    TL_OP_CONTAINS,
    TL_OP_HAS_WORD,
    TL_OP_HAS_CLASS,
} tl_operation_kind;

/* The outcomes of a comparison. A relation is the set of those that make it true. */
enum { TL_LESS = 1, TL_EQUAL = 2, TL_GREATER = 4, TL_UNORDERED = 8 };

typedef enum tl_axis {
    TL_AXIS_SELF,
    TL_AXIS_ATTRIBUTE,
    TL_AXIS_NAMESPACE,
    TL_AXIS_CHILD,
    TL_AXIS_DESCENDANT,
    TL_AXIS_DESCENDANT_OR_SELF,
    TL_AXIS_FOLLOWING_SIBLING,
    TL_AXIS_FOLLOWING,
    /* These run against document order. */
    TL_AXIS_PARENT,
    TL_AXIS_ANCESTOR,
    TL_AXIS_ANCESTOR_OR_SELF,
    TL_AXIS_PRECEDING_SIBLING,
    TL_AXIS_PRECEDING,
} tl_axis;

typedef enum tl_node_test {
    TL_ANY_NODE,
    TL_ANY_TEXT,
    TL_ANY_COMMENT,
    TL_ANY_INSTRUCTION,
    TL_NAMED_INSTRUCTION,
    /* These take only the axis's principal kind of node. */
    TL_ANY_NAME,
    TL_PREFIXED,
    TL_NAMED,
} tl_node_test;

typedef struct tl_operation {
    uint8_t kind, type, axis, test, relation;
    bool is_constant; /* it is the same for every context node */
    /* In the program's `operands`, which lead to earlier operations. */
    uint32_t first_operand, operand_count;
    /* How many of a step's first predicates do not ask for a position; and a position beyond which
     * the next predicate is false, or 0. */
    uint32_t plain_count, last_position;
    tl_key key;    /* one that each node of a step has */
    double number; /* a literal, or the index of a variable */
    tl_bytes text; /* UTF-8 */
} tl_operation;

typedef struct tl_xpath_program {
    const tl_operation *operations;
    const uint32_t *operands;
    size_t count;
} tl_xpath_program;
