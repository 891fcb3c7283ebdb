/* XPath over a tree, which must give the same before and after the index is built; and the tree
 * as XML. */
#include "xpath/xpath.h"

#include "sinks.h"
#include "xml/xml.h"

/* From xpath_programs.py. Its variables are a string and nodes. */
tl_xpath_program xpath_program(uint8_t choice);

enum { RUNS = 4 };

/* Ends a run that takes long, as Ctrl-C would. */
static bool call(void *client, const tl_operation *operation, const tl_bytes *arguments,
                 tl_buffer *out) {
    (void)client;
    if (operation)
        tl_buffer_append(out, arguments[operation->operand_count - 1]);
    return operation;
}

static void describe(const tl_xpath_query *query, const tl_xpath_value *result, tl_buffer *out) {
    tl_buffer scratch = {0};
    double number = result->number == result->number ? result->number : -1;
    tl_buffer_append(out, (tl_bytes){(const uint8_t *)&number, sizeof number});
    tl_buffer_append(out, tl_buffer_bytes(&result->text));
    for (size_t i = 0; i < result->node_count; i++) {
        tl_xpath_node node = result->nodes[i];
        tl_buffer_append(out, (tl_bytes){(const uint8_t *)&node.id, sizeof node.id});
        tl_buffer_append(out, tl_xpath_string_value(query->dom, node, &scratch));
    }
    out->failed |= scratch.failed;
    tl_buffer_free(&scratch);
}

static void check_order(job *j, const tl_xpath_query *query, const tl_xpath_value *result) {
    if (!require(j, tl_catalog_number(query->catalog, query->dom)))
        return;
    for (size_t i = 1; i < result->node_count; i++) {
        tl_xpath_node a = result->nodes[i - 1], b = result->nodes[i];
        CHECK(a.id == b.id ? a.name_start < b.name_start
                           : tl_catalog_order(query->catalog, a.id) <
                                 tl_catalog_order(query->catalog, b.id));
    }
}

static void search(job *j, const tl_dom *dom) {
    tl_node_id context = TL_DOCUMENT, next;
    for (int i = j->settings.choices[2] % 16;
         i && (next = tl_dom_following(dom, context, TL_DOCUMENT)); i--)
        context = next;
    tl_xpath_node nodes[] = {{.id = context}, {.id = TL_DOCUMENT}, {.id = context}};
    tl_xpath_value variables[] = {{.text = {.data = (uint8_t *)"en", .length = 2}},
                                  {.nodes = nodes, .node_count = COUNT(nodes)}};
    tl_xpath_program program = xpath_program(j->settings.choices[1]);
    tl_catalog catalog = {0};
    tl_xpath_query query = {dom, &program, variables, &catalog, call, NULL};
    tl_buffer first = {0}, later = {0};
    tl_status status = TL_OK;
    for (int run = 0; run < RUNS && status == TL_OK && is_running(j); run++) {
        tl_xpath_value result;
        status = tl_xpath_run(&query, context, &result);
        if (require(j, status != TL_OUT_OF_MEMORY) && status == TL_OK) {
            later.length = 0;
            describe(&query, &result, run ? &later : &first);
            check_order(j, &query, &result);
            if (require(j, !first.failed && !later.failed) && run)
                CHECK(tl_equal(tl_buffer_bytes(&first), tl_buffer_bytes(&later)));
        }
        tl_xpath_value_free(&result);
    }
    note(first.length);
    tl_buffer_free(&first);
    tl_buffer_free(&later);
    tl_catalog_free(&catalog);
}

void run_target(job *j) {
    tl_dom dom;
    if (j->settings.choices[0] % 4 == 0)
        choose_grammar(j, j->settings.choices[0] / 4);
    if (parse_tree(j, &dom)) {
        tl_buffer xml = {0}, odd = {0};
        search(j, &dom);
        tl_write_xml(&dom, TL_DOCUMENT, &xml, &odd);
        require(j, !odd.failed);
        tl_buffer_free(&odd);
        note_buffer(j, &xml);
    }
    tl_dom_free(&dom);
}
