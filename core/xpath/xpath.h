/* Runs an XPath program on a tree.
 *
 * As in lxml's HTML trees, a template's contents are its children and no name has a namespace.
 * Template code is an instruction without a name. The doctype and cruft are not there. */
#pragma once

#include "select/catalog.h"
#include "xpath/program.h"

/* A node of the tree; or, if `name_start` is not 0, an attribute or the namespace node of that
 * element. The spans are within its tag. */
typedef struct tl_xpath_node {
    tl_node_id id;
    uint32_t name_start, name_length, value_start, value_length;
    uint32_t rank; /* only while sorting */
} tl_xpath_node;

/* The part that the type calls for. A boolean is a number. */
typedef struct tl_xpath_value {
    double number;
    tl_buffer text;
    tl_xpath_node *nodes;
    size_t node_count;
} tl_xpath_value;

/* Everything in it is borrowed for the run. */
typedef struct tl_xpath_query {
    const tl_dom *dom;
    const tl_xpath_program *program;
    const tl_xpath_value *variables;
    tl_catalog *catalog;
    /* Appends the result of a TL_OP_CALLBACK to `out`; a boolean is true unless it is empty. With
     * no operation, it is only asked now and then whether to go on. False ends the run. */
    bool (*call)(void *client, const tl_operation *operation, const tl_bytes *arguments,
                 tl_buffer *out);
    void *client;
} tl_xpath_query;

enum { TL_MOST_CALLBACK_ARGUMENTS = 4 };

/* Gives TL_OK, TL_OUT_OF_MEMORY or TL_CLIENT_FAILED. Whichever it is, free the result. */
tl_status tl_xpath_run(const tl_xpath_query *query, tl_node_id context, tl_xpath_value *result);
void tl_xpath_value_free(tl_xpath_value *value);

/* A node's string-value, which lies in the tree or else in `scratch`, overwritten. */
tl_bytes tl_xpath_string_value(const tl_dom *dom, tl_xpath_node node, tl_buffer *scratch);
