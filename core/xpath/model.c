/* The tree as XPath's data model has it: names, string-values and attribute nodes. */
#include "dom/text.h"
#include "tokenizer/attribute_name.h"
#include "tokenizer/attributes.h"
#include "tokenizer/declarations.h"
#include "tokenizer/decode.h"
#include "xpath/run.h"

static tl_bytes in_tag(const tl_dom *dom, tl_node_id element, uint32_t start, uint32_t length) {
    return (tl_bytes){tl_dom_tag(dom, element).data + start, length};
}

tl_bytes tl_xpath_string_value(const tl_dom *dom, tl_xpath_node node, tl_buffer *scratch) {
    if (node.name_start == TL_NAMESPACE_NODE)
        return TL_LITERAL("http://www.w3.org/XML/1998/namespace");
    if (node.name_start) {
        tl_bytes value = in_tag(dom, node.id, node.value_start, node.value_length);
        return tl_decoded(&dom->context->encoding, value, TL_DECODE_ATTRIBUTE, scratch);
    }
    tl_node_id id = dom->nodes[node.id].first_child;
    if (!id || (!dom->nodes[id].next && dom->nodes[id].kind == TL_NODE_TEXT))
        return tl_dom_text(dom, node.id, scratch);
    scratch->length = 0;
    /* Unlike tl_dom_text, this enters templates. */
    for (; id; id = tl_dom_following(dom, id, node.id)) {
        if (dom->nodes[id].kind != TL_NODE_TEXT)
            continue;
        TL_EACH_PIECE(piece, dom, id) {
            tl_leaf leaf = tl_dom_leaf(dom, piece);
            tl_decode(leaf.encoding, leaf.content, leaf.decoding, scratch);
        }
    }
    return tl_buffer_bytes(scratch);
}

tl_bytes tl_xpath_name(tl_run *run, tl_xpath_node node) {
    const tl_dom *dom = run->query.dom;
    const tl_node *entry = &dom->nodes[node.id];
    if (node.name_start == TL_NAMESPACE_NODE)
        return TL_LITERAL("xml");
    if (node.name_start) {
        tl_bytes raw = in_tag(dom, node.id, node.name_start, node.name_length);
        return tl_attribute_name(dom->context, raw, entry->space, &run->name);
    }
    if (entry->kind == TL_NODE_INSTRUCTION)
        return tl_read_instruction(tl_dom_leaf(dom, node.id).content).target;
    return entry->kind == TL_NODE_ELEMENT ? tl_dom_name(dom, entry) : TL_LITERAL("");
}

static tl_xpath_node attribute_node(tl_node_id element, tl_bytes tag, const tl_attribute *found) {
    return (tl_xpath_node){.id = element,
                           .name_start = (uint32_t)(found->name.data - tag.data),
                           .name_length = (uint32_t)found->name.length,
                           .value_start = (uint32_t)(found->value.data - tag.data),
                           .value_length = (uint32_t)found->value.length};
}

static bool has_capital(tl_bytes name) {
    for (size_t i = 0; i < name.length; i++)
        if (tl_lower(name.data[i]) != name.data[i])
            return true;
    return false;
}

bool tl_xpath_attribute(tl_run *run, tl_xpath_node owner, tl_bytes name, tl_xpath_node *found) {
    const tl_dom *dom = run->query.dom;
    const tl_node *element = &dom->nodes[owner.id];
    if (owner.name_start || element->kind != TL_NODE_ELEMENT)
        return false;
    tl_bytes tag = tl_dom_tag(dom, owner.id);
    tl_attribute attribute;
    if (!tl_find_attribute(dom->context, tag, name, &run->name, &attribute))
        return false;
    *found = attribute_node(owner.id, tag, &attribute);
    /* That search ignores letter case, and XPath does not. */
    return (element->space == TL_NAMESPACE_HTML && !has_capital(name)) ||
           tl_equal(tl_xpath_name(run, *found), name);
}

void tl_push_attributes(tl_run *run, tl_node_id element) {
    tl_bytes tag = tl_dom_tag(run->query.dom, element);
    tl_attribute_reader reader;
    tl_attribute attribute;
    tl_attributes_begin(&reader, run->query.dom->context, tag);
    while (tl_attributes_next_distinct(&reader, &attribute))
        tl_push(run, attribute_node(element, tag, &attribute));
    tl_run_require(run, tl_attributes_end(&reader));
}
