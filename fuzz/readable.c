/* The text that a reader sees. Each way of leaving more out must only take characters away. */
#include "dom/text.h"
#include "sinks.h"

enum { MOST_EXCLUDED = 8 };

/* White space aside, which the writer makes and drops. */
static bool is_part_of(tl_bytes part, tl_bytes whole) {
    size_t place = 0;
    for (size_t i = 0; i < part.length; i++) {
        if (tl_is_space(part.data[i]))
            continue;
        while (place < whole.length && whole.data[place] != part.data[i])
            place++;
        if (place++ >= whole.length)
            return false;
    }
    return true;
}

static void read_under(job *j, const tl_dom *dom, tl_node_id top) {
    tl_node_id excluded[MOST_EXCLUDED];
    for (tl_node_id i = 0; i < MOST_EXCLUDED; i++)
        excluded[i] = top + (i + 1) * (1 + j->settings.choices[1] % 8);
    const tl_reading readings[] = {
        {.keeps_hidden = true},
        {0},
        {.excluded = excluded, .excluded_count = MOST_EXCLUDED},
    };
    tl_buffer texts[COUNT(readings)] = {0};
    tl_bytes fuller = tl_dom_text(dom, top, &j->scratch);
    for (size_t i = 0; i < COUNT(readings); i++) {
        tl_dom_readable_text(dom, top, &readings[i], &texts[i]);
        if (!require(j, !texts[i].failed && !j->scratch.failed))
            break;
        tl_bytes text = tl_buffer_bytes(&texts[i]);
        CHECK(is_part_of(text, fuller));
        CHECK(!text.length || text.data[text.length - 1] != '\n');
        fuller = text;
    }
    for (size_t i = 0; i < COUNT(readings); i++)
        note_buffer(j, &texts[i]);
}

void run_target(job *j) {
    tl_dom dom;
    if (parse_tree(j, &dom)) {
        read_under(j, &dom, TL_DOCUMENT);
        tl_node_id inner = (tl_node_id)(j->settings.choices[0] % dom.count);
        const tl_node *node = &dom.nodes[inner];
        if (node->kind == TL_NODE_ELEMENT && !(node->flags & TL_NODE_TEMPLATE))
            read_under(j, &dom, inner);
    }
    tl_dom_free(&dom);
}
